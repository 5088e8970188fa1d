"""Comments that accept a finding: `kb-ok`, and any others that the configuration maps."""

import contextlib
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from urllib.parse import unquote

from msgspec.structs import replace

from kb.lint.findings import Finding
from kb.parse.dates import read_date
from kb.parse.records import ACKNOWLEDGEMENT, Directive
from kb.spelling import did_you_mean
from kb.vault import Note, Vault
from kb.vault.keys import name_key

_FORM = "write `kb-ok: RULE TARGET — reason`"
_EVERY_TARGET = "unlinted"


@dataclass(eq=False)
class Acknowledgement:
    """One comment that accepts findings: of which rules, about what, and until when."""

    directive: Directive
    rules: Collection[str]
    targets: list[str]  # none means any
    until: date = date.max
    mistake: tuple[str, str] | None = None  # a message and help; it then silences nothing
    used: bool = False

    @property
    def is_own(self) -> bool:
        """Return whether this is a `kb-ok` comment, and not one that the configuration maps."""
        return self.directive.name == ACKNOWLEDGEMENT


def read_acknowledgements(
    note: Note, vault: Vault, rule_names: Collection[str]
) -> Iterator[Acknowledgement]:
    """Yield each acknowledgement in a note, including those that have a mistake."""
    for directive in note.parsed.directives:
        if directive.name == ACKNOWLEDGEMENT:
            rule, _, target = directive.arguments.partition(" ")
            is_for_any_target = not target and rule.lower() in vault.config.rules
            found = Acknowledgement(
                directive,
                [rule.lower()],
                [] if is_for_any_target else [target.strip("[]`\"'")],
                mistake=_mistake_in(directive, rule, rule_names),
            )
        elif (rules := vault.config.directives.get(directive.name)) is not None:
            arguments = directive.arguments.replace(",", " ").split() or [""]
            if rules:
                targets = [] if directive.name == _EVERY_TARGET else arguments
                found = Acknowledgement(directive, rules, targets)
            else:  # its arguments are the rules, and it covers the whole note
                whole_note = replace(directive, first_line=1, last_line=sys.maxsize)
                found = Acknowledgement(whole_note, arguments, [])
        else:
            continue
        try:
            found.until = read_date(directive.until) if directive.until else date.max
        except ValueError as error:
            found.mistake = found.mistake or (
                f"the date {directive.until} {error}",
                "write it as 2027-06-01",
            )
        yield found


def lasting_days(note: Note, today: date) -> tuple[date, date] | None:
    """Return the first and last of the days around today on which no acknowledgement ends.

    Return None if none of the note's has a date.
    """
    ends = []
    for directive in note.parsed.directives:
        with contextlib.suppress(ValueError):
            ends += [read_date(directive.until)] if directive.until else []
    if not ends:
        return None
    first = max((end + timedelta(days=1) for end in ends if end < today), default=date.min)
    return first, min((end for end in ends if end >= today), default=date.max)


def _mistake_in(
    directive: Directive, rule: str, rule_names: Collection[str]
) -> tuple[str, str] | None:
    """Return a message and help if a `kb-ok` comment lacks a known rule or a reason."""
    if not rule:
        return "this acknowledgement names no rule", _FORM
    if rule.lower() not in rule_names:
        help = did_you_mean(rule, list(rule_names)) or "`kb rule` lists the rules"
        return f"there is no rule named {rule}", help
    return None if directive.reason else ("this acknowledgement gives no reason", _FORM)


def silence(
    findings: list[Finding], acknowledgements: list[Acknowledgement], vault: Vault, today: date
) -> Iterator[Finding]:
    """Yield the findings of one note that are not acknowledged, or no longer are.

    Each acknowledgement that covers a finding is marked as used.
    """
    by_target: dict[str | None, list[Acknowledgement]] = defaultdict(list)
    for acknowledgement in acknowledgements:
        if not acknowledgement.targets and not acknowledgement.mistake:
            by_target[None].append(acknowledgement)
        elif not acknowledgement.mistake:
            for target in acknowledgement.targets:
                by_target[_target_key(target, vault)].append(acknowledgement)
    for finding in findings:
        covering = [
            found
            for key in (_target_key(finding.target, vault), None)
            for found in by_target.get(key, ())
            if finding.rule in found.rules
            and found.directive.first_line <= finding.span.line <= found.directive.last_line
        ]
        for acknowledgement in covering:
            acknowledgement.used = True
        if not covering:
            yield finding
        elif (until := max(found.until for found in covering)) < today:
            expiry = f"its acknowledgement ended on {until}"
            finding.help = f"{expiry}; {finding.help}" if finding.help else expiry
            yield finding


def _target_key(target: str, vault: Vault) -> str:
    """Return a key that is the same for every way of naming one note, or one broken link."""
    if vault.names.with_exact_id(target):
        return target
    name = unquote(target).partition("#")[0] or target
    match = vault.names.code(name)
    return match.note.id if match and match.note else name_key(vault.config.without_extension(name))
