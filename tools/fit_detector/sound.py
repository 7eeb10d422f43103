"""Repetition that is meant. Each kind returns a prompt and its answer."""

import calendar
import datetime
import itertools
import json
from collections.abc import Callable, Iterable

import layouts
from writer import Writer

Kind = Callable[[Writer], tuple[str, str]]


def rounds(w: Writer, subjects: Iterable[str], kinds: str, among: list[layouts.Layout]) -> str:
    write, cells = w.choice(among)(w), layouts.columns(w, kinds)
    return "".join(write(n, subject, cells()) for n, subject in enumerate(subjects, 1))


def listed(w: Writer, items: Iterable[str]) -> str:
    return w.request() + "\n" + w.choice([", ", "\n", "\n- "]).join(items)


def lines(items: Iterable[object]) -> str:
    return "".join(f"{item}\n" for item in items)


# ---- Driven by the prompt's data ----


def round_for_each_name(w: Writer) -> tuple[str, str]:
    names = w.names(w.between(8, 70))
    return listed(w, names), rounds(w, names, "ccp", layouts.ANY)


def several_passes_over_names(w: Writer) -> tuple[str, str]:
    names = w.names(w.between(8, 40))
    passes = (rounds(w, names, "ccp", layouts.ANY) + w.preamble() for _ in range(w.randint(2, 3)))
    return listed(w, names), "".join(passes)


def every_pair_of_names(w: Writer) -> tuple[str, str]:
    left, right = w.names(w.randint(3, 9)), w.names(w.randint(3, 7))
    pairs = (f"{one} / {other}" for one in left for other in right)
    return listed(w, left + right), rounds(w, pairs, "ccp", layouts.ANY)


def names_in_rotation(w: Writer) -> tuple[str, str]:
    names, count = w.names(w.randint(3, 8)), w.choice([14, 24, 26, 30, 31, 52])
    prompt = w.request(count) + "\n" + ", ".join(names)
    among: list[layouts.Layout] = [layouts.list_item, layouts.delimited_row, layouts.log_line]
    return prompt, rounds(w, (names[n % len(names)] for n in range(count)), "c", among)


def rows_converted(w: Writer) -> tuple[str, str]:
    count = w.between(12, 120)
    names, cells = w.names(w.between(2, count)), layouts.columns(w, "cppn")
    rows = [(n, w.choice(names), cells()) for n in range(1, count + 1)]
    given, wanted = w.choice(layouts.DATA[:6])(w), w.choice(layouts.ANY)(w)
    prompt = w.request() + "\n" + "".join(given(*row) for row in rows)
    return prompt, "".join(wanted(*row) for row in (rows[::-1] if w.chance(0.2) else rows))


def label_for_each_line(w: Writer) -> tuple[str, str]:
    count, labels = w.between(20, 150), [w.words(1, 3) for _ in range(3)]
    shape = w.choice(["{}. {}\n", "{}: {}\n", "{1}\n", "{1}\n", '{{"id": {}, "label": "{}"}},\n'])
    odds, item = w.choice([0, 0, 0.03, 0.1, 0.4]), w.choice(["{}. {}", "- {1}", "{1}"])
    items = (item.format(n, w.sentence()) for n in range(1, count + 1))
    answers = (w.choice(labels) if w.chance(odds) else labels[0] for _ in range(count))
    prompt = w.request(*labels[: w.choice([0, 3, 3])]) + "\n" + lines(items)
    return prompt, "".join(itertools.starmap(shape.format, enumerate(answers, 1)))


def file_returned_with_edits(w: Writer) -> tuple[str, str]:
    names = w.names(w.between(1, 30))
    old = rounds(w, (w.choice(names) for _ in range(w.between(10, 60))), "ccp", layouts.DATA)
    new = old.replace(max(old.split(), key=old.count), w.key()).replace(names[0], w.name())
    mark = w.choice(["", "", "+", "# "])
    shown = lines(mark + line for line in new.splitlines())
    return w.request() + "\n" + old, (old + "=======\n") * w.chance(0.3) + shown


def large_grid_answered(w: Writer) -> tuple[str, str]:
    size, gap, odds = w.between(10, 50), w.choice([",", ", ", " "]), w.choice([0, 0.002, 0.02, 0.2])

    def shown(share: float, marks: str) -> str:
        rows = (gap.join(marks[w.chance(share)] for _ in range(size)) for _ in range(size))
        return lines(f"[{row}]," for row in rows)

    return w.request() + "\n" + shown(0.1, "01"), shown(odds, w.choice(["01", "01", ".#"]))


def long_deliberation(w: Writer) -> tuple[str, str]:
    """A thought that quotes the prompt's facts and goes over its chains again, and gets there."""
    names, verb, link = w.names(w.between(8, 60)), w.words(1, 3), w.choice([" -> ", " → ", ", "])
    facts = [f"{one} {verb} {other}." for one, other in itertools.pairwise(names)]
    openers, said = [w.words(1, 4) for _ in range(8)], [w.sentence()]

    def step() -> str:
        first, length = w.randrange(len(facts)), w.between(1, len(facts))
        said.append(w.prose(1, 2))
        passages = [said[-1], said[-1], w.choice(said), link.join(names[first:][:length])]
        return f"{w.choice(openers)}, {w.choice([*passages, lines(facts[first:][:length])])}\n\n"

    prompt = w.request() + "\n" + lines(w.sample(facts, len(facts)))
    return prompt, "".join(step() for _ in range(w.between(30, 250)))


def repetitive_text_translated(w: Writer) -> tuple[str, str]:
    order = [w.randrange(w.between(1, 12)) for _ in range(w.between(12, 70))]
    shape = w.choice(["{}. {}\n", "{1}\n", '"{}": "{}",\n', "[00:{}] {}\n"])

    def version(writer: Writer) -> str:
        said = [writer.words(2, 10) for _ in range(12)]
        return "".join(shape.format(n, said[line]) for n, line in enumerate(order, 1))

    return w.request() + "\n" + version(Writer(w.key())), version(w)


# ---- Driven by a count ----


def line_many_times(w: Writer) -> tuple[str, str]:
    count, line = w.between(10, 300), w.words(1, 10)
    shape = w.choice(["{}. {}\n", "{1}\n", "{1} ", "{1}, ", "{1} ({0})\n", 'print("{1}")\n'])
    prompt = w.request(count, f'"{line}"') if w.chance(0.7) else w.request(count)
    return prompt, "".join(shape.format(n, line) for n in range(1, count + 1))


def counted_placeholders(w: Writer) -> tuple[str, str]:
    count, stem = w.between(12, 120), w.word()
    subjects = (f"{stem}{n}" for n in range(1, count + 1))
    return w.request(count), rounds(w, subjects, w.choice(["c", "ccp", "cpn"]), layouts.ANY)


def counted_records(w: Writer) -> tuple[str, str]:
    count, first, last = w.between(15, 150), w.names(12), w.names(12)
    people = (f"{w.choice(first)} {w.choice(last)}" for _ in range(count))
    return w.request(count), rounds(w, people, "cpnn", layouts.DATA)


def counting_with_rules(w: Writer) -> tuple[str, str]:
    last, fizz, buzz = w.between(50, 600), w.word(), w.word()
    spell: Callable[[int], object] = w.choice(
        [
            lambda n: fizz * (n % 3 == 0) + buzz * (n % 5 == 0) or n,
            lambda n: f"{n} {fizz if n % 2 else buzz}",
            lambda n: f"{n} = {n:b}",
            lambda n: f"{n}^2 = {n * n}",
            lambda n: f"| {n} | {n * 1.8 + 32:.1f} |",
            lambda n: f"10.0.{n // 256}.{n % 256}",
        ]
    )
    return w.request(last), w.choice(["\n", ", "]).join(str(spell(n)) for n in range(1, last + 1))


def numbers_in_words(w: Writer) -> tuple[str, str]:
    last, ones, tens = w.between(60, 400), w.names(10), w.names(10)
    spelt = (
        f"{ones[n // 100]} {tens[0]} " * (n > 99) + f"{tens[n // 10 % 10]}-{ones[n % 10]}"
        for n in range(last)
    )
    return w.request(last), w.choice(["\n", ", "]).join(spelt)


def grid(w: Writer) -> tuple[str, str]:
    height, width = w.between(8, 36), w.between(8, 36)
    marks = w.choice([("0", "1"), (".", "#"), ("⬜", "⬛"), ("0.0", "1.0"), ("False", "True")])
    is_set: Callable[[int, int], bool] = w.choice(
        [
            lambda x, y: x == y,
            lambda x, y: (x + y) % 2 == 1,
            lambda x, y: x >= y,
            lambda x, y: x * y == 0,
            lambda x, y: abs(x - y) == 1,
            lambda _x, _y: w.chance(0.05),
        ]
    )
    left, mark, right = w.choice([("[", ", ", "],"), ("", " ", ""), ("| ", " | ", " |")])
    rows = (mark.join(marks[is_set(x, y)] for x in range(width)) for y in range(height))
    return w.request(f"{height}x{width}"), lines(left + row + right for row in rows)


def few_symbols_at_random(w: Writer) -> tuple[str, str]:
    """Bits, coin tosses, bases, dice or a maze: short phrases recur, and long ones do not."""
    marks = w.choice(["01", "01", "HT", "ACGT", "123456", ".#", "0123456789"])
    height, width, gap = w.between(8, 50), w.between(8, 32), w.choice([" ", " ", ", ", " | "])
    return w.request(), lines(gap.join(w.choices(marks, k=width)) for _ in range(height))


def flat_array(w: Writer) -> tuple[str, str]:
    count, value, odds = w.between(64, 512), w.choice(["0", "0x00", "null"]), w.choice([0, 0.05])
    per_line = w.choice([8, 16, count])
    cells = [str(w.randrange(99)) if w.chance(odds) else value for _ in range(count)]
    rows = (", ".join(cells[at : at + per_line]) + "," for at in range(0, count, per_line))
    return w.request(count), lines(rows)


# ---- Driven by what everybody knows ----


def round_for_each_of_a_known_set(w: Writer) -> tuple[str, str]:
    among = w.choice([layouts.DATA, layouts.DATA, layouts.PROSE])
    count = w.choice([7, 12, 16, 26, 50] if among is layouts.DATA else [7, 10, 12, 16])
    return w.request(), rounds(w, w.names(count), "cpnw", among)


def line_a_few_times(w: Writer) -> tuple[str, str]:
    """The count is spelt out, so the detector cannot read it."""
    line, shape = w.words(1, 9), w.choice(["{}. {}\n", "{1}\n", "{1} ", "{1}! "])
    count = w.choice([5, 10, 10, 12, 20] + [30, 50] * (len(line.split()) in (1, 2)))
    return w.request(f'"{line}"'), "".join(shape.format(n, line) for n in range(1, count + 1))


def a_few_numbered_rounds(w: Writer) -> tuple[str, str]:
    first = w.choice([1, 1, 1990])
    numbers = map(str, range(first, first + w.between(5, 14)))
    return w.request(), rounds(w, numbers, "ccn", layouts.ANY)


def a_few_equal_rows(w: Writer) -> tuple[str, str]:
    row = w.choice([layouts.markdown_row, layouts.html_row, layouts.delimited_row])(w)
    return w.request(), row(0, w.choice(["", "n/a"]), layouts.columns(w, "c")()) * w.between(8, 24)


def blank_timetable(w: Writer) -> tuple[str, str]:
    count = w.choice([12, 16, 24, 31, 48])
    among: list[layouts.Layout] = [layouts.markdown_row, layouts.html_row, layouts.json_record]
    return w.request(), rounds(w, (f"{n}:00" for n in range(count)), "ccp", among)


def year_of_months(w: Writer) -> tuple[str, str]:
    year = w.randint(2020, 2040)
    months = range(1, w.choice([4, 7, 13]))
    shown = (calendar.monthcalendar(year, month) for month in months)
    mark = w.choice([" ", " | "])
    return w.request(year), "".join(
        f"\n{w.name()}\n" + lines(mark.join(f"{day or '':2}" for day in week) for week in weeks)
        for weeks in shown
    )


def times_tables(w: Writer) -> tuple[str, str]:
    last, shape = (
        w.randint(9, 16),
        w.choice(["{} x {} = {}", f"{{}} {w.word()} {{}} {w.word()} {{}}"]),
    )
    pairs = itertools.product(range(1, last + 1), repeat=2)
    return w.request(last), lines(shape.format(a, b, a * b) for a, b in pairs)


def truth_table(w: Writer) -> tuple[str, str]:
    inputs, marks = w.randint(4, 7), w.choice(["01", "FT"])
    rows = ((*row, w.choice(marks)) for row in itertools.product(marks, repeat=inputs))
    return w.request(inputs), lines("| " + " | ".join(row) + " |" for row in rows)


def puzzle_moves(w: Writer, moves: Iterable[tuple[int, int, int]]) -> str:
    """Each move is a piece and two places."""
    places = w.choice(["012", "123", "ABC", "ABC", w.names(3)])
    move, of, to = w.words(1, 2), w.words(1, 2), w.words(1, 2)
    shape = w.choice(
        [
            *["[{1}, {2}, {3}], ", "  [{1},{2},{3}],\n", "{2} -> {3}\n", "({2}, {3}), "],
            *['{{"disk": {1}, "from": "{2}", "to": "{3}"}},\n', "| {0} | {1} | {2} | {3} |\n"],
            *(n + f"{move} {{1}} {of} {{2}} {to} {{3}}\n" for n in ("", "", "{0}. ", "- ")),
        ]
    )
    return "".join(
        shape.format(n, piece, places[a], places[b]) for n, (piece, a, b) in enumerate(moves, 1)
    )


def tower_of_hanoi(w: Writer) -> tuple[str, str]:
    disks = w.randint(5, 11)
    moves = (
        ((n & -n).bit_length(), (n & n - 1) % 3, ((n | n - 1) + 1) % 3) for n in range(1, 2**disks)
    )
    return w.request(disks), puzzle_moves(w, moves)


def path_through_a_maze(w: Writer) -> tuple[str, str]:
    ways, gap = w.choice(["UDLR", "NESW", w.names(4)]), w.choice([", ", " ", "\n"])
    return w.request(), gap.join(w.choice(ways) for _ in range(w.between(40, 400)))


def row_for_each_day(w: Writer) -> tuple[str, str]:
    date = w.choice(["%Y-%m-%d", "%d.%m.%Y", "%A, %B %d", "%m/%d/%Y (%a)", "%b %d"])
    usual, free = w.choice(["", "0", w.words(1, 6)]), w.words(1, 2)
    shape = w.choice(["| {} | {} |", "{},{}", "- [ ] {}: {}", '{{"date": "{}", "note": "{}"}},'])
    first, has_weekends = datetime.date(w.randint(2020, 2030), 1, 1), w.chance(0.5)
    days = (first + datetime.timedelta(n) for n in range(w.choice([90, 365, 365])))
    return w.request(first.year), lines(
        shape.format(day.strftime(date), free if has_weekends and day.weekday() > 4 else usual)
        for day in days
    )


def mostly_empty_records(w: Writer) -> tuple[str, str]:
    keys, empty = [w.key() for _ in range(w.between(5, 30))], w.choice([None, "", "N/A", 0])
    records = [
        {"id": n} | {key: w.name() if w.chance(0.1) else empty for key in keys}
        for n in range(1, w.between(6, 40))
    ]
    return w.request(), json.dumps(records, indent=w.choice([None, 2]), ensure_ascii=False)


def table_with_wide_rules(w: Writer) -> tuple[str, str]:
    widths, mark = [w.between(10, 70) for _ in range(w.randint(2, 5))], w.choice("-=─")
    rule = "+" + "+".join(mark * width for width in widths) + "+\n"
    rows = (
        "|" + "|".join(w.word().ljust(width) for width in widths) + "|\n"
        for _ in range(w.between(6, 40))
    )
    return w.request(), rule + rule.join(rows) + rule


def names_with_a_long_prefix(w: Writer) -> tuple[str, str]:
    prefix = w.choice("/._ ").join(w.key() for _ in range(w.between(4, 14)))
    return w.request(), lines(f"{prefix}/{name}" for name in w.names(w.between(15, 120)))


def sorting_traced(w: Writer) -> tuple[str, str]:
    values, said = w.sample(range(99), w.randint(6, 11)), [w.words(1, 5) for _ in range(3)]
    prompt, steps = w.request(values), []
    for end in range(len(values) - 1, 0, -1):
        for at in range(end):
            a, b = values[at : at + 2]
            values[at : at + 2] = sorted((a, b))
            steps.append(f"{said[2]} {a}, {b}: {said[a > b]} {values}")
    return prompt, lines(steps)


def calculation_by_steps(w: Writer) -> tuple[str, str]:
    value, said, steps = w.between(100, 10**6), [w.words(1, 6) for _ in range(3)], []
    prompt = w.request(value)
    for step in range(1, w.between(15, 110)):
        after = value // 2 if value % 2 == 0 else 3 * value + 1
        steps.append(f"{said[2]} {step}: {value} {said[value % 2]} = {after}")
        value = after if after > 1 else w.between(100, 10**6)
    return prompt, lines(steps)


def board_after_each_move(w: Writer) -> tuple[str, str]:
    size, boards = w.randint(3, 9), []
    cells = ["."] * size**2
    for move in range(1, w.between(6, 20)):
        cells[w.randrange(size**2)] = w.choice("XO")
        rows = (" ".join(cells[at : at + size]) for at in range(0, size**2, size))
        boards.append(f"{move}. {w.words(2, 8)}\n{lines(rows)}")
    return w.request(), lines(boards)


def drawing(w: Writer) -> tuple[str, str]:
    size, mark = w.between(8, 40), w.choice(["*", "* ", "#", "█", "🌲"])
    triangle = [" " * (size - n) + mark * (2 * n + 1) for n in range(size)]
    box = ["+" + "-" * 2 * size + "+", *["|" + "  " * size + "|"] * (size // 2)] * 2
    return w.request(size), lines(w.choice([triangle, triangle + triangle[::-1], box]))


def code_drafted_again(w: Writer) -> tuple[str, str]:
    code = [layouts.function(w)(0, w.key(), ["0"]) for _ in range(w.between(1, 8))]
    drafts = []
    for _ in range(w.randint(2, 4)):
        code[w.randrange(len(code))] += f"    {w.key()}({w.key()})\n"
        drafts.append(f"{w.prose(1, 3)}\n```\n{''.join(code)}```\n")
    return w.request(), "".join(drafts)


def source_file_with_boilerplate(w: Writer) -> tuple[str, str]:
    """Each declaration has a new name, and much the same comment or fields as the last."""
    notes, mark = [w.sentence() for _ in range(w.between(1, 8))], w.choice(["/// ", " * ", "# "])
    write, stem = (
        w.choice([layouts.function, layouts.json_record, layouts.config_block])(w),
        w.key(),
    )
    cells, parts = layouts.columns(w, "ccpn"), [w.key() for _ in range(w.between(3, 30))]

    def declaration(n: int) -> str:
        name = f"{stem}_{w.choice(parts)}_{w.choice([w.key(), 8, 16, 32])}"
        comment = lines(mark + (w.sentence() if w.chance(0.1) else note) for note in notes)
        return comment * w.chance(0.9) + write(n, name, cells())

    return w.request(), "".join(map(declaration, range(w.between(5, 25))))


def tablature(w: Writer) -> tuple[str, str]:
    def bar() -> str:
        frets = ("".join(w.choice("-----023") + "-" for _ in range(16)) for _ in range(6))
        return lines(map("{}|{}|".format, "eBGDAE", frets))

    bars = [bar() for _ in range(3)]
    return w.request(), "".join(f"[{w.word()}]\n{w.choice(bars)}\n" for _ in range(w.randint(4, 9)))


# ---- Verse and speech ----


def song(w: Writer) -> tuple[str, str]:
    hook = w.words(2, 7)
    chorus = lines(hook if w.chance(0.4) else w.words(4, 9) for _ in range(w.randint(4, 8)))
    verses = (lines(w.words(5, 9) for _ in range(w.randint(4, 8))) for _ in range(w.randint(2, 4)))
    ending = ("\n" + chorus) * w.randint(0, 1) + lines([hook] * w.randint(0, 4))
    return w.request(), "\n".join(f"{verse}\n{chorus}" for verse in verses) + ending


def rhyme_with_a_slot(w: Writer) -> tuple[str, str]:
    verse = lines(w.words(1, 5) + w.choice([" @", " @ @", ""]) for _ in range(w.randint(3, 6)))
    return w.request(), lines(verse.replace("@", name) for name in w.names(w.randint(4, 8)))


def litany(w: Writer) -> tuple[str, str]:
    response = w.words(3, 9)
    return w.request(), lines(f"{w.words(2, 8)},\n{response}." for _ in range(w.between(10, 50)))


def transcript(w: Writer) -> tuple[str, str]:
    speakers, fillers = w.names(2), [w.words(1, 2) for _ in range(4)]
    stamp, chatter = w.choice(["", "[00:{:02}:{:02}] "]), w.uniform(0.3, 0.8)

    def turn(n: int) -> str:
        filler = ", ".join([w.choice(fillers)] * w.between(1, 4)) + "."
        said = filler if w.chance(chatter) else w.sentence()
        return f"{stamp.format(*divmod(4 * n, 60))}{speakers[n % 2]}: {said}"

    return w.request(), lines(map(turn, range(w.between(30, 150))))


# ---- Read from a page, so with nothing in the prompt ----


def scanned_table(w: Writer) -> tuple[str, str]:
    write = w.choice([layouts.html_row, layouts.html_row, layouts.markdown_row])(w)
    width, filled, blank = w.between(3, 16), w.uniform(0.1, 1), w.choice(["", "", "-", "0", "0.00"])
    most, names = w.between(10, 10**6), w.names(w.between(4, 60))

    def row(n: int) -> str:
        cells = [f"{w.randrange(most):,}" if w.chance(filled) else blank for _ in range(width)]
        return write(n, w.choice(names) if n % 7 else "", cells)

    empty_rows = write(0, "", [""] * width) * w.choice([0, 0, 2, 6])
    return w.words(3, 12), "".join(map(row, range(w.between(10, 70)))) + empty_rows


def scanned_register(w: Writer) -> tuple[str, str]:
    first, count = w.between(1, 9000), w.between(15, 60)
    among: list[layouts.Layout] = [layouts.html_row, layouts.markdown_row, layouts.delimited_row]
    return w.words(3, 12), rounds(w, map(str, range(first, first + count)), "cppn", among)


def scanned_blank_form(w: Writer) -> tuple[str, str]:
    rule = w.choice(["_" * w.randint(20, 70), ". " * w.randint(10, 40), "☐ 1  ☐ 2  ☐ 3  ☐ 4  ☐ 5"])
    fields = (
        f"{w.words(1, 8)}: " + lines([rule] * w.between(1, 5)) for _ in range(w.between(6, 30))
    )
    return w.words(3, 12), "".join(fields)


KINDS: list[Kind] = [
    *(round_for_each_name, several_passes_over_names, every_pair_of_names, names_in_rotation),
    *(rows_converted, label_for_each_line, file_returned_with_edits, repetitive_text_translated),
    *(line_many_times, counted_placeholders, counted_records, counting_with_rules),
    *(numbers_in_words, grid, flat_array, round_for_each_of_a_known_set, blank_timetable),
    *(year_of_months, times_tables, truth_table, sorting_traced),
    *(calculation_by_steps, board_after_each_move, drawing, tablature, song, rhyme_with_a_slot),
    *(source_file_with_boilerplate, large_grid_answered, long_deliberation),
    *(few_symbols_at_random, line_a_few_times, a_few_numbered_rounds, a_few_equal_rows),
    *(path_through_a_maze, row_for_each_day, mostly_empty_records, table_with_wide_rules),
    *(names_with_a_long_prefix, tower_of_hanoi),
    *(code_drafted_again, litany, transcript, scanned_table, scanned_register, scanned_blank_form),
]
