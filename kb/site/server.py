"""The site on this machine only: rendered on demand, and reloaded when a note is saved."""

import contextlib
import gc
import io
import mimetypes
import os
import shutil
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import unquote

from kb.errors import KbError
from kb.site.contents import HOME, Contents
from kb.site.templating import fill
from kb.site.texts import ChangedMeanwhileError
from kb.site.widening import mode_of_sites_in_vault, refuse_widening
from kb.vault import Vault, load_vault
from kb.vault.schema import PublishMode
from kb.vault.watching import changes, matters

_HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    # Or any page on the web could load the search index as a script, and read it.
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Frame-Options": "SAMEORIGIN",
}
_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}


class SiteServer(ThreadingHTTPServer):
    """An HTTP server on 127.0.0.1 that renders the site's files on demand."""

    allow_reuse_address = os.name == "posix"  # on Windows it would share a port that is in use

    def __init__(self, root: Path, port: int) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise KbError(
                f"cannot listen on port {port}: {error.strerror}", "choose another with --port"
            ) from None
        self.port: int = self.server_address[1]
        self.edition = ""  # changes with the vault, and with each start
        self._root, self._lock = root, threading.RLock()
        self._contents: Contents | KbError = KbError("the vault is being read")
        self._vault: Vault | None = None
        self._mode: PublishMode | None = None

    def run(self) -> None:
        """Serve the site, and reload the vault when it changes, until Ctrl-C."""
        threading.Thread(target=self.serve_forever, daemon=True).start()
        with contextlib.suppress(KeyboardInterrupt):
            for paths in changes(self._root):
                contents = self._contents
                if isinstance(contents, KbError) or any(
                    matters(contents.publication.vault, p) for p in paths
                ):
                    self._reload()

    def _reload(self) -> None:
        """Read the vault again, and start a new edition.

        While kb.toml is broken nothing is served, since it may say what is private.
        """
        with self._lock:
            try:
                self._vault = load_vault(self._root, self._vault)
                contents = Contents(self._vault)
                publication = contents.publication
                refuse_widening(publication, self._mode or mode_of_sites_in_vault(publication))
                self._contents, self._mode = contents, publication.privacy.mode
            except KbError as error:
                self._contents = error
            self.edition = os.urandom(6).hex()
            gc.collect()

    def content(self, path: str) -> tuple[str | Path | None, str]:
        """Return a file's content, or None if there is no such file, and the edition it is from."""
        with self._lock:
            if not self.edition:
                self._reload()
            try:
                return self._make(path), self.edition
            except ChangedMeanwhileError:
                self._reload()
                return self._make(path), self.edition

    def _make(self, path: str) -> str | Path | None:
        if isinstance(self._contents, KbError):
            raise self._contents
        entry = self._contents.entries.get(path)
        return entry.make() if entry else None

    def handle_error(self, request: Any, client_address: Any) -> None:
        if os.environ.get("KB_DEBUG"):  # a browser often hangs up half way
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: SiteServer

    def do_GET(self) -> None:
        """Answer a request. Its path is looked up in the table of the site's files, not on disk."""
        name = self.headers.get("Host", "").lower().rsplit(":", 1)[0]
        path = unquote(self.path.partition("?")[0]).removeprefix("/") or HOME
        if name not in ("localhost", "127.0.0.1"):  # another site's name that leads here
            self._send(HTTPStatus.FORBIDDEN, "text/plain", "kb serves localhost only\n")
        elif path == "edition":
            self._send(HTTPStatus.OK, "text/plain", self.server.edition)
        elif path == "reload.js":
            script = (Path(__file__).parent / "assets" / path).read_text("utf-8")
            self._send(HTTPStatus.OK, _TYPES[".js"], script)
        else:
            self._send_file(path)

    do_HEAD = do_GET  # noqa: N815

    def _send_file(self, path: str) -> None:
        try:
            content, edition = self.server.content(path)
        except KbError as error:
            self._send_problem(HTTPStatus.SERVICE_UNAVAILABLE, str(error), error.help)
            return
        suffix = os.path.splitext(path)[1].lower()
        content_type = (
            _TYPES.get(suffix) or mimetypes.guess_type(path)[0] or "application/octet-stream"
        )
        if content is None:
            self._send_problem(
                HTTPStatus.NOT_FOUND,
                "There is no such page",
                "Its note may be withheld, moved or deleted.",
            )
        elif isinstance(content, str) and suffix == ".html":
            self._send(HTTPStatus.OK, content_type, _with_reload_script(content, edition))
        else:
            self._send(HTTPStatus.OK, content_type, content)

    def _send_problem(self, status: HTTPStatus, message: str, help: str) -> None:
        page = fill("problem", message=message, help=help)
        self._send(status, "text/html", _with_reload_script(page, self.server.edition))

    def _send(self, status: HTTPStatus, content_type: str, content: str | Path) -> None:
        is_attachment = isinstance(content, Path)
        charset = "; charset=utf-8" if content_type.startswith("text/") else ""
        with _open(content) as file:
            self.send_response(status)
            self.send_header("Content-Type", content_type + charset)
            self.send_header("Content-Length", str(file.seek(0, os.SEEK_END)))
            if is_attachment and content_type != "application/pdf":
                self.send_header("Content-Security-Policy", "sandbox")
            for name, value in _HEADERS.items():
                self.send_header(name, value)
            self.end_headers()
            if self.command == "GET":
                file.seek(0)
                shutil.copyfileobj(file, self.wfile)

    def log_message(self, format: str, *args: Any) -> None:
        pass


def _open(content: str | Path) -> BinaryIO:
    if isinstance(content, Path):
        return content.open("rb")
    return io.BytesIO(content.encode(errors="replace"))


def _with_reload_script(page: str, edition: str) -> str:
    """Add the script that reloads a page when the server's edition changes."""
    return f'{page}<script src="/reload.js" data-edition="{edition}"></script>\n'
