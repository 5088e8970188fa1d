"""Codes such as LIT-251: the names of numbered notes."""

import re

from kb import lazy_re

PREFIX = r"[A-Z][A-Z0-9]{0,19}"
NUMBER = r"[0-9]{1,18}|tmp[a-z0-9]{5}"
# Wider than a code may be, for finding candidates inside a file's name or a link's fragment.
CODE_SHAPED = r"[A-Za-z][A-Za-z0-9]*-(?:[0-9]+|tmp[a-z0-9]{5})"

_CODE = lazy_re.compile(rf"({PREFIX})[- ]({NUMBER})", re.IGNORECASE | re.ASCII)
_WORD_EDGE = r"\s\x1a\"'()\[\]<>{}|,;*\u2013\u2014\u2018-\u201f\u3000-\u303f\uff00-\uff20"
_WORD = lazy_re.compile(f"[^{_WORD_EDGE}]*")
_EXTENSION = lazy_re.compile(
    r"[\w.+-]*\.(?:[a-z][a-z0-9]{0,9}|[A-Z]{2,4})(?![A-Za-z0-9-])", re.ASCII
)
_CODES_AND_SLASHES = lazy_re.compile(rf"_*{CODE_SHAPED}(?:/(?:{CODE_SHAPED}|[0-9]+))+[_.:!?]*")
_ADDRESS_MARK = lazy_re.compile(r"\w/|[/\\]\w|\w@\w|[?&]\w+=")


def is_in_address(before: str, code: str, after: str) -> bool:
    """Return whether the text on either side makes a code part of a file name, a path or a URL.

    That is so in `papers/LIT-244` and `LIT-244.pdf`, but `LIT-1/LIT-2` is two codes.
    """
    head = _WORD.match(before[:-200:-1])
    tail = _WORD.match(after[:200])
    assert head and tail
    word = head[0][::-1] + code + tail[0]
    if _EXTENSION.match(tail[0]):
        return True
    return bool(_ADDRESS_MARK.search(word)) and not _CODES_AND_SLASHES.fullmatch(word)


def make_code(prefix: str, number: str) -> str:
    """Return a code in its canonical form: three digits or more, or a temporary `tmpXXXXX`."""
    return f"{prefix.upper()}-{number.lstrip('0').zfill(3).lower()}"


def as_code(text: str) -> str | None:
    """Return the canonical form of a code (`THEORY-001` for `theory-1`), or None for other text."""
    match = _CODE.fullmatch(text)
    return make_code(match[1], match[2]) if match else None
