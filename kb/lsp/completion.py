"""Completion of links, codes, headings, tags, fields and their values."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple
from urllib.parse import quote, unquote

from lsprotocol import types
from lsprotocol.types import CompletionItemKind as Icon

from kb.edit.link_paths import relative
from kb.edit.yaml_text import in_flow
from kb.lsp.catalogue import MOST
from kb.lsp.document import Document
from kb.parse.citekeys import format_citekey
from kb.parse.records import Span
from kb.spelling import fold
from kb.vault import Note
from kb.vault.anchors import anchors_of
from kb.vault.names import Match
from kb.wording import count, shorten

TRIGGERS = ["[", "(", "#", "-", "@", "/", "^"]

_WIKILINK = re.compile(r"(!?)\[\[([^\[\]|#]*)(?:#([^\[\]|]*))?$")
_DESTINATION = re.compile(r"\]\(([^\s()#:]*)(?:#([^\s()]*))?$")
_CITEKEY = re.compile(r"(?<![\w./\\])@([\w:.+/&-]*)$")
_TAG = re.compile(r"\s#((?:[\w/-]|[^\s\x00-\x7f])*)$|^#((?:[\w/-]|[^\s\x00-\x7f])+)$")
_CODE = re.compile(r"(?<![\w-])([A-Z][A-Z0-9]+)(?:-([\w-]*))?$")
_KEY = re.compile(r"([\w-]+):(?: |$)")
_VALUE = re.compile(r"(?:^[\w-]+: +|^\s*- +|[\[,] *)[\"']?([^\[,\"']*)$")
# What stands after the cursor, and is part of what is being completed.
_REST_OF_NAME = re.compile(r"[^\[\]|#\\]*(?=[^\[]*\]\])")
_REST_OF_PATH = re.compile(r"[^\s()#]*")
_REST_OF_WORD = re.compile(r"[\w/-]*")
_USUAL_FIELDS = ("title", "summary", "tags", "aliases")


class Choice(NamedTuple):
    """One completion. `ending` is inserted after its text, such as the `]]` that closes a link."""

    text: str
    detail: str
    icon: Icon
    ending: str = ""


Offer = tuple[str, Iterable[Choice]]  # what is replaced before the cursor, and by what


def complete(document: Document, position: types.Position) -> types.CompletionList:
    """Return the completions at the cursor, in the order that the editor should show them."""
    line, column = document.cursor(position)
    before, after = document.line(line)[: column - 1][-500:], document.line(line)[column - 1 :]
    typed, choices = (
        _in_link(document, before, after)
        or _in_frontmatter(document, line, before, after)
        or _in_prose(document, before)
        or ("", ())
    )
    end = column + _replaced_after_cursor(before, after)
    replaced = document.range(Span(line, column - len(typed), line, end))
    items = [
        types.CompletionItem(
            choice.text,
            types.CompletionItemLabelDetails(description=shorten(choice.detail, 70)),
            choice.icon,
            detail=choice.detail,
            # The choice is made here, where titles count, so the editor must not make it again.
            filter_text=typed or choice.text,
            sort_text=f"{rank:03d}",
            text_edit=types.TextEdit(replaced, choice.text + choice.ending),
        )
        for rank, choice in enumerate(islice(choices, MOST))
    ]
    return types.CompletionList(is_incomplete=True, items=items)


def _replaced_after_cursor(before: str, after: str) -> int:
    """Return how many characters after the cursor belong to what is being completed."""
    if _WIKILINK.search(before) and (name := _REST_OF_NAME.match(after)):
        return name.end()
    pattern = _REST_OF_PATH if _DESTINATION.search(before) else _REST_OF_WORD
    rest = pattern.match(after)
    return rest.end() if rest else 0


def _in_link(document: Document, before: str, after: str) -> Offer | None:
    """Return the completions inside a wikilink or a Markdown link, or None outside one."""
    vault, note = document.vault, document.note
    folder, find = vault.config.link_folder(note.path), document.workspace.catalogue.find
    if link := _WIKILINK.search(before):
        is_embed, name, fragment = link.groups()
        ending = "" if re.match(r"[^\[]*\]\]", after) else "]]"
        if fragment is not None:
            match = vault.names.wikilink(name.strip(), folder) if name else Match("", note)
            return fragment, _anchors(document, match, fragment, ending, as_slugs=False)
        files = [Choice(path, "", Icon.File, ending) for path in _attachments(document, name)]
        notes = [_note_choice(n, _wiki_name(document, n), ending) for n in find(name, vault.notes)]
        return name, files + notes if is_embed else notes + files
    if link := _DESTINATION.search(before):
        path, fragment = unquote(link[1]), link[2]
        ending = "" if re.match(r'\S*(?: "[^"]*")?\)', after) else ")"
        if fragment is not None:
            match = vault.names.markdown(path, folder) if path else Match("", note)
            return fragment, _anchors(document, match, fragment, ending, as_slugs=True)
        words = path.replace("../", "").replace("./", "").replace("/", " ")
        words = vault.config.without_extension(words)
        notes = [
            _note_choice(n, quote(relative(n.path, folder)), ending)
            for n in find(words, vault.notes)
        ]
        files = [
            Choice(quote(relative(p, folder)), "", Icon.File, ending)
            for p in _attachments(document, words)
        ]
        return link[1], notes + files
    return None


def _wiki_name(document: Document, note: Note) -> str:
    """Return the name by which a wikilink should refer to a note.

    That is the file's name if it is unambiguous, or else its path, since other tools know no ids.
    """
    name = note.stem
    folder = document.vault.config.link_folder(document.note.path)
    match = document.vault.names.wikilink(name, folder)
    if match and match.note is note and not match.candidates:
        return name
    return note.path.rpartition(".")[0]


def _attachments(document: Document, typed: str) -> Iterable[str]:
    """Return the first attachments with every typed word in their path; none if none is typed."""
    words = fold(typed).split()
    if not words:
        return ()
    found = (p for p in document.vault.files.others if all(word in fold(p) for word in words))
    return islice(found, MOST // 2)


def _anchors(
    document: Document, match: Match | None, typed: str, ending: str, *, as_slugs: bool
) -> Iterable[Choice]:
    """Return the headings and block ids of the linked note that match what is typed."""
    if not (match and match.note):
        return []
    parsed, slugs = match.note.parsed, anchors_of(match.note, document.vault).slugs
    choices = [
        Choice(
            slug if as_slugs or re.search(r"[#|\[\]^]", heading.text) else heading.text,
            f"{'#' * heading.level} {heading.text}",
            Icon.Reference,
            ending,
        )
        for heading, slug in zip(parsed.headings, slugs, strict=True)
    ]
    choices += [Choice(id.text, f"line {id.line}", Icon.Reference, ending) for id in parsed.anchors]
    return _matching(typed, choices)


def _in_frontmatter(document: Document, line: int, before: str, after: str) -> Offer | None:
    """Return the completions for a field's name or value, or None if there are none to offer.

    It goes by the lines alone, since YAML that is being typed seldom parses.
    """
    above = [document.line(number).rstrip() for number in range(1, min(line, 2000))]
    if above[:1] != ["---"] or "---" in above[1:] or "..." in above:
        return None
    if re.fullmatch(r"[\w]*", before):
        return before, _matching(before, _field_names(document, "" if ":" in after else ": "))
    keys = (key[1] for text in (before, *reversed(above)) if (key := _KEY.match(text)))
    if not (value := _VALUE.search(before)):
        return None
    choices = _values(document, next(keys, "").lower(), value[1])
    return None if choices is None else (value[1], choices)


def _field_names(document: Document, ending: str) -> Iterable[Choice]:
    """Yield the fields that the note lacks: required ones, then those its kind uses most."""
    note = document.note
    specs = note.kind.fields if note.kind else {}
    alike = islice((other for other in document.vault.notes if other.kind is note.kind), 500)
    used = Counter(name for other in alike if other is not note for name in other.parsed.fields)
    required = [name for name, spec in specs.items() if spec.required]
    for name in dict.fromkeys([*required, *dict(used.most_common()), *specs, *_USUAL_FIELDS]):
        spec = specs.get(name)
        if name not in note.parsed.fields and "." not in name and not (spec and spec.derive):
            about = ["required"] if name in required else []
            if spec:
                about += spec.refers_to
            yield Choice(name, ", ".join(about).replace("*", "any note"), Icon.Field, ending)


def _values(document: Document, field: str, typed: str) -> Iterable[Choice] | None:
    """Return the values that a field can take, or None if it takes any text."""
    note, vault = document.note, document.vault
    spec = note.kind.fields.get(field) if note.kind else None
    if field == "status" and note.kind:
        statuses = note.kind.statuses.values()
        return _matching(
            typed, (Choice(s, how.replace("_", " "), Icon.Enum) for s, how in statuses)
        )
    if spec and spec.refers_to:
        kinds = {kind for kind in (*vault.config.kinds.values(), None) if spec.takes(kind)}
        notes = (other for other in vault.notes if other.kind in kinds and other is not note)
        return [
            _note_choice(n, in_flow(n.id)) for n in document.workspace.catalogue.find(typed, notes)
        ]
    if spec and spec.values:
        return _matching(typed, (Choice(in_flow(value), "", Icon.Enum) for value in spec.values))
    return _tags(document, typed) if field == "tags" else None


def _in_prose(document: Document, before: str) -> Offer | None:
    """Return the completions for a citekey, a tag or a code, or None if none is being typed."""
    vault, find = document.vault, document.workspace.catalogue.find
    if key := _CITEKEY.search(before):
        keys = {
            note: format_citekey(note.citekey)
            for note in filter(None, map(vault.names.with_citekey, vault.names.citekeys()))
        }
        by_key = [note for note, citekey in keys.items() if fold(key[1]) in fold(citekey)]
        return key[1], (
            _note_choice(n, keys[n]) for n in dict.fromkeys(by_key + find(key[1], keys))
        )
    if tag := _TAG.search(before):
        typed = tag[1] or tag[2] or ""
        return typed, _tags(document, typed)
    if code := _CODE.search(before):
        prefix, rest = code[1], code[2]
        kinds = {
            vault.config.kinds[name]
            for name in vault.names.prefixes
            if name == prefix or (rest is None and name.startswith(prefix))
        }
        if rest and rest[0].isdecimal():
            words = f"{prefix}-{rest}"
        else:
            words = (rest or "").replace("-", " ")
        notes = find(words, (note for note in vault.notes if note.kind in kinds))
        if rest and (exact := vault.names.typed(code[0])):  # LIT-7 is LIT-007
            notes = list(dict.fromkeys([exact, *notes]))
        return code[0], (_note_choice(note, note.id) for note in notes)
    return None


def _tags(document: Document, typed: str) -> Iterable[Choice]:
    """Return the vault's tags that match what is typed, each with its number of notes."""
    tags = document.workspace.catalogue.tags(document.vault)
    tags.subtract(document.note.tags)  # what is being typed is no tag yet
    choices = (Choice(tag, count(n, "note"), Icon.Keyword) for tag, n in (+tags).most_common())
    return _matching(typed, choices)


def _note_choice(note: Note, text: str, ending: str = "") -> Choice:
    """Return a choice that inserts `text`, and shows the note's title beside it."""
    status = f"[{note.status}] " if note.status and not note.in_force else ""
    return Choice(text, shorten(status + note.title, 200), Icon.File, ending)


def _matching(typed: str, choices: Iterable[Choice]) -> list[Choice]:
    """Return the choices that contain the typed text, with those that start with it first."""
    wanted = fold(typed)
    found = [choice for choice in choices if wanted in fold(choice.text)]
    return sorted(found, key=lambda choice: not fold(choice.text).startswith(wanted))
