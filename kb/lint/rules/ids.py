"""Rules on what a note is called."""

from collections.abc import Iterator

from kb.edit.changes import Change, Label, Word
from kb.lint import needs
from kb.lint.findings import Finding, Severity
from kb.lint.link_fixes import point_at
from kb.lint.rule import rule
from kb.parse.codes import as_code
from kb.parse.records import Link, LinkStyle, Span, is_quoted
from kb.spelling import fold
from kb.vault import Note, Vault
from kb.vault.keys import name_key
from kb.wording import shorten


@rule("duplicate-id", Severity.ERROR, needs.kind)
def duplicate_id(note: Note, vault: Vault) -> Iterator[Finding]:
    """Two files have the same id, or two typed notes answer to the same alias or earlier code.

    It happens when two branches each take the next number. Citations go to the file with the
    shorter name. Give one of them a new number with `kb mv PATH CODE`, which tells their
    citations apart by git's history.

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
    if original := vault.names.original_of(note):
        message = f"{note.id} is the id of both {note.path} and {original.path}"
        yield Finding(_id_span(note), message, "give one of them another id", note.id)
        return
    for alias in {name_key(name): name for name in reversed(note.other_names)}.values():
        # An alias that is an everyday word may well repeat; a link to it is then ambiguous.
        if " " not in alias and "-" in alias:
            first = next(other for other in vault.names.aliased(alias) if other.kind)
            if first is not note:
                message = f"{alias} is a name of both {note.path} and {first.path}"
                yield Finding(_alias_span(note, alias), message, "", alias)


def _alias_span(note: Note, alias: str) -> Span:
    for field in "formerly", "aliases":
        if alias in note.parsed.items(field):
            return note.parsed.span(field)
    return _id_span(note)


@rule("duplicate-citekey", Severity.WARNING, needs.citekey)
def duplicate_citekey(note: Note, vault: Vault) -> Iterator[Finding]:
    """Two notes have the same `citekey`, in any letter case.

    Citations of it go to the first by path, and an exported bibliography has the key twice.

    Wrong:

        ==> tides.md <==
        ---
        citekey: roe2019
        ---
        ==> winds.md <==
        ---
        citekey: roe2019
        ---

    Right:

        ==> winds.md <==
        ---
        citekey: roe2019b
        ---
    """
    first = vault.names.with_citekey(note.citekey)
    if first and first is not note:
        yield Finding(
            note.parsed.span("citekey"),
            f"{note.citekey} is also the citekey of {first.path}, which its citations reach",
            "give one of them another key, or join the two notes",
            note.citekey,
        )


@rule("reused-code", Severity.WARNING, needs.earlier_codes)
def reused_code(note: Note, vault: Vault) -> Iterator[Finding]:
    """A code under one note's `formerly` is now the id of another note.

    It happens when a branch renumbers its note before a merge. If the other note is ever deleted,
    its citations pass to this one without a word. Take the code out of `formerly`.

    Wrong:

        ==> LIT-001.md <==
        ---
        status: Active
        ---
        ==> LIT-002.md <==
        ---
        status: Active
        formerly: LIT-001
        ---

    Right:

        ==> LIT-002.md <==
        ---
        status: Active
        ---
    """
    for code in map(str, note.parsed.items("formerly")):
        if (holder := vault.names.typed(code)) and holder.id != note.id:
            message = f"{code} is now the id of {holder.path}"
            yield Finding(note.parsed.span("formerly"), message, "take it out of `formerly`", code)


def _id_span(note: Note) -> Span:
    return note.parsed.span("number" if "number" in note.parsed.fields else "id")


@rule("id-mismatch", Severity.ERROR, needs.kind)
def id_mismatch(note: Note, vault: Vault) -> Iterator[Finding]:
    """The `number` or `id` field, or an item's `kind`, disagrees with the file's name.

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
    variety = parsed.text(kind.shown_as) if kind.prefixes else ""
    if kind.prefixes and not fold(note.id).startswith(f"{kind.prefixes.get(fold(variety))}-"):
        meant = next(
            (n for n, start in kind.prefixes.items() if fold(note.id).startswith(f"{start}-")),
            "another",
        )
        message = f"{kind.shown_as} is {shorten(variety) or 'empty'}, but the id says {meant}"
        yield Finding(
            parsed.span(kind.shown_as),
            message,
            "correct the field, or rename the file",
            kind.shown_as,
        )
    for name in wrong:
        message = (
            f"{name} is {shorten(parsed.text(name))}, but the file's name makes this {note.id}"
        )
        yield Finding(parsed.span(name), message, "correct the field, or rename the file", name)


@rule("old-code", Severity.OFF)
def old_code(note: Note, vault: Vault) -> Iterator[Finding]:
    """A note is cited by a code that it had before, and lists under `formerly`.

    Such a citation works, so this rule is off. `kb lint --fix` updates them all the same, outside
    historical folders, unless `kb.toml` turns the rule off by name.

    Wrong:

        ==> kb.toml <==
        severity.old-code = "warning"
        ==> LIT-007.md <==
        ---
        status: Active
        formerly: LIT-tmp4k2x9
        ---
        ==> plan.md <==
        Read LIT-tmp4k2x9.

    Right:

        ==> plan.md <==
        Read LIT-007.
    """
    if vault.config.folder_of(note.path).historical:
        return
    bare = {(link.line, link.target) for link in note.parsed.links if link.style is LinkStyle.CODE}
    values = {
        span: value
        for field in note.parsed.fields.values()
        for span, value in zip(field.spans, field.items, strict=False)
    }
    for citation in vault.references(note).citations + vault.links(note).citations:
        span, target = citation.span, citation.named
        # "LIT-001 is now LIT-120" is about the codes themselves.
        is_bare = isinstance(span, Link) and span.style is LinkStyle.CODE
        if is_bare and ((span.line, target.id) in bare or is_quoted(span, note.parsed)):
            continue
        # A note's own earlier code is most likely there to tell its history.
        if target is note or not (earlier := target.parsed.items("formerly")):
            continue
        if isinstance(span, Link):
            names = [vault.config.without_extension(span.target), span.label_code]
        else:
            names = [str(values.get(span)).strip("[]")]
        for name in dict.fromkeys(names):
            if (
                as_code(name)
                and name_key(name) in (name_key(str(code)) for code in earlier)
                and not vault.names.typed(name)
            ):
                fix = _old_code_fix(span, name, target, note, vault)
                yield Finding(span, f"{name} is now {target.id}", "", name, fix=fix)


def _old_code_fix(
    span: Span, name: str, target: Note, note: Note, vault: Vault
) -> tuple[Change, ...]:
    """Return the changes that replace an earlier code by the note's id, if that is safe."""
    if vault.names.holders(target.id):
        return ()
    if not isinstance(span, Link) or span.style > LinkStyle.WIKI:
        is_joined = isinstance(span, Link) and span.is_joined
        return () if is_joined else (Word(span, name, target.id),)
    changes: list[Change] = []
    if name == span.label_code:
        changes.append(Label(span, name, target.id))
    if name == vault.config.without_extension(span.target):
        changes += point_at(span, target, note, vault)
    return tuple(changes)
