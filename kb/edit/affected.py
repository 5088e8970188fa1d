"""Which references a write can affect, so that the rest of a large vault need not be resolved."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache

from msgspec import msgpack

from kb.parse.codes import as_code
from kb.parse.records import Link
from kb.spelling import fold
from kb.vault import Note, Vault
from kb.vault.ids import identity, last_name_key

_MOST_SEARCHED = 20  # with more names than this, searching a note is no quicker than reading it


class AffectedNames:
    """The names and folders that a write affects.

    A reference is affected only if it ends in one of the names or passes through one of the
    folders. `include(name)` tells whether it does.
    """

    def __init__(self, names: Iterable[str | None], folders: Iterable[str] = ()) -> None:
        self._keys = {last_name_key(name) for name in names if name}
        self._folders = set(map(fold, folders))
        self._terms = {_search_term(key) for key in self._keys | self._folders}
        self._are_numbers = all(term.isdecimal() for term in self._terms)
        self.include = cache(self._include)

    def __bool__(self) -> bool:
        return bool(self._keys)

    def _include(self, name: str) -> bool:
        name = name.replace("\\", "/")
        if self._folders and not self._folders.isdisjoint(fold(name).split("/")):
            return True
        return last_name_key(name) in self._keys

    def may_be_in(self, note: Note) -> bool:
        """Return whether the note may hold an affected name. This quickly rules out most notes."""
        parsed = note.parsed
        if len(self._terms) > _MOST_SEARCHED or parsed.definitions:
            return bool(self._keys)  # a definition may spell a name with escapes
        records = msgpack.encode(parsed)
        if self._are_numbers:
            return any(term.encode() in records for term in self._terms)
        text = records.decode(errors="ignore").casefold()
        return any(term in text for term in self._terms)


def _search_term(key: str) -> str:
    """Return text that every spelling of a name holds: a code's number, or its longest word."""
    if code := as_code(key):
        return code.partition("-")[2].lstrip("0")
    return max(re.findall("[a-z0-9]+", key), key=len, default="")


def _names_of(note: Note) -> tuple[str | None, ...]:
    """Return every name by which a reference can reach the note, its path included."""
    id, _, *others = identity(note)
    return note.path, id, *others


def affected_names(before: Vault, after: Vault) -> AffectedNames:
    """Return the names that may lead elsewhere afterwards, from a note that stays where it is."""
    moves = after.files.moves
    names: list[str | None] = []
    if moves:
        for path in (*before.files.others, *moves):
            if (moved := moves.destination(path)) != path:
                names += [path, moved]
    new = set(after.notes)
    for was in before.notes:
        now = after.at(moves.destination(was.path) if moves else was.path)
        new.discard(now)
        is_touched = was.path != now.path or was.parsed is not now.parsed
        if is_touched and _names_of(was) != _names_of(now):
            names += [*_names_of(was), *_names_of(now)]
    names += [name for note in new for name in _names_of(note)]
    folders = [posixpath.basename(old) for old in moves if (before.root / old).is_dir()]
    return AffectedNames(names, folders)


def links_with_fragments(
    vault: Vault, targets: Collection[Note]
) -> Iterator[tuple[Note, Link, Note]]:
    """Yield (source, link, target) for each link with a `#fragment` into one of `targets`."""
    if not targets:
        return
    names = AffectedNames(name for target in targets for name in _names_of(target))

    def may_lead_there(link: Link) -> bool:
        return bool(link.fragment and (link.definition or names.include(link.target)))

    for note in vault.notes:
        if note in targets or (
            names.may_be_in(note) and any(map(may_lead_there, note.parsed.links))
        ):
            for citation in vault.links(note).citations:
                link = citation.span
                if isinstance(link, Link) and link.fragment and citation.target in targets:
                    yield note, link, citation.target
