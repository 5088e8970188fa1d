"""Keeping kb's own HTML apart from a note's, which is sanitised.

While a note is rendered, each piece that kb makes stands in the text as a numbered token.
"""

import re
from collections.abc import Callable

import nh3

from kb.site.addresses import TOP

_OPEN, _CLOSE = "\ufdd0", "\ufdd1"  # code points that Unicode sets aside for such private use
_TOKEN = re.compile(f"{_OPEN}([0-9]{{1,9}}){_CLOSE}")
_TOKEN_IN_HTML = re.compile(f"<p>{_TOKEN.pattern}</p>|{_TOKEN.pattern}")
_RESERVED = re.compile(f"[{_OPEN}{_CLOSE}{TOP}]")
_BLOCKS = ("<div", "<details", "<aside", "<pre")

_NO_WORDS = re.compile(r"(?is)<(script|style|svg)\b(?:(?!<\1\b).)*?</\1>")
_TAG = re.compile(r"<(?=/?([A-Za-z][\w:-]*)|[!?])")
_PASSED_OVER = {"area", "font", "footer", "header", "label", "main", "map", "nav", "picture"}
_TAGS = nh3.ALLOWED_TAGS - _PASSED_OVER | {"section", "tfoot", "audio", "video", "source"}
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
    """The sanitiser would drop half of `List<String>`, and all that follows a lone `<script>`."""

    def opening(tag: re.Match[str]) -> str:
        name = (tag[1] or "").lower()
        return "<" if name in _TAGS or name in _PASSED_OVER else "&lt;"

    return _TAG.sub(opening, _NO_WORDS.sub("", html))


def unreserved(text: str) -> str:
    return text if text.isascii() else _RESERVED.sub("\ufffd", text)


class Fragments:
    def __init__(self) -> None:
        self._pieces: list[tuple[str, str]] = []

    def token(self, html: str, source: str = "") -> str:
        """`source` is what it stands for where HTML cannot go: in code, math or an attribute."""
        self._pieces.append((html, source))
        return f"{_OPEN}{len(self._pieces) - 1}{_CLOSE}"

    def as_source(self, text: str) -> str:
        return _TOKEN.sub(lambda token: self._piece(token[1])[1], text) if _OPEN in text else text

    def finish(self, html: str, follow: Callable[[str, str], str | None]) -> str:
        """Sanitises, and puts each piece in. `follow` gives an `href` or a `src` its address."""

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
        html = self._piece(token[1] or token[2])[0]
        return f"<p>{html}</p>" if token[1] and not html.startswith(_BLOCKS) else html

    def _piece(self, number: str) -> tuple[str, str]:
        return self._pieces[int(number)] if int(number) < len(self._pieces) else ("", "")
