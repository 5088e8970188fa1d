"""Escaping text so that Markdown shows it literally."""

import re

_MARKUP = re.compile(r"[\\`*_\[\]<>|$~#&%]|^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]")
_CODE_DASH = re.compile(r"(?<=[A-Z])-(?=\d|tmp)")
_ACTS_IN_A_HEADING = re.compile(r"\[\[|\]\(|\[@|<\S|%%|(?:^|\s)#+(?:$|[^\s\d])")


def as_text(text: str, *, keep_codes: bool = False) -> str:
    """Return `text` as one line that can make no link, citation, comment or check."""
    escaped = _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
    return escaped if keep_codes else _CODE_DASH.sub(r"\\-", escaped)


def as_heading(title: str) -> str:
    """Return a title for a heading, escaped only if it would make a link, a tag or HTML.

    Otherwise it stays as it is, math and emphasis included.
    """
    return as_text(title) if _ACTS_IN_A_HEADING.search(title) else title
