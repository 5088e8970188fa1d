"""Comparing names as people type them, and finding the one they meant."""

import unicodedata
from collections.abc import Collection

from kb.wording import listing


def fold(name: str) -> str:
    """Return a spelling of `name` that is the same for all its letter cases and Unicode forms."""
    if name.isascii():
        return name.lower()
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", name).casefold())


def nearest(typed: str, names: Collection[str], *, fold_names: bool = True) -> str | None:
    """Return the name that `typed` is most likely a typo for, or None if no name is close.

    Pass `fold_names=False` if the names are already folded.
    """
    from rapidfuzz import distance, process

    most_edits = (len(typed) + 1) // 4
    if len(typed) > 4:
        most_edits += 1
    match = process.extractOne(
        fold(typed),
        names if isinstance(names, list) else list(names),  # it would search a dict's values
        scorer=distance.OSA.distance,
        processor=fold if fold_names else None,
        score_cutoff=min(3, most_edits),
    )
    return match[0] if match else None


def did_you_mean(typed: str, names: Collection[str]) -> str:
    """Return "did you mean NAME?", or an empty string if no name is close to `typed`."""
    name = nearest(typed, names)
    return f"did you mean {name}?" if name else ""


def suggest_or_list(typed: str, names: Collection[str]) -> str:
    """Return "did you mean NAME?" if a name is close to `typed`, and else "use A, B or C"."""
    return did_you_mean(typed, names) or f"use {listing(names, 'or', limit=12)}"
