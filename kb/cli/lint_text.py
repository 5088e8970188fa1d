"""Findings for a person to read."""

from collections import Counter
from collections.abc import Iterator, Sequence

from kb.cli.excerpts import Excerpts
from kb.cli.terminal import join, paint
from kb.lint import formats
from kb.lint.findings import Finding, Severity
from kb.wording import count

_WARNINGS_SHOWN = 10
_COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow"}


def findings(found: Sequence[Finding], excerpts: Excerpts, show_all: bool) -> Iterator[str]:
    """Warnings come first, so that the errors are what stays on the screen."""
    seen: Counter[str] = Counter()
    for finding in sorted(found, key=lambda finding: finding.severity is Severity.ERROR):
        seen[finding.rule] += 1
        if show_all or finding.severity is Severity.ERROR or seen[finding.rule] <= _WARNINGS_SHOWN:
            yield from _finding(finding, excerpts)
    warned = {finding.rule for finding in found if finding.severity is Severity.WARNING}
    for rule, total in seen.most_common() if not show_all else ():
        if rule in warned and total > _WARNINGS_SHOWN:
            yield paint(f"… and {total - _WARNINGS_SHOWN:,} more {rule} (--all shows them)", "dim")


def _finding(finding: Finding, excerpts: Excerpts) -> Iterator[str]:
    colour, span = _COLOURS[finding.severity], finding.span
    place = paint(f"{excerpts.path(finding.path)}:{span.line}:{span.column}:", "bold")
    yield join(
        place,
        " ",
        paint(f"{finding.severity}[{finding.rule}]", "bold", colour),
        " ",
        finding.message,
    )
    yield from excerpts.marked(finding.path, span, colour)
    if finding.help:
        yield join("  ", paint("help:", "cyan"), " ", finding.help)
    yield ""


def concise(found: Sequence[Finding], excerpts: Excerpts) -> Iterator[str]:
    """A line each, as compilers print them, for an editor's list of errors."""
    for f in found:
        place, help = (
            f"{excerpts.path(f.path)}:{f.span.line}:{f.span.column}",
            f.help and f" ({f.help})",
        )
        yield f"{place}: {f.severity}: {f.message}{help} [{f.rule}]"


def statistics(found: Sequence[Finding]) -> Iterator[str]:
    severities = {finding.rule: finding.severity for finding in found}
    for rule, total in formats.statistics(found).items():
        yield join(
            f"{total:>7,}  ",
            paint(f"{severities[rule]:<7}", _COLOURS[severities[rule]]),
            f"  {rule}",
        )


def summary(found: Sequence[Finding], notes: int, in_baseline: int) -> str:
    totals = Counter(finding.severity for finding in found)
    counts = " and ".join(
        count(totals[severity], severity) for severity in Severity if totals[severity]
    )
    colour = next((_COLOURS[severity] for severity in _COLOURS if totals[severity]), "green")
    known = f" ({in_baseline:,} more in the baseline)" if in_baseline else ""
    fixes = sum(bool(finding.fix) for finding in found)
    fixable = f" `kb lint --fix` mends {fixes:,}." if fixes else ""
    verdict = counts or f"No {'new ' * bool(in_baseline)}findings"
    return join(paint(verdict, "bold", colour), f" in {count(notes, 'note')}{known}.", fixable)
