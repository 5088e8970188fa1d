"""The JUnit report of a run, and descriptions of assertions."""

from collections.abc import Iterator, Sequence
from xml.etree import ElementTree

from kb.evidence import Verdict
from kb.evidence.store import evidence_path
from kb.expect.results import Assertion, Outcome
from kb.parse.records import Role
from kb.verify.reports import CheckReport, NoteReport, Storage
from kb.wording import listing, xml_safe

_SIDES = {
    "stated": ("computed", "stated"),
    "rate": ("slope", "power"),
    "forall": ("statement", "for all"),
    "report": ("value", ""),
}


def assertion_details(assertion: Assertion) -> Iterator[tuple[str, str]]:
    """Yield a label and a value for each detail of what an assertion compared."""
    names = _SIDES.get(assertion.call, ("left", "right"))
    for name, side in zip(names, (assertion.left, assertion.right), strict=True):
        if side:
            yield name, side.text + (f" ({side.draws:,} draws)" if side.draws else "")
    if assertion.interval and assertion.confidence:
        low, high = assertion.interval
        level = f"{100 * assertion.confidence:.7g}%"
        yield "interval", f"[{low:.4g}, {high:.4g}] for {' − '.join(names)}, at {level}"
    if assertion.method:
        yield "proved by", assertion.method
    if assertion.tolerance and assertion.call != "stated":
        yield "tol" if assertion.call in ("close", "rate") else "within", f"{assertion.tolerance:g}"


def title(assertion: Assertion) -> str:
    """Return the assertion's call and label, as in "expect.close: the mean"."""
    call = assertion.call if assertion.call == "assert" else f"expect.{assertion.call}"
    return f"{call}: {assertion.label}" if assertion.label else call


def as_junit(reports: Sequence[NoteReport], *, strict: bool) -> str:
    """Return JUnit XML with a suite for each note and a case for each check.

    A problem that does not fail the run is marked as skipped.
    """
    suites = ElementTree.Element("testsuites", name="kb verify")
    for report in reports:
        suite = _element(suites, "testsuite", name=report.note.id, file=report.note.path)
        problem_tag = "failure" if report.fails(strict=strict) else "skipped"
        for check in report.checks:
            result = check.result
            case = _element(
                suite,
                "testcase",
                classname=report.note.id,
                name=result.id,
                line=check.line,
                time=f"{check.run.seconds:.3f}",
            )
            if not result.as_intended:
                tag = "error" if result.outcome is Outcome.ERROR else problem_tag
                _element(case, tag, _explanation(report, check), message=_message(check))
        for name, problem in _note_problems(report):
            case = _element(suite, "testcase", classname=report.note.id, name=name)
            _element(case, problem_tag, message=problem)
    for parent in *suites, suites:
        for total, tag in (
            ("tests", "testcase"),
            ("failures", "failure"),
            ("errors", "error"),
            ("skipped", "skipped"),
        ):
            parent.set(total, str(len(list(parent.iter(tag)))))
    ElementTree.indent(suites)
    document: bytes = ElementTree.tostring(suites, encoding="utf-8", xml_declaration=True)
    return document.decode()


def _message(check: CheckReport) -> str:
    """Return a short reason why a check did not end as intended."""
    if check.result.outcome is Outcome.ERROR and check.run.failure:
        return check.run.failure.message
    if check.result.role is Role.CONTROL:
        return "the control was not refuted"
    return check.result.outcome


def _explanation(report: NoteReport, check: CheckReport) -> str:
    """Return a check's error, the assertions that did not hold, its caveats and its seed."""
    lines = []
    if failure := check.run.failure:
        lines.append(f"{report.note.path}:{failure.line}: {failure.message}")
    for assertion in check.result.assertions:
        if assertion.outcome is not Outcome.HOLDS:
            lines.append(
                f"{report.note.path}:{assertion.line}: {title(assertion)} {assertion.reason}"
            )
            lines += [f"  {name}: {value}" for name, value in assertion_details(assertion)]
    return "\n".join([*lines, *check.result.caveats, f"seed: {check.result.seed}"])


def _note_problems(report: NoteReport) -> Iterator[tuple[str, str]]:
    """Yield a name and a message for each problem that belongs to no single check."""
    if report.verdict is Verdict.PARTIAL and report.unchecked_claims:
        yield "claims", f"no check for {listing(report.unchecked_claims)}"
    if report.storage is Storage.OUTDATED:
        yield "evidence", f"{evidence_path(report.note)} would change"


def _element(
    parent: ElementTree.Element, tag: str, text: str = "", **attributes: object
) -> ElementTree.Element:
    """Add a child element and return it, with its text and attributes made valid for XML."""
    element = ElementTree.SubElement(
        parent, tag, {k: xml_safe(str(v)) for k, v in attributes.items()}
    )
    element.text = xml_safe(text) or None
    return element
