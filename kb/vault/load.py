"""A folder to a `Vault`: list the files, parse those that changed, and update the catalogue."""

import hashlib
import sys
from collections import ChainMap
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec

from kb import progress
from kb.errors import KbError
from kb.parse.records import ParsedNote, unreadable
from kb.vault.cache import index_file, is_settled
from kb.vault.classifier import Classifier, reclassified
from kb.vault.files import Listing, list_files
from kb.vault.index.catalogue import (
    UNSETTLED,
    Catalogue,
    all_facts,
    read_catalogue,
    write_catalogue,
)
from kb.vault.index.facts import facts_of_other_files
from kb.vault.index.snapshot import Snapshot
from kb.vault.index.store import Store
from kb.vault.notes import Note
from kb.vault.reading import Content, NoteFile, read_note, read_notes
from kb.vault.schema import Config
from kb.vault.settings import current_settings
from kb.vault.vault import Vault

_decode = msgspec.msgpack.Decoder(ParsedNote).decode
_BYTES_A_WRITE = 4_000_000


def load_vault(root: Path, earlier: Vault | None = None) -> Vault:
    """Read the vault at `root`. What an `earlier` reading of it holds in memory is used again."""
    last = earlier._snapshot if earlier else None
    store = last.store if last else Store(root, index_file(root))
    settings = current_settings(store, last.settings if last else None)
    listing = list_files(root, settings.config)
    if last:
        known = last.catalogue
    else:
        known = read_catalogue(store, settings.config, partial(_stored_content, store))
    catalogue = _brought_up_to_date(known, store, settings.config, settings.digest, listing)
    snapshot = Snapshot(store, settings, listing, catalogue)
    if last:
        snapshot.latest_tables = last.latest_tables
    return Vault(snapshot)


def _stored_content(store: Store, note: Note) -> ParsedNote:
    """Return what a note said when the vault was read, from the store or else from its file."""
    encoded = store.item(note.digest)
    if encoded is None:
        content = read_note(store.root, NoteFile(note.path, sys.maxsize, b""))
        if isinstance(content, str) or content.digest != note.digest or content.parsed is None:
            raise KbError(f"{note.path} has changed since kb read the vault", "run it again")
        encoded = content.parsed
        store.add_items({note.digest: encoded})
    return _decode(encoded)


def _brought_up_to_date(
    known: Catalogue, store: Store, config: Config, setting: bytes, listing: Listing
) -> Catalogue:
    """Return the catalogue of the listed files, and store it if it is not the known one.

    A file whose stat has changed, as all do in a new clone, is read and compared by its digest.
    """
    fingerprint = _fingerprint(listing)
    if (known.setting, known.fingerprint) == (setting, fingerprint):
        return known
    notes, stamps = _notes_and_stamps(known, store, config, listing)
    if known.setting != setting:
        classifier = Classifier(config, notes)
        for path, note in known.notes.items():
            if notes.get(path) is note:
                notes[path] = classifier.note(path, note.parsed, note.digest)
    if list(notes) != list(known.notes):
        notes = reclassified(notes, config)
    other_facts = known.other_facts
    if listing.others != known.other_files:
        other_facts = facts_of_other_files(listing.others)
    state = hashlib.sha256(all_facts(notes.values(), other_facts)).digest()
    in_order = list(map(stamps.__getitem__, notes))
    if UNSETTLED in in_order:
        fingerprint = UNSETTLED
    catalogue = Catalogue(setting, notes, in_order, listing.others, other_facts, state, fingerprint)
    if catalogue._replace(notes=known.notes) != known:
        write_catalogue(store, catalogue)
        both = notes.values(), known.notes.values()
        store.prune_items(len(notes), lambda: {note.digest for each in both for note in each})
    return catalogue


def _fingerprint(listing: Listing) -> int:
    """Return a hash of all paths and stats. That of numbers is the same in every process."""
    paths = "\0".join([*listing.notes, "", *listing.unreadable, "", *listing.others])
    digest = int.from_bytes(hashlib.sha256(paths.encode()).digest())
    return hash((digest, *listing.notes.values()))


def _notes_and_stamps(
    known: Catalogue, store: Store, config: Config, listing: Listing
) -> tuple[dict[str, Note], dict[str, int]]:
    """Return the listed notes and the stamps of their files, both by path."""
    stats, notes = listing.notes, known.notes.copy()
    stamps = dict(zip(notes, known.stamps, strict=True))
    to_read = sorted([path for path, stat in stats.items() if hash(stat) != stamps.get(path)])
    if len(stats) - sum(path not in notes for path in to_read) < len(notes):
        notes = {p: note for p, note in notes.items() if p in stats or p in listing.unreadable}
    classifier = Classifier(config, ChainMap[str, Any](stats, listing.unreadable))
    for path, content in chain(listing.unreadable.items(), _read(store, to_read, listing, known)):
        stamps[path] = UNSETTLED
        if isinstance(content, str):
            notes[path] = classifier.note(path, unreadable(content))
            continue
        if content.parsed is not None:
            notes[path] = classifier.note(path, _decode(content.parsed), content.digest)
        if is_settled(stats[path], listing.time):
            stamps[path] = hash(stats[path])
    return notes, stamps


def _read(
    store: Store, paths: list[str], listing: Listing, known: Catalogue
) -> Iterator[tuple[str, Content | str]]:
    """Yield each path with its content or with why it cannot be read, and store what is parsed."""
    files = [
        NoteFile(path, listing.notes[path][0], note.digest if note else b"")
        for path, note in zip(paths, map(known.notes.get, paths), strict=True)
    ]
    unstored: dict[bytes, bytes] = {}
    size = 0
    with progress.reporting("Reading notes") as report:
        for done, (path, content) in enumerate(read_notes(store.root, files), 1):
            if isinstance(content, Content) and content.parsed is not None:
                unstored[content.digest] = content.parsed
                size += len(content.parsed)
            if size >= _BYTES_A_WRITE or (unstored and done == len(files)):
                store.add_items(unstored)
                unstored, size = {}, 0
            report(done, len(files))
            yield path, content
