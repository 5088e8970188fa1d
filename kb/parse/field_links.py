"""The links and file names in a note's frontmatter."""

from typing import NamedTuple

from kb import lazy_re
from kb.parse.frontmatter import Frontmatter
from kb.parse.layout import BLANK
from kb.parse.links import field_link, read_links
from kb.parse.markdown import parse_layout
from kb.parse.positions import Locator
from kb.parse.records import Link, LinkStyle, Span, Text

# Fields whose text may cite notes, with Markdown links and bare codes.
_PROSE_FIELDS = ("summary", "status_note", "origin", "status")
# Fields that hold the note's own names, or a record of the past, which may look like a file's name.
_NAME_FIELD = lazy_re.compile(
    r"title|alias(?:es)?|formerly|tags|slug|permalink|(?:redirect|original|former|previous|old).*"
)
_MAY_BE_A_CODE = lazy_re.compile(r"[A-Z0-9][-: ][0-9t]")
_FILE_NAME = lazy_re.compile(r"(?!\w\w+:)[^\n\[\]]{1,1000}\.(?=\d*[A-Za-z])[A-Za-z0-9]{1,10}")


class FieldLinks(NamedTuple):
    """The links and file names that were found in the frontmatter's values."""

    citing: list[Link]  # values that are a wikilink, and the links in `_PROSE_FIELDS`
    others: list[Link]  # those in the text of any other field, which cite nothing
    file_names: list[Text]


def read_field_links(frontmatter: Frontmatter) -> FieldLinks:
    """Return the frontmatter's links, split by whether they cite a note, and its file names."""
    found = FieldLinks([], [], [])
    lines = frontmatter.source.split("\n")
    for name, entry in frontmatter.entries.items():
        is_prose = name in _PROSE_FIELDS and type(entry.value) is str
        for text in entry.texts:
            if link := field_link(text, name):
                found.citing.append(link)
                is_prose = False
            elif _FILE_NAME.fullmatch(text.text) and not _NAME_FIELD.fullmatch(name):
                found.file_names.append(text)
            elif not is_prose and ("[[" in text.text or "](" in text.text):
                links = _links_in(lines, text)
                found.others.extend(
                    link for link in links if link.style <= LinkStyle.WIKI and not link.in_html
                )
        if is_prose and ("[" in entry.value or _MAY_BE_A_CODE.search(entry.value)):
            found.citing.extend(_links_in(lines, entry.spans[0]))
    return found


def _links_in(frontmatter_lines: list[str], value: Span) -> list[Link]:
    """Return the links in one frontmatter value, read as Markdown.

    The value is read as it is written, quotes and indentation included, to keep positions exact.
    """
    lines = frontmatter_lines[value.line - 1 : value.end_line]
    if len(lines) == 1:
        lines[0] = lines[0][value.column - 1 : value.end_column - 1]
    else:
        lines[0], lines[-1] = lines[0][value.column - 1 :], lines[-1][: value.end_column - 1]
    # A blank in front makes the value one paragraph, whatever its indentation.
    data = BLANK + "\n".join(line if line.strip() else "." for line in lines).encode()
    return read_links(parse_layout(data), Locator(data, value.line, value.column - 1), {})
