"""Conversion of LaTeX to Unicode text."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from pylatexenc import latex2text, latexwalker, macrospec

# Commands that change only how text looks: first what follows them, then their argument.
_STYLES = (
    *("em", "it", "bf", "rm", "sc", "sf", "tt", "sl", "relax", "protect", "/", "-", "@"),
    *("itshape", "bfseries", "scshape", "upshape", "rmfamily", "ttfamily", "xspace"),
)
_WRAPPERS = (
    *("mkbibemph", "mkbibitalic", "mkbibbold", "textup", "textnormal", "texttt", "textsf"),
    *("textmd", "mbox", "hbox", "NoCaseChange", "autocap"),
)
_SYMBOLS = {
    "textless": "<",
    "textgreater": ">",
    "textbar": "|",
    "textbackslash": "\\",
    "textunderscore": "_",
    "textbraceleft": "{",
    "textbraceright": "}",
    "textasciicircum": "^",
    "textquotedbl": '"',
    "textquotesingle": "'",
    "hyphen": "-",
    "slash": "/",
    "bibrangedash": "–",
    "addcomma": ",",
    "adddot": ".",
    "addspace": " ",
    **{logo: logo for logo in ("TeX", "LaTeX", "BibTeX", "LaTeXe", "XeTeX", "LuaTeX")},
}
_SCRIPTS = {
    "_": str.maketrans("0123456789+-−=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎"),
    "^": str.maketrans("0123456789+-−=()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾"),
}


def _script(mark: str, text: str) -> str:
    """Return a subscript (`_`) or a superscript (`^`), in Unicode if that has all its characters.

    Otherwise letters and digits become LaTeX math, unless they are a suffix such as "th" or "TM".
    """
    if all(ord(character) in _SCRIPTS[mark] for character in text):
        return text.translate(_SCRIPTS[mark])
    is_suffix = re.fullmatch(r"st|nd|rd|th|e|er|TM|\W+", text)
    if is_suffix or not text.isalnum():
        return text
    return f"${mark}\\mathrm{{{text}}}$"


def _link(address: str, words: str) -> str:
    return f"{words} ({address})" if words and words != address else address


# Each command that pylatexenc does not know: its number of arguments, and a function of those
# that returns its text.
_COMMANDS: dict[str, tuple[int, Any]] = {
    **dict.fromkeys(_STYLES, (0, str)),
    **{name: (0, symbol.__str__) for name, symbol in _SYMBOLS.items()},
    **dict.fromkeys(_WRAPPERS, (1, str)),
    **dict.fromkeys(("mkbibquote", "enquote"), (1, "“{}”".format)),
    **dict.fromkeys(("textsubscript", "mkbibsubscript"), (1, lambda text: _script("_", text))),
    **dict.fromkeys(("textsuperscript", "mkbibsuperscript"), (1, lambda text: _script("^", text))),
    "mkbibparens": (1, "({})".format),
    "mkbibbrackets": (1, "[{}]".format),
    "noopsort": (1, lambda _: ""),
    "url": (1, str),
    "href": (2, _link),
    "foreignlanguage": (2, lambda _, text: text),
    "texorpdfstring": (2, lambda text, _: text),
}


@cache
def _grammar() -> Any:
    """Return pylatexenc's parsing context, extended with the commands in `_COMMANDS`."""
    grammar = latexwalker.get_default_latex_context_db()
    macros = [macrospec.MacroSpec(name, "{" * count) for name, (count, _) in _COMMANDS.items()]
    grammar.add_context_category("kb", macros=macros, prepend=True)
    return grammar


class Decoder(latex2text.LatexNodes2Text):  # type: ignore[misc]
    """A LaTeX-to-text converter that knows more commands than pylatexenc's, and loses no words."""

    def latex_to_text(self, latex: str) -> str:
        return str(super().latex_to_text(latex, latex_context=_grammar()))

    def knows(self, command: str) -> bool:
        """Return whether `command`, named without its backslash, can be converted to text."""
        return command in _COMMANDS or self.latex_context.get_macro_spec(command) is not None

    def nodelist_to_text(self, nodelist: list[Any]) -> str:
        return str(super().nodelist_to_text(list(self._without_unknown_wrappers(nodelist))))

    def _without_unknown_wrappers(self, nodes: list[Any]) -> Iterator[Any]:
        """Yield the nodes, except each unknown command that is followed by an argument.

        In `\\species{Mus}` the text is the argument. If the name were kept, it would fuse with it.
        """
        for node, following in zip(nodes, [*nodes[1:], None], strict=False):
            is_command = isinstance(node, latexwalker.LatexMacroNode)
            is_unknown = is_command and not self.knows(node.macroname)
            has_argument = isinstance(following, latexwalker.LatexGroupNode) and following.nodelist
            if not (is_unknown and has_argument):
                yield node

    def macro_node_to_text(self, node: Any) -> str:
        """Return the text of a command, or its LaTeX source if it is unknown or lacks an argument.

        pylatexenc would drop an unknown command, and a word with it.
        """
        if not self.knows(node.macroname):
            return str(node.latex_verbatim())
        try:
            if node.macroname not in _COMMANDS:
                return str(super().macro_node_to_text(node))
            arguments = node.nodeargd.argnlist if node.nodeargd else ()
            _, to_text = _COMMANDS[node.macroname]
            return str(to_text(*map(self._groupnodecontents_to_text, arguments)))
        except (LookupError, TypeError, AttributeError, ValueError):  # it lacks an argument
            return str(node.latex_verbatim())
