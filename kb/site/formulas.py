"""LaTeX as MathML, which needs no script."""

import re
from functools import lru_cache

from markupsafe import Markup, escape
from math_core import LatexError, LatexToMathML

from kb.parse.markdown import split_math

_CONVERTER = LatexToMathML(
    macros={"hbox": r"\text{#1}"}, allow_unreliable_rendering=True, fancy_error=False
)
# The converter would take `\alpha*\beta` to start with a starred command.
_TIMES_AFTER_A_NAME = re.compile(r"(\\(?!operatorname|[hv]space|tag)[A-Za-z]+)\*")
_FITS_A_PHONE, _LONGEST = 30, 20_000


@lru_cache(maxsize=50_000)
def formula(latex: str, *, display: bool) -> str:
    """Return a formula as MathML, or as its LaTeX source if it cannot be converted."""
    try:
        if len(latex) <= _LONGEST:
            spaced = _TIMES_AFTER_A_NAME.sub(r"\1 *", latex) if "*" in latex else latex
            math = _CONVERTER.convert_with_local_state(spaced, displaystyle=display)
            if display:
                return f'<span class="display">{math}</span>'
            if len(latex) > _FITS_A_PHONE:
                return f'<span class="long-formula">{math}</span>'
            return math
    except LatexError:
        pass
    if not latex.startswith("\\begin"):
        delimiter = "$$" if display else "$"
        latex = delimiter + latex + delimiter
    return f'<code class="latex">{escape(latex)}</code>'


@lru_cache(maxsize=50_000)
def with_math(text: str) -> Markup:
    """Return text as HTML, treating only `$…$` as markup, as in a title."""
    if "$" not in text:
        return escape(text)
    parts = enumerate(split_math(text))
    return Markup("".join(formula(p, display=False) if n % 2 else escape(p) for n, p in parts))
