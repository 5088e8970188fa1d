"""The fields by which a note says whether it may be published, as kb and other tools spell them."""

import re
from enum import Enum, auto
from functools import cache, lru_cache
from typing import Any

_YES = ("true", "yes", "on")
_NO = ("false", "no", "off", "0")
_OPEN_TO_ALL = {"public", "everyone", "all", "open", "visible", "true"}

_HIDING = ("draft", "private", "unlisted", "password", "dgpassword", "passphrase")
_HIDING_IF_TRUE = ("unpublished", "hidden", "secret", "confidential", "headless")
_CHOOSING = ("publish", "dgpublish")
_OTHERS = ("published", "public", "render", "visibility", "access")
_TABLES = ("params", "extra", "meta", "metadata", "build")  # where site generators keep settings
_NAMES = {*_HIDING, *_HIDING_IF_TRUE, *_CHOOSING, *_OTHERS, *_TABLES}


class Mark(Enum):
    CHOSEN = auto()  # the note opts in, which suggests that unmarked notes are private
    DRAFT = auto()
    PRIVATE = auto()
    UNPUBLISHED = auto()


@cache
def _slips(word: str) -> set[str]:
    """The word with two letters swapped and, unless it is short, with one dropped or doubled."""
    found = {word[:n] + word[n + 1] + word[n] + word[n + 2 :] for n in range(len(word) - 1)}
    if len(word) > 5:
        found |= {word[:n] + word[n] * k + word[n + 1 :] for n in range(len(word)) for k in (0, 2)}
    return found


_SPELLINGS = {slip: word for word in ("draft", "private", "publish") for slip in _slips(word)}
_SPELLINGS |= {name: name for name in _NAMES}


@lru_cache(maxsize=1_000)  # a vault uses the same few keys over and over
def mark_name(key: str) -> str | None:
    """The usual spelling of a key that can be a mark, as `isDraft` and `pirvate` can."""
    return _SPELLINGS.get(re.sub(r"[\W_]", "", key.lower()).removeprefix("is"))


def marks_in(key: str, value: Any) -> set[Mark]:
    """What one frontmatter entry says. A value that kb does not understand keeps a note private."""
    name = mark_name(key)
    if name is None:  # in TOML, a line added at the end falls into the last table
        return {Mark.DRAFT} if type(value) is dict and value.get("draft") == "true" else set()
    if name in _TABLES:
        entries = value.items() if isinstance(value, dict) else ()
        return {mark for entry in entries for mark in marks_in(*entry)} - {Mark.CHOSEN}
    items = value if isinstance(value, list) else [value]
    text = " ".join(str(item).strip().lower() for item in items if item)
    mark = _mark(name, text)
    return {mark} if mark else set()


def _mark(name: str, text: str) -> Mark | None:
    if name in _CHOOSING:
        return Mark.CHOSEN if text in _YES else Mark.UNPUBLISHED
    if name == "public" and text in _YES:
        return Mark.CHOSEN
    if name in ("published", "public"):  # `published` is often a date, which is no mark
        says_no = (
            text in _NO or text in _slips("false") or text.startswith(("not ", "never", "draft"))
        )
        return Mark.UNPUBLISHED if says_no else None
    if name in _HIDING_IF_TRUE:
        return Mark.PRIVATE if text in _YES else None
    if name == "access":
        return Mark.PRIVATE if "private" in text.split() else None
    if name == "render":
        return Mark.UNPUBLISHED if text in ("never", "link", "false") else None
    if name == "visibility":
        words = set(re.findall(r"\w+", text))
        is_open = not words or (words & _OPEN_TO_ALL and not words & {"private", "not", "non"})
        return None if is_open else Mark.PRIVATE
    if not text or text in _NO:
        return None
    return Mark.DRAFT if name == "draft" else Mark.PRIVATE
