"""The `libsampler` command."""

import argparse
import dataclasses
import math
import os
import sys
from pathlib import Path
from urllib.parse import urlsplit

from . import __version__
from .proxy.options import Options


def main() -> int:
    arguments = _parser().parse_args()
    try:
        return int(arguments.run(arguments))
    except ModuleNotFoundError as fault:
        problem = f"{fault.name} is missing. Install libsampler's extra: pip install '.[proxy]'"
    except BrokenPipeError:  # as under `head`; Python would complain again when it flushes
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as fault:
        problem = f"{fault.filename}: {fault.strerror}" if fault.filename else str(fault)
    except KeyboardInterrupt:
        return 130
    print(f"libsampler {arguments.command}: {problem}", file=sys.stderr)
    return 1


def _proxy(arguments: argparse.Namespace) -> int:
    from .proxy.server import serve

    chosen = {field.name: getattr(arguments, field.name) for field in dataclasses.fields(Options)}
    serve(Options(**chosen), arguments.host, arguments.port)
    return 0


def _audit(arguments: argparse.Namespace) -> int:
    from .audit.report import audit

    return audit(arguments.logs, arguments.patience, arguments.html)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("libsampler", description="Guards a server against loops.")
    parser.add_argument("--version", action="version", version=f"libsampler {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    about = "find and hide the loops of an OpenAI-compatible server"
    proxy = commands.add_parser("proxy", help=about, description=about)
    proxy.set_defaults(run=_proxy)
    flag = proxy.add_argument
    flag("--upstream", required=True, type=_upstream, metavar="URL", help="the server to guard")
    flag("--host", default="127.0.0.1", help="where to listen (%(default)s)")
    flag("--port", default=8081, type=_port, help="0 takes a free one (%(default)s)")
    flag("--watch", action="store_true", help="change nothing, and only report")
    flag(
        "--retry", action="store_true", help="ask once more, sampling flatter, if nothing was sent"
    )
    flag(
        "--stuck",
        choices=("report", "note", "refuse"),
        default=Options.stuck,
        help="what to do with a stuck agent's request (%(default)s)",
    )
    flag("--log-text", action="store_true", help="put the start of each loop in its log line")
    flag(
        "--max-body",
        default=Options.max_body,
        type=lambda text: math.ceil(_positive(text)),
        metavar="BYTES",
        help="refuse a longer request (%(default)s)",
    )
    flag(
        "--idle-timeout",
        type=_positive,
        metavar="SECONDS",
        help="give up on an upstream that is silent for this long (never)",
    )

    about = "tell which replies in a log the guard would have cut"
    audit = commands.add_parser("audit", help=about, description=about)
    audit.set_defaults(run=_audit)
    audit.add_argument(
        "logs",
        nargs="*",
        default=["-"],
        metavar="LOG",
        help="JSON Lines of `request` and `response`, or of `messages`, plain or gzipped; "
        "without one, or with -, standard input",
    )
    audit.add_argument("--html", type=Path, metavar="PAGE", help="show each loop in a web page")

    for command in (proxy, audit):
        command.add_argument(
            "--patience",
            choices=("short", "normal", "long"),
            default=Options.patience,
            help="short for transcripts, long for bulk data (%(default)s)",
        )
    return parser


def _upstream(text: str) -> str:
    """Clients add /v1 themselves, so a base URL that has it means the same server."""
    try:
        url = urlsplit(text.strip())
        is_plain = url.hostname and url.port != 0 and not (url.query or url.fragment)
    except ValueError:
        is_plain = False
    if not is_plain or url.scheme not in ("http", "https"):
        raise argparse.ArgumentTypeError("expected a URL such as http://127.0.0.1:8080")
    if url.username is not None:
        raise argparse.ArgumentTypeError("leave credentials to the clients: theirs are passed on")
    return url.geturl().rstrip("/").removesuffix("/v1")


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) < 2**16):
        raise argparse.ArgumentTypeError(f"expected a port from 0 to 65535, not {text!r}")
    return int(text)


def _positive(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected a number above 0, not {text!r}")
