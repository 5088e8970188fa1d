"""DOIs and arXiv ids, looked up at a server on this machine."""

import json
import threading
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import pairwise
from urllib.parse import parse_qs, urlsplit

import pytest

from kb.exchange.tex import decode, from_markup

CSL = {
    "type": "proceedings-article",
    "title": "A <i>study</i> &amp; more",
    "author": [{"given": "Ada", "family": "Ames"}, {"name": "The Group"}],
    "issued": {"date-parts": [[2019, 3, 4]]},
    "container-title": ["Rope Days"],
    "volume": "3",
    "issue": "2",
    "page": "10-19",
    "publisher": "Quay Press",
    "abstract": "<jats:title>Abstract</jats:title><jats:p>One.</jats:p><jats:p>Two.</jats:p>",
}
ENTRY = """<entry><id>http://arxiv.org/abs/2101.00001v2</id><published>2021-01-01T10:00:00Z</published><title>Schr\\"odinger's wrapped
  title</title><summary> Words. </summary><author><name>Bo Bell Jr</name></author><author><name>:</name></author>
  <author><name>The Rope Collaboration</name></author><arxiv:doi>10.1234/published</arxiv:doi></entry>"""
MALFORMED = "<entry><id>http://arxiv.org/api/errors#x</id><summary>incorrect id format for 2113.00001</summary></entry>"


class Service(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        self.server.asked.append(time.monotonic())
        status, headers, body = self.answer(url)
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body.encode())

    def answer(self, url):
        if self.server.refusals:
            return self.server.refusals.pop(0)
        if url.path == "/api":
            ids = parse_qs(url.query)["id_list"][0]
            found = MALFORMED if "2113" in ids else ENTRY if "2101.00001" in ids else ""
            namespaces = (
                'xmlns="http://www.w3.org/2005/Atom" xmlns:arxiv="http://arxiv.org/schemas/atom"'
            )
            return 200, {}, f"<feed {namespaces}>{found}</feed>"
        if url.path.startswith("/10.1234/ok") or url.path == "/agency":
            assert "csl+json" in self.headers["Accept"]
            return 200, {}, json.dumps(CSL)
        return {
            "/10.1234/x%3C1%3E": (302, {"Location": "/agency"}, ""),
            "/10.1234/empty": (204, {}, ""),
            "/10.1234/busy": (429, {"Retry-After": "3600"}, ""),
            "/10.1234/broken": (500, {}, ""),
            "/10.1234/html": (200, {}, "<html>"),
        }.get(url.path, (404, {}, ""))

    def log_message(self, *_):
        pass


@pytest.fixture
def service():
    with HTTPServer(("127.0.0.1", 0), Service) as server:
        server.asked, server.refusals = [], []
        address = f"http://127.0.0.1:{server.server_port}"
        server.options = ["--doi-server", address, "--arxiv-server", f"{address}/api"]
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def gaps(service):
    return [later - earlier for earlier, later in pairwise(service.asked)]


def test_a_doi_and_arxiv(vault, service):
    sources = "https://doi.org/10.1234/x%3C1%3E", "https://arxiv.org/pdf/2101.00001v2.pdf"
    vault.kb("add", *sources, "arXiv:2101.00001", *service.options)
    by_doi, by_id = (
        {n: f.value for n, f in note.parsed.fields.items()} for note in vault.open().notes
    )
    assert by_doi.items() >= {
        "title": "A study & more", "authors": ["Ada Ames", "The Group"], "year": "2019", "published": "2019-03-04",
        "venue": "Rope Days", "volume": "3", "issue": "2", "pages": "10–19", "publisher": "Quay Press",
        "entry_type": "inproceedings", "doi": "10.1234/x<1>", "citekey": "ames2019study",
    }.items()  # fmt: skip
    assert "## Abstract\n\nOne. Two.\n" in vault.read("literature/LIT-001.md")
    assert by_id.items() >= {
        "title": "Schrödinger's wrapped title", "arxiv": "2101.00001", "doi": "10.1234/published",
        "citekey": "bell2021schrodingers", "bibtex": {"author": "Bell, Jr, Bo and {The Rope Collaboration}"},
    }.items()  # fmt: skip
    assert len(service.asked) == 3
    again = vault.json("add", "10.48550/arXiv.2101.00001", "doi:10.1234/x<1>", *service.options)
    assert [note["new"] for note in again["notes"]] == [False, False]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<jats:p>CO<jats:sub>2</jats:sub> in <jats:italic>Mus</jats:italic>, a rodent</jats:p>", "CO₂ in Mus, a rodent"),
        ("<jats:sec><jats:title>Aims</jats:title><jats:p>p &lt; 0.05</jats:p></jats:sec>", "Aims: p < 0.05"),
        ("Spin-<mml:math><mml:mfrac><mml:mn>1</mml:mn><mml:mn>2</mml:mn></mml:mfrac></mml:math> chains", r"Spin-$\frac{1}{2}$ chains"),
        ("At <math><msqrt><mi>s</mi></msqrt><mo>&lt;</mo><msup><mn>10</mn><mi>k</mi></msup></math>", r"At $\sqrt{s}<{10}^{k}$"),
        ("<math><mmultiscripts><mi>He</mi><mprescripts/><none/><mn>3</mn></mmultiscripts></math>", r"${}^{3}\mathrm{He}$"),
        ("CO\n     <sub>2</sub> in R&amp;amp;D", "CO₂ in R&D"),
        ("&lt;p&gt;Escaped &amp;amp; more&lt;/p&gt;", "Escaped & more"),
        ('The <mml:math xmlns:mml="http://w3.org/M"><mml:mi>x</mml:mi></mml:math> case', "The x case"),
        ("<jats:alternatives><jats:tex-math><![CDATA[$$x^2$$]]></jats:tex-math><mml:math><mml:mi>x</mml:mi></mml:math></jats:alternatives>", "$x^2$"),
        ('<scp>DNA</scp> <jats:ext-link xlink:href="a/b">here</jats:ext-link><jats:inline-graphic/>', "DNA here"),
        ("if x<y and y>z, 50% -- or so", "if x<y and y>z, 50% -- or so"),
    ],
)  # fmt: skip
def test_markup_is_stripped(markup, text):
    assert decode(from_markup(markup)) == text


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("10.1234/none", "does not exist"),
        ("10.1234/empty", "no record"),
        ("10.1234/html", "no record"),
        ("10.1234/busy", "in 3,600 seconds"),
        ("2101.99999", "no paper"),
        ("refs.bib", "not a file"),
    ],
)
def test_failures_write_nothing(vault, service, source, words):
    result = vault.kb("add", source, *service.options)
    assert result.returncode == 2
    assert words in result.stderr
    assert vault.snapshot() == {}


def test_what_was_fetched_is_kept_and_the_rate_is_kept_to(vault, service):
    dois = "10.1234/broken", "10.1234/ok1", "10.1234/busy", "10.1234/ok2"
    result = vault.kb("add", *dois, *service.options)
    assert result.returncode == 1
    assert [note.parsed.text("doi") for note in vault.open().notes] == ["10.1234/ok1"]
    assert "10.1234/busy and 10.1234/ok2 could not be looked up" in result.stderr
    assert len(service.asked) == 3
    assert min(gaps(service)) >= 0.3


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(vault, service, as_date):
    start, wait = time.monotonic(), 3 if as_date else 2
    header = formatdate(time.time() + wait + 1, usegmt=True) if as_date else str(wait)
    service.refusals.append((429, {"Retry-After": header}, ""))
    assert vault.kb("add", "10.1234/ok", *service.options).returncode == 0
    assert service.asked[1] >= start + wait


def test_arxivs_406_is_throttling(vault, service):
    service.refusals.append((406, {}, ""))
    assert vault.kb("add", "2101.00001", *service.options).returncode == 0
    assert gaps(service)[0] >= 3


def test_a_malformed_id_does_not_spoil_the_others(vault, service):
    result = vault.kb("add", "2113.00001", "2101.00001", *service.options)
    assert "2113.00001 could not be looked up" in result.stderr
    assert [note.title for note in vault.open().notes] == ["Schrödinger's wrapped title"]


def test_offline_the_files_are_still_added(vault, service):
    service.shutdown()
    service.server_close()
    vault.write({"../r.bib": "@misc{a, title={Rope}}"})
    result = vault.kb("add", "../r.bib", "2101.00001", *service.options)
    assert result.returncode == 1
    assert "cannot reach 127.0.0.1" in result.stderr
    assert [note.title for note in vault.open().notes] == ["Rope"]
