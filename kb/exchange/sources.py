"""What the arguments of `kb add` are, and the papers that they give."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from kb.errors import KbError
from kb.exchange.identifiers import arxiv_id, bare_doi
from kb.exchange.papers import Paper


def gather(sources: Sequence[str], doi_server: str, arxiv_server: str) -> Iterator[Paper | KbError]:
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
                f"{source} is no file, DOI or arXiv id", "give refs.bib, 10.1234/abc or 2008.10150"
            )
    if files:
        from kb.exchange.bibtex import read_bibtex

        for file in files:
            yield from read_bibtex(file)
    if dois or ids:
        from kb.exchange.services import fetch_arxiv, fetch_doi

        yield from (fetch_doi(doi, doi_server) for doi in dict.fromkeys(dois))
        yield from fetch_arxiv(list(dict.fromkeys(ids)), arxiv_server)
