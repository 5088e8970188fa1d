"""One editor's session: its workspaces, and the diagnostics that it has been sent."""

import asyncio
import gc
from pathlib import Path

from lsprotocol import types
from msgspec.structs import astuple
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

import kb
from kb.edit.plan import Notice
from kb.errors import KbError
from kb.lsp.diagnostics import diagnostics
from kb.lsp.document import Document, View
from kb.lsp.workspace import Workspace
from kb.vault.config import load_config
from kb.vault.root import root_of
from kb.wording import listing


def _has_note_extension(file: Path, root: Path) -> bool:
    """Return whether the file is named like a note. Opening any other must not load a vault."""
    try:
        return file.suffix.lower() == ".md" or load_config(root).is_note_name(file.name)
    except KbError:
        return False


class Session(LanguageServer):
    """The language server's state: a workspace for each vault, and the open files."""

    def __init__(self, named_root: Path | None) -> None:
        # pygls would apply a partial change by Python's line breaks, not the protocol's.
        super().__init__("kb", kb.__version__, types.TextDocumentSyncKind.Full)
        self._named_root = named_root
        self.is_shut_down = False
        self._workspaces: dict[Path, Workspace] = {}
        self._open: dict[str, tuple[Workspace, str]] = {}
        self._pending: dict[str, str] = {}  # the latest text of each URI, until it is applied
        self._published: dict[str, tuple[int | None, list[types.Diagnostic]]] = {}
        self._shown_errors: dict[Workspace, str] = {}

    def locate(self, uri: str, *, only_notes: bool = False) -> tuple[Workspace, str] | None:
        """Return a file's workspace and its path there, loading the workspace if need be."""
        if uri in self._open or (name := to_fs_path(uri)) is None:
            return self._open.get(uri)
        file, named = Path(name), self._named_root
        is_named = named and file.is_relative_to(named)
        root = named if named and is_named else root_of(file, self.folders())
        if not root.is_dir() or (only_notes and not _has_note_extension(file, root)):
            return None
        return self._workspace_at(root), file.relative_to(root).as_posix()

    def folders(self) -> list[Path]:
        """Return the folders that the editor has open."""
        uris = list(self.workspace.folders)
        if self.workspace.root_uri:
            uris.append(self.workspace.root_uri)
        return [Path(name) for name in map(to_fs_path, uris) if name]

    def _workspace_at(self, root: Path) -> Workspace:
        """Return the workspace at `root`, loading it on first use."""
        if root not in self._workspaces:
            gc.disable()
            self._workspaces[root] = Workspace(root, self._reloaded)
            gc.freeze()  # so that no collection has to go through all the notes
            gc.enable()
        return self._workspaces[root]

    def edited(self, uri: str, text: str) -> None:
        """Queue a file's new text, so that only the last of a burst of changes is parsed."""
        if found := self.locate(uri, only_notes=True):
            self._open[uri], self._pending[uri] = found, text
            asyncio.get_running_loop().call_later(0.002, self._apply_pending)

    def _apply_pending(self) -> None:
        """Apply the queued texts, and publish the diagnostics of their workspaces."""
        pending, self._pending = self._pending, {}
        for uri, text in pending.items():
            workspace, path = self._open[uri]
            workspace.edit(path, uri, text)
        for workspace in {self._open[uri][0] for uri in pending}:
            self._publish(workspace)

    def closed(self, uri: str) -> None:
        """Forget a file's unsaved text, and clear its diagnostics."""
        self._pending.pop(uri, None)
        if found := self._open.pop(uri, None):
            workspace, path = found
            workspace.close(path)
            self._published.pop(uri, None)
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))
            self._publish(workspace)

    def view(self, workspace: Workspace) -> View | None:
        """Return the workspace with all edits applied, or None if its vault could not be read."""
        self._apply_pending()
        vault = workspace.vault
        return View(workspace, vault, self.workspace.position_codec) if vault else None

    def views(self) -> list[View]:
        """Return a view of each workspace. If there is none yet, load the editor's folders."""
        if not self._workspaces:
            for folder in filter(Path.is_dir, self.folders()):
                self._workspace_at(self._named_root or folder)
        return [view for workspace in self._workspaces.values() if (view := self.view(workspace))]

    def document(self, uri: str) -> Document | None:
        """Return the note at a URI, or None if that is not a note of a readable vault."""
        found = self.locate(uri, only_notes=True)
        if not found:
            return None
        workspace, path = found
        view = self.view(workspace)
        if view and (note := view.vault.get(path)):
            return Document(view.workspace, view.vault, view.codec, note)
        return None

    def show_error(self, error: KbError) -> None:
        self.window_show_message(
            types.ShowMessageParams(types.MessageType.Error, f"kb: {error_text(error)}")
        )

    def show_notices(self, notices: list[Notice]) -> None:
        for text, lines in map(astuple, notices):
            message = f"kb: {text} {listing(lines, limit=10)}".strip()
            self.window_show_message(types.ShowMessageParams(types.MessageType.Warning, message))

    def _reloaded(self, workspace: Workspace) -> None:
        """Publish diagnostics, and ask the editor to refresh its code lenses and inlay hints."""
        self._publish(workspace)
        abilities = self.client_capabilities.workspace
        if abilities and abilities.code_lens and abilities.code_lens.refresh_support:
            self.workspace_code_lens_refresh(None)
        if abilities and abilities.inlay_hint and abilities.inlay_hint.refresh_support:
            self.workspace_inlay_hint_refresh(None)

    def _publish(self, workspace: Workspace) -> None:
        """Send the diagnostics that have changed, and show an error that is new."""
        view, error = self.view(workspace), workspace.error
        try:
            by_uri = diagnostics(view) if view else {}
        except KbError as failure:
            by_uri, error = {}, failure
        if error and self._shown_errors.get(workspace) != str(error):
            self.show_error(error)
        self._shown_errors[workspace] = str(error)
        for uri, found in by_uri.items():
            version = self.workspace.get_text_document(uri).version
            if self._published.get(uri) != (version, found):
                self._published[uri] = version, found
                self.text_document_publish_diagnostics(
                    types.PublishDiagnosticsParams(uri, found, version)
                )


def error_text(error: KbError) -> str:
    """Return an error's message and its help, on one line."""
    return f"{error}; {error.help}" if error.help else str(error)
