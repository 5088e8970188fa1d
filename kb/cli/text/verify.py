"""The results of checks, for a person to read."""

from collections import Counter
from collections.abc import Iterator, Sequence

from kb.api.verify import VerifyResult
from kb.cli.excerpts import Excerpts
from kb.cli.labels import COLOURS
from kb.cli.terminal import columns, join, paint, width_of
from kb.evidence import Verdict
from kb.evidence.store import evidence_path
from kb.exchange.manuscripts import in_words
from kb.expect.results import Assertion, Outcome
from kb.parse.records import Role
from kb.query.badges import VERDICT_TONES
from kb.verify.formats import assertion_details, title
from kb.verify.interpreters import Interpreter
from kb.verify.reports import CheckReport, NoteReport, Storage
from kb.verify.versions import PYTHON
from kb.wording import count, listing, shorten

_FAILURES_SHOWN = 5
_OUTPUT_LINES = 10
_SLOW_SECONDS = 5
_INDENT = " " * 6
_STORAGE = {
    Storage.WRITTEN: ("wrote {path}", "dim"),
    Storage.OUTDATED: ("{path} would change", "red"),
    Storage.MODULE_MISSING: ("a module is missing, so stored evidence is left as it is", "yellow"),
    Storage.REFUTATION_KEPT: (
        "the refutation in {path} stands until the checks run without error",
        "yellow",
    ),
}


def note_lines(
    report: NoteReport, excerpts: Excerpts, *, verbose: bool, other_seed: int | None
) -> Iterator[str]:
    """Yield a note's verdict, the result of each check, and what became of its evidence."""
    note = report.note
    room = (columns() or 120) - width_of(f"{note.id}  {report.verdict}  ")
    name = "" if note.id.rpartition("/")[2] == note.title else shorten(note.title, max(room, 20))
    verdict = paint(report.verdict, "bold", COLOURS[VERDICT_TONES[report.verdict]])
    yield join(paint(note.id, "bold", "cyan"), "  ", verdict, "  ", name)
    if not report.checks:
        yield paint("  it has no check: `kb verify --help` shows one", "dim")
    is_known_refutation = (
        note.retired and report.verdict is Verdict.REFUTED and report.storage not in _STORAGE
    )
    if is_known_refutation and not verbose:
        yield paint(f"  as expected, since it is {note.status}; --verbose shows how", "dim")
        yield ""
        return
    width = max((len(check.result.id) for check in report.checks), default=0)
    for check in report.checks:
        yield _check_line(check, width)
        yield from _details(check, note.path, excerpts, verbose, other_seed)
    if report.unchecked_claims and report.checks:
        yield paint(
            f"  no check for {listing(report.unchecked_claims)}: name it in one with claim=",
            "yellow",
        )
    if report.storage in _STORAGE:
        text, colour = _STORAGE[report.storage]
        yield paint("  " + text.format(path=excerpts.path(evidence_path(note))), colour)
    elif not report.whole:
        yield paint("  only some of its checks ran, so nothing is stored", "dim")
    yield ""


def _check_line(check: CheckReport, width: int) -> str:
    """Return a check's mark, id, outcome, time and method, with the id padded to `width`."""
    result = check.result
    mark, colour = _mark(check)
    outcome = paint(f"{result.outcome:<12}", colour)
    timing = paint(f"{check.run.seconds:6.2f} s", "dim")
    about = shorten(_description(check), max((columns() or 999) - width - 30, 20))
    return join("  ", paint(mark, colour), f" {result.id:<{width}}  ", outcome, timing, "  ", about)


def _mark(check: CheckReport) -> tuple[str, str]:
    """Return the symbol and the colour for a check's outcome."""
    result = check.result
    if result.as_intended:
        return "✓", "green"
    control_holds = result.role is Role.CONTROL and result.outcome is Outcome.HOLDS
    if control_holds or result.outcome is Outcome.INCONCLUSIVE:
        return "?", "yellow"
    return "✗", "red"


def _description(check: CheckReport) -> str:
    """Return which claims a check tests, by what method, and within what tolerances."""
    result = check.result
    parts = []
    if result.role is Role.CONTROL:
        parts.append("control" if result.as_intended else "control, so it should be refuted")
    parts += [", ".join(result.claims), result.method]
    if result.proof_methods:
        parts.append(f"by {listing(result.proof_methods)}")
    inequalities = [a for a in result.assertions if a.call in ("le", "lt", "ge", "gt")]
    if margins := sorted({a.tolerance for a in inequalities if a.tolerance}):
        parts.append(f"within {listing(f'{m:g}' for m in margins)}")
    return " · ".join(filter(None, parts))


def _details(
    check: CheckReport, path: str, excerpts: Excerpts, verbose: bool, other_seed: int | None
) -> Iterator[str]:
    """Yield what goes under a check's line: caveats, failed assertions, advice and output."""

    def heading(line: int, text: str) -> Iterator[str]:
        yield join(_INDENT, paint(f"{excerpts.path(path)}:{line}:", "bold"), " ", text)
        if code := excerpts.line(path, line).strip():
            yield join(_INDENT, "  ", paint(f"{line} |", "blue"), " ", shorten(code, 110))

    result, run = check.result, check.run
    yield from (paint(f"{_INDENT}{caveat}", "dim") for caveat in result.caveats)
    failed = []
    if not result.as_intended:
        failed = [a for a in result.assertions if a.outcome is not Outcome.HOLDS]
    failed.sort(key=lambda assertion: -assertion.outcome.rank)
    shown = result.assertions if verbose else failed[:_FAILURES_SHOWN]
    for assertion in shown:
        yield from heading(assertion.line, title(assertion))
        yield from _rows(_assertion_rows(assertion))
    if not verbose and len(failed) > _FAILURES_SHOWN:
        yield paint(
            f"{_INDENT}… and {len(failed) - _FAILURES_SHOWN:,} more (--verbose shows them)", "dim"
        )
    if verbose:
        yield from _rows([("reported", f"{v.name} = {in_words(v)}") for v in result.values])
    if run.failure:
        yield from heading(run.failure.line, run.failure.message)
    if result.seed is not None and not result.as_intended:
        origin = "" if other_seed is None else f" (from --seed {other_seed})"
        yield from _rows([("seed", f"{result.seed}{origin}")])
    if run.no_proof and result.outcome is Outcome.HOLDS and result.role is Role.CHECK:
        yield paint(f"{_INDENT}this is no proof: {run.no_proof}", "yellow")
    if run.reruns and (verbose or run.seconds > _SLOW_SECONDS):
        yield paint(
            f"{_INDENT}it ran {count(run.reruns, 'more time')} with other draws, for line "
            f"{run.rerun_for}: expect.require, and assertions before any draw, need no rerun",
            "dim",
        )
    if run.unseen:
        advice = "name its files with reads="
        yield paint(f"{_INDENT}kb cannot see changes in {listing(run.unseen)}: {advice}", "yellow")
    if verbose or not result.as_intended:
        output = run.output.splitlines()[-_OUTPUT_LINES:]
        yield from _rows([("output" if n == 0 else "", line) for n, line in enumerate(output)])


def _assertion_rows(assertion: Assertion) -> list[tuple[str, str]]:
    """Return a label and a value for each detail of an assertion, and for its reason."""
    rows = list(assertion_details(assertion))
    return [*rows, (assertion.outcome, assertion.reason)] if assertion.reason else rows


def _rows(rows: list[tuple[str, str]]) -> Iterator[str]:
    """Yield an indented, aligned line for each label and value."""
    for name, value in rows:
        yield join(_INDENT, "  ", paint(f"{name:<13}", "dim"), value)


def interpreter_lines(
    reports: Sequence[NoteReport], interpreter: Interpreter | None
) -> Iterator[str]:
    """Yield a line that says which Python ran the checks, if any ran."""
    runs = [check.run for report in reports for check in report.checks]
    versions = sorted({run.versions[PYTHON] for run in runs if run.versions})
    if versions:
        where = f"at {interpreter.path} ({interpreter.origin})" if interpreter else "on the cluster"
        passed_over = [f" {it}." for it in interpreter.passed_over] if interpreter else []
        yield paint(f"Ran in Python {listing(versions)} {where}.{''.join(passed_over)}", "dim")


def summary(result: VerifyResult, seconds: float, *, stale: bool) -> str:
    """Return the closing line, which counts the verdicts and names the notes that failed."""
    reports, failed = result.notes, result.failed
    if not reports:
        if stale:
            return "No evidence is stale."
        return "No note here has a check: `kb verify --help` shows one."
    verdicts = Counter(report.verdict for report in reports)
    tally = ", ".join(
        f"{verdicts[verdict]:,} {verdict}" for verdict in Verdict if verdicts[verdict]
    )
    checks = count(sum(len(report.checks) for report in reports), "check")
    timing = f" ({checks} in {seconds:.1f} s)."
    if not failed:
        return join(paint(tally, "bold", "green"), timing)
    return join(paint(tally, "bold"), timing, paint(f" Failed: {listing(failed)}.", "bold", "red"))
