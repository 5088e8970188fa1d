"""The text that a note names under `text`: plain text, Markdown or PDF, and its cache."""

import contextlib
import hashlib
import os
from pathlib import Path

from kb.errors import KbError
from kb.quotes.matching import PAGE_BREAK, SourceText
from kb.vault import Note, Vault
from kb.vault.cache import cache_folder, read_cache_file, write_cache_file
from kb.vault.source_files import source_folders, source_path

_MOST_BYTES = {".pdf": 256 << 20}
_MOST_TEXT = 16 << 20


def source_text(vault: Vault, note: Note) -> SourceText | KbError | None:
    """Return the note's source text, the error from reading it, or None if it names none."""
    known = vault.analysis(_texts)
    if note not in known:
        try:
            known[note] = _read(vault, note) if note.source_name else None
        except KbError as error:
            known[note] = error
    return known[note]


def source_words(vault: Vault, note: Note) -> str:
    """Return the text of a note's source, and keep none of it. Raise KbError if unreadable."""
    return _read(vault, note).text


def _texts(vault: Vault) -> dict[Note, SourceText | KbError | None]:
    """Return an empty table, in which `vault.analysis` keeps the texts that have been read."""
    return {}


def source_file(vault: Vault, note: Note) -> Path:
    """Return the file that a note names as its source text, or raise KbError.

    Only a PDF is read from outside the vault, since a finding quotes what kb has read.
    """
    name, inside = note.source_name, source_path(vault, note)
    places = [(vault.root, inside)] if inside else []
    places += [(folder, name) for folder in source_folders(vault)]
    for folder, path in places:
        file = Path(os.path.realpath(folder / path))
        is_allowed = folder == vault.root or file.suffix.lower() == ".pdf"
        if is_allowed and os.path.isfile(file) and file.is_relative_to(folder):
            return file
    if source_folders(vault):
        raise KbError(f"{name} is not a file in the vault, or a PDF in its `source_folders`")
    raise KbError(f"{name} is not a file in the vault")


def _read(vault: Vault, note: Note) -> SourceText:
    """Read and index a note's source text, or take it from the cache."""
    file, path = source_file(vault, note), source_path(vault, note) or note.source_name
    try:
        if file.stat().st_size > (limit := _MOST_BYTES.get(file.suffix.lower(), _MOST_TEXT)):
            raise KbError(f"{path} is over the limit of {limit >> 20} MiB")
        data = file.read_bytes()
    except OSError as error:
        raise KbError(f"cannot read {path}: {error.strerror}") from None
    # The file is named by the content, so an entry can never be stale.
    key = hashlib.sha256(file.suffix.encode(errors="replace") + data).hexdigest()[:32]
    cached = cache_folder() / f"text-{key}.msgpack"
    if stored := read_cache_file(cached, SourceText):
        return stored
    source = SourceText.of(_extract(path, data))
    if not source.letters:
        raise KbError(f"{path} holds no text", "if it is a scan, run OCR on it")
    write_cache_file(cached, source)
    return source


def _extract(path: str, data: bytes) -> str:
    """Return the plain text of a PDF, Markdown or text file."""
    if path.lower().endswith(".pdf"):
        return _from_pdf(path, data)
    try:
        text = data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError:
        raise KbError(f"{path} is not UTF-8", "save it as UTF-8") from None
    if path.lower().endswith((".md", ".markdown", ".qmd")):
        from kb.parse.markdown import plain_text

        return plain_text(text)
    return text


def _from_pdf(path: str, data: bytes) -> str:
    """Return the text of a PDF, with PAGE_BREAK between its pages."""
    try:
        import pypdfium2
    except ImportError:
        raise KbError(
            f"reading {path} needs kb's `pdf` extra", "install kb again, with [pdf] after its path"
        ) from None
    import logging

    logging.getLogger("pypdfium2").setLevel(logging.CRITICAL)
    try:
        with contextlib.closing(pypdfium2.PdfDocument(data)) as document:
            text = PAGE_BREAK.join(page.get_textpage().get_text_range() for page in document)
    except pypdfium2.PdfiumError as error:
        raise KbError(f"cannot read {path}: {error}") from None
    # PDFium writes U+FFFE for a hyphen at the end of a line.
    return text.replace("\r\n", "\n").replace("\ufffe", "-\n")
