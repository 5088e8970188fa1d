"""A title as lines that fit a box."""

import re
import unicodedata
from bisect import bisect_right
from functools import cache
from itertools import accumulate

from kb.latex import Decoder
from kb.parse.markdown import split_math

_SCRIPT = re.compile(r"([_^])(\w)(?![a-z])")
_LONG_SCRIPT = re.compile(r"([_^])\{((?!\\\w+\})[^{}]{2,})\}")
_SMALL = {
    "_": dict(zip("0123456789aehijklmnprstx", "₀₁₂₃₄₅₆₇₈₉ₐₑₕᵢⱼₖₗₘₙₚᵣₛₜₓ", strict=True)),
    "^": dict(zip("0123456789ink", "⁰¹²³⁴⁵⁶⁷⁸⁹ⁱⁿᵏ", strict=True)),
}
_DECODER = Decoder(strict_latex_spaces="based-on-source")


@cache
def readable(title: str) -> str:
    """Return a title on one line, with its math as the nearest Unicode."""
    parts = split_math(title[:600])
    parts[1::2] = map(_as_unicode, parts[1::2])
    return " ".join("".join(parts).split())


def _as_unicode(latex: str) -> str:
    grouped = _LONG_SCRIPT.sub(r"\1(\2)", latex.replace("%", r"\%"))
    text = _DECODER.latex_to_text(f"${grouped}$") or f"${latex}$"
    return _SCRIPT.sub(lambda script: _SMALL[script[1]].get(script[2], script[0]), text)


@cache
def _ems(character: str) -> float:
    """Estimate a character's width in ems in any sans-serif font, since SVG cannot measure text."""
    if unicodedata.east_asian_width(character) in "WF":
        return 1
    if character in " .,:;'|()fijlrt-":
        return 0.3
    if character in "mwMW":
        return 0.85
    return 0.7 if character.isupper() or not character.isascii() else 0.56


def wrapped(text: str, ems: float, most: int) -> list[str]:
    """Wrap text into at most `most` lines of `ems` each, ending in "…" if it is cut short."""
    lines: list[str] = []
    while text and len(lines) < most:
        end = max(bisect_right(list(accumulate(map(_ems, text[: int(ems * 4)]))), ems), 1)
        if end < len(text) and len(lines) + 1 == most:
            space = text.rfind(" ", end - 10, end)
            return [*lines, text[: space if space > 0 else end - 1].rstrip(" ,:;") + "…"]
        if end < len(text) and (space := text.rfind(" ", end // 2, end + 1)) > 0:
            end = space
        lines.append(text[:end])
        text = text[end:].lstrip()
    return lines
