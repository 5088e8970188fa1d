"""A confidence interval as prose states it: 805 g (95% CI 680 to 930)."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import NamedTuple

from kb.expect import phrases
from kb.expect.estimates import Estimate, Interval
from kb.expect.figures import Figure, figures_in, last_match, without_markup
from kb.expect.results import CheckError, Outcome

_NAME = r"(?:CI|C\.I\.|(?i:confidence (?:interval|limits))(?: [\[(]CI[\])])?)"
_LEVEL = r"[0-9]{2}(?:\.[0-9]+)?"
_PER_CENT = r"(?: |\\,)?\\?%"
_MARK = re.compile(
    rf"(?<![0-9.])(?P<before>{_LEVEL}){_PER_CENT}[ -]?{_NAME}"
    rf"|\b{_NAME} ?(?P<after>{_LEVEL}){_PER_CENT}|\b{_NAME}_?\{{?(?P<joined>{_LEVEL})\}}?"
)
_UNIT = r"(?: ?[^\s\d(\[,;]{1,12}){0,2}"
_BETWEEN_ENDS = re.compile(rf"{_UNIT} ?(?:to|and|[-–—,;]|--) ?")
_BEFORE_THE_MARK = re.compile(rf"{_UNIT} ?[(\[,;] ?(?:with )?(?:an? )?|{_UNIT} with an? ")
_BEFORE_THE_ENDS = re.compile(r"[ :=,]*(?:of |is |was |from |between )?[(\[]? ?")


class StatedInterval(NamedTuple):
    alpha: float
    point: Figure | None
    low: Figure
    high: Figure
    first_words: str  # the phrase up to the end of its first figure


def read(phrase: str) -> StatedInterval | None:
    """None for a phrase that names no interval."""
    text = without_markup(phrase)
    mark = next(reversed(list(_MARK.finditer(text))), None)
    if mark is None:
        if re.search(rf"\b{_NAME}\W.*[0-9]", text):
            raise CheckError(f'"{phrase}" does not give the level of its interval, as in 95% CI')
        return None
    before, after = text[: mark.start()], text[mark.end() :]
    ends = figures_in(after)
    if not (
        len(ends) == 2
        and _BEFORE_THE_ENDS.fullmatch(after, 0, ends[0].start())
        and _BETWEEN_ENDS.fullmatch(after, ends[0].end(), ends[1].start())
    ):
        raise CheckError(
            f'kb cannot read the interval in "{phrase}": write it as 805 g (95% CI 680 to 930)'
        )
    low, high = (
        _figure(after[end.start() : stop])
        for end, stop in ((ends[0], ends[1].start()), (ends[1], None))
    )
    match, _ = last_match(before)
    point = None
    if match and _BEFORE_THE_MARK.fullmatch(before, match.end()):
        point = phrases.read_figures(before)[-1]
    elif match and before.rstrip().endswith(("(", "[")):
        raise CheckError(f'kb cannot tell which figure in "{phrase}" the interval is of')
    # A per cent sign or a word such as "million" may be written only once.
    scale = next((f.scale for f in (high, low, point) if f and f.scale != 1), Fraction(1))
    first_words = before[: match.end()] if match and point else text[: mark.end() + ends[0].end()]
    level = Fraction(mark["before"] or mark["after"] or mark["joined"]) / 100
    point = point and _in_units(point, scale)
    return StatedInterval(
        float(1 - level), point, _in_units(low, scale), _in_units(high, scale), first_words
    )


def _figure(text: str) -> Figure:
    return phrases.read_figures(text.rstrip("-–—,; "))[-1]._replace(relation="")


def _in_units(figure: Figure, scale: Fraction) -> Figure:
    if figure.scale != 1:
        return figure
    return figure._replace(value=figure.value * scale, half_unit=figure.half_unit * scale)


def judge(
    stated: StatedInterval, estimate: Estimate, bounds: Interval, *, has_drawn: bool
) -> tuple[Outcome, str]:
    """Each figure must be the computed one, rounded. This is arithmetic, and no test."""
    pairs = [("lower end", stated.low, bounds[0]), ("upper end", stated.high, bounds[1])]
    if stated.point:
        pairs.insert(0, ("estimate", stated.point, estimate.value))
    # The last zeros of 680 and 930 may be rounding, as long as that is small beside the interval.
    coarse = min(
        stated.low.rough_half_unit,
        stated.high.rough_half_unit,
        Fraction(bounds[1] - bounds[0]) / 10,
    )
    misses = []
    for name, figure, number in pairs:
        allowed = max(figure.half_unit or figure.margin, min(figure.rough_half_unit, coarse))
        miss = abs(Fraction(number) - figure.value)
        if miss > allowed * (1 + Fraction(1, 10**9)):
            is_outward = name != "estimate" and not bounds[0] <= figure.value <= bounds[1]
            misses.append(
                (
                    is_outward and miss < 2 * allowed,
                    f"the {name} is {number:.6g}, not {figure.text}",
                )
            )
    if not misses:
        return Outcome.HOLDS, ""
    is_only_outward, reason = min(misses, key=lambda miss: miss[0])
    if is_only_outward:
        return Outcome.INCONCLUSIVE, f"{reason}: round it to the nearest figure"
    if has_drawn and stated.low.value <= bounds[1] and bounds[0] <= stated.high.value:
        return Outcome.INCONCLUSIVE, f"{reason}, which other random draws could explain"
    return Outcome.REFUTED, reason
