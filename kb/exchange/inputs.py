"""Reading papers from the arguments of `kb add`: files, DOIs and arXiv ids."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from kb.errors import KbError
from kb.exchange.bibtex import read_bibtex
from kb.exchange.csl import read_csl
from kb.exchange.identifiers import arxiv_id, bare_doi
from kb.exchange.papers import Paper

_MOST_BYTES = 64 << 20


def gather(sources: Sequence[str], doi_server: str, arxiv_server: str) -> Iterator[Paper | KbError]:
    """Yield the papers that the sources give, with an error for each that cannot be read.

    Raise KbError if a source is not a file, a DOI or an arXiv id.
    """
    files, dois, ids = [], [], []
    for source in sources:
        if os.path.exists(source):
            files.append(Path(source))
        elif id := arxiv_id(source):
            ids.append(id)
        elif doi := bare_doi(source):
            dois.append(doi)
        else:
            raise KbError(
                f"{source} is not a file, a DOI or an arXiv id",
                "give one such as refs.bib, 10.1234/abc or 2008.10150",
            )
    yield from read_files(files)
    if dois or ids:
        from kb.exchange.services import fetch_arxiv, fetch_dois

        yield from fetch_dois(list(dict.fromkeys(dois)), doi_server)
        yield from fetch_arxiv(list(dict.fromkeys(ids)), arxiv_server)


def read_files(files: Sequence[Path]) -> Iterator[Paper | KbError]:
    """Yield the papers in BibTeX and CSL-JSON files, which are told apart by their content."""
    texts = {file: _read(file) for file in files}
    in_json = [file for file, text in texts.items() if text.lstrip().startswith(("[", "{"))]
    yield from read_bibtex({file: text for file, text in texts.items() if file not in in_json})
    for file in in_json:
        yield from read_csl(file, texts[file])


def _read(file: Path) -> str:
    try:
        if file.stat().st_size > _MOST_BYTES:
            raise KbError(f"{file} is over the limit of {_MOST_BYTES >> 20} MiB")
        return file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise KbError(f"cannot read {file}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise KbError(f"{file}:{line}: this is not UTF-8", "export it again as UTF-8") from None
