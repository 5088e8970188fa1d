"""A vault's configuration, from the index for as long as the files that state it are unchanged."""

import hashlib
import os
from pathlib import Path

from msgspec import Struct, msgpack

from kb.vault.index.store import Store
from kb.vault.root import CONFIG_FILE, LURIA_FILE
from kb.vault.schema import Config


class Settings(Struct):
    config: Config
    unsupported: list[str]  # the settings of luria.yaml that kb does not apply
    digest: bytes  # of `config`
    files: list[bytes | None]  # kb.toml and luria.yaml, as they were


def current_settings(store: Store, earlier: Settings | None) -> Settings:
    """Return the vault's settings. Raise KbError if they have a mistake."""
    files = _files(store.root)
    known = earlier or store.read("settings", Settings)
    if known and known.files == files:
        return known
    from kb.vault.config import load_config, unsupported_settings

    config = load_config(store.root)
    digest = hashlib.sha256(msgpack.encode(config)).digest()
    if known and known.digest == digest:
        config = known.config  # notes that are in memory hold its kinds
    is_steady = files is not None and files == _files(store.root)
    settings = Settings(
        config, unsupported_settings(store.root), digest, files if files and is_steady else []
    )
    store.write({"settings": settings})
    return settings


def _files(root: Path) -> list[bytes | None] | None:
    """Return the contents of both files, with None for a missing one, or None if one is odd."""
    files = [root / name for name in (CONFIG_FILE, LURIA_FILE)]
    if any(os.path.lexists(file) and not os.path.isfile(file) for file in files):
        return None
    try:
        return [file.read_bytes() if file.exists() else None for file in files]
    except OSError:
        return None
