"""MathML, which publishers put in titles and abstracts, as LaTeX."""

import re
from html.entities import html5
from xml.etree import ElementTree

# Each takes the LaTeX of its children, in order.
_LAYOUTS = {
    "mfrac": r"\frac{{{0}}}{{{1}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    "msub": "{{{0}}}_{{{1}}}",
    "msup": "{{{0}}}^{{{1}}}",
    "msubsup": "{{{0}}}_{{{1}}}^{{{2}}}",
    "mover": r"\overset{{{1}}}{{{0}}}",
    "munder": r"\underset{{{1}}}{{{0}}}",
    "munderover": "{{{0}}}_{{{1}}}^{{{2}}}",
}
_ACCENTS = {"¯": "bar", "‾": "bar", "^": "hat", "ˆ": "hat", "~": "tilde", "˜": "tilde", "→": "vec"}
_STRUCTURES = re.compile(rf"<(?:\w+:)?(?:{'|'.join(_LAYOUTS)}|msqrt|mmultiscripts)\b")
_INVISIBLE = dict.fromkeys(range(0x2061, 0x2065))  # such as the sign for "times" in 2x


def as_latex(markup: str) -> str | None:
    """Convert a MathML element to LaTeX.

    Return None if it is malformed, or only a row of symbols, which reads well as text.
    """
    if not _STRUCTURES.search(markup):
        return None
    bare = re.sub(r"<(/?)(?:\w+:)?([\w-]+)[^<>]*?(/?)>", r"<\1\2\3>", markup)
    try:
        return _latex(ElementTree.fromstring(re.sub(r"&(\w+;)", _numeric_references, bare)))
    except (ElementTree.ParseError, IndexError, RecursionError):
        return None


def _numeric_references(entity: re.Match[str]) -> str:
    """Return a named HTML entity as numeric references, which an XML parser knows."""
    return "".join(f"&#{ord(character)};" for character in html5.get(entity[1], ""))


def _latex(element: ElementTree.Element) -> str:
    name, parts = element.tag, list(map(_latex, element))
    if name.startswith("annotation"):
        return ""
    if name == "mover" and parts[1] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1]]}{{{parts[0]}}}"
    if name in _LAYOUTS:
        return re.sub(r"^\{(\w)\}", r"\1", _LAYOUTS[name].format(*parts))
    if name == "msqrt":
        return f"\\sqrt{{{''.join(parts)}}}"
    if name == "mmultiscripts":
        tags = [child.tag for child in element]
        mark = tags.index("mprescripts") if "mprescripts" in tags else len(tags)
        return f"{_scripts(parts[mark + 1 :])}{parts[0]}{_scripts(parts[1:mark])}"
    if name == "mfenced":
        return f"({','.join(parts)})"
    text = re.sub(r"[%&#_${}]", r"\\\g<0>", (element.text or "").translate(_INVISIBLE).strip())
    if name == "mtext" and text:
        return f"\\text{{{text}}}"
    if name == "mi" and len(text) > 1:
        return f"\\mathrm{{{text}}}"
    return text + "".join(parts)


def _scripts(parts: list[str]) -> str:
    """Return alternating subscripts and superscripts as LaTeX, as in the name of an isotope."""
    written = "".join(f"{'_^'[n % 2]}{{{part}}}" for n, part in enumerate(parts) if part)
    return f"{{}}{written}" if written else ""
