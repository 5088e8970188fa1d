"""A vault as the editor has it: its files, with the open texts laid over them."""

import asyncio
import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pygls.uris import to_fs_path

from kb.errors import KbError
from kb.lsp.catalogue import Catalogue
from kb.vault import Vault, load_vault
from kb.vault.files import file_stat, would_list
from kb.vault.vault import with_unsaved
from kb.vault.watching import changes, matters


class Workspace:
    """One vault, kept up to date with the files on disk and the editor's unsaved texts.

    It is changed only on the event loop. Files are watched and read in threads of their own.
    """

    def __init__(self, folder: Path, on_reload: Callable[["Workspace"], None]) -> None:
        self.folder = folder  # as the editor spells it, which may be through a symlink
        self.uris: dict[str, str] = {}  # of the open notes
        self.vault: Vault | None = None
        self.error: KbError | None = None  # why `vault` is missing, or out of date
        self.catalogue = Catalogue()
        self._root, self._on_reload = folder.resolve(), on_reload
        self._saved: Vault | None = None
        self._texts: dict[str, str] = {}
        self._deleted: set[str] = set()  # while open, and not typed in since
        self._loop, self._reader = asyncio.get_running_loop(), ThreadPoolExecutor(1)
        is_watching = threading.Event()
        threading.Thread(target=self._watch, args=[is_watching], daemon=True).start()
        is_watching.wait()  # or a change made while the files are read would be missed
        self._adopt(self._read())

    def uri(self, path: str) -> str:
        return self.uris.get(path) or (self.folder / path).as_uri()

    def path(self, uri: str) -> str | None:
        """Return the path in the vault that a URI names, or None if it is outside."""
        file = Path(to_fs_path(uri) or "")
        if not file.is_relative_to(self.folder):
            return None
        return file.relative_to(self.folder).as_posix()

    def edit(self, path: str, uri: str, text: str) -> None:
        """Use the editor's text for a file, in place of what is on disk."""
        self.uris[path], self._texts[path] = uri, text
        self._deleted.discard(path)
        if self.vault and self._is_note(path, self.vault):
            self.vault = with_unsaved(self.vault, {path: text})

    def close(self, path: str) -> None:
        """Drop the editor's text for a file, and go back to what is on disk."""
        self.uris.pop(path, None)
        self._texts.pop(path, None)
        if self._saved and self._stat(path) == self._saved.files.notes.get(path):
            self._overlay_unsaved(self._saved)
        else:  # it was saved while open, and saving an open note triggers no reload
            self._reader.submit(self._reload)

    def _stat(self, path: str) -> object:
        try:
            return file_stat(os.stat(self._root / path))
        except OSError:
            return None

    def _is_note(self, path: str, vault: Vault) -> bool:
        """Return whether an open file is a note of the vault, or would be once it is saved."""
        if path in vault:
            return True
        return path not in self._deleted and would_list(vault.root, vault.config, path)

    def _overlay_unsaved(self, saved: Vault) -> None:
        """Set `vault` to the saved one, with the open notes' texts in place of their files."""
        texts = {path: text for path, text in self._texts.items() if self._is_note(path, saved)}
        self.vault = with_unsaved(saved, texts)

    def _watch(self, is_watching: threading.Event) -> None:
        """Pass each batch of changed paths to the event loop. This runs in its own thread."""
        try:
            for paths in changes(self._root):
                is_watching.set()
                if paths:
                    self._loop.call_soon_threadsafe(self._changed, paths)
        except OSError as error:
            help = "restart the server after such a change, or set WATCHFILES_FORCE_POLLING=1"
            self.error = KbError(f"cannot follow changes made outside the editor: {error}", help)
        finally:
            is_watching.set()

    def _changed(self, paths: set[str]) -> None:
        """Start a reload, unless the changes are irrelevant or only saves of open notes."""
        saved = self._saved
        if saved is None or any(
            matters(saved, path)
            and not (path in self._texts and path in saved and self._stat(path))
            for path in paths
        ):
            self._reader.submit(self._reload)

    def _read(self) -> Vault | KbError:
        try:
            return load_vault(self._root, self._saved)
        except KbError as error:
            return error

    def _reload(self) -> None:
        """Read the vault and hand it to the event loop. This runs in the reader's thread."""
        found = self._read()
        if isinstance(found, Vault):
            for note in found.notes[:1]:  # this updates all edges, here where nobody is waiting
                found.edges_to(note)
        self._loop.call_soon_threadsafe(self._reloaded, found)

    def _reloaded(self, found: Vault | KbError) -> None:
        self.error = None
        self._adopt(found)
        self._on_reload(self)

    def _adopt(self, found: Vault | KbError) -> None:
        """Make a newly read vault the current one, or keep the error from reading it."""
        if isinstance(found, KbError):
            self.error = found
            return
        if self._saved:
            self._deleted |= self._texts.keys() & (
                self._saved.files.notes.keys() - found.files.notes.keys()
            )
        self._saved, self.catalogue = found, Catalogue()
        self._overlay_unsaved(found)
