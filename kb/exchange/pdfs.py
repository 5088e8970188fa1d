"""The PDF that a reference manager lists for a paper, as the `text` of its note."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from kb.exchange.papers import Paper
from kb.exchange.tex import decode_accents
from kb.vault import Vault
from kb.vault.source_files import source_folders

# Zotero, JabRef and Mendeley write `title:path:type`, and Better BibTeX the path alone.
_DESCRIBED = re.compile(r"(?:[^:\\]|\\.)*:(.+\.pdf):[\w/]*(?::.*)?", re.IGNORECASE)
_SUPPLEMENT = re.compile(r"(?i)supp(?:l|orting|\b)|appendi|[ _-]si\b|moesm|mmc\d|slides|poster\b")


def listed_pdfs(paper: Paper) -> Iterator[str]:
    """Yield the path of each PDF listed for the paper, with supplements last."""
    listed = re.sub(r"\$\\backslash\$|\{\\textbackslash\}", r"\\", paper.files)
    listed = re.sub(r"\{\\[^{}]+(?:\{[^{}]+\})?\}", lambda match: decode_accents(match[0]), listed)
    items = re.split(r"(?<!\\);", listed)
    for item in sorted(items, key=lambda item: len(_SUPPLEMENT.findall(item))):
        described = _DESCRIBED.fullmatch(item.strip())
        path = described[1] if described else item.strip()
        path = re.sub(r"\{\\([_&%#])\}|\\([:;_&%#\\])", lambda m: m[1] or m[2], path)
        if path.startswith("file:"):
            path = unquote(re.sub(r"^file:/*(?:localhost)?/", "/", path))
        if path.lower().endswith(".pdf"):
            yield path.replace("\\", "/")


def source_name(paper: Paper, vault: Vault) -> str:
    """Return the path of the paper's PDF relative to the vault or a source folder, or else "".

    The path is never absolute, since that would tie the note to one machine.
    """
    for path in listed_pdfs(paper):
        file = next(filter(os.path.isfile, _candidate_paths(path, paper.folder, vault)), None)
        if file and (name := _name_of(Path(os.path.realpath(file)), vault)):
            return name
    return ""


def _name_of(file: Path, vault: Vault) -> str:
    """Return the relative path by which a note can name the file, or "" if there is none.

    Folders are searched in order, so a file with the same path in an earlier folder hides this one.
    """
    folders = [vault.root, *source_folders(vault)]
    for number, folder in enumerate(folders):
        if file.is_relative_to(folder):
            name = file.relative_to(folder).as_posix()
            is_taken = any(os.path.isfile(earlier / name) for earlier in folders[:number])
            if not is_taken and "|" not in name and name == name.strip("![] "):
                return name
    return ""


def _candidate_paths(path: str, beside: Path, vault: Vault) -> Iterator[Path]:
    """Yield each place where a listed file may be.

    Mendeley drops the first slash, and a library may have been exported on another machine.
    """
    yield from (beside / os.path.expanduser(path), vault.root / path, Path("/", path))
    parts = path.split("/")
    for first in range(len(parts)):
        yield from (folder.joinpath(*parts[first:]) for folder in source_folders(vault))
