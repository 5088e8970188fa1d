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
    """Opening any other file must not make kb read the folder around it."""
    try:
        return file.suffix.lower() == ".md" or load_config(root).is_note_name(file.name)
    except KbError:
        return False


class Session(LanguageServer):
    def __init__(self, named_root: Path | None) -> None:
        # pygls would apply a partial change by Python's line breaks, not the protocol's.
        super().__init__("kb", kb.__version__, types.TextDocumentSyncKind.Full)
        self._named_root = named_root
        self.is_shut_down = False
        self._workspaces: dict[Path, Workspace] = {}
        self._open: dict[str, tuple[Workspace, str]] = {}
        self._typed: dict[str, str] = {}  # the latest text of each URI, until it is taken in
        self._published: dict[str, tuple[int | None, list[types.Diagnostic]]] = {}
        self._complaints: dict[Workspace, str] = {}

    def locate(self, uri: str, *, only_notes: bool = False) -> tuple[Workspace, str] | None:
        """The workspace of a file, and its path there."""
        if uri in self._open or (name := to_fs_path(uri)) is None:
            return self._open.get(uri)
        file, named = Path(name), self._named_root
        is_named = named and file.is_relative_to(named)
        root = named if named and is_named else root_of(file, self.folders())
        if not root.is_dir() or (only_notes and not _has_note_extension(file, root)):
            return None
        return self._workspace_at(root), file.relative_to(root).as_posix()

    def folders(self) -> list[Path]:
        uris = [*self.workspace.folders, *filter(None, [self.workspace.root_uri])]
        return [Path(name) for name in map(to_fs_path, uris) if name]

    def _workspace_at(self, root: Path) -> Workspace:
        if root not in self._workspaces:
            gc.disable()
            self._workspaces[root] = Workspace(root, self._reloaded)
            gc.freeze()  # so that no collection has to go through all the notes
            gc.enable()
        return self._workspaces[root]

    def edited(self, uri: str, text: str) -> None:
        """Of several changes that arrive together, only the last is parsed."""
        if found := self.locate(uri, only_notes=True):
            self._open[uri], self._typed[uri] = found, text
            asyncio.get_running_loop().call_later(0.002, self._take_in)

    def _take_in(self) -> None:
        typed, self._typed = self._typed, {}
        for uri, text in typed.items():
            workspace, path = self._open[uri]
            workspace.edit(path, uri, text)
        for workspace in {self._open[uri][0] for uri in typed}:
            self._publish(workspace)

    def closed(self, uri: str) -> None:
        self._typed.pop(uri, None)
        if found := self._open.pop(uri, None):
            found[0].close(found[1])
            self._published.pop(uri, None)
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))
            self._publish(found[0])

    def view(self, workspace: Workspace) -> View | None:
        self._take_in()
        vault = workspace.vault
        return View(workspace, vault, self.workspace.position_codec) if vault else None

    def views(self) -> list[View]:
        for folder in () if self._workspaces else filter(Path.is_dir, self.folders()):
            self._workspace_at(self._named_root or folder)
        return [view for workspace in self._workspaces.values() if (view := self.view(workspace))]

    def document(self, uri: str) -> Document | None:
        found = self.locate(uri, only_notes=True)
        view = found and self.view(found[0])
        if found and view and (note := view.vault.get(found[1])):
            return Document(view.workspace, view.vault, view.codec, note)
        return None

    def complain(self, error: KbError) -> None:
        self.window_show_message(
            types.ShowMessageParams(types.MessageType.Error, f"kb: {in_words(error)}")
        )

    def tell(self, notices: list[Notice]) -> None:
        for text, lines in map(astuple, notices):
            message = f"kb: {text} {listing(lines, limit=10)}".strip()
            self.window_show_message(types.ShowMessageParams(types.MessageType.Warning, message))

    def _reloaded(self, workspace: Workspace) -> None:
        self._publish(workspace)
        abilities = self.client_capabilities.workspace
        if abilities and abilities.code_lens and abilities.code_lens.refresh_support:
            self.workspace_code_lens_refresh(None)
        if abilities and abilities.inlay_hint and abilities.inlay_hint.refresh_support:
            self.workspace_inlay_hint_refresh(None)

    def _publish(self, workspace: Workspace) -> None:
        view, error = self.view(workspace), workspace.error
        try:
            by_uri = diagnostics(view) if view else {}
        except KbError as failure:
            by_uri, error = {}, failure
        if error and self._complaints.get(workspace) != str(error):
            self.complain(error)
        self._complaints[workspace] = str(error)
        for uri, found in by_uri.items():
            version = self.workspace.get_text_document(uri).version
            if self._published.get(uri) != (version, found):
                self._published[uri] = version, found
                self.text_document_publish_diagnostics(
                    types.PublishDiagnosticsParams(uri, found, version)
                )


def in_words(error: KbError) -> str:
    return f"{error}; {error.help}" if error.help else str(error)
