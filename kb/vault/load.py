"""A folder to a `Vault`: list the files, parse those that changed, and update the cache."""

from pathlib import Path

import msgspec

from kb.parse.records import ParsedNote, unreadable
from kb.vault.cache import Cache, is_settled
from kb.vault.config import load_config
from kb.vault.files import Listing, Stamp, list_files
from kb.vault.reading import read_notes
from kb.vault.vault import Vault


def load_vault(root: Path) -> Vault:
    config, unsupported = load_config(root)
    listing = list_files(root, config)
    return Vault(root, config, listing, _parse_all(root, listing), unsupported)


def _parse_all(root: Path, listing: Listing) -> dict[str, ParsedNote]:
    cache = Cache(root, "notes", dict[str, tuple[Stamp, msgspec.Raw]], ["parse"])
    stored = cache.load() or {}
    stamps = listing.notes
    entries = {path: entry for path, entry in stored.items() if entry[0] == stamps.get(path)}
    kept = len(entries)
    decode = msgspec.msgpack.Decoder(ParsedNote).decode
    parsed = {path: decode(encoded) for path, (_, encoded) in entries.items()}
    changed = {path: stamp[0] for path, stamp in stamps.items() if path not in entries}
    for path, reading in read_notes(root, changed):
        if isinstance(reading, str):
            parsed[path] = unreadable(reading)
            continue
        parsed[path] = decode(reading)
        if is_settled(stamps[path], listing.time):
            entries[path] = stamps[path], msgspec.Raw(reading)
    if len(entries) > kept or stored.keys() - stamps.keys():
        cache.store(entries)
    return parsed | {path: unreadable(reason) for path, reason in listing.unreadable.items()}
