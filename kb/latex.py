"""LaTeX as Unicode text."""

from typing import Any

from pylatexenc.latex2text import LatexNodes2Text

_STYLES = ("em", "it", "bf", "rm", "sc", "sf", "tt", "relax", "protect", "/", "-")
_SYMBOLS = {
    "textless": "<",
    "textgreater": ">",
    "textbar": "|",
    "textbackslash": "\\",
    "textunderscore": "_",
    "textbraceleft": "{",
    "textbraceright": "}",
}


class Decoder(LatexNodes2Text):  # type: ignore[misc]
    def macro_node_to_text(self, node: Any) -> str:
        """The library drops a macro that it does not know, and with it a word."""
        if (
            self.latex_context.get_macro_spec(node.macroname) is None
            and node.macroname not in _STYLES
        ):
            return _SYMBOLS.get(node.macroname) or (
                node.macroname if "TeX" in node.macroname else node.latex_verbatim()
            )
        return str(super().macro_node_to_text(node))
