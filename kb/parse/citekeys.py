"""Pandoc's citations: `@key`, `[see @a, p. 3; -@b]` and `[@{odd.key.}]`."""

from collections.abc import Iterator

from kb import lazy_re
from kb.parse.positions import Locator
from kb.parse.records import Link, LinkStyle

_KEY = r"\w+(?:(?:[:.#$%&+?<>~/-]|:/{1,2})\w+)*"
_PLAIN_KEY = lazy_re.compile(_KEY)
# After a letter, a slash or a backslash, an @ is part of an address, or is escaped.
_CITATION = lazy_re.compile(
    rb"@(?<![A-Za-z0-9./\\=@\x1a]@)(?:\{([^{}\s\x1a]{1,200})\}|[\w\x80-\xff])"
)
_LONGEST_KEY = 400
_BRACKETS = lazy_re.compile(rb"\[[^\[\]]{2,1000}\]")
# The labels of Quarto and of pandoc-crossref.
_CROSS_REFERENCE = lazy_re.compile(
    r"(?i)(?:fig|tbl|sec|eq|lst|thm|lem|cor|prp|cnj|def|exm|exr|sol|rem|alg"
    r"|nte|tip|wrn|imp|cau)[-:]"
)


def read_citekeys(plain: bytearray, locator: Locator) -> Iterator[Link]:
    """Yield a link for each `@key`, marked doubtful if it may be a handle or a figure's label."""
    pairs = _BRACKETS.finditer(plain)
    brackets = next(pairs, None)
    for match in _CITATION.finditer(plain):
        start, end = match.span()
        if match[1]:
            key = match[1].decode()
        else:
            following = plain[start + 1 : start + _LONGEST_KEY].decode(errors="ignore")
            written = _PLAIN_KEY.match(following)
            if not written:
                continue
            key, end = written[0], start + 1 + len(written[0].encode())
        while brackets and brackets.end() <= start:
            brackets = next(pairs, None)
        is_bracketed = bool(brackets and brackets.start() < start)
        is_doubtful = not (is_bracketed or match[1]) or bool(_CROSS_REFERENCE.match(key))
        yield Link(*locator.locate(start, end), LinkStyle.CITEKEY, key, is_doubtful=is_doubtful)


def format_citekey(key: str) -> str:
    """Return `key` as it is written after the @ of a citation: in braces, if it needs them."""
    return key if _PLAIN_KEY.fullmatch(key) else f"{{{key}}}"
