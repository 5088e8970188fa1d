"""Whether a computed value bears out a figure as the prose states it."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from typing import Any

from kb.expect import phrases, stated_intervals, values
from kb.expect.arguments import as_label
from kb.expect.estimates import Estimate
from kb.expect.figures import Figure, states
from kb.expect.intervals import Ordered, RoundsTo, interval, sign_of_relation
from kb.expect.ledger import Ledger
from kb.expect.operands import as_numbers, is_inexact
from kb.expect.results import CheckError, Comparison, Outcome, decided, undecided

_FRACTION_ROUNDING = Fraction(1, 10**9)  # for a float against a printed fraction
_ROUGHLY = Fraction(1, 10)


class Printed(str):
    """A figure, shown in reports as the note prints it."""

    def __repr__(self) -> str:
        return str(self)


def record(ledger: Ledger, prose: str, phrase: str, value: Any, label: str) -> None:
    """Record whether `value` bears out the last figure or interval of `phrase`.

    Raise CheckError if the prose does not have the phrase, or the phrase cannot be read.
    """
    if isinstance(value, Estimate) and (with_interval := stated_intervals.read(phrase)):
        _record_interval(ledger, prose, phrase, with_interval, value, as_label(label) or phrase)
        return
    figures = phrases.read_figures(phrase)
    _require_in_prose(ledger, prose, phrase)
    if phrases.is_quoted_in_part(prose, phrase):
        raise CheckError(
            f'"{phrase}" is only part of what the prose says of the figure: quote more'
        )
    for figure in figures:
        if isinstance(value, Estimate):
            _record_estimate(ledger, value, figure, as_label(label) or phrase)
        else:
            _record_number(ledger, value, figure, as_label(label) or phrase)


def _require_in_prose(ledger: Ledger, prose: str, phrase: str) -> None:
    """Note in the ledger whether the prose has the phrase, and raise CheckError if not."""
    ledger.stated[phrase] = states(prose, phrase)
    if not ledger.stated[phrase]:
        advice = "" if phrase.isprintable() else '; write r"..." to keep its backslashes'
        raise CheckError(f'the prose of this note does not say "{phrase}"{advice}')


def _record_interval(
    ledger: Ledger,
    prose: str,
    phrase: str,
    found: stated_intervals.StatedInterval,
    value: Estimate,
    label: str,
) -> None:
    """Record whether the estimate's interval rounds to the one that the phrase states."""
    _require_in_prose(ledger, prose, phrase)
    _require_in_prose(ledger, prose, found.first_words)  # 805 is not in 1805 or −805
    if found.point:
        value.require_value()
    ledger.context.note_value(value.value)
    ledger.rely_on(value)
    low, high = bounds = interval(value, found.alpha)
    has_drawn = ledger.context.has_drawn()
    outcome, reason = stated_intervals.judge(found, value, bounds, has_drawn=has_drawn)
    if value.guard:
        outcome, reason = Outcome.INCONCLUSIVE, value.guard
    computed = Printed(f"{value.value:.6g} ({low:.6g} to {high:.6g})")
    ledger.settle("stated", outcome, label, (computed, Printed(phrase)), reason=reason)


def _record_estimate(ledger: Ledger, value: Estimate, figure: Figure, label: str) -> None:
    """Queue the test that the estimate rounds to the figure, or keeps to it if it is a bound."""
    half_unit = figure.rough_half_unit if figure.relation == "about" else figure.half_unit
    test: Ordered | RoundsTo = RoundsTo(float(half_unit), float(figure.margin), value.total_error)
    if not figure.is_bound:
        value.require_value()
    if figure.may_be_a_part and abs(value.value - figure.value) > half_unit:
        value = replace(value, guard="the figure may be a bound, or part of a range or a formula")
    if figure.is_bound:
        test = Ordered(sign_of_relation(figure.relation), 0, 0)
    printed, difference = Printed(figure.text), value - figure.value
    ledger.test("stated", value, printed, difference, test, label, float(half_unit))


def _record_number(ledger: Ledger, value: Any, figure: Figure, label: str) -> None:
    """Record whether a plain number rounds to the figure, or keeps to it if it is a bound."""
    result = _compare_number(value, figure, is_exact=not is_inexact(value))
    ledger.context.note_value(value)
    is_whole = "." not in figure.text and figure.scale == 1
    if is_whole and not figure.is_bound and single_number(value) != figure.value:
        # 3/2 rounds to 1 or 2, and proves neither.
        ledger.context.note_value(float(figure.value))
    reach = 0.0 if figure.is_bound else float(figure.half_unit)
    ledger.record("stated", result, label, reach or None)


def single_number(value: Any) -> Any:
    """Return the one real number in `value`, or raise CheckError."""
    array = as_numbers(value).array
    if array.size != 1 or array.dtype.kind == "c":
        raise CheckError("a stated figure is compared with one real number")
    return array.item()


def _compare_number(value: Any, figure: Figure, *, is_exact: bool) -> Comparison:
    """Compare a plain number with a figure, which may be a bound."""
    number, printed = single_number(value), Printed(figure.text)
    shown = number if is_exact else float(number)
    if figure.is_bound:
        result = values.ordered(figure.relation, value, figure.value)
        return result._replace(left=shown, right=printed)
    if abs(number) == float("inf"):
        return decided(False, shown, printed)
    gap = Fraction(number) - figure.value
    result = _judge_rounding(Fraction(number), figure, is_exact)
    gaps = [float(gap)] if abs(gap) < 10**300 else []
    return result._replace(left=shown, right=printed, gaps=gaps)


def _judge_rounding(number: Fraction, figure: Figure, is_exact: bool) -> Comparison:
    """Judge whether the number rounds to the figure.

    Raise CheckError if a mismatch may come from other units or from a misread figure.
    """
    allowed, miss = figure.half_unit, abs(number - figure.value)
    if not is_exact:
        scale = allowed or abs(figure.value)  # a fraction has no half unit
        allowed += _FRACTION_ROUNDING * scale
    leeway = _ROUGHLY * abs(figure.value)
    is_rough = figure.relation == "about"
    rounds_to_zeros = miss <= min(figure.rough_half_unit, leeway)
    if miss <= allowed or (is_rough and rounds_to_zeros):
        return decided(True, None, None)
    if figure.scale != 1 and figure.value and abs(number * figure.scale - figure.value) <= allowed:
        raise CheckError(
            f"{figure.text} means {float(figure.value):g}, and the value is {float(number):g}: "
            "pass it in full, not in per cent or in thousands or millions"
        )
    if figure.may_be_a_part:
        raise CheckError(
            f"the value is not {float(figure.value):g}, which may be a bound, or part of a range "
            "or a formula: pass that very number, or write a plain figure, with < or > for a bound"
        )
    if miss <= figure.margin:
        return undecided(None, None, "the value is close to the figure, but is not that figure")
    if is_rough and miss <= leeway:
        return undecided(None, None, "the value is near the figure, but does not round to it")
    if rounds_to_zeros and not is_exact:
        reason = "the figure's last zeros may be digits or rounding: write ≈ before it, or 4.5e3"
        return undecided(None, None, reason)
    return decided(False, None, None, "the computed value does not round to the stated figure")
