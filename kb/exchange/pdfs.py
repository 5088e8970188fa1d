"""The PDF that a reference manager lists for a paper, as the `text` of its note."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from kb.exchange.papers import Paper
from kb.vault import Vault

# Zotero, JabRef and Mendeley write `title:path:type`, and Better BibTeX the path alone.
_DESCRIBED = re.compile(r"(?:[^:\\]|\\.)*:(.+\.pdf):[\w/]*(?::.*)?", re.IGNORECASE)


def listed_pdfs(paper: Paper) -> Iterator[str]:
    listed = re.sub(r"\$\\backslash\$|\{\\textbackslash\}", r"\\", paper.files)
    for item in re.split(r"(?<!\\);", listed):
        described = _DESCRIBED.fullmatch(item.strip())
        path = described[1] if described else item.strip()
        path = re.sub(r"\{\\([_&%#])\}|\\([:;_&%#\\])", lambda m: m[1] or m[2], path)
        if path.startswith("file:"):
            path = unquote(re.sub(r"^file:/*(?:localhost)?/", "/", path))
        if path.lower().endswith(".pdf"):
            yield path.replace("\\", "/")


def source_name(paper: Paper, vault: Vault) -> str:
    """Its path from the vault or from a source folder. No note is given a path on this machine."""
    folders = [vault.root, *vault.source_folders]
    for path in listed_pdfs(paper):
        for place in _places(path, paper.folder, vault):
            file = Path(os.path.realpath(place))
            folder = next((folder for folder in folders if file.is_relative_to(folder)), None)
            if folder and os.path.isfile(file):
                name = file.relative_to(folder).as_posix()
                if "|" not in name and name == name.strip("![] "):
                    return name
    return ""


def _places(path: str, beside: Path, vault: Vault) -> Iterator[Path]:
    """Mendeley drops the first slash, and a library may have been exported on another machine."""
    yield from (beside / os.path.expanduser(path), vault.root / path, Path("/", path))
    parts = path.split("/")
    for first in range(len(parts)):
        yield from (folder.joinpath(*parts[first:]) for folder in vault.source_folders)
