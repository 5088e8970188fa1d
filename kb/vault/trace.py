"""What a piece of work read of a vault, which tells whether its result outlives an edit."""

from kb.vault.notes import Note


class Trace:
    """One note leads to another only through the vault, which keeps this record."""

    __slots__ = ("followed", "is_wide")

    def __init__(self) -> None:
        self.followed: set[Note] = set()  # those whose citations were asked for
        self.is_wide = False  # it used an analysis of the whole vault, or a file that is no note
