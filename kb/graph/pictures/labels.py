"""A title as lines that fit a box."""

import re
import unicodedata

from kb.latex import Decoder

_MATH = re.compile(r"\$[^$]{1,200}\$")
_SCRIPT = re.compile(r"([_^])(\w)(?![a-z])")
_LONG_SCRIPT = re.compile(r"([_^])\{((?!\\\w+\})[^{}]{2,})\}")
_SMALL = {
    "_": dict(zip("0123456789aehijklmnprstx", "₀₁₂₃₄₅₆₇₈₉ₐₑₕᵢⱼₖₗₘₙₚᵣₛₜₓ", strict=True)),
    "^": dict(zip("0123456789ink", "⁰¹²³⁴⁵⁶⁷⁸⁹ⁱⁿᵏ", strict=True)),
}
_DECODER = Decoder(strict_latex_spaces="based-on-source")


def readable(title: str) -> str:
    """With its math as the nearest Unicode."""

    def decode(math: re.Match[str]) -> str:
        grouped = _LONG_SCRIPT.sub(r"\1(\2)", math[0].replace("%", r"\%"))
        text = _DECODER.latex_to_text(grouped) or math[0]
        return _SCRIPT.sub(lambda script: _SMALL[script[1]].get(script[2], script[0]), text)

    return " ".join(_MATH.sub(decode, title[:600]).split())


def _ems(text: str) -> float:
    """Near enough for any sans-serif font, since SVG cannot be asked."""
    return sum(
        1
        if unicodedata.east_asian_width(c) in "WF"
        else 0.3
        if c in " .,:;'|()fijlrt-"
        else 0.85
        if c in "mwMW"
        else 0.7
        if c.isupper() or not c.isascii()
        else 0.56
        for c in text
    )


def wrapped(text: str, ems: float, most: int) -> list[str]:
    lines: list[str] = []
    while text and len(lines) < most:
        end = next((n for n in range(1, len(text)) if _ems(text[: n + 1]) > ems), len(text))
        if end < len(text) and len(lines) + 1 == most:
            space = text.rfind(" ", end - 10, end)
            return [*lines, text[: space if space > 0 else end - 1].rstrip(" ,:;") + "…"]
        if end < len(text) and (space := text.rfind(" ", end // 2, end + 1)) > 0:
            end = space
        lines.append(text[:end])
        text = text[end:].lstrip()
    return lines
