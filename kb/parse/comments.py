"""Where a text's comments are: `<!-- -->` and `%% %%`."""

import re

from kb.parse.markdown import Layout, Range, blank_out

_HTML_COMMENT = re.compile(rb"<!--(?:(?!-->).)*(?:-->)?", re.DOTALL)


def html_comments(layout: Layout) -> list[Range]:
    return [
        match.span()
        for start, end in layout.html
        for match in _HTML_COMMENT.finditer(layout.source, start, end)
    ]


def all_comments(layout: Layout, data: bytes) -> list[Range]:
    """With all else outside code that looks like one, as in a label or math. They may overlap."""
    found = [(a, b) for a, b in layout.hidden if not data.startswith(b"<%", a)]
    found += html_comments(layout)
    rest = blank_out(data, found + layout.code_blocks + layout.code_spans)
    for opener, closer in (b"<!--", b"-->"), (b"%%", b"%%"):
        end = 0
        while (start := rest.find(opener, end)) >= 0 and (end := rest.find(closer, start + 2)) >= 0:
            found.append((start, end := end + len(closer)))
    return found
