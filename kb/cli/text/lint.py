"""Findings for a person to read."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kb.api.lint import LintResult
from kb.cli.excerpts import Excerpts
from kb.cli.terminal import join, paint, print_json, print_lines, print_note
from kb.lint.baseline import BASELINE_FILE
from kb.lint.findings import Finding, Severity
from kb.lint.formats import FORMATS
from kb.vault import Vault
from kb.wording import count

_WARNINGS_SHOWN = 10
_COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow"}


class Style(NamedTuple):
    """The options of `kb lint` that change only what is printed."""

    format: str
    show_all: bool
    only_statistics: bool
    wrote_baseline: bool
    from_here: bool  # paths start at the current folder


def print_result(result: LintResult, vault: Vault, style: Style) -> None:
    """Print the findings, their statistics or a baseline's size, as `style` asks."""
    for remark in result.remarks:
        print_note(remark)
    found, excerpts = result.found, Excerpts(vault.root, from_here=style.from_here)
    if style.format == "json":
        print_json(result)
    elif style.format in FORMATS:
        print_lines(FORMATS[style.format](found, vault, excerpts.path))
    elif style.wrote_baseline:
        total = count(len(found) + result.in_baseline, "finding")
        print_lines([f"Recorded {total} in {BASELINE_FILE}. Commit it."])
    else:
        if style.only_statistics:
            body = _statistics(found)
        else:
            body = _findings(found, excerpts, style.show_all)
        print_lines([*body, _summary(found, result.notes, result.in_baseline)])


def _findings(found: Sequence[Finding], excerpts: Excerpts, show_all: bool) -> Iterator[str]:
    """Yield the lines of the findings, warnings first, so that the errors stay on the screen."""
    error = Severity.ERROR
    seen: dict[str, int] = {}
    for warning in [finding for finding in found if finding.severity is not error]:
        seen[warning.rule] = count_so_far = seen.get(warning.rule, 0) + 1
        if show_all or count_so_far <= _WARNINGS_SHOWN:
            yield from _finding(warning, excerpts)
    for finding in [finding for finding in found if finding.severity is error]:
        yield from _finding(finding, excerpts)
    for rule, total in Counter(seen).most_common():
        if total > _WARNINGS_SHOWN and not show_all:
            yield paint(f"… and {total - _WARNINGS_SHOWN:,} more {rule} (--all shows them)", "dim")


def _finding(finding: Finding, excerpts: Excerpts) -> Iterator[str]:
    """Yield a finding's place and message, its marked source line, and its help."""
    colour, span = _COLOURS[finding.severity], finding.span
    place = paint(f"{excerpts.path(finding.path)}:{span.line}:{span.column}:", "bold")
    label = paint(f"{finding.severity}[{finding.rule}]", "bold", colour)
    yield join(place, " ", label, " ", finding.message)
    yield from excerpts.marked(finding.path, span, colour)
    if finding.help:
        yield join("  ", paint("help:", "cyan"), " ", finding.help)
    yield ""


def _statistics(found: Sequence[Finding]) -> Iterator[str]:
    """Yield a line for each rule with its number of findings, the most frequent first."""
    severities = {finding.rule: finding.severity for finding in found}
    for rule, total in Counter(finding.rule for finding in found).most_common():
        severity = paint(f"{severities[rule]:<7}", _COLOURS[severities[rule]])
        yield join(f"{total:>7,}  ", severity, f"  {rule}")


def _summary(found: Sequence[Finding], notes: int, in_baseline: int) -> str:
    """Return the closing line, which counts errors, warnings and available fixes."""
    totals = Counter([finding.severity for finding in found])
    counts = " and ".join(
        count(totals[severity], severity) for severity in Severity if totals[severity]
    )
    colour = next((_COLOURS[severity] for severity in _COLOURS if totals[severity]), "green")
    known = f" ({in_baseline:,} more in the baseline)" if in_baseline else ""
    fixes = len([finding for finding in found if finding.fix])
    fixable = f" `kb lint --fix` mends {fixes:,}." if fixes else ""
    nothing_found = "No new findings" if in_baseline else "No findings"
    verdict = counts or nothing_found
    return join(paint(verdict, "bold", colour), f" in {count(notes, 'note')}{known}.", fixable)
