"""Each format is read by the real program that it is for."""

import io
import json
import shutil
import subprocess
from xml.etree import ElementTree

import networkx as nx
import pytest
from support import PROJECT, needs, note

TITLES = [
    'a "quoted" [b] (c) {d}',
    r"back\slash \N &amp; #35; `x`",
    "<script>x=1</script> *a* fa:fa-car",
    r"$$\frac{a}{b}$$ %% é 漢",
    "1. end --> | ;",
]
MERMAID = PROJECT / ".venv/js/node_modules/mermaid/dist/mermaid.min.js"
SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def hostile(vault):
    return vault.write(
        {
            f"LIT-00{n}.md": note(
                title=json.dumps(title), status="Active", extends=f"LIT-{n - 1}" if n else "[]"
            )
            for n, title in enumerate(TITLES)
        }
    )


def boxes(text):
    """Each note's id, with its left edge."""
    return {
        a.findtext(f"{SVG}title").partition(":")[0]: float(a.find(f"{SVG}rect").get("x"))
        for a in ElementTree.fromstring(text).iter(f"{SVG}a")
    }


def test_networkx_reads_the_graphml(hostile):
    graph = nx.read_graphml(io.StringIO(hostile.kb("graph", "--format", "graphml").stdout))
    assert [title for _, title in graph.nodes(data="title")] == TITLES
    assert min(graph.edges)[:2] == ("LIT-001", "LIT-000")


@needs("Graphviz", shutil.which("dot"))
def test_graphviz_reads_the_dot(hostile):
    svg = subprocess.check_output(
        ["dot", "-Tsvg"], input=hostile.kb("graph", "--format", "dot").stdout.encode()
    )
    assert set(TITLES) <= {text.text for text in ElementTree.fromstring(svg).iter(f"{SVG}text")}


@needs("Mermaid", MERMAID.exists())
def test_mermaid_reads_the_mermaid(hostile, browser):
    page = browser.new_page()
    page.add_script_tag(path=MERMAID)
    page.evaluate(
        "async code => { document.body.innerHTML = (await mermaid.render('g', code)).svg }",
        hostile.kb("graph", "--format", "mermaid").stdout,
    )
    labels = [label.replace(" ", "") for label in page.locator(".node").all_text_contents()]
    assert labels == [f"LIT-00{n}{title}Active".replace(" ", "") for n, title in enumerate(TITLES)]


def test_the_html_pans_zooms_highlights_and_stays_text(hostile, browser):
    hostile.kb("graph", "LIT-4", "--depth", "all", "-o", "../g.html")
    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((hostile.root.parent / "g.html").as_uri())
    subject = page.locator(".subject")
    subject.hover()
    assert page.locator(".note.near").count() == 2
    assert page.locator(".edge.near").count() == 1
    assert page.evaluate("window.x") is None
    before = subject.bounding_box()
    page.mouse.move(100, 20), page.mouse.down(), page.mouse.move(60, 50), page.mouse.up()
    assert subject.bounding_box()["x"] == pytest.approx(before["x"] - 40, abs=1)
    page.get_by_label("Zoom in").click()
    assert subject.bounding_box()["width"] == pytest.approx(before["width"] * 1.25, rel=0.02)
    assert subject.get_attribute("href") == "vault/LIT-004.md"
    assert len(requests) == 1


def test_each_note_stands_at_its_shortest_distance_unless_reduced(vault):
    extends = {1: "[]", 2: "LIT-1", 3: "[LIT-1, LIT-2]", 4: "LIT-3"}
    vault.write(
        {f"LIT-00{n}.md": note(status="Active", extends=targets) for n, targets in extends.items()}
    )
    x = boxes(vault.kb("graph", "LIT-3", "--format", "svg").stdout)
    assert x["LIT-001"] == x["LIT-002"] < x["LIT-003"] < x["LIT-004"]
    x = boxes(vault.kb("graph", "LIT-3", "--format", "svg", "--reduce").stdout)
    assert x["LIT-001"] < x["LIT-002"] < x["LIT-003"]
    assert len(vault.json("graph", "--reduce")["edges"]) == 3


def test_a_hub_is_summed_up(vault):
    vault.write(
        {"LIT-001.md": note(status="Active")}
        | {f"NOTE-{n}.md": note(status="Read", paper="LIT-1") for n in range(1000)}
    )
    svg = vault.kb("graph", "LIT-1", "--format", "svg").stdout
    assert len(boxes(svg)) == 21
    assert "… and 980 more, not drawn" in svg
    assert "980 NOTE" in svg


def test_the_picture_in_the_docs_is_current(example):
    example.kb("graph", "THEORY-319", "-o", "../g.svg")
    assert example.read("../g.svg").replace('"example/', '"../vault/') == (
        PROJECT / "docs/graph.svg"
    ).read_text("utf-8"), "run `make docs`"
    assert example.kb("graph", "-o", "README.md", "--format", "mermaid").returncode == 2
