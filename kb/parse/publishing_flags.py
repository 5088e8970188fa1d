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
_OPTING_IN = ("publish", "dgpublish")
_OTHERS = ("published", "public", "render", "visibility", "access")
_TABLES = ("params", "extra", "meta", "metadata", "build")  # where site generators keep settings
_NAMES = {*_HIDING, *_HIDING_IF_TRUE, *_OPTING_IN, *_OTHERS, *_TABLES}


class Mark(Enum):
    """What a frontmatter field says about publishing its note."""

    CHOSEN = auto()  # the note opts in, which suggests that unmarked notes are private
    DRAFT = auto()
    PRIVATE = auto()
    UNPUBLISHED = auto()


@cache
def _typos(word: str) -> set[str]:
    """Return the typos of `word`: two letters swapped or, if it is long, one dropped or doubled."""
    found = {word[:n] + word[n + 1] + word[n] + word[n + 2 :] for n in range(len(word) - 1)}
    if len(word) > 5:
        found |= {word[:n] + word[n] * k + word[n + 1 :] for n in range(len(word)) for k in (0, 2)}
    return found


_SPELLINGS = {typo: word for word in ("draft", "private", "publish") for typo in _typos(word)}
_SPELLINGS |= {name: name for name in _NAMES}


@lru_cache(maxsize=1_000)  # a vault uses the same few keys over and over
def mark_name(key: str) -> str | None:
    """Return the usual spelling of a key such as `isDraft` or `pirvate`, if it can be a mark."""
    return _SPELLINGS.get(re.sub(r"[\W_]", "", key.lower()).removeprefix("is"))


def marks_in(key: str, value: Any) -> set[Mark]:
    """Return the marks that one frontmatter entry sets.

    A value that kb does not understand keeps a note private.
    """
    name = mark_name(key)
    if name is None:  # in TOML, a line added at the end falls into the last table
        return {Mark.DRAFT} if type(value) is dict and value.get("draft") == "true" else set()
    if name in _TABLES:
        if not isinstance(value, dict):
            return set()
        return {mark for entry in value.items() for mark in marks_in(*entry)} - {Mark.CHOSEN}
    items = value if isinstance(value, list) else [value]
    text = " ".join(str(item).strip().lower() for item in items if item)
    mark = _mark(name, text)
    return {mark} if mark else set()


def _mark(name: str, text: str) -> Mark | None:
    """Return the mark, if any, that the key `name` sets with the lower-case value `text`."""
    if name in _OPTING_IN:
        return Mark.CHOSEN if text in _YES else Mark.UNPUBLISHED
    if name == "public" and text in _YES:
        return Mark.CHOSEN
    if name in ("published", "public"):  # `published` is often a date, which is no mark
        says_no = (
            text in _NO or text in _typos("false") or text.startswith(("not ", "never", "draft"))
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
