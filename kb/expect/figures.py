"""Figures as a note prints them: 3/4, \\frac{3}{4}, 0.3167, 31.7%, 1.2e-3."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

_INTEGER = (
    r"[1-9][0-9]{0,2}(?:(?:,|\{,\}|\\,)[0-9]{3})+(?![0-9])"
    r"|[1-9][0-9]{0,2}(?:(?:\\[ ;]|[ '’~])[0-9]{3})+(?![0-9])"
    r"|[0-9]+"
)
_POWER = r"\^\{?[-+−]?[0-9]{1,3}\}?|⁻?[⁰¹²³⁴-⁹]{1,3}"
# What makes a figure the start of a formula, as in 3π or 1 - τ.
_FORMULA_AFTER = re.compile(r"[\^√π²³]|/\S| ?\\(?:pi|sqrt)| [-+−] (?:[0-9\\]|[^\W\d]\b)")
_PLUS_OR_MINUS = re.compile(r" ?(?:±|\\pm|\+/-) ?")
POWER_OF_BOTH = re.compile(rf"\) ?(?:[×·x]|\\times|\\cdot) ?10({_POWER})")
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
    """A number as the prose prints it, with its precision and what the words around it say."""

    text: str
    value: Fraction
    half_unit: Fraction  # how far a value may lie from it and still round to it; 0 for a fraction
    relation: str = ""  # of the true value to the figure: lt, le, gt, ge, about, or none
    margin: Fraction = Fraction(0)
    scale: Fraction = Fraction(1)  # 1/100 for per cent, which `value` includes
    may_be_a_part: bool = False

    @property
    def is_bound(self) -> bool:
        return self.relation in ("lt", "le", "gt", "ge")

    @property
    def rough_half_unit(self) -> Fraction:
        """Return the half unit, taking the last zeros of a whole number for rounding."""
        digits = str(self.value / (2 * self.half_unit)) if self.half_unit and self.value else ""
        zeros = 0 if "." in self.text else len(digits) - len(digits.rstrip("0"))
        return self.half_unit * Fraction(10) ** zeros


def as_figure(match: re.Match[str]) -> Figure | None:
    """Return the figure that was matched, or None if it has no clear value, as for 1/0 or 2½."""
    sign, half_unit = -1 if match["minus"] else 1, Fraction(0)
    if match["decimal"]:
        digits = re.sub(r"[^0-9.]", "", match["decimal"])
        exponent = as_integer(match["exponent"] or match["power"] or "0")
        if match["percent"]:
            exponent -= 2
        scale = Fraction(10) ** exponent
        value = Fraction(digits) * scale
        half_unit = scale / 10 ** len(digits.partition(".")[2]) / 2
    elif match["base"] and int(match["base"]):
        value = Fraction(int(match["base"])) ** as_integer(match["raised"])
    elif match["base"] or (match["vulgar"] and match.string[: match.start()][-1:].isdigit()):
        return None
    elif match["vulgar"]:
        value = Fraction(unicodedata.numeric(match["vulgar"])).limit_denominator(10)
    elif denominator := as_integer(match["bottom"] or match["denominator"]):
        value = Fraction(as_integer(match["top"] or match["numerator"]), denominator)
    else:
        return None
    return Figure(match[0], sign * value, half_unit)


def states(prose: str, phrase: str) -> bool:
    """Return whether `prose` has the phrase, with the whole of its figure.

    For example, 1/2 is not in 1/25 or −1/2.
    """
    return any(True for _ in places(without_markup(prose), without_markup(phrase)))


def places(prose: str, phrase: str) -> Iterator[tuple[int, int, int]]:
    """Yield the start, the end and the figure's start of each occurrence of the phrase."""
    figure, _ = last_match(phrase)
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


def without_markup(text: str) -> str:
    """Return the text without $, * and backticks, with Unicode and spaces normalized."""
    return " ".join(unicodedata.normalize("NFC", text).translate(_MARKUP).split())


def figures_in(text: str) -> list[re.Match[str]]:
    return list(_FIGURE.finditer(text))


def last_match(text: str) -> tuple[re.Match[str] | None, re.Match[str] | None]:
    """Return the matches of the last figure and of its ± margin, or None for one that is absent."""
    matches = figures_in(text)
    if len(matches) > 2 and POWER_OF_BOTH.match(text, matches[-2].end()):
        matches.pop()
    if len(matches) > 1 and _PLUS_OR_MINUS.fullmatch(text, matches[-2].end(), matches[-1].start()):
        return matches[-2], matches[-1]
    if not matches:
        return None, None
    return matches[-1], None


def as_integer(text: str) -> int:
    """Return the integer in an exponent or a fraction's part, such as ⁻³ or {-3}."""
    return int(re.sub(r"[^0-9-]", "", unicodedata.normalize("NFKC", text).replace("−", "-")))
