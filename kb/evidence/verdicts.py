"""From the outcomes of a note's checks to its verdict."""

from collections.abc import Collection

from kb.evidence import Verdict
from kb.evidence.records import CheckResult
from kb.expect.results import Assertion, Outcome
from kb.parse.records import Role


def outcome_of(role: Role, assertions: Collection[Assertion], *, failed: bool) -> Outcome:
    """Return a block's outcome: the worst among its assertions and any error.

    A check's counterexample stands whatever happens after it. A control counts as refuted only if
    it ends without an error.
    """
    outcomes = [assertion.outcome for assertion in assertions]
    if failed or not outcomes:
        if role is not Role.CHECK:
            return Outcome.ERROR
        outcomes.append(Outcome.ERROR)
    return max(outcomes, key=lambda outcome: outcome.rank)


def unchecked_claims(results: Collection[CheckResult], claims: Collection[str]) -> list[str]:
    """Return the sub-claims that no check tests. Controls do not count."""
    checked = {name for result in results if result.role is Role.CHECK for name in result.claims}
    return [name for name in claims if name not in checked]


def verdict(results: Collection[CheckResult], claims: Collection[str]) -> Verdict:
    """Return the verdict that these results give a note with these sub-claims."""
    checks = [result for result in results if result.role is Role.CHECK]
    if not checks:
        return Verdict.UNCHECKED
    if any(check.is_refuting for check in checks):
        return Verdict.REFUTED
    if any(result.outcome is Outcome.ERROR for result in results):
        return Verdict.ERROR
    if not all(result.as_intended for result in results):
        return Verdict.UNDETERMINED
    if unchecked_claims(results, claims):
        return Verdict.PARTIAL
    return Verdict.PROVED if all(check.proof for check in checks) else Verdict.SUPPORTED
