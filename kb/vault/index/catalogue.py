"""All that a vault knows of each note before it reads it, and how that is stored."""

from collections.abc import Iterable
from itertools import repeat
from operator import attrgetter
from typing import Any, NamedTuple

from msgspec import Struct

from kb.vault.index.store import CATALOGUE, Store
from kb.vault.notes import Note, Source, Traits
from kb.vault.schema import Config

UNSETTLED = 0  # in place of a stamp, for a file that must be read again


class Catalogue(NamedTuple):
    setting: bytes  # a digest of the configuration that classified the notes
    notes: dict[str, Note]  # by path, and in that order
    stamps: list[int]  # for each note, a hash of the stat that its file had
    other_files: list[str]
    other_facts: bytes
    state: bytes  # a digest of all facts
    fingerprint: int  # of the whole listing, unless some file must be read again


class _Columns(Struct):
    """A catalogue as it is stored. Few notes differ in their traits, so those are listed once."""

    setting: bytes
    stamps: list[int]
    other_files: list[str]
    other_facts: bytes
    traits: list[Traits]
    trait_positions: list[int]
    paths: list[str]
    ids: list[str]
    titles: list[str]
    citekeys: list[str]
    other_names: list[tuple[str, ...]]
    unique_values: list[tuple[int, ...]]
    numbers: list[int]
    facts: list[bytes]
    state: bytes
    fingerprint: int


_COLUMNS = {
    "paths": "path",
    "ids": "id",
    "titles": "title",
    "citekeys": "citekey",
    "numbers": "number",
}
_COLUMNS |= {name: name for name in ("other_names", "unique_values", "facts")}


def all_facts(notes: Iterable[Note], other_facts: bytes) -> bytes:
    return b"".join([*map(attrgetter("facts"), notes), other_facts])


def read_catalogue(store: Store, config: Config, source: Source) -> Catalogue:
    """Return the stored catalogue, or else an empty one. `source` gives the notes' contents."""
    stored = store.read(CATALOGUE, _Columns)
    if stored is None:
        return Catalogue(b"", {}, [], [], b"", b"", UNSETTLED)

    def for_each_note(values: list[Any]) -> Iterable[Any]:
        return map(values.__getitem__, stored.trait_positions)

    notes = map(
        Note,
        stored.paths,
        stored.ids,
        stored.titles,
        stored.citekeys,
        stored.other_names,
        stored.unique_values,
        stored.numbers,
        stored.facts,
        for_each_note([config.kinds.get(traits.kind) for traits in stored.traits]),
        for_each_note([traits.status for traits in stored.traits]),
        for_each_note([traits.standing for traits in stored.traits]),
        for_each_note(stored.traits),
        repeat(source),
    )
    by_path = dict(zip(stored.paths, notes, strict=True))
    return Catalogue(
        stored.setting,
        by_path,
        stored.stamps,
        stored.other_files,
        stored.other_facts,
        stored.state,
        stored.fingerprint,
    )


def write_catalogue(store: Store, catalogue: Catalogue) -> None:
    notes = catalogue.notes.values()
    traits = list(map(attrgetter("traits"), notes))
    positions = {each: position for position, each in enumerate(dict.fromkeys(traits))}
    columns = _Columns(
        catalogue.setting,
        catalogue.stamps,
        catalogue.other_files,
        catalogue.other_facts,
        list(positions),
        list(map(positions.__getitem__, traits)),
        **{column: list(map(attrgetter(name), notes)) for column, name in _COLUMNS.items()},
        state=catalogue.state,
        fingerprint=catalogue.fingerprint,
    )
    store.write({CATALOGUE: columns})
