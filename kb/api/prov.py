"""The operations behind `kb prov export` and `kb prov import`."""

from pathlib import Path
from typing import Any

import msgspec

from kb.api.new import NewResult
from kb.api.results import Result
from kb.api.writing import Proposal
from kb.edit.assignments import GivenFields, read_fields
from kb.edit.new_notes import choose_kind
from kb.edit.plan import Plan
from kb.exchange import prov_export, prov_import
from kb.vault import Vault

Records = dict[str, dict[str, Any]]  # the attributes of each, by its id


class ProvRecord(Result, rename="camel", omit_defaults=True, forbid_unknown_fields=True):
    """A W3C PROV-JSON document."""

    prefix: dict[str, str]
    entity: Records
    activity: Records
    agent: Records
    was_generated_by: Records = {}
    was_attributed_to: Records = {}
    was_associated_with: Records = {}
    used: Records = {}
    was_derived_from: Records = {}


def export_prov(vault: Vault, id: str) -> ProvRecord:
    """Return a note's claim, stored evidence and verdict. Stale evidence is refused."""
    return msgspec.convert(prov_export.export_prov(vault, vault.require(id)), ProvRecord)


def import_prov(
    vault: Vault, file: Path, *, kind: str = "THEORY", fields: GivenFields = ()
) -> Proposal[NewResult]:
    """Make a pending note from a record. Its verdict is kept as someone else's word."""
    plan, choice = Plan(vault), choose_kind(vault, kind)
    fields = read_fields(fields, choice.kind, vault)
    note = prov_import.import_prov(vault, plan, choice, file, fields)
    return Proposal(plan, NewResult(note.id, note.path))
