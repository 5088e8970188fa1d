"""Rules on `kb-ok` comments themselves."""

from collections.abc import Collection, Iterator

from kb.edit.changes import Deletion
from kb.lint.acknowledgements import Acknowledgement, read_acknowledgements
from kb.lint.findings import Finding, Severity
from kb.lint.registry import rule, vault_rule
from kb.parse.records import ACKNOWLEDGEMENT
from kb.vault import Note, Vault

UNUSED = "unused-acknowledgement"


@rule("bad-acknowledgement", Severity.WARNING)
def bad_acknowledgement(note: Note, vault: Vault) -> Iterator[Finding]:
    """A `kb-ok` comment gives no reason, names no rule that exists, or has a date that is unclear.

    It silences nothing.

    Wrong:

        ==> bread.md <==
        <!-- kb-ok: unwritten-note oven -->
        Warm the [[oven]] first.

    Right:

        ==> bread.md <==
        <!-- kb-ok: unwritten-note oven until 2099-06-01 — to be written after the move -->
        Warm the [[oven]] first.
    """
    if note.parsed.directives and any(d.name == ACKNOWLEDGEMENT for d in note.parsed.directives):
        for found in read_acknowledgements(note, vault):
            if found.is_own and found.flaw:
                yield Finding(found.directive, *found.flaw, found.directive.arguments)


@vault_rule(UNUSED, Severity.WARNING)
def unused_acknowledgement(vault: Vault) -> list[Finding]:
    """A `kb-ok` comment silences nothing.

    The fault was mended, or the comment is not above the block that has it. `kb-ok` covers the
    next block, and `kb-ok-file` the whole note.

    Wrong:

        ==> oven.md <==
        ==> bread.md <==
        <!-- kb-ok: unwritten-note oven — to be written -->
        Warm the [[oven]] first.

    Right:

        ==> bread.md <==
        Warm the [[oven]] first.
    """
    return []  # it needs the other rules' findings, so the engine calls `unused` after them


def unused(
    note: Note,
    acknowledgements: list[Acknowledgement],
    remaining: list[Finding],
    ran: Collection[str],
) -> Iterator[Finding]:
    # What a damaged note would have been found to have is unknown.
    for found in acknowledgements if not note.parsed.damaged else ():
        if (
            not found.is_own
            or found.flaw
            or found.used
            or (name := next(iter(found.rules))) not in ran
        ):
            continue
        help = "delete it"
        if near := next((finding for finding in remaining if finding.rule == name), None):
            finding = f"{name} {near.target}".strip()
            help = f"line {near.span.line} has {finding}: say that above it, or in kb-ok-file"
        message = f"there is no {found.directive.arguments} here to acknowledge"
        yield Finding(
            found.directive,
            message,
            help,
            found.directive.arguments,
            note.path,
            () if near else (Deletion(found.directive),),
            UNUSED,
        )
