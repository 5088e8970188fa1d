"""Reported values, rounded, as LaTeX macros and as Quarto's variables."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import NamedTuple

from kb.errors import KbError
from kb.evidence.values import Reported
from kb.expect.results import Value

_DIGITS = 3  # of a plain number
_DIGITS_OF_A_MARGIN = 2
_MOST_EXTRA_PLACES = 2
_SMALLEST_EXPONENT, _LARGEST_EXPONENT = -4, 8  # beyond these, a number gets a power of ten
_EXACT = Context(prec=1_000, rounding=ROUND_HALF_UP)
_DIGIT_NAMES = ("Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine")
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_HEADER = "Written by `kb values` from verified evidence. Do not edit it."


class Rounded(NamedTuple):
    """A rounded number: `digits` times ten to the power of `exponent`."""

    digits: str
    exponent: int = 0

    def as_text(self) -> str:
        power = f" × 10{str(self.exponent).translate(_SUPERSCRIPTS)}" if self.exponent else ""
        return self.digits.replace("-", "−") + power

    def as_latex(self) -> str:
        return self._in_math(r"\ensuremath{", "}")

    def as_markdown(self) -> str:
        """Return the number for Markdown, as math if it has a sign or a power of ten.

        Unicode will not do, since LaTeX's usual fonts lack some of the superscripts.
        """
        return self._in_math("$", "$")

    def _in_math(self, opening: str, closing: str) -> str:
        power = f"\\times10^{{{self.exponent}}}" if self.exponent else ""
        if power or self.digits.startswith("-"):
            return opening + self.digits + power + closing
        return self.digits


def rounded(value: Value, digits: int | None = None) -> list[Rounded]:
    """Round a value and, for an estimate, the ends of its interval, all to the same place."""
    numbers = [Decimal(repr(n)) for n in (value.value, value.low, value.high) if n is not None]
    if value.decimals is None and type(value.value) is int:  # a count is exact
        return [Rounded(str(value.value))]
    size = max(map(abs, numbers)).adjusted()
    is_scientific = any(numbers) and not _SMALLEST_EXPONENT <= size <= _LARGEST_EXPONENT
    if value.decimals is not None:
        place, is_scientific = -value.decimals, False
    elif digits:
        place = (numbers[0].adjusted() if numbers[0] else size) + 1 - digits
    else:
        has_margin = len(set(numbers)) > 1
        place = _place_for_an_estimate(*numbers) if has_margin else size + 1 - _DIGITS
        if not is_scientific:
            place = min(place, 0)
    exponent = size if is_scientific else 0
    return [_to_place(number, place, exponent) for number in numbers]


def _place_for_an_estimate(value: Decimal, low: Decimal, high: Decimal) -> int:
    """Return the power of ten to round an estimate to, judged by its smaller margin.

    It goes a little further if an end of the interval would otherwise lose its digits.
    """
    margin = min(abs(value - end) for end in (low, high) if end != value)
    place = margin.adjusted() + 1 - _DIGITS_OF_A_MARGIN
    smallest = min((abs(end) for end in (low, high) if end), default=margin)
    return max(
        min(place, smallest.adjusted() + 1 - _DIGITS_OF_A_MARGIN), place - _MOST_EXTRA_PLACES
    )


def _to_place(number: Decimal, place: int, exponent: int) -> Rounded:
    """Round to a multiple of 10**`place`, and express the result with the given exponent."""
    if not number:
        return Rounded("0")
    result = _EXACT.quantize(number, Decimal(1).scaleb(place)).scaleb(-exponent, _EXACT)
    if not result:
        result = abs(result)  # never "-0"
    return Rounded(f"{result:f}", exponent)


def as_level(value: Value) -> str:
    """Return the value's confidence level as a percentage, such as "95"."""
    level = value.level or 0
    return f"{100 * level:.10g}"


def in_words(value: Value, digits: int | None = None) -> str:
    """Return the rounded value as plain text, with its confidence interval if it has one."""
    figure, *ends = (number.as_text() for number in rounded(value, digits))
    return f"{figure} ({as_level(value)}% CI {ends[0]} to {ends[1]})" if ends else figure


def _texts(
    value: Value, digits: int | None, write: Callable[[Rounded], str], per_cent: str
) -> dict[str, str]:
    """Return the texts of a value and its interval, keyed by the suffix for the value's name."""
    figure, *ends = map(write, rounded(value, digits))
    if not ends:
        return {"": figure}
    interval = f"{as_level(value)}{per_cent} CI {ends[0]} to {ends[1]}"
    return {"": figure, "_low": ends[0], "_high": ends[1], "_ci": interval}


def as_latex(values: Sequence[Reported], digits: int | None) -> list[str]:
    """Return the lines of a LaTeX file that defines macros for the values."""
    texts = _definitions(
        values, _macro_name, lambda value: _texts(value, digits, Rounded.as_latex, r"\%")
    )
    return [f"% {_HEADER}", *(f"\\newcommand{{{name}}}{{{text}}}" for name, text in texts)]


def _macro_name(name: str) -> str:
    r"""Return the LaTeX macro for a value's name. A macro's name may have only letters.

    The prefix keeps `delta` from becoming LaTeX's \Delta.
    """
    words = re.findall("[A-Za-z]+|[0-9]", re.sub("_ci$", "_CI", name))
    return "\\kb" + "".join(
        _DIGIT_NAMES[int(w)] if w.isdigit() else w[0].upper() + w[1:] for w in words
    )


def as_quarto(values: Sequence[Reported], digits: int | None) -> list[str]:
    """Return the lines of a YAML file that defines Quarto variables for the values."""
    texts = _definitions(values, str, lambda value: _texts(value, digits, Rounded.as_markdown, "%"))
    lines = [f"{json.dumps(name)}: {json.dumps(text, ensure_ascii=False)}" for name, text in texts]
    return [f"# {_HEADER}", *(lines or ["{}"])]


def _definitions(
    values: Sequence[Reported],
    spell: Callable[[str], str],
    texts: Callable[[Value], dict[str, str]],
) -> Iterator[tuple[str, str]]:
    """Yield the name and text of each macro or variable. Raise KbError if two values share one."""
    owners: dict[str, str] = {}
    for note, value, _ in values:
        for ending, text in texts(value).items():
            name, owner = spell(value.name + ending), f"{value.name} of {note.id}"
            if owners.setdefault(name, owner) != owner:
                message = f"{name} would stand for both {owners[name]} and {owner}"
                raise KbError(message, "rename one of them, or name only the notes that you need")
            yield name, text
