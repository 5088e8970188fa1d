"""Every place in a vault that a move must rewrite."""

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

from kb.edit.changes import Change, Destination, Fragment, WikiName, Word
from kb.edit.plan import Plan
from kb.edit.retargeting import Retarget, code_like
from kb.errors import KbError
from kb.parse.codes import CODE_SHAPED, as_code
from kb.parse.destinations import split_destination
from kb.parse.records import ACKNOWLEDGEMENT, Link, LinkStyle, Span, is_quoted
from kb.vault import Note, Vault
from kb.vault.names import last_name_key, other_names
from kb.vault.notes import SOURCE_FIELD
from kb.vault.resolver import Match, Resolver, join

_LINKED_VALUE = re.compile(r"\[([^\[\]]+)\]\(<?([^<>]*)>?\)")
_STRING_IN_RULE = re.compile(r"""(\bnote\(\s*)?["']+([^"']+)["']""")
_FILE_NAME = re.compile(r"[^\n\[\]]+\.[A-Za-z0-9]{2,5}")
_NAMES = ("title", "aliases", "alias", "formerly", "tags")
_CODE_IN_FRAGMENT = re.compile(CODE_SHAPED)
_BARE = (LinkStyle.CODE, LinkStyle.SPACED_CODE)


_Follow = Callable[[Resolver, str, str], Match | None]


class Relinker:
    """Compares what each link reaches now with what it would reach after the moves.

    So it finds the links that a new name would capture just as it finds those that would break.
    """

    def __init__(self, vault: Vault, plan: Plan) -> None:
        self.before, self._destination = vault, plan.destination
        parsed = {plan.destination(note.path): note.parsed for note in vault.notes}
        listing = replace(vault.listing, others=list(map(plan.destination, vault.listing.others)))
        self.after = Vault(vault.root, vault.config, listing, parsed, [])
        self.moved = {
            note: self.after.by_path[path]
            for note in vault.notes
            if (path := plan.destination(note.path)) != note.path
        }
        self.respelt: dict[tuple[str, str], str] = {}  # by note and old spelling
        keys = set(map(last_name_key, self._changing_names(plan)))
        folders = {posixpath.basename(old) for old in plan.moves if (vault.root / old).is_dir()}
        # Only a link that ends in one of the names, or passes through a moved folder, can change.
        self._at_risk = cache(
            lambda name: last_name_key(name) in keys or not folders.isdisjoint(name.split("/"))
        )

    def _changing_names(self, plan: Plan) -> Iterator[str]:
        """The old and the new names of everything that moves."""
        for file in *self.before.listing.others, *plan.moves:
            if (moved := plan.destination(file)) != file:
                yield from (file, moved)
        for note in *self.moved, *self.moved.values():
            yield from (note.path, note.id, *other_names(note))

    def changes(self, note: Note) -> Iterator[Change]:
        parsed, at_risk, is_moved = note.parsed, self._at_risk, note in self.moved
        for link in parsed.links:
            if link.fragment:
                yield from self._fragment(link)
            if link.target and (
                is_moved or at_risk(link.target) or (link.label_code and at_risk(link.label_code))
            ):
                yield from self._link(note, link)
        for text in *parsed.definitions, *parsed.addresses:
            if parts := split_destination(text.text):
                yield from self._markdown(note, text, parts[0])
        yield from self._reference_fields(note)
        yield from self._other_fields(note)
        for directive in parsed.directives:
            is_own = directive.name == ACKNOWLEDGEMENT
            for name in (
                [directive.arguments.partition(" ")[2]]
                if is_own
                else re.split(r"[,\s]+", directive.arguments)
            ):
                yield from self._acknowledged(
                    note, directive, name.strip("[]`\"'").partition("#")[0]
                )

    def _reference_fields(self, note: Note) -> Iterator[Change]:
        """Values that name a note or a source text. Wikilinks among them count as links."""
        parsed = note.parsed
        for name in note.kind.references.keys() & parsed.fields.keys() if note.kind else ():
            field = parsed.fields[name]
            for value, span in zip(field.items, field.spans, strict=True):
                if isinstance(value, str) and not value.startswith("[["):
                    yield from self._value(note, span, value.strip())
        if note.source_name and "[[" not in parsed.text(SOURCE_FIELD):
            yield from self._file(note, parsed.span(SOURCE_FIELD), note.source_name)

    def _other_fields(self, note: Note) -> Iterator[Change]:
        """Ids in rules, and values that are the path of a file, as in `cover: img/a.png`."""
        for name, field in note.parsed.fields.items():
            if name == SOURCE_FIELD or (note.kind and name in note.kind.references):
                continue
            for value, span in zip(field.items, field.spans, strict=True):
                if type(value) is dict and name == "promote_when":
                    for in_call, text in _STRING_IN_RULE.findall(str(value.get("rule"))):
                        if in_call or self.before.names.typed(text):
                            yield from self._name(note, span, text)
                elif (
                    type(value) is str
                    and name not in _NAMES
                    and "." in value[-6:]
                    and _FILE_NAME.fullmatch(value)
                    and (note in self.moved or self._at_risk(value))
                    and self.before.resolver.wikilink(value, self.before.link_folder(note))
                ):
                    yield from self._file(note, span, value)

    def _fragment(self, link: Link) -> Iterator[Change]:
        """A heading that holds a code changes with it."""
        for written in _CODE_IN_FRAGMENT.findall(link.fragment):
            for change in self._code(link, written):
                yield Fragment(link.definition or link, written, change.new)

    def _link(self, note: Note, link: Link) -> Iterator[Change]:
        if link.style in _BARE:
            yield from self._bare_code(note, link)
            return
        if link.label_code:
            yield from self._code(link, link.label_code)
        if link.style is LinkStyle.MARKDOWN and not link.definition:
            yield from self._markdown(note, link, link.target)
        elif link.style is LinkStyle.WIKI and (
            new := self._spelling(note, link, link.target, Resolver.wikilink)
        ):
            yield WikiName(link, new)
            if definition := link.definition:
                line, column = definition.line, definition.column
                label = Span(line, column, line, column + len(link.target) + 2)
                yield Word(label, link.target, new)

    def _bare_code(self, note: Note, link: Link) -> Iterator[Change]:
        if link.style is LinkStyle.SPACED_CODE and not self.before.config.spaced_codes:
            return
        if is_quoted(link, note.parsed):
            return
        # The heading of a second file with one id speaks of that file, and not of the first.
        in_heading = bool(note.parsed.headings) and link.line == note.parsed.headings[0].line
        if note in self.before.names.duplicates and in_heading and as_code(link.target) == note.id:
            if note in self.moved and self.moved[note].id != note.id:
                yield Word(link, link.target, code_like(link.target, self.moved[note].id))
        else:
            yield from self._code(link, link.target)

    def _code(self, span: Span, written: str) -> Iterator[Word]:
        old = self.before.names.typed(written)
        if old in self.moved and as_code(written) and (new := self.moved[old].id) != old.id:
            yield Word(span, written, code_like(written, new))

    def _markdown(self, note: Note, span: Span, path: str) -> Iterator[Change]:
        if new := self._spelling(note, span, path, Resolver.markdown):
            yield Destination(span, path, new)

    def _value(self, note: Note, span: Span, value: str) -> Iterator[Change]:
        if not (link := _LINKED_VALUE.fullmatch(value)):
            yield from self._name(note, span, value)
            return
        yield from self._code(span, link[1])
        if parts := split_destination(link[2]):
            yield from self._markdown(note, span, parts[0])

    def _name(self, note: Note, span: Span, name: str) -> Iterator[Change]:
        if new := self._spelling(note, span, name, Resolver.name):
            yield Word(span, name, new)

    def _file(self, note: Note, span: Span, name: str) -> Iterator[Change]:
        if new := self._spelling(note, span, name, Resolver.wikilink):
            yield Word(span, name, new)

    def _acknowledged(self, note: Note, span: Span, name: str) -> Iterator[Change]:
        """It names a link as the note spells it, or else a note."""
        if new := self.respelt.get((note.path, name)):
            yield Word(span, name, new)
        else:
            yield from self._name(note, span, name)

    def _spelling(self, note: Note, span: Span, written: str, follow: _Follow) -> str | None:
        """What to write instead; None if it can stay."""
        if not written or not (note in self.moved or self._at_risk(written)):
            return None
        folders = self.before.link_folder(note), self.after.link_folder(self.moved.get(note, note))
        match = follow(self.before.resolver, written, folders[0])
        is_markdown = follow is Resolver.markdown
        if match is None or (
            match.note is None
            and match.path == written
            and not (self.before.root / written).exists()
        ):
            # A dead path goes on pointing at the same place, where the file may yet turn up.
            if written.startswith("/") or not (is_markdown or written.startswith(("./", "../"))):
                return None
            match = Match(join(folders[0], written))
        old = match.note
        notes = (old, self.moved.get(old, old)) if old else None
        retarget = Retarget(
            written, folders, (match.path, self._destination(match.path)), markdown=is_markdown
        )
        new = retarget.spelling(
            lambda name: follow(self.after.resolver, name, folders[1]), match, notes
        )
        if new is None:
            name = posixpath.basename(self._destination(match.path))
            raise KbError(
                f"{note.path}:{span.line}: no link here could reach {name}", "choose another name"
            )
        if new == written:
            return None
        self.respelt[note.path, written] = new
        return new
