"""One half of the write invariant: text that is not a reference keeps its bytes."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from kb.edit.plan import Intent
from kb.edit.references import Reference, bracketed_links, references_in
from kb.edit.text import BYTE_ORDER_MARK, Source
from kb.parse.codes import CODE_SHAPED
from kb.parse.records import Directive, Link, ParsedNote, Span
from kb.vault import Note, Vault

_LABEL = re.compile(r"(?s)\[\[[^|\]]*\|(.*?)\]\]|\[(?!\[)(.*?)\][(\[]")
_WIKILINK = re.compile(r"\[\[[^\[\]]*\]\]")
_CODE = re.compile(CODE_SHAPED)


class Version(NamedTuple):
    """A note's text before or after a write."""

    source: Source
    parsed: ParsedNote
    references: list[Reference]  # those on no line that the command was asked to change


def version_of(text: str, note: Note, vault: Vault, intent: Intent) -> Version:
    """Return a note's text with its references, except those on lines meant to change."""
    asked = _intended_lines(note.parsed, intent)
    references = [each for each in references_in(note, vault) if each.span.line not in asked]
    return Version(Source(text), note.parsed, references)


def keeps_other_text(was: Version, now: Version, intent: Intent) -> bool:
    """Return whether only references, and what `intent` allows, differ between the versions."""
    if intent.fields and _comments(was) - _comments(now):
        return False
    return _other_text(was, intent) == _other_text(now, intent) and _keeps_labels(was, now, intent)


def _intended_lines(parsed: ParsedNote, intent: Intent) -> set[int]:
    """Return the numbers of the lines that the command was asked to change."""
    lines = set(intent.lines)
    if intent.fields:
        starts = [*sorted({field.line for field in parsed.fields.values()}), parsed.body_line - 1]
        for name in intent.fields & parsed.fields.keys():
            start = parsed.fields[name].line
            lines.update(range(start, starts[starts.index(start) + 1]))
    if "status" in intent.fields and parsed.status_line:
        lines.update(range(parsed.status_line.line, parsed.status_line.end_line + 1))
    return lines


def _other_text(version: Version, intent: Intent) -> list[str]:
    """Return a note's text without its references and what the command was asked to change."""
    source, parsed, references = version
    text, asked = source.text, _intended_lines(parsed, intent)
    if intent.fields:  # the frontmatter's own fences may be new, and its comments are counted apart
        if parsed.body_line > 1:
            asked |= {1, parsed.body_line - 1}
        asked |= {n for n, _ in _comment_lines(source, parsed)}
    links = _links(parsed, asked)
    spans: list[Span] = [*(r.span for r in references), *links, *parsed.definitions]
    cuts = [source.range(span) for span in (*spans, *parsed.directives)]
    cuts += [(source.offset(line), source.offset(line + 1)) for line in asked]
    rest = without(text, cuts)
    if intent.acknowledgements:  # adding or deleting one moves the space around it
        rest = "".join(rest.split())
    reasons = [] if intent.acknowledgements else [_reason(d) for d in parsed.directives]
    return [BYTE_ORDER_MARK if text.startswith(BYTE_ORDER_MARK) else "", rest, *reasons]


def _links(parsed: ParsedNote, asked: set[int]) -> list[Link]:
    """Return the Markdown links and wikilinks that start on none of the lines in `asked`."""
    return [link for link in bracketed_links(parsed) if link.line not in asked]


def _labels(version: Version, intent: Intent) -> list[tuple[str, str]]:
    """Return the label and the target of each link on a line that is not meant to change."""
    source, parsed, _ = version
    links = _links(parsed, _intended_lines(parsed, intent))
    return [(_label(source.text[slice(*source.range(link))]), link.target) for link in links]


def _keeps_labels(was: Version, now: Version, intent: Intent) -> bool:
    """Return whether each link keeps its label. One with none may gain its old name as one."""
    old, new = _labels(was, intent), _labels(now, intent)
    return len(old) == len(new) and all(
        label == old_label or (not old_label and label == _CODE.sub("", name, count=1))
        for (old_label, name), (label, _) in zip(old, new, strict=True)
    )


def _reason(directive: Directive) -> str:
    """Return the parts of a directive that a write must keep: its name, expiry and reason."""
    return f"{directive.name} {directive.until} {directive.reason}"


def _label(link: str) -> str:
    """Return a link's label without the references in it: a code, an image or a wikilink."""
    label = _LABEL.search(link)
    words = (label[1] or label[2] or "") if label else ""
    return _CODE.sub("", _WIKILINK.sub("", words).partition("![")[0], count=1)


def _comment_lines(source: Source, parsed: ParsedNote) -> Iterator[tuple[int, str]]:
    """Yield the number and the text of each whole-line comment in the frontmatter."""
    for number in range(2, parsed.body_line - 1):
        line = source.text[source.offset(number) : source.offset(number + 1)].strip()
        if line.startswith("#"):
            yield number, line


def _comments(version: Version) -> Counter[str]:
    """Count the frontmatter's whole-line comments, except directives, which are references."""
    source, parsed, _ = version
    directives = {directive.line for directive in parsed.directives}
    return Counter(line for n, line in _comment_lines(source, parsed) if n not in directives)


def without(text: str, cuts: list[tuple[int, int]]) -> str:
    """Return `text` without the ranges in `cuts`, which may overlap."""
    parts, position = [], 0
    for start, end in sorted(cuts):
        parts.append(text[position:start])
        position = max(position, end)
    return "".join([*parts, text[position:]])
