"""From the outcomes of a note's checks to its verdict."""

from collections.abc import Collection

from kb.evidence.records import CheckResult, Verdict
from kb.expect.results import Outcome
from kb.parse.records import Role


def unchecked_claims(results: Collection[CheckResult], claims: Collection[str]) -> list[str]:
    checked = {name for result in results if result.role is Role.CHECK for name in result.claims}
    return [name for name in claims if name not in checked]


def verdict(results: Collection[CheckResult], claims: Collection[str]) -> Verdict:
    checks = [result for result in results if result.role is Role.CHECK]
    if not checks:
        return Verdict.UNCHECKED
    if any(check.outcome is Outcome.REFUTED for check in checks):
        return Verdict.REFUTED
    if any(result.outcome is Outcome.ERROR for result in results):
        return Verdict.ERROR
    if not all(result.as_intended for result in results):
        return Verdict.UNDETERMINED
    if unchecked_claims(results, claims):
        return Verdict.PARTIAL
    return Verdict.PROVED if all(check.proof for check in checks) else Verdict.SUPPORTED
