"""Pieces of the sentences that kb prints."""

import re
from collections.abc import Iterable


def count(number: int, noun: str) -> str:
    """Return a number with its noun, as in `1 note` or `2,500 notes`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(items: Iterable[str], last: str = "and", *, limit: int = 5) -> str:
    """Join the items as in `a, b and c`. Those past `limit` are only counted, as in `3 more`."""
    words = list(items)
    if len(words) > limit:
        words[limit:] = [f"{len(words) - limit:,} more"]
    if len(words) <= 1:
        return "".join(words)
    return f"{', '.join(words[:-1])} {last} {words[-1]}"


def shorten(text: str, width: int = 80) -> str:
    """Return `text` on one line, cut with an ellipsis to at most `width` characters."""
    line = " ".join(text[: width * 8].split())
    return line if len(line) <= width else line[: width - 1].rstrip() + "…"


def xml_safe(text: str) -> str:
    """Replace by U+FFFD each character that XML cannot hold or that a terminal would obey."""
    return re.sub("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", "\ufffd", text)
