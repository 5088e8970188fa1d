"""The values of BibTeX's fields, to and from the text of a note."""

import html
import re
import unicodedata
from collections.abc import Callable
from functools import cache

from kb.exchange import mathml
from kb.latex import Decoder
from kb.parse.markdown import split_math

_DECODER = Decoder(math_mode="verbatim", strict_latex_spaces=True)
_SPECIAL = {
    "\\": r"\textbackslash{}",
    "{": r"\textbraceleft{}",
    "}": r"\textbraceright{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
}
_ESCAPES = str.maketrans(_SPECIAL | {character: f"\\{character}" for character in "%&#_$"})
_COMMAND = re.compile(r"\\([A-Za-z]+|.)", re.DOTALL)
# Those among the known commands that read a file, define something or leave the entry.
_ACTING = re.compile(
    r"(?i)(?:input|include\w*|use\w+|document\w+|\w*command|\w*environment|[gex]?def|let|verb"
    r"|set\w*(?:counter|length)|declare\w+|bibliography\w*|label|ref|.*cite\w*|item|par|\[|\]"
    r"|noopsort)"  # which only its own file's preamble defines
)
_LIGATURE = re.compile(r"(?<=-)(?=-)|(?<=`)(?=`)|(?<=')(?=')|(?<=[!?])(?=`)")
_TAG = re.compile(
    r"<(/?)(?:([a-z]+):)?([a-z][\w-]*)((?:\s+[\w:-]+=[^<>]*)?)\s*(/?)>", re.IGNORECASE
)
_STYLE_OF_TAG = {
    **dict.fromkeys(("i", "em", "italic"), "\\emph"),
    **dict.fromkeys(("b", "strong", "bold"), "\\textbf"),
    **dict.fromkeys(("sc", "scp"), "\\textsc"),
    "sub": "\\textsubscript",
    "sup": "\\textsuperscript",
}
_BLOCK_TAGS = {"p", "br", "sec", "title", "list", "list-item", "li", "div", "break", "disp-formula"}
_OTHER_TAGS = {"span", "u", "tt", "a", "underline", "monospace", "inline-formula", "ext-link"}
_SAYS_NOTHING = re.compile(
    r"(?is)<((?:\w+:)?(?:title|h\d))\b[^<>]*>\s*(?:abstract|summary)\W*</\1>"
    r"|<((?:\w+:)?annotation[\w-]*)\b.{0,5000}?</\2>|<!--.{0,5000}?-->|<\?[^<>]*>|<!\[CDATA\[|\]\]>"
)
_TEX_MATH = re.compile(r"(?is)<((?:\w+:)?tex-math)\b[^<>]*>(.{0,5000}?)</\1>")
_MATHML = re.compile(r"(?is)<((?:\w+:)?math)\b.{0,20000}?</\1>")
_BREAK_BEFORE_A_SCRIPT = re.compile(r"\n[ \t]*+(?=<(?:\w+:)?su[bp]>)")  # Crossref indents its XML
_END_OF_A_HEADING = re.compile(r"(?<=\w)(?=</(?:\w+:)?title>)")
_MARKS = dict(zip("\u0300\u0301\u0302\u0303\u0304\u0307\u0308", "`'^~=.\"", strict=True))
_MARKS |= dict(zip("\u0306\u030a\u030b\u030c\u0327", "urHvc", strict=True))
_LETTERS = dict(zip("øØłŁßæÆœŒı", "o O l L ss ae AE oe OE i".split(), strict=True))  # noqa: SIM905
_ACCENTED = re.compile(
    r"""(\{)?\\(?:[`'^"~=.]|[uvHckr](?=[ {])) ?(?:\{\\?\w\}|\\?\w)(?(1)\})"""
    rf"|\{{\\(?:{'|'.join(_LETTERS.values())})\}}"
)


def decode(latex: str) -> str:
    """Math stays math. Zotero leaves the HTML of a title in it, which is taken out too."""
    text = _decode(latex)
    return _decode(from_markup(text)) if "</" in text else text


def _decode(latex: str) -> str:
    if re.search(r"[\\{}~]|--|``|''", latex):
        latex = re.sub(r"(?<![\w.,}\\])~|(?<=/)~", r"\\textasciitilde{}", latex)  # ~5 ms
        latex = re.sub(r"\\\((.+?)\\\)", r"$\1$", latex)
        dotless = _DECODER.latex_to_text(with_signs_escaped(latex))
        latex = unicodedata.normalize("NFC", re.sub("ı(?=[\u0300-\u036f])", "i", dotless))  # \'{\i}
    return " ".join(latex.split())


def decode_accents(text: str) -> str:
    """Of text that is not LaTeX but for its accents, such as a path or a title on arXiv."""
    return _ACCENTED.sub(lambda match: _decode(match[0]), text)


def encode_accents(latex: str) -> str:
    """BibTeX sorts and abbreviates names byte by byte, so it needs `{\\"u}` for ü."""

    def spelt(match: re.Match[str]) -> str:
        letter, *marks = list(unicodedata.normalize("NFD", match[0]))
        if letter.isascii() and len(marks) == 1 and marks[0] in _MARKS:
            command = _MARKS[marks[0]]
            return f"{{\\{command} {letter}}}" if command.isalpha() else f"{{\\{command}{letter}}}"
        return f"{{\\{_LETTERS[match[0]]}}}" if match[0] in _LETTERS else match[0]

    return re.sub("[\u00c0-\u024f]", spelt, unicodedata.normalize("NFC", latex))


def with_signs_escaped(latex: str) -> str:
    """In a bibliography, a bare %, & or # is meant as itself, and so is a $ with no partner."""
    signs = "%&#$" if len(re.findall(r"(?<!\\)\$", latex)) == 1 else "%&#"
    return re.sub(rf"(?<!\\)[{signs}]", r"\\\g<0>", latex)


def decode_verbatim(latex: str) -> str:
    """Of a DOI, an address or a path, in which only some exporters escape anything."""
    return re.sub(r"\\url|\\(?=[_%&#~$])|[{}]", "", latex.replace(r"\textunderscore ", "_")).strip()


def encode(text: str) -> str:
    """Math that only sets symbols stays math. Anything else is text, and can run nothing."""
    return _encode(" ".join(text.split()), _escape)


def _encode(text: str, escape: Callable[[str], str]) -> str:
    parts = split_math(text)
    parts[::2] = map(escape, parts[::2])
    parts[1::2] = [
        f"${math}$" if is_harmless(f"${math}$") else _escape(f"${math}$") for math in parts[1::2]
    ]
    return "".join(parts)


def _escape(text: str) -> str:
    return _LIGATURE.sub("{}", text.translate(_ESCAPES))


def encode_verbatim(text: str) -> str:
    return re.sub(r"[{}\\\s]|\^(?=\^)", lambda match: f"%{ord(match[0]):02X}", text)


def is_harmless(latex: str) -> bool:
    """Whether it stays within its field, and has no command but those known to set text or math."""
    rest = re.sub(r"\\[^{}]", "", latex)
    if re.search(r"\^\^|[%#]|\\$", rest) or rest.count("$") % 2:
        return False
    depth = 0
    for brace in re.findall("[{}]", latex):  # BibTeX counts an escaped brace too
        depth += 1 if brace == "{" else -1
        if depth < 0:
            return False
    return not depth and all(map(_only_sets_type, _COMMAND.findall(latex)))


@cache
def _only_sets_type(command: str) -> bool:
    from math_core import LatexError, LatexToMathML

    if _ACTING.fullmatch(command) or command in ("begin", "end"):
        return False
    if _DECODER.knows(command) or not command.isalpha():
        return True
    try:
        LatexToMathML().convert_with_local_state(f"\\{command}", displaystyle=False)
    except LatexError as error:
        return "unknown command" not in str(error).lower()
    return True


def from_markup(text: str, *, protects_capitals: bool = False) -> str:
    """Text with the tags of HTML, CSL or JATS, as LaTeX.

    With `protects_capitals`, no style may put a word that has a capital in lower case.
    """
    if "&lt;/" in text or "&amp;amp;" in text:  # some publishers escape their markup
        text = html.unescape(text)
    if _TEX_MATH.search(text):
        text = _TEX_MATH.sub(_as_math, _MATHML.sub("", text))
    text = _MATHML.sub(_from_mathml, _BREAK_BEFORE_A_SCRIPT.sub("", text))
    text = " ".join(_END_OF_A_HEADING.sub(":", _SAYS_NOTHING.sub("", text)).split())
    escape = _escape_and_protect if protects_capitals else _escape
    parts, open_tags, position = [], list[str](), 0
    for tag in _TAG.finditer(text):
        is_end, namespace, name, attributes, is_empty = (
            tag[1],
            tag[2],
            tag[3].lower(),
            tag[4],
            tag[5],
        )
        is_known = name in _STYLE_OF_TAG or name in _BLOCK_TAGS or name in _OTHER_TAGS
        if not (is_known or namespace or is_end or is_empty or f"</{tag[3]}>" in text):
            continue  # as in `List<T>`
        parts.append(_encode(html.unescape(text[position : tag.start()]), escape))
        position = tag.end()
        if name in _BLOCK_TAGS:
            parts.append(" ")
        elif is_end and open_tags[-1:] == [name]:
            parts.append("}" * bool(open_tags.pop()))
        elif not (is_end or is_empty) and (name in _STYLE_OF_TAG or name == "span"):
            open_tags.append(name)
            parts.append(_STYLE_OF_TAG.get(name, "\\textsc" * ("small-caps" in attributes)) + "{")
    parts += [_encode(html.unescape(text[position:]), escape), "}" * len(open_tags)]
    return " ".join("".join(parts).split())


def _from_mathml(element: re.Match[str]) -> str:
    latex = mathml.as_latex(element[0])
    return f"${html.escape(latex, quote=False)}$" if latex else element[0]


def _as_math(element: re.Match[str]) -> str:
    """Some publishers put a whole LaTeX document around each formula."""
    latex = _SAYS_NOTHING.sub("", element[2]).rpartition("\\begin{document}")[2]
    return "$" + latex.replace("\\end{document}", "").strip().strip("$").strip() + "$"


def _escape_and_protect(text: str) -> str:
    words = re.split(r"(\w+)", text)
    return "".join(
        f"{{{_escape(word)}}}" if word != word.lower() else _escape(word) for word in words
    )
