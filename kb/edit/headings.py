"""Renaming a heading, with every link to it."""

import re
from collections import defaultdict
from urllib.parse import quote

from kb.edit.affected import links_with_fragments
from kb.edit.digests import update_digests
from kb.edit.plan import Plan
from kb.edit.text import Edit, Source
from kb.errors import KbError
from kb.parse.masks import BRACKETED_HEADING
from kb.parse.note import parse_text
from kb.parse.outline import ATTRIBUTES
from kb.parse.records import Heading, Link, LinkStyle
from kb.vault import Note, Vault
from kb.vault.anchors import Anchors, anchors_of

_WORDS = re.compile(
    r"(?:[ \t>]|[-*+] |\d+[.)] )*(?:#+[ \t]+)?(.*?)"
    rf"(?:\s+#+)?(?:\s*{ATTRIBUTES}|\s\^[\w-]+)?(?:\s+#+)?\s*"
)
_WIKI_FRAGMENT = re.compile(rf"\[\[[^#|\]]*#({BRACKETED_HEADING}?)(?:\\?\||\]\])")
_MARKDOWN_FRAGMENT = re.compile(r"(?s).*\][(:]\s*(?:<[^#<>]*#([^<>]*)|[^#\s]*#([^\s)]*))")
_HTML_FRAGMENT = re.compile(r"(?<!&)#(.*)")
_NOT_IN_WIKILINKS = re.compile(r"[#|^\[\]\\\"']|%%")


def heading_words(heading: Heading, source: Source) -> Edit:
    """Return the range and the text of a heading's words, without its marks and its own id."""
    start = source.offset(heading.line)
    match = _WORDS.fullmatch(source.text, start, source.line_end(start))
    assert match
    return Edit(*match.span(1), match[1])


def plan_heading_rename(vault: Vault, note: Note, heading: Heading, words: str) -> Plan:
    """Return a plan that changes a heading's text to `words`, and updates the links to it.

    Links to other headings are updated too, where the change alters a numbered slug.
    """
    plan, words = Plan(vault), " ".join(words.split())
    source = Source(plan.read_note(note))
    renaming = heading_words(heading, source)._replace(text=words)
    renamed = parse_text(source.apply([renaming]))
    if not words or [h.line for h in renamed.headings] != [h.line for h in note.parsed.headings]:
        raise KbError(f"`{words}` would not be a heading")
    before, after = anchors_of(note, vault), Anchors(renamed)
    edits: dict[Note, list[Edit]] = defaultdict(list, {note: [renaming]})
    for other, link, _ in links_with_fragments(vault, [note]):
        was, now = before.heading(link.fragment), after.heading(link.fragment)
        if (
            was
            and not before.id(link.fragment)
            and (was is heading or not now or now.line != was.line)
        ):
            index = note.parsed.headings.index(was)
            fragment = _fragment_for(link, renamed.headings[index], after, after.slugs[index])
            edits[other].append(
                _fragment_edit(link, fragment, other, Source(plan.read_note(other)))
            )
    for other, found in edits.items():
        plan.write(other.path, Source(plan.read_note(other)).apply(found))
    plan.intents[note.path].lines.add(heading.line)
    update_digests(plan)
    return plan


def _fragment_for(link: Link, heading: Heading, anchors: Anchors, slug: str) -> str:
    """Return a link's new fragment: the heading's words, or else its slug.

    The words are used if the link had words, and if they lead to this heading.
    """
    words = " ".join(_NOT_IN_WIKILINKS.sub(" ", heading.text).split())
    had_words = link.style is LinkStyle.WIKI or " " in link.fragment
    if not (had_words and anchors.heading(words) == heading):
        return slug
    return words if link.style is LinkStyle.WIKI else quote(words)


def _fragment_edit(link: Link, fragment: str, note: Note, source: Source) -> Edit:
    """Return the edit that gives a link a new fragment. Raise KbError if none is safe."""
    is_wiki = link.style is LinkStyle.WIKI
    place = link if is_wiki else link.definition or link
    pattern = _WIKI_FRAGMENT if is_wiki else _MARKDOWN_FRAGMENT
    match = (_HTML_FRAGMENT if link.in_html else pattern).search(source.text, *source.range(place))
    if not match:
        raise KbError(
            f"{note.path}:{link.line}: cannot rewrite this link safely, so nothing changed"
        )
    return Edit(*match.span(match.lastindex or 0), fragment)
