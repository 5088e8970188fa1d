"""The operation behind `kb mv`."""

from pathlib import Path

from kb.api.writing import Proposal, WriteResult
from kb.edit.move.mentions import Mention
from kb.edit.move.planning import Move, plan_move, plan_moves, plan_numbering, report_mentions
from kb.edit.plan import Plan
from kb.errors import KbError
from kb.lint.baseline import follow_move
from kb.vault import Vault


class MoveResult(WriteResult):
    ids: dict[str, str]  # each id that changes, and the new one
    ambiguous: list[Mention]  # citations of an id that several files had, which are left alone
    mentions: list[Mention]  # the lines that still have an old name


def move(
    vault: Vault,
    old: str | None = None,
    new: str | None = None,
    *,
    number: bool = False,
    here: Path | None = None,
) -> Proposal[MoveResult]:
    """Rename, renumber or move, and rewrite every reference.

    With `number`, give every temporary note the next number of its kind instead. Paths start from
    `here`, which is by default the current folder.
    """
    if number and old is None:
        return _proposal(plan_numbering(vault))
    if old and new and not number:
        return _proposal(plan_move(vault, old, new, here))
    raise KbError("give OLD and NEW, or --number alone")


def move_files(vault: Vault, moves: dict[str, str]) -> Proposal[MoveResult]:
    """Do the same for several files at once, each given by its paths from the root."""
    return _proposal(plan_moves(Plan(vault), moves))


def _proposal(planned: Move) -> Proposal[MoveResult]:
    follow_move(planned)
    mentions = report_mentions(planned)
    return Proposal(planned.plan, MoveResult(planned.ids, planned.ambiguous, mentions))
