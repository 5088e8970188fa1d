"""Writing to a terminal or a pipe. Whatever a note says reaches it as text, never as a command."""

import os
import re
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from typing import TextIO

from kb.errors import KbError

_STYLES = {
    "bold": 1,
    "dim": 2,
    "red": 31,
    "green": 32,
    "yellow": 33,
    "blue": 34,
    "magenta": 35,
    "cyan": 36,
}
# Control characters, and those that break a line or reverse its direction.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


class Styled(str):
    """Text that is already safe to print, and may hold colours."""


@cache
def uses_colour(stream: TextIO) -> bool:
    # The old console of Windows shows the codes as text, and sets none of these.
    if os.name == "nt" and os.environ.keys().isdisjoint(("WT_SESSION", "TERM", "TERM_PROGRAM")):
        return False
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def safe(text: str) -> str:
    """Replace each unsafe character by one harmless one, so that columns stay where they are."""
    if text.isprintable() or isinstance(text, Styled):
        return text
    return _UNSAFE.sub("\ufffd", text.replace("\t", " "))


def paint(text: str, *styles: str, stream: TextIO | None = None) -> Styled:
    """Return the text made safe, and styled if the stream (by default stdout) uses colour."""
    if not (styles and text and uses_colour(stream or sys.stdout)):
        return Styled(safe(text))
    return Styled(f"\x1b[{';'.join(str(_STYLES[style]) for style in styles)}m{safe(text)}\x1b[0m")


def join(*parts: str) -> Styled:
    """Concatenate the parts, making safe each one that is not already `Styled`."""
    text = "".join(parts)
    return Styled(text if text.isprintable() else "".join(map(safe, parts)))


def width_of(text: str) -> int:
    """Return how many terminal columns the text takes."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def columns() -> int | None:
    """Return the terminal's width, or None if the output goes elsewhere, where nothing is cut."""
    import shutil

    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


def print_lines(lines: Iterable[str], *, trim: bool = True) -> None:
    """Print each line made safe, and without trailing spaces if `trim`."""
    _write("".join(f"{safe(line).rstrip() if trim else safe(line)}\n" for line in lines))


def print_json(result: object) -> None:
    from kb.json_text import json_text

    _write(f"{json_text(result)}\n")


def asks_for_json(arguments: Sequence[str]) -> bool:
    """Return whether a command line has `--format json`, even if it cannot be parsed."""
    return "--format=json" in arguments or ("--format", "json") in pairwise(arguments)


def print_failure(error: KbError, *, as_json: bool) -> None:
    """Say on standard error why kb could not run, and on standard output too if JSON is wanted."""
    print_error(str(error), error.help)
    if as_json:
        from kb.api.results import Failure, Problem

        print_json(Failure(Problem.of(error)))


def print_error(message: str, help: str = "") -> None:
    print(join(paint("error", "bold", "red", stream=sys.stderr), ": ", message), file=sys.stderr)
    if help:
        print(join("  ", paint("help", "cyan", stream=sys.stderr), ": ", help), file=sys.stderr)


def print_note(message: str, details: Iterable[str] = ()) -> None:
    """Print a remark, and any indented details, on standard error."""
    print(join(paint("note", "bold", "yellow", stream=sys.stderr), ": ", message), file=sys.stderr)
    for line in details:
        print(join("  ", line), file=sys.stderr)


def more_line(hidden: int, indent: str = "") -> Styled:
    """Return the line that ends a list which is cut short."""
    return paint(indent + more_text(hidden), "dim")


def more_text(hidden: int) -> str:
    """Return the words of `more_line`, for a caller that styles the line itself."""
    return f"… and {hidden:,} more (--all shows them)"


def _write(text: str) -> None:
    """Write to standard output, and ignore a closed pipe.

    A reader that stops early, such as `head`, must change neither the work nor the exit code.
    """
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
