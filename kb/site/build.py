"""Writing the site to a folder: only what changed, and on every core."""

import gc
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from kb.errors import KbError
from kb.site.contents import Contents, Entry
from kb.site.fingerprints import digest
from kb.site.folder import Folder, write
from kb.site.widening import mode_of, mode_of_sites_in_vault, refuse_widening
from kb.vault import Vault, load_vault
from kb.vault.code_identity import code_identity
from kb.vault.pool import in_processes

_BATCH, _FEWEST_FOR_WORKERS, _MOST_WORKERS = 40, 150, 8

# The search index is slow to make, and no other process knows of .gitignore.
_UNBATCHED = ("assets/", ".")

_contents: dict[Path, Contents] = {}  # a forked worker inherits this; a spawned one fills it again


class Build:
    """One build of the site: `stale` lists the files to write, and `gone` those to remove."""

    def __init__(self, vault: Vault, out: Path, *, ignored: bool = False) -> None:
        """Plan the build. If `ignored`, the folder gets a .gitignore that hides it from git."""
        self.folder = Folder(out, vault.root)
        self.contents = _contents[vault.root] = Contents(vault)
        publication = self.contents.publication
        refuse_widening(
            publication, mode_of(self.folder, publication) or mode_of_sites_in_vault(publication)
        )
        if ignored:
            self.contents.entries[".gitignore"] = Entry(lambda: "*\n")
        environment = digest(code_identity(), vault.config, self.contents.site_values)
        self._root, self._state = vault.root, _vault_digest(vault)
        self._fingerprints = {
            path: digest(environment, entry.fingerprint()).hex() if entry.fingerprint else ""
            for path, entry in self.contents.entries.items()
        }
        self.stale = [
            path for path, now in self._fingerprints.items() if not self.folder.has(path, now)
        ]
        self.gone = [path for path in self.folder.files if path not in self._fingerprints]

    def run(self) -> Iterator[int]:
        """Write the site, and yield the number of files in each batch as it is finished.

        The manifest is saved before the files too, in case kb is killed.
        """
        folder, mode = self.folder, self.contents.publication.privacy.mode
        try:
            for path in self.gone:
                folder.remove(path)
            for path in self.stale:
                folder.require_free(path)
            folder.record(self._fingerprints | dict.fromkeys(self.stale, ""), mode)
            pages = [path for path in self.stale if not path.startswith(_UNBATCHED)]
            batches = [pages[start : start + _BATCH] for start in range(0, len(pages), _BATCH)]
            batches += [[path] for path in self.stale if path.startswith("assets/")]
            for path in (path for path in self.stale if path.startswith(".")):
                yield _write(self._root, self._state, folder.path, [path])
            workers = _MOST_WORKERS if len(self.stale) >= _FEWEST_FOR_WORKERS else 1
            gc.freeze()  # so that collecting each page's garbage need not visit the notes
            yield from in_processes(
                partial(_write, self._root, self._state, folder.path), batches, workers
            )
            folder.record(self._fingerprints, mode)
        except OSError as error:
            raise KbError(f"cannot write the site: {error}") from None


def _vault_digest(vault: Vault) -> bytes:
    """Return a digest of the notes and the settings, by which a worker can detect a change."""
    return digest([(note.path, note.digest) for note in vault.notes], vault.config)


def _write(root: Path, state: bytes, folder: Path, paths: list[str]) -> int:
    """Write one batch of files, perhaps in a worker process, and return their number."""
    if root not in _contents:
        if _vault_digest(vault := load_vault(root)) != state:
            raise KbError("the vault changed while kb was working", "run it again")
        _contents[root] = Contents(vault)
    for path in paths:
        write(folder, path, _contents[root].entries[path].make())
    gc.collect(0)
    return len(paths)
