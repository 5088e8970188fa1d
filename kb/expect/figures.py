"""Figures as a note prints them: 3/4, \\frac{3}{4}, 0.3167, 31.7%, 1.2e-3, p < 0.05."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from kb.expect.results import CheckError

_INTEGER = (
    r"[1-9][0-9]{0,2}(?:(?:,|\{,\}|\\,)[0-9]{3})+(?![0-9])"
    r"|[1-9][0-9]{0,2}(?:(?:\\[ ;]|[ '’~])[0-9]{3})+(?![0-9])"
    r"|[0-9]+"
)
_POWER = r"\^\{?[-+−]?[0-9]{1,3}\}?|⁻?[⁰¹²³⁴-⁹]{1,3}"
# What makes a figure part of a formula, as in 1/√2, m^2, 3½, 3π or 1 - τ.
_FORMULA_BEFORE = re.compile(r"(?:[√^/]|\\sqrt ?)[{(]?$")
_FORMULA_AFTER = re.compile(r"[\^√π²³]|/\S| ?\\(?:pi|sqrt)| [-+−] (?:[0-9\\]|[^\W\d]\b)")
_PLUS_OR_MINUS = re.compile(r" ?(?:±|\\pm|\+/-) ?")
_POWER_OF_BOTH = re.compile(rf"\) ?(?:[×·x]|\\times|\\cdot) ?10({_POWER})")
# A figure that may be the end of another: 0,75 or 1.000,5 or 3:45 or 1 1/2.
_DIGITS_BEFORE = re.compile(r"[0-9](?:[,.:·'’ ]|\{,\})?$")
# Digits within a name or a unit: CO2, m s−1, x_{2}.
_NAME_BEFORE = re.compile(r"(?:(?<!\\)\b[A-Za-z]+[-−]?|_\{?)$")
_CONCISE_MARGIN = re.compile(r"(?<=[0-9])\([0-9]{1,3}\)")  # 6.67430(15)
# Where the last figure may be what is meant, or only a part of it: 10–20, 1 in 36, 3.2M, 2π.
_WHOLE_BEFORE = re.compile(r"[0-9%] ?(?:[-–—]|to|in|out of) ?$|between \S+ and $")
_WHOLE_AFTER = re.compile(r"!|[kKMB]\b| ?(?:bn\b|mn\b|π|√|\\pi|\\sqrt)")
_BOUND_AFTER = re.compile(
    r" (?:\w+ )?or (?:(?P<le>less|fewer|lower|below|under)"
    r"|(?P<ge>more|greater|higher|above|over))\b"
)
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
    "le": "at most|up to|below|under|within",
    "ge": "at least|above|over",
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
_FIGURE = re.compile(
    rf"""
    (?P<minus>(?<![\w)\]}}])(?<!\+/)[-−–]|(?<=[=≈]\ )[-−]\ )?
    (?:
        \\[dt]?frac\ ?(?P<top>\{{\ ?-?[0-9]+\ ?\}}|[0-9])\ ?(?P<bottom>\{{\ ?[0-9]+\ ?\}}|[0-9])
      | (?P<base>[0-9]{{1,3}})(?P<raised>{_POWER})
      | (?P<vulgar>[¼-¾⅐-⅞])
      | (?P<numerator>[0-9]+)\ ?[/⁄]\ ?(?P<denominator>[0-9]+)(?!\.?[0-9])
      | (?P<decimal>(?:{_INTEGER})(?:\.[0-9]+)?|(?<![\w.])\.[0-9]+)
        (?:
            [eE](?P<exponent>[-+−]?[0-9]{{1,3}})
          | \ ?(?:[×·x]|\\times|\\cdot)\ ?10
            (?P<power>{_POWER})
        )?
        (?P<percent>(?:\ |\\,)?\\?%)?
    )
    """,
    re.VERBOSE,
)
_MARKUP = str.maketrans("", "", "$*`")


class Figure(NamedTuple):
    text: str
    value: Fraction
    half_unit: Fraction  # how far a value may lie from it and still round to it; 0 for a fraction
    relation: str = ""  # of the true value to the figure: lt, le, gt, ge, about, or none
    margin: Fraction = Fraction(0)
    scale: Fraction = Fraction(1)  # 1/100 for per cent, which `value` includes
    may_be_a_part: bool = False

    @property
    def is_bound(self) -> bool:
        return self.relation in _MIRRORED

    @property
    def rough_half_unit(self) -> Fraction:
        """If the last zeros of a whole number are not digits."""
        digits = str(self.value / (2 * self.half_unit)) if self.half_unit and self.value else ""
        zeros = 0 if "." in self.text else len(digits) - len(digits.rstrip("0"))
        return self.half_unit * Fraction(10) ** zeros


def read_figures(phrase: str) -> list[Figure]:
    """The last figure of a phrase; for "0.01 < p < 0.05", both bounds."""
    text = _CONCISE_MARGIN.sub("", _without_markup(phrase))
    match, margin = _last_match(text)
    figure = _figure(match) if match else None
    if not match or not figure or _is_within_a_formula(text[: match.start()]):
        help = "end it with a decimal, a fraction or a power, and leave out a unit that has digits"
        raise CheckError(f'kb cannot read the last figure in "{phrase}": {help}')
    before, after = text[: match.start()], text[(margin or match).end() :]
    if not match["minus"] and _DIGITS_BEFORE.search(before):
        raise CheckError(
            f'the last figure in "{phrase}" has two readings: write a decimal point, '
            "and put a space after a comma between two figures"
        )
    figure = _scaled(figure, match, margin, after)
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
            help = "use expect.le or its kin, and end the phrase before it"
            raise CheckError(f'kb cannot judge "{relation[0]}{figure.text}": {help}')
        name = _NEGATED[name] if relation["negated"] else name
        figure = figure._replace(text=relation[0] + figure.text, relation=name)
        return [*_other_bound(before[: relation.start()]), figure] if figure.is_bound else [figure]
    if order := _ORDER_AFTER.match(after):
        return [figure._replace(relation=_MIRRORED[str(order.lastgroup)])]
    return [figure]


def _is_within_a_formula(before: str) -> bool:
    return bool(_FORMULA_BEFORE.search(before) or _NAME_BEFORE.search(before))


def _other_bound(text: str) -> list[Figure]:
    match, _ = _last_match(text)
    return read_figures(text) if match and _ORDER_AFTER.match(text, match.end()) else []


def _scaled(
    figure: Figure, match: re.Match[str], margin: re.Match[str] | None, after: str
) -> Figure:
    """A per cent sign, a power or a word such as "million" after a margin is the figure's too."""
    width = spread.value if margin and (spread := _figure(margin)) else Fraction(0)
    scale = Fraction(1, 100) if match["percent"] else Fraction(1)
    if margin and margin["percent"] and not match["percent"]:
        scale = Fraction(1, 100)
        figure = figure._replace(value=figure.value * scale, half_unit=figure.half_unit * scale)
    factor = Fraction(1)
    if power := _POWER_OF_BOTH.match(after):
        factor = Fraction(10) ** _integer(power[1])
    elif word := _SCALE_WORD.match(after):
        factor = scale = Fraction(10) ** _SCALES[word[1].lower().replace(" ", "")]
    text = match.string[match.start() : (margin or match).end()]
    return Figure(text, figure.value * factor, figure.half_unit * factor, "", width * factor, scale)


def _figure(match: re.Match[str]) -> Figure | None:
    sign, half_unit = -1 if match["minus"] else 1, Fraction(0)
    if match["decimal"]:
        digits = re.sub(r"[^0-9.]", "", match["decimal"])
        scale = Fraction(10) ** (
            _integer(match["exponent"] or match["power"] or "0") - 2 * bool(match["percent"])
        )
        value = Fraction(digits) * scale
        half_unit = scale / 10 ** len(digits.partition(".")[2]) / 2
    elif match["base"] and int(match["base"]):
        value = Fraction(int(match["base"])) ** _integer(match["raised"])
    elif match["base"] or (match["vulgar"] and match.string[: match.start()][-1:].isdigit()):
        return None
    elif match["vulgar"]:
        value = Fraction(unicodedata.numeric(match["vulgar"])).limit_denominator(10)
    elif denominator := _integer(match["bottom"] or match["denominator"]):
        value = Fraction(_integer(match["top"] or match["numerator"]), denominator)
    else:
        return None
    return Figure(match[0], sign * value, half_unit)


def states(prose: str, phrase: str) -> bool:
    """Whether `prose` has the phrase, with the whole of its figure: 1/2 is not in 1/25 or −1/2."""
    return any(True for _ in _places(_without_markup(prose), _without_markup(phrase)))


def is_quoted_in_part(prose: str, phrase: str) -> bool:
    """Whether the prose, wherever it has the phrase, adds what changes the figure's meaning."""
    prose, phrase = _without_markup(prose), _without_markup(phrase)

    def adds_more(start: int, end: int, figure: int) -> bool:
        before = prose[max(0, figure - 40) : figure]
        relation = _RELATION_BEFORE.search(before)
        is_sign = relation and not relation["about"] and not relation[0][0].isalpha()
        is_denied = relation and relation["negated"] and len(relation[0]) > figure - start
        is_cut = start == figure and (is_sign or _DIGITS_BEFORE.search(before.rstrip()))
        after = prose[end : end + 40]
        goes_on = (
            re.match(r",[0-9]", after) or _SCALE_WORD.match(after) or _BOUND_AFTER.match(after)
        )
        return bool(is_denied or is_cut or (goes_on and phrase[-1] in "0123456789%"))

    return all(adds_more(*place) for place in _places(prose, phrase))


def _places(prose: str, phrase: str) -> Iterator[tuple[int, int, int]]:
    """Where the phrase starts and ends, and where its figure starts."""
    figure, _ = _last_match(phrase)
    start = -1
    while figure and (start := prose.find(phrase, start + 1)) >= 0:
        span = start + figure.start(), start + figure.end()
        if figure.end() == len(phrase) and _FORMULA_AFTER.match(prose, span[1]):
            continue
        if any(
            near.span() == span
            for near in _FIGURE.finditer(prose, max(0, span[0] - 40), span[1] + 40)
        ):
            yield start, start + len(phrase), span[0]


def _without_markup(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).translate(_MARKUP).split())


def _last_match(text: str) -> tuple[re.Match[str] | None, re.Match[str] | None]:
    """The last figure, and the margin after it if it has one."""
    matches = list(_FIGURE.finditer(text))
    if len(matches) > 2 and _POWER_OF_BOTH.match(text, matches[-2].end()):
        matches.pop()
    if len(matches) > 1 and _PLUS_OR_MINUS.fullmatch(text, matches[-2].end(), matches[-1].start()):
        return matches[-2], matches[-1]
    return matches[-1] if matches else None, None


def _integer(text: str) -> int:
    return int(re.sub(r"[^0-9-]", "", unicodedata.normalize("NFKC", text).replace("−", "-")))
