"""A confidence interval as prose states it: 805 g (95% CI 680 to 930)."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import NamedTuple

from kb.expect import phrases
from kb.expect.estimates import Estimate, Interval
from kb.expect.figures import Figure, figures_in, without_markup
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
# Other statistics that stand between an estimate and its interval: SD = 135, t(98) = 8.7, 20/63;
_OTHER_STATISTICS = re.compile(
    r"(?:\b(?:SD|SEM?|s\.?[de]\.?|[nN]|df|[zZpP])|\b[tF] ?\([0-9., ]+\))[ =:<>]+[-−]?[0-9.,]*[0-9]"
    r"|(?<=[(\[])[0-9,]+/[0-9,]+(?=[;,])"
)
_DASH = re.compile(r"(?<=%)[-–]{1,2}(?=[0-9])|(?<=[0-9])--(?=[0-9])")
_OTHER_INTERVAL = re.compile(
    rf"\b(?:{_NAME}|credible interval|CrI|HDI)\W.*[0-9]|% ?C\.?L\b"
    r"|[0-9] ?[(\[][-−]?[0-9.]+(?:, | to |–)[-−]?[0-9.]+[)\]]$"
)
_USUAL_FORM = "write it as 805 g (95% CI 680 to 930), and end the phrase there"
_BEFORE_THE_ENDS = re.compile(r"[ :=,]*(?:of |is |was |from |between )?[(\[]? ?")


class StatedInterval(NamedTuple):
    """The ends of an interval as the prose prints them, and its point estimate if it has one."""

    alpha: float
    point: Figure | None
    low: Figure
    high: Figure
    first_words: str  # the phrase up to the end of its first figure


def read(phrase: str) -> StatedInterval | None:
    """Return the confidence interval that the phrase states, or None if it names none."""
    text = without_markup(phrase)
    mark = next(reversed(list(_MARK.finditer(text))), None)
    if mark is None:
        if _OTHER_INTERVAL.search(text):
            raise CheckError(f'"{phrase}" names no confidence interval with a level: {_USUAL_FORM}')
        return None
    before, after = text[: mark.start()], text[mark.end() :]
    first_end, low, high = _ends(after, phrase)
    # A per cent sign or a word such as "million" may be written only once.
    scale = next((end.scale for end in (high, low) if end.scale != 1), Fraction(1))
    point, first_words = None, text[: mark.end() + first_end]
    if figures_in(before):
        point, end = _point(before, _in_units(low, scale), _in_units(high, scale), phrase)
        first_words = before[:end]
        if scale == 1:
            scale = point.scale
        point = _in_units(point, scale)
    level = Fraction(mark["before"] or mark["after"] or mark["joined"]) / 100
    return StatedInterval(
        float(1 - level), point, _in_units(low, scale), _in_units(high, scale), first_words
    )


def _ends(text: str, phrase: str) -> tuple[int, Figure, Figure]:
    """Return the offset at which the lower end's figure stops, and the figures of both ends."""
    ends = figures_in(text)
    if ends and not ends[0]["minus"]:  # after -5, the dashes in --3 have two readings
        text = _DASH.sub(" to ", text)
        ends = figures_in(text)
    if not (
        len(ends) == 2
        and _BEFORE_THE_ENDS.fullmatch(text, 0, ends[0].start())
        and _BETWEEN_ENDS.fullmatch(text, ends[0].end(), ends[1].start())
        and not text.startswith("--", ends[0].end())
    ):
        raise CheckError(f'kb cannot read the interval in "{phrase}": {_USUAL_FORM}')
    low, high = text[ends[0].start() : ends[1].start()], text[ends[1].start() :]
    return ends[0].end(), _figure(low), _figure(high)


def _point(text: str, low: Figure, high: Figure, phrase: str) -> tuple[Figure, int]:
    """Return the point estimate's figure, and the offset at which it stops.

    Among several figures, it is the one that lies between the ends and has their precision.
    """
    text = _OTHER_STATISTICS.sub(lambda match: " " * len(match[0]), text)
    matches = figures_in(text)
    stops = [match.start() for match in matches[1:]] + [len(text)]
    found = [(_figure(text[m.start() : stop]), m.end()) for m, stop in zip(matches, stops)]
    is_plain = len(found) == 1 and not matches[0]["power"]  # which may be a unit of the ends too
    rest = " ".join(text[found[0][1] :].split()) if is_plain else ""
    if rest and _BEFORE_THE_MARK.fullmatch(re.sub(r"(?: ?[,;])+$", "", rest) or ","):
        return found[0]

    def is_like_the_ends(figure: Figure) -> bool:
        scale = figure.scale if low.scale == 1 else low.scale
        point, start, end = (_in_units(each, scale) for each in (figure, low, high))
        has_their_digits = len(found) == 1 or point.half_unit in (start.half_unit, end.half_unit)
        return has_their_digits and start.value <= point.value <= end.value

    likely = [each for each in found if is_like_the_ends(each[0])]
    if len(likely) != 1:
        raise CheckError(
            f'kb cannot tell which figure in "{phrase}" the interval belongs to: '
            "start the phrase at the estimate, or at the level"
        )
    return likely[0]


def _figure(text: str) -> Figure:
    """Return the last figure of the text, ignoring trailing punctuation and any relation."""
    return phrases.read_figures(text.rstrip("-–—,;([ "))[-1]._replace(relation="")


def _in_units(figure: Figure, scale: Fraction) -> Figure:
    """Return the figure multiplied by `scale`, unless it has a scale of its own."""
    if figure.scale != 1:
        return figure
    return figure._replace(value=figure.value * scale, half_unit=figure.half_unit * scale)


def judge(
    stated: StatedInterval, estimate: Estimate, bounds: Interval, *, has_drawn: bool
) -> tuple[Outcome, str]:
    """Judge whether each stated figure is the computed one, rounded.

    This is arithmetic, and not a statistical test.
    """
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
            _refuse_other_units(stated, bounds)
            is_outward = name != "estimate" and not bounds[0] <= figure.value <= bounds[1]
            reason = f"the {name} is {number:.6g}, not {figure.text}"
            misses.append((is_outward and miss < 2 * allowed, reason))
    if not misses:
        return Outcome.HOLDS, ""
    is_only_outward, reason = min(misses, key=lambda miss: miss[0])
    if is_only_outward:
        return Outcome.INCONCLUSIVE, f"{reason}: round it to the nearest figure"
    if estimate.is_sum:
        advice = "kb's interval for a sum is only a bound, so give the exact one to expect.interval"
        return Outcome.INCONCLUSIVE, f"{reason}: {advice}"
    if has_drawn and stated.low.value <= bounds[1] and bounds[0] <= stated.high.value:
        return Outcome.INCONCLUSIVE, f"{reason}, which other random draws could explain"
    return Outcome.REFUTED, reason


def _refuse_other_units(stated: StatedInterval, bounds: Interval) -> None:
    """Raise CheckError if the stated ends are the computed ones times a common unit factor."""
    for factor in (Fraction(10) ** power for power in (-6, -3, -2, 2, 3, 4, 5, 6)):
        pairs = zip((stated.low, stated.high), bounds)
        if all(abs(Fraction(end) * factor - each.value) <= each.half_unit for each, end in pairs):
            raise CheckError(f"the units differ: multiply the estimate by {float(factor):g}")
