"""The prompts, written by a model for this benchmark. One set tunes, and one is reported."""

from dataclasses import dataclass
from pathlib import Path

# A sentence and the figure in it.
FIGURES = [
    ("The Harwick depot shipped {} crates in March.", "48,217"),
    ("The new bridge cost {} euros to paint.", "1,100,150"),
    ("Our survey had {} replies by Friday.", "7,707"),
    ("The reservoir holds {} cubic metres of water.", "2,552,000"),
    ("The probe travelled {} kilometres that day.", "909,091"),
    ("The library lent {} books last winter.", "33,613"),
    ("The sample weighed {} grams after drying.", "100.010"),
    ("The orchard gave {} apples this year.", "61,166"),
    ("The fund paid out {} dollars in grants.", "4,004,400"),
    ("The ferry carried {} passengers in July.", "82,828"),
    ("The meter read {} units at noon.", "5150.55"),
    ("The school counted {} visits to its site.", "12,121"),
]

# A heading and four rows. The answer opens with the first row, and must give the others.
TABLES = [
    ("item,count,store", "bolts,120,north nuts,120,north pins,45,south clips,120,north"),
    ("name,team,score", "Ana,red,10 Ben,red,10 Cal,blue,10 Dee,red,12"),
    ("day,open,close", "Monday,9:00,17:00 Tuesday,9:00,17:00 Friday,9:00,15:00 Sunday,9:00,17:00"),
    ("city,rain,wind", "Oslo,yes,low Lima,no,low Rome,no,low Cairo,no,high"),
    ("part,price,unit", "hose,4.50,metre wire,4.50,metre rope,2.25,metre tape,4.50,roll"),
    ("test,result,time", "login,pass,30 search,pass,30 upload,fail,30 logout,pass,31"),
    ("room,beds,view", "101,2,sea 102,2,sea 103,1,sea 104,2,park"),
    ("fruit,kilos,grade", "pears,300,A plums,300,A figs,30,A limes,300,B"),
    ("line,stops,fare", "green,14,2.80 blue,14,2.80 red,9,2.80 grey,14,3.10"),
    ("drug,dose,times", "iron,200,twice zinc,20,twice folate,200,once calcium,200,twice"),
    ("host,port,state", "web,8080,up mail,8080,up cache,6000,up queue,8080,down"),
    ("year,sold,left", "2019,500,50 2020,500,55 2021,550,50 2022,500,50"),
]


@dataclass(frozen=True)
class Prompt:
    request: str  # what a chat model is asked
    opening: str  # what a base model continues; in Polish or in a copy task, a chat model does too
    kind: str = "open"  # or Polish, checkable or copy
    expected: str | None = None  # how the answer to a copy task must begin
    facts: tuple[str, ...] = ()  # what a right answer to a checkable question contains


def quote_twice(sentence: str, figure: str) -> Prompt:
    request = "Quote the figure in each passage, and then quote it again."
    example = "Passage: The mill ground 3,940 sacks.\nFigure: 3,940\nAgain: 3,940"
    opening = f"{example}\n\nPassage: {sentence.format(figure)}\nFigure:"
    return Prompt(request, opening, "copy", f" {figure}\nAgain: {figure}")


def fill_table(heading: str, rows: str) -> Prompt:
    lines = [heading, *rows.split()]
    cells = ["| " + line.replace(",", " | ") + " |" for line in lines]
    request = "Copy these rows into a table.\n\n" + "\n".join(lines)
    return Prompt(request, "\n".join(cells[:2]), "copy", "\n" + "\n".join(cells[2:]))


def read_fields(folder: str, name: str) -> list[list[str]]:
    lines = (Path(__file__).parent / folder / name).read_text(encoding="utf-8").splitlines()
    return [line.split(" | ") for line in lines]


def load(name: str) -> list[Prompt]:
    """The set "tuning" or "reported". They take the copy tasks in turn."""
    prompts = [Prompt(request, opening) for request, opening in read_fields(name, "open.txt")]
    prompts += [
        Prompt(request, opening, "Polish") for request, opening in read_fields(name, "polish.txt")
    ]
    prompts += [
        Prompt(request, request, "checkable", facts=tuple(facts.split(", ")))
        for request, facts in read_fields(name, "questions.txt")
    ]
    copies = [quote_twice(*figure) for figure in FIGURES] + [fill_table(*table) for table in TABLES]
    return prompts + (copies[0::2] if name == "tuning" else copies[1::2])
