"""A new numbered note."""

import difflib
import posixpath
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from kb.errors import KbError
from kb.parse.codes import as_code, make_code
from kb.vault import Vault
from kb.vault.schema import Kind


class NewNote(NamedTuple):
    id: str
    path: str
    text: str

    def diff(self) -> list[str]:
        return list(
            difflib.unified_diff(
                [], self.text.split("\n")[:-1], "/dev/null", f"b/{self.path}", lineterm=""
            )
        )

    def write(self, root: Path) -> None:
        """Never over another file."""
        file = root / self.path
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            with file.open("xb") as stream:
                stream.write(self.text.encode(errors="replace"))
        except OSError as error:
            raise KbError(f"cannot write {self.path}: {error.strerror}") from None


def next_place(vault: Vault, kind: Kind) -> tuple[str, str]:
    """The id after the highest that is or was in use, and a path beside the kind's other notes."""
    codes = [as_code(name) for name in (*vault.names.by_id, *vault.names.by_alias)]
    numbers = [
        code.partition("-")[2] for code in codes if code and code.startswith(f"{kind.name}-")
    ]
    id = make_code(kind.name, str(1 + max(map(int, filter(str.isdecimal, numbers)), default=0)))
    folders = Counter(posixpath.dirname(note.path) for note in vault.notes if note.kind is kind)
    folder = kind.folder or max(folders, key=folders.__getitem__, default=kind.name.lower())
    return id, posixpath.normpath(posixpath.join(folder, f"{id}.md"))
