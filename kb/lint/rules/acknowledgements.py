"""Rules on `kb-ok` comments themselves."""

from collections.abc import Collection, Iterator

from kb.edit.changes import Deletion
from kb.lint.acknowledgements import Acknowledgement
from kb.lint.findings import Finding, Severity
from kb.lint.rule import Scope, rule


@rule("bad-acknowledgement", Severity.WARNING, scope=Scope.ACKNOWLEDGEMENTS)
def bad_acknowledgement(acknowledgements: list[Acknowledgement]) -> Iterator[Finding]:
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
    for found in acknowledgements:
        if found.is_own and found.mistake:
            yield Finding(found.directive, *found.mistake, found.directive.arguments)


@rule("unused-acknowledgement", Severity.WARNING, scope=Scope.ACKNOWLEDGEMENTS)
def unused_acknowledgement(
    acknowledgements: list[Acknowledgement], remaining: list[Finding], rules_run: Collection[str]
) -> Iterator[Finding]:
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
    for found in acknowledgements:
        name, arguments = next(iter(found.rules)), found.directive.arguments
        if not found.is_own or found.mistake or found.used or name not in rules_run:
            continue
        message = f"there is no {arguments} here to acknowledge"
        if near := next((finding for finding in remaining if finding.rule == name), None):
            finding = f"{name} {near.target}".strip()
            help = f"line {near.span.line} has {finding}: put a kb-ok above it, or use kb-ok-file"
            yield Finding(found.directive, message, help, arguments)
        else:
            fix = (Deletion(found.directive),)
            yield Finding(found.directive, message, "delete it", arguments, fix=fix)
