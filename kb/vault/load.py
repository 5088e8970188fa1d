"""A folder to a `Vault`: list the files, parse those that changed, and update the cache."""

from pathlib import Path

import msgspec

from kb.parse.records import ParsedNote, unreadable
from kb.vault.cache import Cache, is_settled
from kb.vault.config import load_config
from kb.vault.files import FileStat, Listing, list_files
from kb.vault.index import Index
from kb.vault.reading import NoteFile, read_notes
from kb.vault.vault import Vault


class _Entry(msgspec.Struct, array_like=True, gc=False):
    """What the cache holds for one note."""

    stat: FileStat
    digest: bytes  # of the file's bytes
    parsed: msgspec.Raw


def load_vault(root: Path) -> Vault:
    config = load_config(root)
    listing = list_files(root, config)
    return Vault(Index(root, config, listing, _parse_all(root, listing)))


def _parse_all(root: Path, listing: Listing) -> dict[str, ParsedNote]:
    """Return every note parsed, by path, from the cache where its file is unchanged.

    A file whose stat has changed, as all do in a new clone, is read and compared by its digest.
    """
    cache = Cache(root, "notes", dict[str, _Entry])
    stored, stats = cache.load() or {}, listing.notes
    entries = {path: entry for path, entry in stored.items() if path in stats}
    should_store = len(entries) < len(stored)
    decode = msgspec.msgpack.Decoder(ParsedNote).decode
    parsed, to_read = {}, []
    for path, stat in stats.items():
        entry = entries.get(path)
        if entry and entry.stat == stat:
            parsed[path] = decode(entry.parsed)
        else:
            to_read.append(NoteFile(path, stat[0], entry.digest if entry else b""))
    for path, reading in read_notes(root, to_read):
        if isinstance(reading, str):
            parsed[path] = unreadable(reading)
            continue
        encoded = entries[path].parsed if reading.parsed is None else msgspec.Raw(reading.parsed)
        parsed[path] = decode(encoded)
        if is_settled(stats[path], listing.time):
            entries[path] = _Entry(stats[path], reading.digest, encoded)
            should_store = True
    if should_store:
        cache.store(entries)
    return parsed | {path: unreadable(reason) for path, reason in listing.unreadable.items()}
