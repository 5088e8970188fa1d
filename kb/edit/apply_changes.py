"""Applying `Change` records to a note's text, which leaves everything around them as it is."""

import html
import re
from collections.abc import Iterator
from urllib.parse import quote

from kb.edit.changes import Change, Deletion, Destination, Fragment, Label, RuleString, WikiName
from kb.edit.plan import Plan
from kb.edit.references import bracketed_links
from kb.edit.text import Edit, Source
from kb.errors import KbError
from kb.parse.destinations import split_destination
from kb.parse.records import LinkStyle, ParsedNote, Span
from kb.vault import Note

_WIKI_NAME = re.compile(r"\[\[\s*([^#|\]]*?)\s*(?:#|\\?\||\]\])")
_TO_WIKI_LABEL = re.compile(r"\[\[[^|\]]*\|")
_DESTINATION = re.compile(
    r"\s*(?:>\s*)*(?:<(?P<angled>[^<>\n]*)>|(?P<bare>(?:[^\s()\\]|\\.|\((?:[^\s()]|\([^\s()]*\))*\))+))"
)
_PATH_END = re.compile(r"(?<!&)#|\?|$")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")


def apply_changes(plan: Plan, note: Note, changes: list[Change]) -> None:
    """Add the changes to the plan, after checking that the new text parses as intended.

    Call it before any other change to the note, since the spans are of its original text.
    """
    source = Source(plan.read_note(note))
    text = source.apply(edits_for(changes, source, note))
    _check_read_back(note, plan.parse(text.encode()), changes)
    plan.write(note.path, text)


def edits_for(changes: list[Change], source: Source, note: Note) -> list[Edit]:
    """Return the text edits that carry out the changes, in order and without duplicates."""
    return sorted({edit for change in changes for edit in _edits_for_change(change, source, note)})


def _edits_for_change(change: Change, source: Source, note: Note) -> Iterator[Edit]:
    """Yield the text edits for one change. Raise KbError if its text cannot be found."""
    if isinstance(change, Deletion):
        yield source.deletion(change.span)
        return
    start, end = source.range(change.span)
    quote_mark = _yaml_quote(change.span, source, note.parsed)
    if isinstance(change, Destination):
        edits = _destination_edits(change, source.text, start, end, quote_mark)
    elif isinstance(change, Fragment):
        word = re.compile(rf"#[^|\])]*?({re.escape(change.old)})(?![^\W_])")
        edits = [
            Edit(*match.span(1), change.new) for match in word.finditer(source.text, start, end)
        ]
    elif isinstance(change, WikiName):
        match = _WIKI_NAME.search(source.text, start, end)
        edits = [Edit(*match.span(1), _escape_for_quote(change.new, quote_mark))] if match else []
        if match and change.keeps_name_as_label and "|" not in source.text[start:end]:
            is_in_table = source.text[source.line_start(start) : start].lstrip().startswith("|")
            bar = "\\|" if is_in_table else "|"
            edits.append(Edit(end - 2, end - 2, bar + match[1]))
    elif isinstance(change, RuleString):
        string = re.compile(rf"""(?<=['"]){re.escape(change.old)}(?=\\?['"])""")
        edits = [
            Edit(*match.span(), change.new) for match in string.finditer(source.text, start, end)
        ]
    else:
        if isinstance(change, Label) and (
            wikilink := _TO_WIKI_LABEL.search(source.text, start, end)
        ):
            start = wikilink.end()
        old, new = (
            _escape_for_quote(change.old, quote_mark),
            _escape_for_quote(change.new, quote_mark),
        )
        first = _find_word(old, source.text, start, end)
        edits = [] if first is None else [Edit(first, first + len(old), new)]
    if not edits:
        raise _refusal(note, change.span)
    yield from edits


def _find_word(word: str, text: str, start: int, end: int) -> int | None:
    """Return the offset where `word` first stands alone, outside any longer name or path."""
    if text[start:end] == word:
        return start
    pattern = re.compile(rf"(?<![^\W_])(?<![/.-]){re.escape(word)}(?![^\W_]|[/.-]\w)")
    match = pattern.search(text, start, end)
    return match.start() if match else None


def _destination_edits(
    change: Destination, text: str, start: int, end: int, quote_mark: str
) -> list[Edit]:
    """Return the edit that replaces a link's path, escaped as its context requires.

    The list is empty if no destination between `start` and `end` has the old path.
    """
    openings = [match.end() for match in re.compile(r"\][(:]").finditer(text, start, end)]
    places = [m for opening in reversed(openings) if (m := _DESTINATION.match(text, opening, end))]
    spans = [(match.span(match.lastgroup or 0), match.lastgroup == "angled") for match in places]
    for (first, last), is_angled in spans or [((start, end), False)]:
        written = text[first:last]
        unquoted = written.replace("''", "'") if quote_mark == "'" else written
        parts = split_destination(html.unescape(_ESCAPE.sub(r"\1", unquoted)))
        if parts and parts[0] == change.old and (path_end := _PATH_END.search(written)):
            unsafe = r"[%#?<>\\\x00-\x1f]|&(?=\w+;)"
            if not is_angled:
                unsafe += r"|[\s()|\"]"
            if quote_mark or not spans:
                unsafe += "|['\"]"
            if re.search(r"%[89A-Fa-f]", written):
                unsafe += r"|[^\x00-\x7f]"
            escaped = re.sub(unsafe, lambda m: quote(m[0], safe=""), change.new)
            return [Edit(first, first + path_end.start(), escaped)]
    return []


def _yaml_quote(span: Span, source: Source, parsed: ParsedNote) -> str:
    """Return the quote mark that opens the frontmatter value around the span, or "" if none."""
    place = span.line, span.column
    for field in parsed.fields.values():
        for value in field.spans:
            if (value.line, value.column) <= place < (value.end_line, value.end_column):
                marks = source.text[source.range(value)[0]], source.text[source.range(span)[0]]
                return next((mark for mark in marks if mark in "'\""), "")
    return ""


def _escape_for_quote(text: str, mark: str) -> str:
    """Return `text` escaped for a YAML string that is quoted with `mark`, if there is one."""
    if mark == '"':
        return text.replace("\\", "\\\\").replace('"', '\\"')
    return text.replace("'", "''") if mark else text


def _check_read_back(note: Note, after: ParsedNote, changes: list[Change]) -> None:
    """Raise KbError unless the note keeps its fields and links, with the intended targets."""
    before = note.parsed
    wanted: dict[Span, str] = {
        c.span: c.new for c in changes if isinstance(c, Destination | WikiName)
    }
    changed_fragments = {change.span for change in changes if isinstance(change, Fragment)}
    old_links, new_links = bracketed_links(before), bracketed_links(after)
    if (
        before.fields.keys() != after.fields.keys()
        or len(after.faults) > len(before.faults)
        or len(old_links) != len(new_links)
    ):
        raise _refusal(note, changes[0].span)
    for old, new in zip(old_links, new_links, strict=True):
        place = old.definition if old.definition and old.style is LinkStyle.MARKDOWN else old
        same_fragment = new.fragment == old.fragment or (old.definition or old) in changed_fragments
        target = wanted.get(place, old.target)
        if new.target != target or new.embed != old.embed or not same_fragment:
            raise _refusal(note, old)


def _refusal(note: Note, span: Span) -> KbError:
    message = (
        f"{note.path}:{span.line}:{span.column}: cannot rewrite this safely, so nothing was written"
    )
    help = "write it in a plainer form, or choose a name without any of # | ^ [ ] ' \" :"
    return KbError(message, help)
