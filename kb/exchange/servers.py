"""Where papers are looked up by default."""

DOI_SERVER = "https://doi.org"
ARXIV_SERVER = "https://export.arxiv.org/api/query"
