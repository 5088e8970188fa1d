"""Figures as a note prints them: 3/4, \\frac{3}{4}, 0.3167, 31.7%, 1.2e-3."""

import re
import unicodedata
from fractions import Fraction
from typing import NamedTuple

_INTEGER = r"[0-9]{1,3}(?:(?:,|\{,\}|\\,)[0-9]{3})+(?![0-9])|[0-9]+"
_POWER = r"\^\{?[-+−]?[0-9]{1,3}\}?|⁻?[⁰¹²³⁴-⁹]{1,3}"
# What makes a figure part of a formula, as in 1/√2, m^2, 3½, 3π or 1 - τ.
_FORMULA_BEFORE = re.compile(r"(?:[√^/]|\\sqrt ?)[{(]?$")
_FORMULA_AFTER = re.compile(r"[\^√π²³]|/\S| ?\\(?:pi|sqrt)| [-+−] (?:[0-9\\]|[^\W\d]\b)")
_MARGIN = re.compile(r"(?:±|\\pm|\+/-) ?[0-9.]+$")
_FIGURE = re.compile(
    rf"""
    (?P<minus>(?<![\w)\]}}])[-−–]|(?<=[=≈]\ )[-−]\ )?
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


def last_figure(phrase: str) -> Figure | None:
    match = _last_match(_without_markup(phrase))
    if match is None or _FORMULA_BEFORE.search(match.string[: match.start()]):
        return None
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
    prose, phrase = _without_markup(prose), _without_markup(phrase)
    figure = _last_match(phrase)
    start = -1
    while figure and (start := prose.find(phrase, start + 1)) >= 0:
        span = start + figure.start(), start + figure.end()
        if figure.end() == len(phrase) and _FORMULA_AFTER.match(prose, span[1]):
            continue
        if any(
            near.span() == span
            for near in _FIGURE.finditer(prose, max(0, span[0] - 40), span[1] + 40)
        ):
            return True
    return False


def _without_markup(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).translate(_MARKUP).split())


def _last_match(text: str) -> re.Match[str] | None:
    return max(_FIGURE.finditer(_MARGIN.sub("", text)), key=re.Match.start, default=None)


def _integer(text: str) -> int:
    return int(re.sub(r"[^0-9-]", "", unicodedata.normalize("NFKC", text).replace("−", "-")))
