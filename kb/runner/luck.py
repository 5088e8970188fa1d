"""Telling whether the draws, and not the claim, decided an assertion on plain numbers.

The check runs again with other draws. An outcome stands if every run agrees with it, or sooner if
a few runs lie so far from the boundary that no further one would cross it. docs/checks.md has the
rules in words, and benchmarks/calibration.py measures them.
"""

from __future__ import annotations

import statistics
from dataclasses import replace
from fractions import Fraction
from typing import Callable

from kb.expect.results import MOST_INSTANCES, Assertion, Instances, Outcome
from kb.runner.jobs import Draws, Run

RUNS = 12  # a toss-up agrees this often for one seed in 2,048
_MANY_FOR_A_COUNTEREXAMPLE = 10
_FAR = 20  # times the range of the gaps, from three runs on
_BEYOND_NOISE = 3  # standard deviations

_CHANGES = (
    "other random draws give another outcome: pass the draws to expect.mean, "
    "or test many instances in a loop or an array"
)
_NOISY = (
    "the check takes plain means of draws, whose noise could explain this: pass the draws to "
    "expect.mean, or write out a counterexample as fixed numbers"
)

_Site = tuple[int, str]


def settle(first: Run, rerun: Callable[[int], Run]) -> Run:
    """Return `first`, with each outcome that luck may have decided made inconclusive.

    `rerun(n)` runs the check with its nth set of draws, where 0 is the set that `first` had.
    """
    if first.draws is None:
        return first
    averaged = first.draws.averaged
    histories = {
        site: [seen] for site, seen in _by_site(first).items() if _may_be_luck(seen, first.draws)
    }
    if first.failure:  # only a refutation would outlast the error
        histories = {site: history for site, history in histories.items() if history[0].failures}
    if first.failure and first.failure.kind == "time-out":
        return _with_doubts(first, dict.fromkeys(histories, _CHANGES), [])
    doubts: dict[_Site, str] = {}
    new_refutations: dict[_Site, Assertion] = {}
    number = line = 0
    while histories and number + 1 < RUNS:
        number, line = number + 1, min(histories)[0]
        other = rerun(number)
        new_refutations.update(_new_refutations(first, other))
        reached = _by_site(other)
        for site, history in list(histories.items()):
            if seen := reached.get(site):
                history.append(seen)
            if not _agree(history, averaged) or (not seen and history[0].failures):
                doubts[site] = _NOISY if averaged else _CHANGES
            if site in doubts or _is_settled(history):
                del histories[site]
    doubts.update(
        {site: _NOISY for site, runs in histories.items() if averaged and _is_noise(runs)}
    )
    if number and first.draws.wrote_files:
        rerun(0)  # so that the files are those of the draws that the evidence shows
    settled = _with_doubts(first, doubts, list(new_refutations.values()))
    return replace(settled, reruns=number, rerun_for=line)


def _by_site(run: Run) -> dict[_Site, Instances]:
    """Return what each assertion of the run compared, by its line and call."""
    return {(seen.line, seen.call): seen for seen in run.draws.instances} if run.draws else {}


def _may_be_luck(seen: Instances, draws: Draws) -> bool:
    """Return whether other draws might change this assertion's outcome."""
    if not seen.follows_draws:
        return False
    if seen.failures:
        return draws.averaged or seen.count < _MANY_FOR_A_COUNTEREXAMPLE
    # Many instances may all be made from one mean.
    return seen.count < MOST_INSTANCES or (draws.averaged and not draws.has_many_means)


def _agree(history: list[Instances], averaged: bool) -> bool:
    """Return whether all runs of an assertion have the same outcome.

    A mean, or a single value, must fail in the same place and on the same side each time.
    """
    if not history[0].failures:
        return not any(seen.failures for seen in history)
    if averaged or all(seen.count == 1 for seen in history):
        return bool(_common_failures(history))
    return all(seen.failures for seen in history)


def _common_failures(history: list[Instances]) -> set[int]:
    """Return the indexes of the instances that fail on the same side in every run."""
    sides = (
        {(index, index < len(seen.gaps) and seen.gaps[index] > 0) for index in seen.failures}
        for seen in history
    )
    return {index for index, _ in set.intersection(*sides)}


def _gaps(history: list[Instances], index: int) -> list[float]:
    """Return one instance's gap in each run, or an empty list unless every run has it."""
    is_known = all(index < len(seen.gaps) for seen in history)
    return [seen.gaps[index] for seen in history] if is_known else []


def _is_settled(history: list[Instances]) -> bool:
    """Return whether the runs so far are so clear that no more are needed."""
    first = history[0]
    if first.failures:
        indexes = _common_failures(history)
        return any(_is_clear(_gaps(history, index), first.tolerance) for index in indexes)
    return all(_is_clear(_gaps(history, index), first.tolerance) for index in range(first.count))


def _is_clear(gaps: list[float], tolerance: float) -> bool:
    """Return whether the gaps are far from the boundary, or do not depend on the draws."""
    if len(gaps) < 2:
        return False
    if spread := max(gaps) - min(gaps):
        return len(gaps) > 2 and min(abs(abs(gap) - tolerance) for gap in gaps) > _FAR * spread
    # The value does not depend on the draws, unless it is a count or a share that came up twice.
    return abs(gaps[0] - Fraction(gaps[0]).limit_denominator(10**5)) > 1e-14


def _is_noise(history: list[Instances]) -> bool:
    """Return whether each common failure comes of a tolerance too tight for a plain mean."""
    samples = [_gaps(history, index) for index in _common_failures(history)]
    return bool(samples) and all(
        len(gaps) > 1 and abs(statistics.fmean(gaps)) < _BEYOND_NOISE * statistics.stdev(gaps)
        for gaps in samples
    )


def _new_refutations(first: Run, other: Run) -> dict[_Site, Assertion]:
    """Return the refutations in `other` at assertions that the first run never reached.

    An example is `if bad: assert False`.
    """
    if any(assertion.outcome is Outcome.REFUTED for assertion in first.assertions):
        return {}
    unreached = _by_site(other).keys() - _by_site(first).keys()
    refuted = (a for a in other.assertions if a.outcome is Outcome.REFUTED)
    return {(a.line, a.call): a for a in refuted if (a.line, a.call) in unreached}


def _with_doubts(run: Run, doubts: dict[_Site, str], new_refutations: list[Assertion]) -> Run:
    """Return the run with its doubted assertions, and `new_refutations` added, as inconclusive."""

    def doubted(assertion: Assertion, reason: str) -> Assertion:
        if not reason or assertion.confidence or assertion.outcome is Outcome.INCONCLUSIVE:
            return assertion
        return replace(assertion, outcome=Outcome.INCONCLUSIVE, reason=reason)

    assertions = [doubted(a, doubts.get((a.line, a.call), "")) for a in run.assertions]
    return replace(run, assertions=assertions + [doubted(a, _CHANGES) for a in new_refutations])
