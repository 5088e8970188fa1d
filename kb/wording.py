"""Pieces of the sentences that kb prints."""

import re
from collections.abc import Iterable


def count(number: int, noun: str) -> str:
    """`1 note`, `2,500 notes`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(items: Iterable[str], last: str = "and", *, limit: int = 5) -> str:
    """`a, b and c`, cut short after `limit` items."""
    words = list(items)
    if len(words) > limit:
        words[limit:] = [f"{len(words) - limit:,} more"]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def shorten(text: str, width: int = 80) -> str:
    """`text` on one line of at most `width` characters."""
    line = " ".join(text[: width * 8].split())
    return line if len(line) <= width else line[: width - 1].rstrip() + "…"


def in_xml(text: str) -> str:
    """Without the characters that XML cannot hold, which are also those that a terminal obeys."""
    return re.sub("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", "\ufffd", text)
