"""Comparing names as people type them, and finding the one they meant."""

import unicodedata
from collections.abc import Collection

from kb.wording import listing


def fold(name: str) -> str:
    """One spelling for all letter cases and Unicode forms of `name`."""
    if name.isascii():
        return name.lower()
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", name).casefold())


def nearest(typed: str, names: Collection[str], *, fold_names: bool = True) -> str | None:
    """The name that `typed` is a slip of the keyboard for, if there is one."""
    from rapidfuzz import distance, process

    match = process.extractOne(
        fold(typed),
        names if isinstance(names, list) else list(names),  # it would search a dict's values
        scorer=distance.OSA.distance,
        processor=fold if fold_names else None,
        score_cutoff=min(3, (len(typed) + 1) // 4 + (len(typed) > 4)),
    )
    return match[0] if match else None


def did_you_mean(typed: str, names: Collection[str]) -> str:
    """A suggestion, or nothing when no name is close."""
    name = nearest(typed, names)
    return f"did you mean {name}?" if name else ""


def suggest_or_list(typed: str, names: Collection[str]) -> str:
    """A suggestion, or else the choices."""
    return did_you_mean(typed, names) or f"use {listing(names, 'or', limit=12)}"
