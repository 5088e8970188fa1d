"""Where the source texts of papers are: the files that typed notes name under `text`."""

import os
from pathlib import Path

from kb.vault.notes import SOURCE_FIELD, Note
from kb.vault.vault import Vault


def source_path(vault: Vault, note: Note) -> str | None:
    """Return the path of the note's source text, if that is a file of the vault."""
    if not note.source_name:
        return None
    match = vault.names.wikilink(note.source_name, note.path.rpartition("/")[0])
    return match.path if match else None


def source_paths(vault: Vault) -> set[str]:
    """Return the paths of all source texts. They are never linted and never published."""
    return vault.analysis(_source_paths)


def _source_paths(vault: Vault) -> set[str]:
    paths = filter(None, (source_path(vault, note) for note in vault.matching(field=SOURCE_FIELD)))
    return {path for path in paths if not (path in vault and vault.at(path).kind)}


def source_folders(vault: Vault) -> list[Path]:
    """Return the folders besides the vault in which the PDFs of its papers may lie."""
    named = map(os.path.expanduser, vault.config.source_folders)
    return [Path(os.path.realpath(vault.root / folder)) for folder in named]
