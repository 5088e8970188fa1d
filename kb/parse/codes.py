"""Codes such as LIT-251: the names of numbered notes."""

import re

PREFIX = r"[A-Z][A-Z0-9]{0,19}"
NUMBER = r"[0-9]{1,18}|tmp[a-z0-9]{5}"
# Wider than a code may be, for finding candidates inside a file's name or a link's fragment.
CODE_SHAPED = r"[A-Za-z][A-Za-z0-9]*-(?:[0-9]+|tmp[a-z0-9]{5})"

_CODE = re.compile(rf"({PREFIX})[- ]({NUMBER})", re.IGNORECASE | re.ASCII)


def make_code(prefix: str, number: str) -> str:
    """The usual spelling: three digits or more, or a temporary `tmpXXXXX`."""
    return f"{prefix.upper()}-{number.lstrip('0').zfill(3).lower()}"


def as_code(text: str) -> str | None:
    """`THEORY-001` for `theory-1`; None for text that is no code."""
    match = _CODE.fullmatch(text)
    return make_code(match[1], match[2]) if match else None
