"""The operation behind `kb add`."""

from collections.abc import Sequence
from typing import NamedTuple

from kb.api.close_notes import mention_close_notes
from kb.api.results import NoteRow, ids_of
from kb.api.writing import Proposal, WriteResult
from kb.edit.assignments import GivenFields, read_fields
from kb.edit.new_notes import choose_kind
from kb.edit.plan import Notice, Plan
from kb.errors import KbError
from kb.exchange.adding import Added, add_papers
from kb.exchange.filling import Difference
from kb.exchange.inputs import gather
from kb.exchange.papers import Paper
from kb.vault import Vault

_MOST_ERRORS = 20


class PaperRow(NoteRow):
    new: bool
    resembles: list[str]  # the notes that may be of the same work
    filled: list[str]  # the fields that its note lacked
    differs: list[Difference]


class AddResult(WriteResult):
    notes: list[PaperRow]
    errors: list[str]  # one for each entry or lookup that failed


class Lookup(NamedTuple):
    papers: list[Paper]
    errors: list[KbError]


def look_up(sources: Sequence[str], doi_server: str, arxiv_server: str) -> Lookup:
    """Read files and ask services. This is slow, so it is done before the vault is locked."""
    found = list(gather(sources, doi_server, arxiv_server))
    errors = [item for item in found if isinstance(item, KbError)]
    papers = [item for item in found if not isinstance(item, KbError)]
    if errors and not papers:
        raise KbError("; ".join(map(str, errors[:_MOST_ERRORS])), errors[0].help)
    return Lookup(papers, errors)


def add(
    vault: Vault,
    lookup: Lookup,
    *,
    kind: str = "LIT",
    fields: GivenFields = (),
    temporary: bool = False,
) -> Proposal[AddResult]:
    """Make a note for each paper that the vault lacks, and fill in the notes of the others."""
    plan, choice = Plan(vault), choose_kind(vault, kind)
    fields = read_fields(fields, choice.kind, vault)
    added = add_papers(plan, choice, lookup.papers, fields, temporary=temporary)
    for each in added:
        wanted, given = each.paper.citekey, each.note.citekey
        if each.is_new and wanted and wanted != given:
            text = f"the citekey {wanted} is taken, so {each.note.id} has {given}"
            plan.notices.append(Notice(text))
    mention_close_notes(plan, [each.note for each in added if each.is_new and not each.resembles])
    return Proposal(plan, AddResult(list(map(_row, added)), list(map(str, lookup.errors))))


def _row(added: Added) -> PaperRow:
    return PaperRow.of(
        added.note,
        new=added.is_new,
        resembles=ids_of(added.resembles),
        filled=added.filled,
        differs=added.differences,
    )
