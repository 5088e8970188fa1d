"""An editor for the tests: pygls's client, driving a real `kb lsp` process."""

import asyncio
import re
import threading
import time
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient
from pygls.uris import to_fs_path
from support import KB

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Editor:
    def __init__(self, folder, encoding="utf-16"):
        self.folder, self.encoding = folder, encoding
        self.texts, self.diagnostics, self.messages, self._versions = {}, {}, [], {}
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self.client = client = LanguageClient("tests", "1")

        @client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def published(params):
            self.diagnostics[self.path(params.uri)] = params

        @client.feature(types.WINDOW_SHOW_MESSAGE)
        def shown(params):
            self.messages.append(params.message)

        self._run(lambda: client.start_io(*KB, "lsp"))
        abilities = types.ClientCapabilities(
            general=types.GeneralClientCapabilities(position_encodings=[encoding])
        )
        self.ask("initialize", types.InitializeParams(abilities, root_uri=folder.root.as_uri()))
        self._tell("initialized", types.InitializedParams())

    def _run(self, start):
        async def run():
            return await start()

        return asyncio.run_coroutine_threadsafe(run(), self._loop).result(30)

    def ask(self, method, params):
        return self._run(lambda: self.client.protocol.send_request_async(method, params))

    def _tell(self, method, params):
        self._loop.call_soon_threadsafe(self.client.protocol.notify, method, params)

    def quit(self):
        self.ask("shutdown", None)
        self._tell("exit", None)
        self._run(self.client.stop)
        assert self.client._server.returncode == 0
        self._loop.call_soon_threadsafe(self._loop.stop)

    def uri(self, path):
        return (self.folder.root / path).as_uri()

    def path(self, uri):
        return Path(to_fs_path(uri)).relative_to(self.folder.root).as_posix()

    def id(self, path):
        return types.TextDocumentIdentifier(self.uri(path))

    def type(self, path, text=None):
        """Opens the file if need be, and gives it this text without saving."""
        text = self.text(path) if text is None else text
        version = self._versions[path] = self._versions.get(path, 0) + 1
        if path in self.texts:
            id = types.VersionedTextDocumentIdentifier(version, self.uri(path))
            change = types.TextDocumentContentChangeWholeDocument(text)
            self._tell("textDocument/didChange", types.DidChangeTextDocumentParams(id, [change]))
        else:
            item = types.TextDocumentItem(self.uri(path), "markdown", version, text)
            self._tell("textDocument/didOpen", types.DidOpenTextDocumentParams(item))
        self.texts[path] = text
        return self

    def close(self, path):
        del self.texts[path]
        self._tell("textDocument/didClose", types.DidCloseTextDocumentParams(self.id(path)))

    def text(self, path):
        return self.texts[path] if path in self.texts else self.folder.read(path).lstrip("\ufeff")

    def shown(self, path):
        """The diagnostics of the text as it is now."""
        eventually(lambda: getattr(self.diagnostics.get(path), "version", 0), self._versions[path])
        return self.diagnostics[path].diagnostics

    def rules(self, path):
        return [diagnostic.code for diagnostic in self.shown(path)]

    def position(self, path, offset):
        *above, before = re.split(r"\r\n?|\n", self.text(path)[:offset])
        codec, size = _CODECS[self.encoding]
        return types.Position(len(above), len(before.encode(codec)) // size)

    def offset(self, path, position):
        text = self.text(path)
        start = [0, *(end.end() for end in re.finditer(r"\r\n?|\n", text))][position.line]
        codec, size = _CODECS[self.encoding]
        return start + len(text[start:].encode(codec)[: position.character * size].decode(codec))

    def at(self, path, words):
        """A document and the position of `|` in `words`, which it holds."""
        offset = self.text(path).index(words.replace("|", "")) + words.index("|")
        return {"text_document": self.id(path), "position": self.position(path, offset)}

    def covered(self, path, range):
        return self.text(path)[self.offset(path, range.start) : self.offset(path, range.end)]

    def edited(self, path, edits):
        text = self.text(path)
        for edit in sorted(edits, key=lambda edit: edit.range.start, reverse=True):
            start, end = self.offset(path, edit.range.start), self.offset(path, edit.range.end)
            text = text[:start] + edit.new_text + text[end:]
        return text

    def apply(self, edit):
        """Makes the edits, and saves."""
        for uri, edits in (edit.changes or {}).items():
            self._save(self.path(uri), edits)
        for change in edit.document_changes or ():
            if isinstance(change, types.CreateFile):
                self.folder.write({self.path(change.uri): ""})
            elif isinstance(change, types.RenameFile):
                Path(to_fs_path(change.old_uri)).rename(to_fs_path(change.new_uri))
            else:
                self._save(self.path(change.text_document.uri), change.edits)

    def _save(self, path, edits):
        text = self.edited(path, edits)
        self.folder.write({path: text})
        if path in self.texts:
            self.type(path, text)


def eventually(ask, expected):
    deadline = time.monotonic() + 15
    while ask() != expected and time.monotonic() < deadline:
        time.sleep(0.005)
    assert (found := ask()) == expected, f"{found} is not {expected}"
