"""Rules on what a note is called."""

from collections.abc import Iterator

from kb.lint.findings import Finding, Severity
from kb.lint.registry import rule, vault_rule
from kb.parse.codes import as_code
from kb.parse.records import Span
from kb.spelling import fold
from kb.vault import Note, Vault
from kb.vault.names import name_key, other_names
from kb.wording import shorten


@vault_rule("duplicate-id", Severity.ERROR)
def duplicate_id(vault: Vault) -> Iterator[Finding]:
    """Two files have the same id, or two typed notes answer to the same alias or earlier code.

    It happens when two branches each take the next number. Citations go to the file with the
    shorter name; give the other a new number.

    Wrong:

        ==> LIT-001.md <==
        ---
        status: Active
        ---
        ==> LIT-001-tosh.md <==
        ---
        status: Active
        ---

    Right:

        ==> LIT-001-tosh.md is now LIT-002-tosh.md <==
    """
    for note, original in vault.names.duplicates.items():
        message = f"{note.id} is the id of both {note.path} and {original.path}"
        yield Finding(_id_span(note), message, "give one of them another id", note.id, note.path)
    for key, notes in vault.names.by_alias.items():
        typed = [note for note in notes if note.kind]
        for note in typed[1:]:
            alias = next(name for name in other_names(note) if name_key(name) == key)
            # An alias that is an everyday word may well repeat; a link to it is then ambiguous.
            if " " not in alias and "-" in alias:
                span = next(
                    (
                        note.parsed.span(f)
                        for f in ("formerly", "aliases")
                        if alias in note.parsed.items(f)
                    ),
                    _id_span(note),
                )
                yield Finding(
                    span,
                    f"{alias} is a name of both {note.path} and {typed[0].path}",
                    "",
                    alias,
                    note.path,
                )


def _id_span(note: Note) -> Span:
    return note.parsed.span("number" if "number" in note.parsed.fields else "id")


@rule("id-mismatch", Severity.ERROR)
def id_mismatch(note: Note, vault: Vault) -> Iterator[Finding]:
    """The `number` or `id` field disagrees with the file's name.

    The name decides. It happens when a note is copied to start another.

    Wrong:

        ==> LIT-002.md <==
        ---
        number: 1
        status: Active
        ---

    Right:

        ==> LIT-002.md <==
        ---
        number: 2
        status: Active
        ---
    """
    kind, parsed = note.kind, note.parsed
    if kind is None:
        return
    wrong = [
        name
        for name, _ in kind.fields_with("is_id")
        if parsed.items(name) and fold(parsed.text(name)) != fold(note.id)
    ]
    if kind.numbered:
        number = parsed.text("number")
        if number and note.id not in (as_code(f"{kind.name}-{number}"), as_code(number)):
            wrong.append("number")
        # An `id` that is no code belongs to another tool.
        if "id" in parsed.fields and as_code(parsed.text("id")) not in (None, note.id):
            wrong.append("id")
    for name in wrong:
        message = (
            f"{name} is {shorten(parsed.text(name))}, but the file's name makes this {note.id}"
        )
        yield Finding(parsed.span(name), message, "correct the field, or rename the file", name)
