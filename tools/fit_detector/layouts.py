"""The shapes that one round of a list, a table or a file can take. Sound and runaway samples use
the same ones, so that the trees learn what goes into the slots and not the shape."""

import json
from collections.abc import Callable

from writer import Writer

# Writes a round from its number, its subject and its cells.
Round = Callable[[int, str, list[str]], str]
Layout = Callable[[Writer], Round]


def markdown_row(w: Writer) -> Round:
    numbered, width = w.chance(0.4), w.choice([0, 0, 18])
    return lambda n, subject, cells: (
        "| "
        + " | ".join(cell.ljust(width) for cell in [str(n)] * numbered + [subject, *cells])
        + " |\n"
    )


def html_row(w: Writer) -> Round:
    cell = w.choice(
        ["<td>{}</td>", "\n    <td>{}</td>", '\n  <td class="cell" align="right">{}</td>']
    )
    blanks = [""] * w.choice([0, 0, 2, 6])
    return lambda _, subject, cells: (
        f"<tr>{''.join(map(cell.format, [subject, *cells, *blanks]))}</tr>\n"
    )


def delimited_row(w: Writer) -> Round:
    mark, end = w.choice([(",", "\n"), ("\t", "\n"), (";", "\n"), (" & ", " \\\\ \\hline\n")])
    return lambda n, subject, cells: mark.join([str(n), subject, *cells]) + end


def json_record(w: Writer) -> Round:
    keys, indent = [w.key() for _ in range(12)], w.choice([None, 2])
    fixed = {w.key(): w.choice([None, True, 0, (), w.words(1, 5)]) for _ in range(w.randint(0, 6))}
    numbered = w.chance(0.5)

    def write(n: int, subject: str, cells: list[str]) -> str:
        record = dict(zip(keys, [*[n] * numbered, subject, *cells], strict=False)) | fixed
        return json.dumps(record, indent=indent, ensure_ascii=False) + ",\n"

    return write


def tool_call(w: Writer) -> Round:
    name, arguments = f"{w.key()}_{w.key()}", json_record(w)
    return lambda n, subject, cells: (
        f'<tool_call>\n{{"name": "{name}", "arguments": {arguments(n, subject, cells)[:-2]}}}\n'
        "</tool_call>\n"
    )


def sql_insert(w: Writer) -> Round:
    head = f"INSERT INTO {w.key()} ({', '.join(w.key() for _ in range(5))}) VALUES "
    return lambda n, subject, cells: f"{head}({n}, '{subject}', {str(cells)[1:-1]}, NOW());\n"


def config_block(w: Writer) -> Round:
    head, line, end = w.choice(
        [
            ("{}:\n", "  {}: {}\n", ""),
            ("[{}]\n", '{} = "{}"\n', "\n"),
            (".{} {{\n", "  {}: {};\n", "}\n\n"),
            ('resource "{}" {{\n', '  {} = "{}"\n', "}\n"),
            ('<item name="{}">\n', "  <{0}>{1}</{0}>\n", "</item>\n"),
            ("@book{{{},\n", "  {} = {{{}}},\n", "}\n"),
        ]
    )
    keys = [w.key() for _ in range(12)]
    fixed = "".join(line.format(w.key(), w.key()) for _ in range(w.between(1, 16)))
    return lambda _, subject, cells: (
        head.format(subject) + "".join(map(line.format, keys, cells)) + fixed + end
    )


def function(w: Writer) -> Round:
    def statement() -> str:
        shape = w.choice(
            ["{} = {}.{}(@)", "assert {}({}) == {}", "{}.{}['{}'] = #", "if {}: {}({})"]
        )
        return "    " + shape.format(w.key(), w.key(), w.key()) + "\n"

    note = f'    """{w.words(2, 6)} @ {w.words(2, 8)}."""\n' if w.chance(0.5) else ""
    body = f"def {w.key()}_@(self):\n{note}{''.join(statement() for _ in range(w.between(1, 8)))}\n"
    return lambda _, subject, cells: body.replace("@", subject).replace("#", cells[0])


def code_line(w: Writer) -> Round:
    shape = w.choice(
        [
            '    case {0}:\n        return {3}("{1}");\n',
            "import {{ {1} }} from './{3}/{1}';\n",
            "{3}.{4}('{1}', {2}, {0});\n",
            '<option value="{0}">{1}</option>\n',
            '<li class="{3}"><a href="/{4}/{1}">{1}</a></li>\n',
            "mv {3}/{1}.txt {4}/{1}.bak\n",
            '#: {3}.py:{0}\nmsgid "{1}"\nmsgstr ""\n\n',
            "tests/{3}.py::test_{1} PASSED\n",
        ]
    )
    one, other = w.key(), w.key()
    return lambda n, subject, cells: shape.format(n, subject, cells[0], one, other)


def log_line(w: Writer) -> Round:
    message, step = w.words(2, 10), w.choice([1, 5, 37])
    return lambda n, subject, cells: (
        f"2024-03-09 10:{n * step // 60 % 60:02}:{n * step % 60:02} INFO [{cells[0]}] "
        f"{message} {subject}\n"
    )


def subtitle(w: Writer) -> Round:
    step = w.randint(2, 4)

    def time(n: int) -> str:
        return f"00:{n * step // 60:02}:{n * step % 60:02},000"

    return lambda n, subject, _: f"{n}\n{time(n)} --> {time(n + 1)}\n{subject}\n\n"


def list_item(w: Writer) -> Round:
    shape = w.choice(
        ["{}. {}\n", "{}. {}\n", "- {1}\n", "{1}, ", '"{1}", ', "{}) **{}**\n", "#{1} "]
    )
    return lambda n, subject, _: shape.format(n, subject)


def sentence(w: Writer) -> Round:
    mark, end = w.choice([("{}. ", "\n"), ("- ", "\n"), ("", " "), ("", "\n\n")])
    before, after, has_cell = w.words(1, 8), w.words(1, 12), w.chance(0.4)
    return lambda n, subject, cells: (
        f"{mark.format(n)}{before} {subject} {after}{(' ' + cells[0]) * has_cell}.{end}"
    )


def section(w: Writer) -> Round:
    title, labels = w.word(), [w.words(1, 2) for _ in range(12)]
    fixed = "".join(f"- {w.words(2, 12)}\n" for _ in range(w.randint(0, 5)))
    return lambda n, subject, cells: (
        f"### {title} {n}: {subject}\n"
        + "".join(map("- **{}:** {}\n".format, labels, cells))
        + f"{fixed}\n"
    )


def letter(w: Writer) -> Round:
    greeting, opening, rest = w.word(), w.words(3, 12), w.prose(1, 6)
    return lambda _, subject, cells: (
        f"{greeting} {subject},\n\n{opening} {cells[0]}. {rest}\n\n---\n"
    )


PROSE: list[Layout] = [list_item, sentence, sentence, section]
DATA: list[Layout] = [
    *(markdown_row, markdown_row, html_row, delimited_row, json_record, json_record, tool_call),
    *(sql_insert, config_block, function, code_line, log_line, subtitle, letter),
]
ANY = PROSE + DATA


def columns(w: Writer, kinds: str) -> Callable[[], list[str]]:
    """Draws a row's cells. A column is of a kind: constant, pooled, numbers or words."""

    def column() -> Callable[[], str]:
        kind = w.choice(kinds)
        if kind == "n":
            most, shape = w.between(5, 100000), w.choice(["{}", "{}", "{:,}", "{}.00", "{}%"])
            return lambda: shape.format(w.randrange(most))
        if kind == "w":
            return lambda: w.words(1, 4)
        marks = ["-", "", "0", "N/A", "✓", "✗"]
        size = 1 if kind == "c" else w.randint(2, 6)
        pool = w.sample(marks, size) if w.chance(0.4) else [w.words(1, 4) for _ in range(size)]
        return lambda: pool[min(int(w.expovariate(1)), size - 1)]

    draws = [column() for _ in range(w.between(1, 7))]
    return lambda: [draw() for draw in draws]
