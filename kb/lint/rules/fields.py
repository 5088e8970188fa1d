"""Rules on which fields a note has."""

from collections.abc import Iterator

from kb.lint import needs
from kb.lint.findings import Finding, Severity
from kb.lint.rule import rule
from kb.parse.records import TOP, Span
from kb.spelling import nearest
from kb.vault import Note, Vault
from kb.vault.field_values import field_values, value_that_meets
from kb.vault.relations import successors_of
from kb.vault.schema import Condition, FieldSpec
from kb.wording import listing, shorten


def _why_met(condition: Condition, note: Note, vault: Vault) -> tuple[str, Span] | None:
    """Return "FIELD is VALUE" and the field's place, if the note meets the condition."""
    if (met := value_that_meets(vault, note, condition)) is None:
        return None
    name, value = met
    span = note.status_span if name == "status" else note.parsed.span(name)
    return f"{name} is {value}", span


def _is_filled(note: Note, name: str, vault: Vault) -> bool:
    """Return whether a field has a value, written in it or supplied in some other way."""
    field = note.parsed.fields.get(name)
    if field is not None and field.value:
        return not isinstance(field.value, str) or not field.value.isspace()
    if note.kind and name == "promote_when" and note.kind.promote_when:
        return True
    if note.kind and name == note.kind.successor_field:
        return bool(note.successor_in_status or successors_of(vault, note))
    return bool(field_values(vault, note, name))


def _why_required(spec: FieldSpec, note: Note, vault: Vault) -> tuple[str, Span] | None:
    """Return why a field is required and where to report that, or None if it is not.

    The reason is empty for a field that is always required.
    """
    if spec.required:
        return "", TOP
    if spec.required_while and spec.required_while is note.standing:
        return f"status is {note.status}", note.status_span
    return _why_met(spec.required_when, note, vault)


@rule("missing-field", Severity.ERROR, needs.kind)
def missing_field(note: Note, vault: Vault) -> Iterator[Finding]:
    """A field that the note's kind or status requires is absent or empty.

    Every typed note needs `status`. A NOTE needs `paper`, a THEORY `source`, a pending THEORY
    `promote_when`, and a Superseded note `superseded_by`.

    Wrong:

        ==> THEORY-001.md <==
        ---
        status: Proposed
        source: ARXIV-2008.10150
        ---

    Right:

        ==> THEORY-001.md <==
        ---
        status: Proposed
        source: ARXIV-2008.10150
        promote_when: Someone derives the bound independently.
        ---
    """
    kind, fields = note.kind, note.parsed.fields
    if kind is None or note.parsed.damaged:
        return
    missing = [
        (name, why)
        for name, spec in kind.fields_with("required", "required_when", "required_while")
        if not spec.derive
        and (why := _why_required(spec, note, vault))
        and not _is_filled(note, name, vault)
    ]
    if missing and not fields and not note.status:  # one fault, however many fields it lacks
        names = listing((name for name, _ in missing), limit=12)
        first_name, (_, span) = missing[0]
        help = "start line 1 with ---"
        if kind.status_line:
            help += ", or add a Status section"
        yield Finding(span, f"{note.id} needs {names}, and has no frontmatter", help, first_name)
        return
    for name, (reason, span) in missing:
        slip = nearest(name, [key for key in fields if key not in kind.fields])
        help = f"is {slip} meant to be {name}?" if slip else f"add `{name}:` to the frontmatter"
        message = f"{note.id} needs {name}" + (f", since its {reason}" if reason else "")
        yield Finding(
            fields.get(name, span), message, "give it a value" if name in fields else help, name
        )
    for name, group in kind.field_groups.items():
        if group.require in ("at-least-one", "exactly-one") and not any(
            _is_filled(note, f, vault) for f in group.fields
        ):
            yield Finding(TOP, f"{note.id} needs {listing(group.fields, 'or', limit=12)}", "", name)


@rule("forbidden-field", Severity.ERROR, needs.kind)
def forbidden_field(note: Note, vault: Vault) -> Iterator[Finding]:
    """A note has a field that is derived, that its status forbids, or that another field excludes.

    Wrong:

        ==> kb.toml <==
        kinds.LIT.fields.reason.forbidden_when.status = ["Active"]
        ==> LIT-001.md <==
        ---
        status: Active
        reason: retracted
        ---

    Right:

        ==> LIT-001.md <==
        ---
        status: Rejected
        reason: retracted
        ---
    """
    kind, parsed = note.kind, note.parsed
    if kind is None:
        return
    for name, spec in kind.fields_with("derive", "forbidden_when"):
        if not parsed.items(name):
            continue
        if spec.derive:
            origin = spec.derive_from or spec.derive
            yield Finding(
                parsed.fields[name],
                f"{name} is derived from {origin}, and may not be written",
                "delete it",
                name,
            )
        elif why := _why_met(spec.forbidden_when, note, vault):
            yield Finding(parsed.fields[name], f"{name} is not allowed while {why[0]}", "", name)
    for group in kind.field_groups.values():
        if group.require in ("at-most-one", "exactly-one"):
            filled = [name for name in group.fields if parsed.items(name)]
            if len(filled) > 1:
                yield Finding(
                    parsed.fields[filled[1]],
                    f"only one of {listing(filled)} is allowed",
                    "",
                    filled[1],
                )


@rule("version-mismatch", Severity.ERROR, needs.kind)
def version_mismatch(note: Note, vault: Vault) -> Iterator[Finding]:
    """In a kind set to `versioned`, `history` does not end at the note's `version`.

    Wrong:

        ==> kb.toml <==
        kinds.LIT.versioned = true
        ==> LIT-001.md <==
        ---
        status: Active
        version: 2
        ---

    Right:

        ==> LIT-001.md <==
        ---
        status: Active
        version: 2
        history:
          - {version: 2, date: 2026-10-14, note: Read in full.}
        ---
    """
    parsed = note.parsed
    if not (note.kind and note.kind.versioned) or parsed.damaged:
        return
    version, history = parsed.text("version") or "1", parsed.items("history")
    last: object = None
    if not history:
        last = "1"
    elif isinstance(history[-1], dict):
        last = history[-1].get("version")
    if last != version:
        if history:
            ending = f"history ends at version {shorten(str(last or 'none'))}"
        else:
            ending = "there is no history"
        span = parsed.span("version" if "version" in parsed.fields else "history")
        yield Finding(
            span,
            f"version is {shorten(version)}, but {ending}",
            "add an entry to history that says what changed",
            "version",
        )
