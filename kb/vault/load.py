"""A folder to a `Vault`: list the files, parse those that changed, and update the cache."""

from pathlib import Path

import msgspec

from kb.parse.records import ParsedNote, unreadable
from kb.vault.cache import Cache, is_settled
from kb.vault.config import load_config
from kb.vault.files import FileStat, Listing, list_files
from kb.vault.index import Index
from kb.vault.reading import read_notes
from kb.vault.vault import Vault


def load_vault(root: Path) -> Vault:
    config = load_config(root)
    listing = list_files(root, config)
    return Vault(Index(root, config, listing, _parse_all(root, listing)))


def _parse_all(root: Path, listing: Listing) -> dict[str, ParsedNote]:
    """Return every note parsed, by path, from the cache where its file is unchanged."""
    cache = Cache(root, "notes", dict[str, tuple[FileStat, msgspec.Raw]], ["parse"])
    stored = cache.load() or {}
    stats = listing.notes
    entries = {path: entry for path, entry in stored.items() if entry[0] == stats.get(path)}
    kept = len(entries)
    decode = msgspec.msgpack.Decoder(ParsedNote).decode
    parsed = {path: decode(encoded) for path, (_, encoded) in entries.items()}
    changed = {path: stat[0] for path, stat in stats.items() if path not in entries}
    for path, reading in read_notes(root, changed):
        if isinstance(reading, str):
            parsed[path] = unreadable(reading)
            continue
        parsed[path] = decode(reading)
        if is_settled(stats[path], listing.time):
            entries[path] = stats[path], msgspec.Raw(reading)
    if len(entries) > kept or stored.keys() - stats.keys():
        cache.store(entries)
    return parsed | {path: unreadable(reason) for path, reason in listing.unreadable.items()}
