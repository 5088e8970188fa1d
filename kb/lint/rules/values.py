"""Rules on what a field holds."""

from collections.abc import Iterator
from typing import Any

from kb.lint import needs
from kb.lint.findings import Finding, Severity
from kb.lint.rule import rule
from kb.parse.dates import read_date
from kb.parse.records import Span
from kb.spelling import fold, suggest_or_list
from kb.vault import Note, Vault
from kb.vault.classifier import unique_number
from kb.vault.field_values import field_values
from kb.vault.relations import successors_of
from kb.vault.schema import ValueGroup
from kb.wording import listing, shorten


def _span_of(value: Any, note: Note, name: str) -> Span:
    """Return the place of one value of a field, or else that of the field."""
    field = note.parsed.fields.get(name)
    if field and value in field.items:
        return field.spans[field.items.index(value)]
    return note.parsed.span(name)


@rule("unknown-status", Severity.ERROR, needs.kind)
def unknown_status(note: Note, vault: Vault) -> Iterator[Finding]:
    """A note's status is not one that its kind has.

    Letter case does not matter. To add a status, give it a standing in `kb.toml`.

    Wrong:

        ==> LIT-001.md <==
        ---
        status: Activ
        ---

    Right:

        ==> LIT-001.md <==
        ---
        status: Active
        ---
    """
    kind, status = note.kind, note.status
    if kind and kind.statuses and status and not note.standing:
        first = kind.statuses.get(status.split()[0].rstrip(",.:;").casefold())
        statuses = [spelling for spelling, _ in kind.statuses.values()]
        if first:
            help = f"write {first[0]} alone, and the rest in status_note"
        else:
            help = suggest_or_list(status, statuses)
        yield Finding(
            note.status_span, f"{shorten(status)} is not a status of {kind.name}", help, status
        )


@rule("unknown-value", Severity.ERROR, needs.kind)
def unknown_value(note: Note, vault: Vault) -> Iterator[Finding]:
    """A field holds a value that is not among its `values`.

    Wrong:

        ==> kb.toml <==
        kinds.LIT.fields.tags.values = ["ecology", "optics"]
        ==> LIT-001.md <==
        ---
        status: Active
        tags: [ecolgy]
        ---

    Right:

        ==> LIT-001.md <==
        ---
        status: Active
        tags: [ecology]
        ---
    """
    if not note.kind:
        return
    for name, spec in note.kind.fields_with("values"):
        allowed = spec.values or []
        for value in field_values(vault, note, name):
            if value in allowed or (not spec.strict and fold(str(value)) in map(fold, allowed)):
                continue
            if not (spec.derive and _is_reported_at_origin(value, note, vault)):
                text = shorten(str(value))
                yield Finding(
                    _span_of(value, note, name),
                    f"{text} is not a value of {name}",
                    suggest_or_list(text, allowed),
                    text,
                )


def _is_reported_at_origin(value: Any, note: Note, vault: Vault) -> bool:
    """Return whether a derived value is also an unknown value in a field that it may come from."""
    return any(
        value in origin.parsed.items(name) and value not in (spec.values or [])
        for origin in (note, *(citation.target for citation in vault.field_edges(note)))
        if origin.kind
        for name, spec in origin.kind.fields_with("values")
    )


@rule("bad-field", Severity.ERROR, needs.kind)
def bad_field(note: Note, vault: Vault) -> Iterator[Finding]:
    """A field holds a list where it takes one value, or values that may not go together.

    Wrong:

        ==> kb.toml <==
        kinds.LIT.fields.venue.many = false
        ==> LIT-001.md <==
        ---
        status: Active
        venue: [ALT, ICML]
        ---

    Right:

        ==> LIT-001.md <==
        ---
        status: Active
        venue: ALT
        ---
    """
    if not note.kind:
        return
    for name, spec in note.kind.fields_with("many", "groups"):
        field = note.parsed.fields.get(name)
        if field and spec.many is False and isinstance(field.value, list):
            longest_allowed = 0 if spec.strict else 1
            if len(field.value) > longest_allowed:
                yield Finding(field, f"{name} takes one value, not a list", "", name)
        if note.parsed.damaged:
            continue
        for group_name, group in spec.groups.items():
            values = [str(value) for value in field_values(vault, note, name)]
            if problem := _group_problem(group, values):
                yield Finding(note.parsed.span(name), f"{name} {problem}", "", group_name)


def _group_problem(group: ValueGroup, values: list[str]) -> str:
    """Return how the values break the group's constraint, or an empty text if they do not."""
    held = [value for value in values if fold(value) in map(fold, group.values)]
    excluding = [value for value in values if fold(value) in map(fold, group.excluded_by)]
    if held and excluding:
        return f"has {excluding[0]}, which excludes {listing(held)}"
    if len(held) > 1 and group.require in ("at-most-one", "exactly-one"):
        return f"may have only one of {listing(held)}"
    if not held and not excluding and group.require in ("at-least-one", "exactly-one"):
        return f"needs one of {listing(group.values, 'or', limit=12)}"
    return ""


@rule("bad-date", Severity.WARNING, needs.kind)
def bad_date(note: Note, vault: Vault) -> Iterator[Finding]:
    """A date field of a typed note holds something that is not exactly one day.

    ISO dates and times work, and so does any spelling that can be read only one way, such as
    `14 Oct 2026` or `25/12/2026`.

    Wrong:

        ==> LIT-001.md <==
        ---
        status: Active
        date: 03/04/2026
        ---

    Right:

        ==> LIT-001.md <==
        ---
        status: Active
        date: 2026-04-03
        ---
    """
    if not note.kind:
        return
    for name, _ in note.kind.fields_with("type"):
        for value in note.parsed.items(name):
            try:
                read_date(str(value))
            except ValueError as error:
                message = f"{name} is {shorten(str(value))}, which {error}"
                yield Finding(_span_of(value, note, name), message, "write it as YYYY-MM-DD", name)


@rule("duplicate-value", Severity.ERROR, needs.unique_values)
def duplicate_value(note: Note, vault: Vault) -> Iterator[Finding]:
    """Two notes hold the same value in a field set to `unique`.

    A note may share it with its successor.

    Wrong:

        ==> kb.toml <==
        kinds.LIT.fields.arxiv.unique = true
        ==> LIT-001.md <==
        ---
        status: Active
        arxiv: 2008.10150
        ---
        ==> LIT-002.md <==
        ---
        status: Active
        arxiv: 2008.10150
        ---

    Right:

        ==> LIT-001.md <==
        ---
        status: Superseded
        superseded_by: LIT-002
        arxiv: 2008.10150
        ---
    """
    assert note.kind
    for name, _ in note.kind.fields_with("unique"):
        for value in note.parsed.items(name):
            holders = vault.names.with_unique_value(unique_number(note.kind, name, value))
            first = next(n for n in holders if n is note or _lays_claim(n, name, value, vault))
            if first is not note and _lays_claim(note, name, value, vault):
                yield Finding(
                    _span_of(value, note, name),
                    f"{first.id} also has the {name} {shorten(str(value))}",
                    "if both notes are about the same thing, supersede one by the other",
                    name,
                )


def _lays_claim(note: Note, name: str, value: Any, vault: Vault) -> bool:
    """Return whether a note's value counts: it is no copy, and no successor has the value too."""
    passed_on = (item for later in successors_of(vault, note) for item in later.parsed.items(name))
    return not vault.names.original_of(note) and _comparable(value) not in map(
        _comparable, passed_on
    )


def _comparable(value: Any) -> str:
    return fold(str(value).strip())
