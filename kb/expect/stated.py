"""Whether a computed value bears out a figure as the prose states it."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from kb.expect import values
from kb.expect.figures import Figure
from kb.expect.operands import as_numbers
from kb.expect.results import CheckError, Comparison, decided, undecided

_FRACTION_ROUNDING = Fraction(1, 10**9)  # for a float against a printed fraction
_ROUGHLY = Fraction(1, 10)


class Printed(str):
    """A figure, shown in reports as the note prints it."""

    def __repr__(self) -> str:
        return str(self)


def single_number(value: Any) -> Any:
    array = as_numbers(value).array
    if array.size != 1 or array.dtype.kind == "c":
        raise CheckError("a stated figure is compared with one real number")
    return array.item()


def compare(value: Any, figure: Figure, *, is_exact: bool) -> Comparison:
    number, printed = single_number(value), Printed(figure.text)
    shown = number if is_exact else float(number)
    if figure.is_bound:
        result = values.ordered(figure.relation, value, figure.value)
        return result._replace(left=shown, right=printed)
    if abs(number) == float("inf"):
        return decided(False, shown, printed)
    gap = Fraction(number) - figure.value
    result = _rounds(Fraction(number), figure, is_exact)
    gaps = [float(gap)] if abs(gap) < 10**300 else []
    return result._replace(left=shown, right=printed, gaps=gaps)


def _rounds(number: Fraction, figure: Figure, is_exact: bool) -> Comparison:
    allowed, miss = figure.half_unit, abs(number - figure.value)
    if not is_exact:
        allowed += _FRACTION_ROUNDING * (allowed or abs(figure.value))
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
