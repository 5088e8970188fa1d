"""What a phrase says of its last figure: p < 0.05, about 4,500, 217 ± 7 mm, 1.5 million."""

from __future__ import annotations

import re
from fractions import Fraction

from kb.expect.figures import (
    POWER_OF_BOTH,
    Figure,
    as_figure,
    as_integer,
    last_match,
    places,
    without_markup,
)
from kb.expect.results import CheckError

# What makes a figure part of a formula, as in 1/√2 or m^2.
_FORMULA_BEFORE = re.compile(r"(?:[√^/]|\\sqrt ?)[{(]?$")
# A figure that may be the end of another: 0,75 or 1.000,5 or 3:45 or 1 1/2.
_DIGITS_BEFORE = re.compile(r"[0-9](?:[,.:·'’ ]|\{,\})?$")
# Digits within a name or a unit: CO2, m s−1, x_{2}.
_NAME_BEFORE = re.compile(r"(?:(?<!\\)\b[A-Za-z]+[-−]?|_\{?)$")
_CONCISE_MARGIN = re.compile(r"(?<=[0-9])\([0-9]{1,3}\)")  # 6.67430(15)
# Where the last figure may be what is meant, or only a part of it: 10–20, 1 in 36, 3.2M, 2π.
_WHOLE_BEFORE = re.compile(
    r"[0-9%] ?(?:[-–—]|to|in|out of) ?$|between \S+ and $|(?:bound|imum|limit) of $"
)
_WHOLE_AFTER = re.compile(r"!|[kKMB]\b| ?(?:bn\b|mn\b|π|√|\\pi|\\sqrt)")
_BOUND_AFTER = re.compile(
    r"(?P<le> (?:\w+ )?or (?:less|fewer|lower|below|under)\b)"
    r"|(?P<ge> (?:\w+ )?or (?:more|greater|higher|above|over)\b|\+(?= [a-z]{2}|$))"
)
_MINUS_BEFORE = re.compile(r"\b(?:minus|negative) $", re.IGNORECASE)
_EXACTLY_BEFORE = re.compile(r"\b(?:exactly|precisely) $", re.IGNORECASE)
_SCALE_WORD = re.compile(r" ?(thousand|million|billion|trillion|per ?cent)\b", re.IGNORECASE)
_SCALES = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12, "percent": -2}
_SIGNS = {
    "le": r"≤|⩽|≦|<=|\\leq?(?:slant)?",
    "ge": r"≥|⩾|≧|>=|\\geq?(?:slant)?",
    "lt": r"<|&lt;|\\lt",
    "gt": r"(?<![-=])>|&gt;|\\gt",
    "about": r"≈|≃|∼|~|\\approx|\\simeq|\\sim",
    "unread": r"≠|!=|≪|≫|≲|≳|<<|>>|\\neq?|\\ll|\\gg|\\lesssim|\\gtrsim",
}
# "Averaged over 100 runs" may mean just 100, so the prepositions allow for equality.
_WORDS = {
    "le": "at most|up to|below|under|within|bounded (?:above )?by|(?:less|fewer|smaller|lower) than"
    " or equal to",
    "ge": "at least|above|over|bounded below by|(?:more|greater|larger|higher) than or equal to",
    "lt": "(?:less|fewer|smaller|lower) than",
    "gt": "(?:more|greater|larger|higher) than|exceed(?:s|ed|ing)?",
    "about": "about|around|roughly|approximately|nearly|almost",
}
_RELATION_BEFORE = re.compile(
    r"(?P<negated>(?:\b(?:no|not|cannot|never|nor)|n['’]t) (?:\w+ ){0,2})?(?:"
    + "|".join(
        rf"(?P<{name}>{sign}|\b(?:{_WORDS.get(name, sign)}))" for name, sign in _SIGNS.items()
    )
    + r")(?: |\\[,; ])?\(?$",
    re.IGNORECASE,
)
_ORDER_AFTER = re.compile(
    " ?(?:" + "|".join(f"(?P<{name}>{_SIGNS[name]})" for name in ("le", "ge", "lt", "gt")) + ")"
    r" ?[^ <>≤≥]+ ?$"
)
_MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
_NEGATED = {"lt": "ge", "le": "ge", "gt": "le", "ge": "le"}


def read_figures(phrase: str) -> list[Figure]:
    """Return the last figure of a phrase; for "0.01 < p < 0.05", both bounds."""
    text = _CONCISE_MARGIN.sub("", without_markup(phrase))
    match, margin = last_match(text)
    figure = as_figure(match) if match else None
    if not match or not figure or _is_within_a_formula(text[: match.start()]):
        help = "end it with a decimal, a fraction or a power, and leave out a unit that has digits"
        raise CheckError(f'kb cannot read the last figure in "{phrase}": {help}')
    before, after = text[: match.start()], text[(margin or match).end() :]
    if not match["minus"] and _DIGITS_BEFORE.search(before):
        raise CheckError(
            f'the last figure in "{phrase}" is ambiguous: write a decimal point, '
            "and put a space after a comma between two figures"
        )
    figure = _scaled(figure, match, margin, after)
    if word := _MINUS_BEFORE.search(before):
        figure = figure._replace(value=-figure.value, may_be_a_part=True)
        before = before[: word.start()]
    is_all_or_none = figure.scale < 1 and figure.value in (0, 1) and "." not in figure.text
    if _EXACTLY_BEFORE.search(before):
        figure = figure._replace(half_unit=Fraction(0))
    elif is_all_or_none and not _RELATION_BEFORE.search(before):
        figure = figure._replace(half_unit=Fraction(0), margin=max(figure.margin, figure.half_unit))
    if _WHOLE_BEFORE.search(before) or _WHOLE_AFTER.match(after):
        figure = figure._replace(may_be_a_part=True)
    is_cut_off = after.startswith(("…", "...", "\\ldots", "\\dots")) and "." in figure.text
    if is_cut_off and not ((sign := _RELATION_BEFORE.search(before)) and not sign["about"]):
        shift = figure.half_unit / (2 if figure.value >= 0 else -2)
        return [figure._replace(value=figure.value + shift, half_unit=figure.half_unit * 3 / 2)]
    if bound := _BOUND_AFTER.match(after):
        return [figure._replace(relation=str(bound.lastgroup))]
    if relation := _RELATION_BEFORE.search(before):
        name = next(name for name in _SIGNS if relation[name])
        if name == "unread" or (relation["negated"] and name not in _NEGATED):
            help = "use a comparison such as expect.le, and end the phrase before it"
            raise CheckError(f'kb cannot judge "{relation[0]}{figure.text}": {help}')
        name = _NEGATED[name] if relation["negated"] else name
        figure = figure._replace(text=relation[0] + figure.text, relation=name)
        return [*_other_bound(before[: relation.start()]), figure] if figure.is_bound else [figure]
    if order := _ORDER_AFTER.match(after):
        return [figure._replace(relation=_MIRRORED[str(order.lastgroup)])]
    return [figure]


def _is_within_a_formula(before: str) -> bool:
    """Return whether a figure that follows `before` is part of a formula, a name or a unit."""
    return bool(_FORMULA_BEFORE.search(before) or _NAME_BEFORE.search(before))


def _other_bound(text: str) -> list[Figure]:
    """Return the first bound of a chain, from text such as "0.01 < p ", or an empty list."""
    match, _ = last_match(text)
    return read_figures(text) if match and _ORDER_AFTER.match(text, match.end()) else []


def _scaled(
    figure: Figure, match: re.Match[str], margin: re.Match[str] | None, after: str
) -> Figure:
    """Return the figure with its margin, both scaled by what follows them.

    A per cent sign, a power or a word such as "million" after a margin is the figure's too.
    """
    width = spread.value if margin and (spread := as_figure(margin)) else Fraction(0)
    scale = Fraction(1, 100) if match["percent"] else Fraction(1)
    if margin and margin["percent"] and not match["percent"]:
        scale = Fraction(1, 100)
        figure = figure._replace(value=figure.value * scale, half_unit=figure.half_unit * scale)
    factor = Fraction(1)
    if power := POWER_OF_BOTH.match(after):
        factor = Fraction(10) ** as_integer(power[1])
    elif word := _SCALE_WORD.match(after):
        factor = scale = Fraction(10) ** _SCALES[word[1].lower().replace(" ", "")]
    text = match.string[match.start() : (margin or match).end()]
    return Figure(text, figure.value * factor, figure.half_unit * factor, "", width * factor, scale)


def _may_continue_digits(before: str, phrase: str) -> bool:
    """Return whether the phrase may be the tail of a number that starts in `before`.

    After a space, only a group of three digits or a fraction may: 100 000, or 1 1/2.
    """
    if not before.endswith(" "):
        return bool(_DIGITS_BEFORE.search(before))
    is_a_tail = re.match(r"[0-9]{3}(?![0-9])|[0-9]+/|[¼-¾⅐-⅞]|\\[dt]?frac", phrase)
    return bool(is_a_tail and re.search(r"(?<![0-9])[0-9]{1,3} $", before))


def is_quoted_in_part(prose: str, phrase: str) -> bool:
    """Return whether the prose, wherever it has the phrase, adds what changes its meaning."""
    prose, phrase = without_markup(prose), without_markup(phrase)

    def adds_more(start: int, end: int, figure: int) -> bool:
        before = prose[max(0, figure - 40) : figure]
        relation = _RELATION_BEFORE.search(before)
        is_sign = relation and not relation["about"] and not relation[0][0].isalpha()
        is_denied = relation and relation["negated"] and len(relation[0]) > figure - start
        is_cut = start == figure and (is_sign or _may_continue_digits(before, phrase))
        after = prose[end : end + 40]
        goes_on = (
            re.match(r",[0-9]", after) or _SCALE_WORD.match(after) or _BOUND_AFTER.match(after)
        )
        return bool(is_denied or is_cut or (goes_on and phrase[-1] in "0123456789%"))

    return all(adds_more(*place) for place in places(prose, phrase))
