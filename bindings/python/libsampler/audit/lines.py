"""The lines of a log, plain or gzipped, with a progress bar."""

import gzip
import io
import json
import os
import sys
import zlib
from collections.abc import Iterator
from typing import Any

from tqdm import tqdm

LONGEST_LINE = 1 << 26  # characters; the detector takes no longer conversation
_GZIP_MAGIC = b"\x1f\x8b"


class BadLine(Exception):
    pass


def read_lines(path: str) -> Iterator[tuple[int, str | BadLine]]:
    """Each line that is not blank, with its number. The path - is standard input."""
    with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as file:
        size = os.fstat(file.fileno()).st_size if file.seekable() else None
        source: Any = gzip.open(file) if file.peek(2).startswith(_GZIP_MAGIC) else file  # noqa: SIM115
        text = io.TextIOWrapper(source, "utf-8-sig", errors="surrogateescape")
        number = 0
        with tqdm(total=size, unit="B", unit_scale=True, leave=False, disable=None) as bar:
            try:
                while line := text.readline(LONGEST_LINE):
                    number += 1
                    bar.update(len(line) if size is None else file.tell() - bar.n)
                    if len(line) == LONGEST_LINE and not line.endswith("\n"):
                        while line and not line.endswith("\n"):
                            line = text.readline(1 << 20)
                        yield number, BadLine(f"it is over {LONGEST_LINE} characters long")
                    elif not line.isspace():
                        yield number, line
            except (EOFError, gzip.BadGzipFile, zlib.error) as fault:
                yield number + 1, BadLine(f"the rest of the gzip file cannot be read: {fault}")


def parse(line: str | BadLine) -> dict[str, Any]:
    if isinstance(line, BadLine):
        raise line
    try:
        record = json.loads(line.encode().decode("utf-8-sig"))  # files get joined, BOMs and all
    except UnicodeError:
        raise BadLine("it is not UTF-8") from None
    except json.JSONDecodeError as fault:
        raise BadLine(f"it is not JSON: {fault.msg}, column {fault.pos + 1}") from None
    except (ValueError, RecursionError):
        raise BadLine("its JSON is nested too deeply, or has too long a number") from None
    if not isinstance(record, dict):
        raise BadLine("it is not a JSON object")
    return record
