"""Highlighted code."""

from functools import lru_cache

from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

_FORMATTER = HtmlFormatter[str](nowrap=True)
_LONGEST = 100_000


def highlighted(code: str, language: str) -> Markup:
    """Return a code block as HTML, highlighted unless it is huge or its language is unknown."""
    lexer = _lexer(language.strip("{}.").lower()) if language and len(code) <= _LONGEST else None
    html = highlight(code, lexer, _FORMATTER) if lexer else escape(code)
    return Markup(f'<pre tabindex="0"><code>{html}</code></pre>')


@lru_cache(maxsize=200)
def _lexer(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return None
