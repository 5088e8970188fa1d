"""Keeping kb's own HTML apart from a note's, which is sanitised.

While a note is rendered, each piece that kb makes stands in the text as a numbered token.
"""

import re
from collections.abc import Callable

import nh3

from kb.site.addresses import SITE_ROOT

_OPEN, _CLOSE = "\ufdd0", "\ufdd1"  # code points that Unicode sets aside for such private use
_TOKEN = re.compile(f"{_OPEN}([0-9]{{1,9}}){_CLOSE}")
_TOKEN_IN_HTML = re.compile(f"<p>{_TOKEN.pattern}</p>|{_TOKEN.pattern}")
_RESERVED = re.compile(f"[{_OPEN}{_CLOSE}{SITE_ROOT}]")
_BLOCKS = ("<div", "<details", "<aside", "<pre")

_NON_TEXT_ELEMENT = re.compile(r"(?is)<(script|style|svg)\b(?:(?!<\1\b).)*?</\1>")
_TAG = re.compile(r"<(?=/?([A-Za-z][\w:-]*)|[!?])")
_UNWRAPPED_TAGS = {"area", "font", "footer", "header", "label", "main", "map", "nav", "picture"}
_TAGS = nh3.ALLOWED_TAGS - _UNWRAPPED_TAGS | {"section", "tfoot", "audio", "video", "source"}
_ATTRIBUTES = {
    "*": {"id", "title", "lang", "dir", "hidden"},
    "a": {"href", "name"},
    "img": {"src", "alt", "width", "height"},
    **{media: {"src", "controls", "width"} for media in ("audio", "video", "source")},
    "ol": {"start"},
    "details": {"open"},
    **{cell: {"colspan", "rowspan", "style"} for cell in ("td", "th")},
}
_CLASSES = {
    "section": {"footnotes"},
    "sup": {"footnote-ref"},
    "a": {"footnote-backref"},
    "hr": {"footnotes-sep"},
}


def with_other_tags_as_text(html: str) -> str:
    """Drop script, style and SVG elements, and escape unknown tags so that they show as text.

    The sanitiser would drop half of `List<String>`, and all that follows a lone `<script>`.
    """

    def opening(tag: re.Match[str]) -> str:
        name = (tag[1] or "").lower()
        return "<" if name in _TAGS or name in _UNWRAPPED_TAGS else "&lt;"

    return _TAG.sub(opening, _NON_TEXT_ELEMENT.sub("", html))


def unreserved(text: str) -> str:
    """Replace the characters that kb uses as placeholders, so that a note cannot forge one."""
    return text if text.isascii() else _RESERVED.sub("\ufffd", text)


class Fragments:
    """The pieces of kb's own HTML that tokens stand for while a note is rendered."""

    def __init__(self) -> None:
        self._pieces: list[tuple[str, str]] = []

    def token(self, html: str, source: str = "") -> str:
        """Store a piece of HTML, and return the token that stands for it.

        `source` replaces the token where HTML cannot go: in code, math or an attribute.
        """
        self._pieces.append((html, source))
        return f"{_OPEN}{len(self._pieces) - 1}{_CLOSE}"

    def as_source(self, text: str) -> str:
        """Replace each token by the source text that it stands for."""
        return _TOKEN.sub(lambda token: self._piece(token[1])[1], text) if _OPEN in text else text

    def finish(self, html: str, follow: Callable[[str, str], str | None]) -> str:
        """Sanitise the HTML, and then replace each token by its piece.

        `follow` gives an `href` or a `src` its address, or None to drop it.
        """

        def attribute(_: str, name: str, value: str) -> str | None:
            value = unreserved(self.as_source(value))
            return follow(name, value) if name in ("href", "src") else value

        clean = nh3.clean(
            html,
            tags=_TAGS,
            attributes=_ATTRIBUTES,
            allowed_classes=_CLASSES,
            attribute_filter=attribute,
            filter_style_properties={"text-align"},
            link_rel=None,
        )
        return _TOKEN_IN_HTML.sub(self._html, clean)

    def _html(self, token: re.Match[str]) -> str:
        """Return a token's HTML. A block that is alone in a paragraph loses the `<p>` around it."""
        html = self._piece(token[1] or token[2])[0]
        return f"<p>{html}</p>" if token[1] and not html.startswith(_BLOCKS) else html

    def _piece(self, number: str) -> tuple[str, str]:
        return self._pieces[int(number)] if int(number) < len(self._pieces) else ("", "")
