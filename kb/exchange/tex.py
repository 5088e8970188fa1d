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
_UNSAFE_COMMAND = re.compile(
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
_IGNORED_MARKUP = re.compile(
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
    """Convert LaTeX to plain text, leaving math as it is.

    HTML tags, which Zotero leaves in titles, are removed too.
    """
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
    """Decode only the LaTeX accents in otherwise plain text, such as a path or an arXiv title."""
    return _ACCENTED.sub(lambda match: _decode(match[0]), text)


def encode_accents(latex: str) -> str:
    r"""Write accented letters as LaTeX commands, such as `{\"u}` for ü.

    BibTeX needs this, since it sorts and abbreviates names byte by byte.
    """

    def spelt(match: re.Match[str]) -> str:
        letter, *marks = list(unicodedata.normalize("NFD", match[0]))
        if letter.isascii() and len(marks) == 1 and marks[0] in _MARKS:
            command = _MARKS[marks[0]]
            return f"{{\\{command} {letter}}}" if command.isalpha() else f"{{\\{command}{letter}}}"
        return f"{{\\{_LETTERS[match[0]]}}}" if match[0] in _LETTERS else match[0]

    return re.sub("[\u00c0-\u024f]", spelt, unicodedata.normalize("NFC", latex))


def with_signs_escaped(latex: str) -> str:
    """Escape each bare %, & and #, and a lone $: in a bibliography they are meant literally."""
    signs = "%&#$" if len(re.findall(r"(?<!\\)\$", latex)) == 1 else "%&#"
    return re.sub(rf"(?<!\\)[{signs}]", r"\\\g<0>", latex)


def decode_verbatim(latex: str) -> str:
    """Remove LaTeX escapes from a DOI, a URL or a path, which only some exporters add."""
    return re.sub(r"\\url|\\(?=[_%&#~$])|[{}]", "", latex.replace(r"\textunderscore ", "_")).strip()


def encode(text: str) -> str:
    """Convert plain text to LaTeX that can run nothing.

    Math that only typesets symbols stays math, and everything else is escaped.
    """
    return _encode(" ".join(text.split()), _escape)


def _encode(text: str, escape: Callable[[str], str]) -> str:
    """Apply `escape` to the text outside math. Keep harmless math, and escape any other."""
    parts = split_math(text)
    parts[::2] = map(escape, parts[::2])
    parts[1::2] = [
        f"${math}$" if is_harmless(f"${math}$") else _escape(f"${math}$") for math in parts[1::2]
    ]
    return "".join(parts)


def _escape(text: str) -> str:
    """Escape LaTeX's special characters, and break up ligatures such as `--`."""
    return _LIGATURE.sub("{}", text.translate(_ESCAPES))


def encode_verbatim(text: str) -> str:
    """Percent-encode the characters of a DOI or a URL that could break its BibTeX field."""
    return re.sub(r"[{}\\\s]|\^(?=\^)", lambda match: f"%{ord(match[0]):02X}", text)


def is_harmless(latex: str) -> bool:
    """Return whether LaTeX stays within its field, and has only known typesetting commands."""
    rest = re.sub(r"\\[^{}]", "", latex)
    if re.search(r"\^\^|[%#]|\\$", rest) or rest.count("$") % 2:
        return False
    depth = 0
    for brace in re.findall("[{}]", latex):  # BibTeX counts an escaped brace too
        depth += 1 if brace == "{" else -1
        if depth < 0:
            return False
    return not depth and all(map(_is_typesetting_command, _COMMAND.findall(latex)))


@cache
def _is_typesetting_command(command: str) -> bool:
    """Return whether a command is known to do nothing but typeset text or math."""
    from math_core import LatexError, LatexToMathML

    if _UNSAFE_COMMAND.fullmatch(command) or command in ("begin", "end"):
        return False
    if _DECODER.knows(command) or not command.isalpha():
        return True
    try:
        LatexToMathML().convert_with_local_state(f"\\{command}", displaystyle=False)
    except LatexError as error:
        return "unknown command" not in str(error).lower()
    return True


def from_markup(text: str, *, protects_capitals: bool = False) -> str:
    """Convert text with HTML, CSL or JATS tags to LaTeX.

    With `protects_capitals`, each word that has a capital is put in braces, so that no style can
    put it in lower case.
    """
    if "&lt;/" in text or "&amp;amp;" in text:  # some publishers escape their markup
        text = html.unescape(text)
    if _TEX_MATH.search(text):
        text = _TEX_MATH.sub(_as_math, _MATHML.sub("", text))
    text = _MATHML.sub(_from_mathml, _BREAK_BEFORE_A_SCRIPT.sub("", text))
    text = " ".join(_END_OF_A_HEADING.sub(":", _IGNORED_MARKUP.sub("", text)).split())
    escape = _escape_and_protect if protects_capitals else _escape
    parts, open_tags, position = [], list[str](), 0
    for tag in _TAG.finditer(text):
        is_end, namespace, written_name, attributes, is_empty = tag.groups()
        name = written_name.lower()
        is_known = name in _STYLE_OF_TAG or name in _BLOCK_TAGS or name in _OTHER_TAGS
        if not (is_known or namespace or is_end or is_empty or f"</{written_name}>" in text):
            continue  # as in `List<T>`
        parts.append(_encode(html.unescape(text[position : tag.start()]), escape))
        position = tag.end()
        if name in _BLOCK_TAGS:
            parts.append(" ")
        elif is_end and open_tags[-1:] == [name]:
            open_tags.pop()
            parts.append("}")
        elif not (is_end or is_empty) and (name in _STYLE_OF_TAG or name == "span"):
            open_tags.append(name)
            span_style = "\\textsc" if "small-caps" in attributes else ""
            parts.append(_STYLE_OF_TAG.get(name, span_style) + "{")
    parts += [_encode(html.unescape(text[position:]), escape), "}" * len(open_tags)]
    return " ".join("".join(parts).split())


def _from_mathml(element: re.Match[str]) -> str:
    latex = mathml.as_latex(element[0])
    return f"${html.escape(latex, quote=False)}$" if latex else element[0]


def _as_math(element: re.Match[str]) -> str:
    """Return the formula in a <tex-math> element as `$...$`.

    Some publishers put a whole LaTeX document around each formula.
    """
    latex = _IGNORED_MARKUP.sub("", element[2]).rpartition("\\begin{document}")[2]
    return "$" + latex.replace("\\end{document}", "").strip().strip("$").strip() + "$"


def _escape_and_protect(text: str) -> str:
    """Escape text, and put braces around each word that has a capital."""
    words = re.split(r"(\w+)", text)
    return "".join(
        f"{{{_escape(word)}}}" if word != word.lower() else _escape(word) for word in words
    )
