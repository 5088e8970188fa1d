"""Waiting for a vault's files to change."""

import multiprocessing
import os
from collections.abc import Iterator
from pathlib import Path

import watchfiles

from kb.vault.names import SKIPPED_FOLDERS
from kb.vault.vault import Vault


def changes(root: Path) -> Iterator[set[str]]:
    """Yield each batch of changed paths. The first is empty, and says that the watch has begun."""
    # Forking a process that has threads can deadlock, and a large change is parsed in a pool.
    multiprocessing.set_start_method("spawn", force=True)
    has_begun = False
    for batch in watchfiles.watch(
        root,
        watch_filter=None,
        step=30,
        debounce=500,
        rust_timeout=30,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    ):
        if not has_begun:
            has_begun = True
            yield set()
        elif batch:
            yield {os.path.relpath(path, root).replace(os.sep, "/") for _, path in batch}


def matters(vault: Vault, path: str) -> bool:
    """Return whether a change at `path` could change the vault.

    An editor's own files come and go all day, and should not cause a reload.
    """
    # A new folder may get its files before the system watches it.
    if path in vault or any(f"{probe}/".startswith(f"{path}/") for probe in vault.names.probes):
        return True
    if SKIPPED_FOLDERS in vault.names.probes and any(
        f"{path}/".startswith(f"{folder}/") for folder in vault.files.skipped_folders
    ):
        return True
    if any(name.startswith(".") for name in path.split("/")):
        return path.endswith((".gitignore", ".git/info/exclude", "/publish.json", "/app.json"))
    return os.path.lexists(vault.root / path) or any(
        known == path or known.startswith(f"{path}/")
        for known in (*(note.path for note in vault.notes), *vault.files.others)
    )
