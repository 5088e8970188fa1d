import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

BIB = r"""
% Encoding: UTF-8
@string{alt = "Algorithmic {L}earning"}

@inproceedings{mueller_uber_2020,
	title = {{\"U}ber {DNA}: 50\% of $x_1^2$ \& \emph{more}},
	url = {https://example.org/a\_b%20c},
	doi = {10.1234/AB\_1},
	abstract = {See [[x]] and LIT-9, 5% of <b>it</b>.},
	booktitle = alt # " Theory",
	author = {M{\"u}ller, J{\'e}r{\^o}me and {Barnes and Noble} and van den Berg, Åsa and others},
	month = jun,
	year = {2020},
}

@article{tosh2021contrastive,
  title={Contrastive learning, multi-view redundancy, and linear models},
  author={Tosh, Christopher},
  year={2021}
}

@article{same, title={Introduction}, author={Ames, A}, journal={arXiv preprint arXiv:1901.00001}}
@article{broken, title={unclosed, author={x}
@article{same, title={Introduction}, author={Bell, B}}
"""
CSL = {
    "title": "A <i>study</i> &amp; more",
    "author": [{"given": "Ada", "family": "Ames"}, {"literal": "The Group"}],
    "issued": {"date-parts": [[2019, 3, 4]]},
    "container-title": "Journal",
}
ENTRY = """<entry><id>http://arxiv.org/abs/2101.00001v2</id><published>2021-01-01T10:00:00Z</published><title>Wrapped
  title</title><summary> Words. </summary><author><name>Bo Bell</name></author><arxiv:doi>10.1234/published</arxiv:doi></entry>"""


class Service(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        self.server.asked.append(self.path)
        status, body = {
            "/10.1234/empty": (204, ""),
            "/10.1234/busy": (429, ""),
            "/10.1234/html": (200, "<html>"),
        }.get(url.path, (404, ""))
        if url.path == "/api":
            found = ENTRY if "2101.00001" in parse_qs(url.query)["id_list"][0] else ""
            status, body = (
                200,
                f'<feed xmlns="http://www.w3.org/2005/Atom" xmlns:arxiv="http://arxiv.org/schemas/atom">{found}</feed>',
            )
        elif url.path == "/10.1234/x%3C1%3E":
            status = 302
        elif url.path == "/agency" and "csl+json" in self.headers["Accept"]:
            status, body = 200, json.dumps(CSL)
        self.send_response(status)
        self.send_header("Location", "/agency")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def service():
    with HTTPServer(("127.0.0.1", 0), Service) as server:
        server.asked, address = [], f"http://127.0.0.1:{server.server_port}"
        server.options = ["--doi-server", address, "--arxiv-server", f"{address}/api"]
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def fields(vault, id):
    return {
        name: field.value
        for name, field in vault.open().find(id).parsed.fields.items()
        if name not in ("date", "status")
    }


def test_bibtex(example):
    result = example.write({"../r.bib": "\ufeff" + BIB.replace("\n", "\r\n")}).kb(
        "add", "../r.bib", "--format", "json"
    )
    assert (result.returncode, "r.bib:23: cannot read this entry" in result.stderr) == (1, True)
    assert [(n["id"], n["new"]) for n in json.loads(result.stdout)["notes"]] == [
        ("LIT-259", True),
        ("LIT-251", False),
        ("LIT-260", True),
        ("LIT-261", True),
    ]
    assert fields(example, "LIT-259") == {
        "entry_type": "inproceedings",
        "month": "June",
        "title": "Über DNA: 50% of $x_1^2$ & more",
        "authors": ["Jérôme Müller", "Barnes and Noble", "Åsa van den Berg", "et al."],
        "year": "2020",
        "venue": "Algorithmic Learning Theory",
        "doi": "10.1234/AB_1",
        "url": "https://example.org/a_b%20c",
        "citekey": "mueller_uber_2020",
    }
    assert (
        fields(example, "LIT-260")["arxiv"],
        fields(example, "LIT-261")["citekey"],
        example.findings(),
    ) == ("1901.00001", "same-2", [])
    assert not any(note["new"] for note in example.json("add", "../r.bib")["notes"])
    example.write({"a.md": "[see @Same-2, p. 3; @mueller_uber_2020] [@sam] `[@same]` me@same"})
    assert {target for source, _, target in example.edges() if source == "a"} == {
        "LIT-259",
        "LIT-261",
    }
    assert [(f.rule, f.help) for f in example.lint()] == [("unknown-code", "did you mean same?")]


def test_no_paper_and_no_word_is_dropped(vault):
    titles = [
        "Learning C++",
        "Learning C",
        r"A {\textless} B in \LaTeX{} and \textbf{\foo{}} at ~5 ms by A.~Ames",
    ]
    vault.write(
        {
            "r.bib": "".join(
                f"@book{{k{n}, title={{{title}}}, pages={{1--9}}}}\n"
                for n, title in enumerate(titles)
            )
        }
    ).kb("add", "r.bib")
    assert [note.title for note in vault.open().notes] == [
        *titles[:2],
        r"A < B in LaTeX and \foo at ~5 ms by A. Ames",
    ]
    assert fields(vault, "LIT-1")["pages"] == "1–9"


def test_a_doi_and_arxiv(vault, service):
    vault.kb(
        "add",
        "https://doi.org/10.1234/x%3C1%3E",
        "https://arxiv.org/pdf/2101.00001v2.pdf",
        "arXiv:2101.00001",
        *service.options,
    )
    assert fields(vault, "LIT-1") == {
        "title": "A study & more", "authors": ["Ada Ames", "The Group"], "year": "2019", "published": "2019-03-04",
        "venue": "Journal", "doi": "10.1234/x<1>", "citekey": "ames2019study",
    }  # fmt: skip
    assert (
        fields(vault, "LIT-2").items()
        >= {"title": "Wrapped title", "arxiv": "2101.00001", "doi": "10.1234/published"}.items()
    )
    assert (len(service.asked), len(vault.open().notes)) == (3, 2)
    assert [
        n["new"]
        for n in vault.json(
            "add", "10.48550/arXiv.2101.00001", "doi:10.1234/x<1>", *service.options
        )["notes"]
    ] == [False, False]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("10.1234/none", "does not exist"),
        ("10.1234/empty", "no record"),
        ("10.1234/html", "no record"),
        ("10.1234/busy", "429"),
        ("2101.99999", "no paper"),
        ("refs.bib", "no file"),
    ],
)
def test_failures_write_nothing(vault, service, source, words):
    result = vault.kb("add", source, *service.options)
    assert (result.returncode, words in result.stderr, vault.snapshot()) == (2, True, {})


def test_offline(vault, service):
    service.shutdown()
    service.server_close()
    result = vault.write({"../r.bib": BIB}).kb("add", "../r.bib", "2101.00001", *service.options)
    assert (result.returncode, "cannot reach 127.0.0.1" in result.stderr, vault.snapshot()) == (
        2,
        True,
        {},
    )
