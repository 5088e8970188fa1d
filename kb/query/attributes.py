"""The value that each name in an expression has for a note."""

from collections.abc import Callable
from datetime import date
from functools import partial
from typing import Any

from kb.evidence import Verdict
from kb.evidence.reviews import is_reviewed
from kb.evidence.store import assess
from kb.graph.inheritance import Weakness, inherited, is_unproved
from kb.query.values import EvaluationError, Word, day, from_yaml
from kb.vault import Note, Vault
from kb.vault.citations import ProblemKind
from kb.vault.field_values import field_values
from kb.vault.schema import Kind

_ALWAYS_MANY = ("aliases", "authors", "editors", "formerly")
_ALWAYS_ONE = ("title", "summary", "description", "abstract", "status", "status_note")


class UnresolvedError(EvaluationError):
    """The expression reads a reference that leads nowhere, so it is neither true nor false."""


def _word(text: str | None) -> Word | None:
    return Word(text) if text else None


def _verified(note: Note, vault: Vault) -> bool:
    """Return whether the note's evidence is fresh, and proves or supports it."""
    assessment = assess(vault, note)
    return assessment.fresh and assessment.verdict in (Verdict.PROVED, Verdict.SUPPORTED)


def _age_days(note: Note, vault: Vault) -> int | None:
    written = note.parsed.text("date") or note.parsed.text("created")
    return (date.today() - day(written)).days if written else None


def _premises(note: Note, vault: Vault) -> list[Note]:
    if note.kind:
        for name, _ in note.kind.fields_with("premise"):
            _require_resolved(note, name, vault)
    return list(dict.fromkeys(citation.target for citation in vault.premises(note)))


def _inherits(weakness: Weakness, note: Note, vault: Vault) -> bool:
    return weakness in inherited(vault, note)


def _backlinks(note: Note, vault: Vault) -> list[Note]:
    sources = (edge.source for edge in vault.edges_to(note))
    return list(dict.fromkeys(source for source in sources if source is not note))


BUILT_IN: dict[str, Callable[[Note, Vault], Any]] = {
    "id": lambda note, _: Word(note.id),
    "path": lambda note, _: note.path,
    "title": lambda note, _: note.title,
    "kind": lambda note, _: _word(note.kind_name),
    "status": lambda note, _: _word(note.status),
    "in_force": lambda note, _: note.in_force,
    "pending": lambda note, _: note.pending,
    "retired": lambda note, _: note.retired,
    "tags": lambda note, vault: list(map(Word, note.tags or field_values(vault, note, "tags"))),
    "version": lambda note, _: from_yaml(note.parsed.text("version") or "1"),
    "verdict": lambda note, vault: _word(assess(vault, note).verdict),
    "verified": _verified,
    "reviewed": lambda note, vault: is_reviewed(vault, note),
    "age_days": _age_days,
    "unproved": is_unproved,
    **{f"rests_on_{weakness}": partial(_inherits, weakness) for weakness in Weakness},
    "premises": _premises,
    "links": lambda note, vault: list(dict.fromkeys(c.target for c in vault.edges_from(note))),
    "backlinks": _backlinks,
}


def attribute(note: Note, name: str, vault: Vault) -> Any:
    """Return a built-in attribute of a note, or else the field of that name.

    A field that the note lacks is None, or an empty list if it is a reference field.
    """
    if built_in := BUILT_IN.get(name):
        return built_in(note, vault)
    return field(note, name, vault)


def field(note: Note, name: str, vault: Vault) -> Any:
    """Return a field's value, even where a built-in name hides the field."""
    kind = note.kind
    if kind and (spec := kind.references.get(name)):
        _require_resolved(note, name, vault)
        targets = cites(note, name, vault)
        if spec.converse_of:
            return list(dict.fromkeys(targets + cited_by(note, spec.converse_of, vault)))
        return targets
    written = note.parsed.fields.get(name)
    spec = kind.fields.get(name) if kind else None
    if (spec and (spec.derive or not written)) or (not written and "." in name):
        values = field_values(vault, note, name)
        value = values[0] if len(values) == 1 else values or None
    elif written and "[[" in str(written.value) and (targets := cites(note, name, vault)):
        return targets
    else:
        value = written.value if written else None
    if value and isinstance(value, str) and _takes_many(note, name, vault):
        value = [value]
    elif isinstance(value, list) and len(value) == 1 and spec and spec.many is False:
        value = value[0]
    return from_yaml(value)


def _takes_many(note: Note, name: str, vault: Vault) -> bool:
    """Return whether a field holds a list, so that a lone value counts as a list of one.

    kb.toml decides. Otherwise it does if it is plural everywhere, or if some note of the same kind
    has a list there.
    """
    spec = note.kind.fields.get(name) if note.kind else None
    if spec and spec.many is not None:
        return spec.many
    if name in _ALWAYS_ONE or (spec and spec.type == "date"):
        return False
    return name in _ALWAYS_MANY or (note.kind, name) in vault.analysis(_fields_with_lists)


def _fields_with_lists(vault: Vault) -> set[tuple[Kind | None, str]]:
    """Return each kind and field in which some note has a list without wikilinks."""
    alike = {note.traits: note for note in vault.notes}.values()
    return {(note.kind, name) for note in alike for name in note.traits.list_fields}


def cites(note: Note, relation: str, vault: Vault) -> list[Note]:
    return [edge.target for edge in vault.edges_from(note, relation)]


def cited_by(note: Note, relation: str, vault: Vault) -> list[Note]:
    return [edge.source for edge in vault.edges_to(note, relation)]


def _require_resolved(note: Note, name: str, vault: Vault) -> None:
    """Raise UnresolvedError if a reference field names a missing note, or is required and empty."""
    assert note.kind
    for miss in vault.missed_references(note):
        if miss.field == name and miss.kind is ProblemKind.MISSING:
            raise UnresolvedError(
                f"{note.id}'s {name} names {miss.written}, and there is no such note"
            )
    spec = note.kind.references[name]
    if spec.required and not spec.converse_of and not cites(note, name, vault):
        raise UnresolvedError(f"{note.id}'s {name} names no note of this vault")
