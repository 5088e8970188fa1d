"""The operation behind `kb new`."""

from kb.api.close_notes import mention_close_notes
from kb.api.writing import Proposal, WriteResult
from kb.edit.assignments import GivenFields, read_fields
from kb.edit.new_notes import Creator, choose_kind
from kb.edit.plan import Plan
from kb.errors import KbError
from kb.vault import Vault


class NewResult(WriteResult):
    id: str
    path: str


def new(
    vault: Vault,
    title: str = "",
    *,
    kind: str | None = None,
    journal: bool = False,
    fields: GivenFields = (),
    temporary: bool = False,
) -> Proposal[NewResult]:
    """Make a note of a kind, a plain note, or today's journal entry.

    A `temporary` note gets its number later, from `move`.
    """
    if kind is not None and journal:
        raise KbError("a journal entry has no kind")
    if kind is None and temporary:
        raise KbError("only a note of a kind can be temporary")
    plan = Plan(vault)
    choice = None if kind is None else choose_kind(vault, kind)
    fields = read_fields(fields, choice.kind if choice else None, vault)
    if choice:
        note = Creator(plan).typed(choice, title, fields, temporary=temporary)
    elif journal:
        note = Creator(plan).journal(title, fields)
    else:
        note = Creator(plan).plain(title, fields)
    if not journal:
        mention_close_notes(plan, [note])
    return Proposal(plan, NewResult(note.id, note.path))
