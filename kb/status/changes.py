"""Promoting, superseding, and any other change of status."""

from collections import Counter
from functools import partial
from typing import Any
from urllib.parse import quote

from kb.edit.assignments import require_status
from kb.edit.fields import add_item
from kb.edit.link_paths import relative
from kb.edit.plan import Plan
from kb.edit.shared_ids import id_to_cite
from kb.errors import KbError
from kb.status.conditions import Readiness, readiness
from kb.status.history import HISTORY_FIELDS, with_history, with_status
from kb.status.premises import move_premises
from kb.vault import Note, Standing, Vault
from kb.vault.relations import successors_of
from kb.vault.schema import Kind

_STATUS_FIELDS = ["status", *HISTORY_FIELDS]


class NotReadyError(Exception):
    """The error for a note that cannot come into force, because its conditions are not met."""

    def __init__(self, found: Readiness) -> None:
        self.readiness = found


def _require_kind(note: Note) -> Kind:
    """Return the note's kind. Raise KbError unless that kind has statuses."""
    if note.kind is None or not note.kind.statuses:
        raise KbError(f"{note.id} is a plain note, and kb keeps no status for it")
    return note.kind


def _require_reason(because: str | None) -> str:
    if not (because and because.strip()):
        raise KbError("this needs a reason", 'give it with --because "..."')
    return because


def promote(
    vault: Vault,
    plan: Plan,
    note: Note,
    because: str | None,
    *,
    force: bool = False,
    to: str | None = None,
) -> str:
    """Plan to put a pending note in force, and return its new status.

    Raise NotReadyError unless its conditions are met or `force` is set.
    """
    kind = _require_kind(note)
    if note.in_force:
        raise KbError(f"{note.id} is {note.status} already")
    if not kind.in_force:
        raise KbError(f"kind {kind.name} has no status that puts a note in force")
    if note.retired:
        raise KbError(f"{note.id} is {note.status}", "make it pending first, with `kb status`")
    used = Counter(other.status for other in vault.matching(kind=kind))
    status = require_status(kind, to) if to else max(kind.in_force, key=used.__getitem__)
    if status not in kind.in_force:
        raise KbError(f"{status} is not in force", "use `kb status` for that")
    found = readiness(vault, note)
    because = _require_reason(because) if force else (because or "").strip()
    if not force and (found.obstacles or (found.prose and not because)):
        raise NotReadyError(found)
    transition = f"{note.status} → {status}"
    details: dict[str, Any] = {}
    if found.obstacles:
        transition += ", forced"
        details = {"forced": True, "unmet": [s.clause for s in found.obstacles]}
    reason = because or "its conditions are met."
    what = f"{transition}: {reason}"
    plan.change_fields(
        note,
        _STATUS_FIELDS,
        lambda text: with_status(text, note, status, what, **details),
    )
    return status


def change_status(vault: Vault, plan: Plan, note: Note, name: str, because: str) -> str:
    """Plan to give a note the status `name`, and return that status as its kind spells it.

    Raise NotReadyError if this would put in force a note that is blocked or needs a sign-off.
    """
    kind = _require_kind(note)
    status = require_status(kind, name)
    if status == note.status:
        raise KbError(f"{note.id} is {status} already")
    if status in _statuses_with_successor(kind):
        raise KbError(
            f"a note that is {status} needs a successor", f"use `kb supersede {note.id} NEW`"
        )
    if kind.statuses[status.casefold()][1] is Standing.IN_FORCE and not note.in_force:
        found = readiness(vault, note)
        if found.obstacles or found.prose:  # a reason for a change is not a sign-off
            raise NotReadyError(found)
    what = f"{note.status} → {status}: {_require_reason(because)}"
    if successors := successors_of(vault, note):
        what += f" (It was superseded by {', '.join(n.id for n in successors)}.)"
    fields = list(_STATUS_FIELDS)
    if kind.successor_field:
        fields.append(kind.successor_field)
    plan.change_fields(note, fields, lambda text: with_status(text, note, status, what))
    return status


def _statuses_with_successor(kind: Kind) -> list[str]:
    """Return the statuses in which a note of this kind must name a successor."""
    if not kind.successor_field:
        return []
    return kind.references[kind.successor_field].required_when.get("status", [])


def supersede(
    vault: Vault, plan: Plan, old: Note, new: Note, because: str, *, repoint: bool = False
) -> tuple[str, list[Note]]:
    """Plan to retire `old` in favour of `new`.

    Return the new status of `old`, and the notes whose premise `repoint` moved to `new`.
    """
    kind, because = _require_kind(old), _require_reason(because)
    field = kind.successor_field
    status = next(iter(_statuses_with_successor(kind) or kind.retired), None)
    if not (field and status):
        raise KbError(
            f"a note of kind {kind.name} cannot be superseded",
            "give the kind a `successor` field in kb.toml",
        )
    if new is old or new.retired or not kind.references[field].takes(new.kind):
        if new is old:
            why = "it is the same note"
        elif new.retired:
            why = f"it is {new.status}"
        else:
            why = f"{field} does not take its kind"
        raise KbError(f"{new.id} cannot supersede {old.id}: {why}")
    for note in old, new:
        id_to_cite(vault, note)  # raises if the id is shared
    is_superseded_already = new in successors_of(vault, old)
    if is_superseded_already and not repoint:
        raise KbError(
            f"{old.id} is superseded by {new.id} already", "--repoint moves what rests on it"
        )
    moved = move_premises(vault, plan, old, new) if repoint else []
    if not is_superseded_already:
        plan.change_fields(
            old,
            [*_STATUS_FIELDS, field],
            partial(
                _mark_superseded, vault=vault, old=old, new=new, status=status, because=because
            ),
        )
        plan.change_fields(
            new,
            [*HISTORY_FIELDS, *_stored_converses(old, new)],
            partial(_mark_successor, old=old, new=new, because=because),
        )
    return status, moved


def _mark_superseded(
    text: str, vault: Vault, old: Note, new: Note, status: str, because: str
) -> str:
    """Return the text of `old` with its new status, its successor and a history entry."""
    assert old.kind and old.kind.successor_field
    link = f"[{new.id}]({quote(relative(new.path, vault.config.link_folder(old.path)))})"
    if not (old.kind.status_line and old.parsed.status_line) or old.successor_in_status:
        text = add_item(text, old.kind.successor_field, new.id)
    what = f"{old.status} → {status} by {new.id}: {because}"
    if old.successor_in_status:
        return with_history(text, old, what)
    return with_status(text, old, status, what, link)


def _mark_successor(text: str, old: Note, new: Note, because: str) -> str:
    """Return the text of `new` with a record that it supersedes `old`."""
    for name in _stored_converses(old, new):
        text = add_item(text, name, old.id)
    return with_history(text, new, f"Supersedes {old.id}: {because}")


def _stored_converses(old: Note, new: Note) -> list[str]:
    """Return the fields in which a successor lists what it supersedes."""
    assert old.kind
    if not new.kind:
        return []
    return [
        name
        for name, spec in new.kind.references.items()
        if spec.converse_of == old.kind.successor_field and spec.stored
    ]
