"""What a reader sees, in real Chromium."""

import json
import re

from playwright.sync_api import expect
from prov.model import ProvDocument
from support import note

PAPER, INFONCE = "notes/literature/LIT-251.html", "notes/theory/THEORY-320.html"
COLLISION = "notes/items/ex-negative-collides-with-positive-class.html"
PIXEL = bytes.fromhex("47494638396101000100800000000000ffffff2c00000000010001000002024401003b")


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_text_contents()]


def test_a_papers_page(example, build, visit):
    page = visit(build(example), PAPER)
    expect(page).to_have_title(re.compile("LIT-251: Contrastive learning, multi-view"))
    expect(page.locator("h1")).to_have_text(re.compile("^Contrastive learning, multi-view"))
    expect(page.locator(".eyebrow")).to_contain_text("1 min read")
    rows = dict(zip(texts(page, ".properties dt"), texts(page, ".properties dd"), strict=True))
    assert rows["Status"].startswith("Active The redundancy account")
    assert rows["Version"] == "2"
    assert rows["Tags"] == "representation-learning learning-theory"
    assert re.findall(r"NOTE-\d+", rows["Cited as “paper” by"]) == ["NOTE-222", "NOTE-841"]
    assert re.findall(r"THEORY-(\d+)", rows["Cited as “source” by"]) == ["001", "005", "319"]
    arxiv = page.get_by_role("link", name="ARXIV-2008.10150")
    expect(arxiv).to_have_attribute("href", "https://arxiv.org/abs/2008.10150")
    assert {"NOTE-841", "THEORY-319", "LIT-258"} <= set(texts(page, ".graph a"))
    assert "The optimum of the logistic loss is taken from LIT-251." in texts(page, ".backlinks p")
    expect(page.locator(".history")).to_contain_text("Version 2 · 2026-10-14Takeaways rewritten")
    box = page.locator(".prose math").last.bounding_box()
    assert box["width"] > box["height"]
    page.locator(".prose").get_by_role("link", name="THEORY-319").click()
    expect(page.locator(".eyebrow .code")).to_have_text("THEORY-319")


def test_a_superseded_note_says_so_first(example, build, visit):
    first = visit(build(example), "notes/notes/NOTE-222.html").locator("article > :first-child")
    expect(first).to_contain_text("This note is superseded.")
    expect(first.locator("a")).to_have_attribute("href", re.compile("NOTE-841.html$"))


def test_a_proofs_page(example, build, visit):
    example.kb("review", "ex-negative-collides-with-positive-class", "--by", "a model")
    page = visit(build(example), COLLISION)
    expect(page.locator(".eyebrow .kind")).to_have_text("example")
    assert texts(page, ".chips .chip") == [
        *("published", "proved", "Statement: AI-generated", "Proof: AI-generated"),
        "review passed (a model)",
    ]
    page.get_by_text("What these chips mean").click()
    expect(page.get_by_text("origin, not correctness")).to_be_visible()
    assert texts(page, ".label") == ["F1", "F2", "1.1", "1.2", "1.3", "2.1"]
    assert texts(page, "p:has([id='step-1.3']) .ground") == ["F2", "given", "algebra"]
    for ground, label in ("step 1.2", "1.2"), ("F2", "F2"):
        page.locator("a.ground", has_text=ground).first.click()
        expect(page.locator(":target")).to_have_text(label)
    assert len(texts(page, ".depends-on li")) == 2
    expect(page.locator(".used-by")).to_contain_text("Nothing here uses this result yet.")
    expect(page.locator(".tree > p")).to_contain_text("2 results within two steps")
    expect(page.locator(".sources a")).to_have_attribute("href", "https://arxiv.org/abs/1902.09229")
    small = page.locator(".tree svg").bounding_box()["width"]
    page.locator(".tree svg").click(position={"x": 3, "y": 3})
    assert page.locator("dialog svg").bounding_box()["width"] > 1.5 * small
    page.locator("dialog a").first.click()
    expect(page.locator(".used-by")).to_contain_text("A negative collides")


def test_evidence(example, build, visit):
    site = build(example)
    page = visit(site, INFONCE)
    expect(page.locator(".evidence h2 .chip")).to_have_text("supported")
    claims = page.locator(".claim")
    assert [texts(claim, "li a") for claim in claims.all()] == [
        *(["A1", "A4"], ["A2", "A5"], ["A3", "A6"]),
        ["too-low"],
    ]
    expect(claims.nth(1)).to_contain_text("SC2 The log density ratio is the best score.")
    expect(claims.nth(0).locator("li").first).to_contain_text("100,000 paired draws eachholds")
    expect(claims.last).to_contain_text("refuted, as a control should be")
    code = page.locator("#check-A1 pre")
    expect(code).to_be_hidden()
    page.locator("#check-A1 .source summary").click()
    expect(code.locator(".k").first).to_have_text("for")
    assert page.locator(".series").count() == 4
    assert page.locator(".error-bar").count() == 32
    heights = [
        float(y)
        for y in page.locator(".s3 circle").evaluate_all("c => c.map(e => e.cy.baseVal.value)")
    ]
    assert heights == sorted(heights, reverse=True)  # the bound rises
    record = page.get_by_role("link", name="PROV-JSON").get_attribute("href")
    text = site.read(f"notes/theory/{record}")
    entities = json.loads(text)["entity"]
    assert entities.keys() == example.json("prov", "export", "THEORY-320")["entity"].keys()
    assert entities["note:claim"]["prov:value"].startswith("Draw a pair (X, Y)")
    assert len(ProvDocument.deserialize(content=text).records) > 10


def test_what_is_stale_and_which_conditions_are_met(example, build, visit):
    example.kb("review", "THEORY-320", "--by", "a model")
    site = build(example.edit("theory/THEORY-320.md", "Logarithms are natural", "In nats"))
    page = visit(site, INFONCE)
    assert texts(page, ".notice") == [
        "The review is stale: its own text changed.",
        "This evidence is stale: the claim changed since the checks were run.",
    ]
    expect(page.get_by_role("link", name="PROV-JSON")).to_have_count(0)
    assert set(texts(visit(site, "notes/theory/THEORY-001.html"), ".conditions .chip")) == {"met"}
    assert "unmet" in texts(visit(site, "notes/theory/THEORY-321.html"), ".conditions .chip")


def item(id, deps="[]", **fields):
    text = note(
        f"## Statement\n\nOn {id}.\n",
        id=id,
        kind="lemma",
        title=id[4:].title(),
        status="published",
        deps=deps,
        **fields,
    )
    return {f"items/{id}.md": text}


def test_a_library_page_and_what_rests_on_the_unproved(vault, build, visit):
    vault.write(item("lem-base", proved_here="false") | item("lem-a", "lem-base", landmark="true"))
    vault.write(item("lem-b", "lem-a", landmark="true") | item("lem-c", "lem-b") | item("lem-x"))
    vault.write(item("lem-d", "[lem-a, lem-c]", landmark="true"))
    for name, items in ("first", "lem-base"), ("second", "[lem-d, lem-a, lem-b, lem-c]"):
        fields = {"page": name, "title": name, "status": "published", "items": items}
        vault.write({f"library/sets/{name}.md": note("Own words.", **fields, examples="lem-x")})
    site = build(vault)
    page = visit(site, "notes/library/sets/second.html")
    assert texts(page, ".presupposes li") == ["first"]
    assert texts(page, "article > .prose") == ["Own words."]
    assert page.locator(".landmarks a").count() == 3
    assert page.locator(".landmarks .edge").count() == 2
    assert texts(page, ".item .prose") == [f"On lem-{name}." for name in "dabcx"]
    page = visit(site, "notes/items/lem-c.html")
    assert texts(page, ".notice") == ["This rests on Base, which is recorded without proof."]


def test_markdown(vault, build, visit):
    body = """\
Cited[^1], $a_1 * b_2$, $5 and $6, $\\nosuch{x}$, ~~out~~, https://example.org/a_b, DOI:10.1234/x.

$$
x = 1

+ 2
$$

| a | b |
|---|--:|
| [[b\\|*label*]] | `[[b]]` |

> [!warning] Mind *this*
> Inside [[b#Two]].

> [!tip]- Folded
> Hidden.

- [x] done

![[b#Two]]

![[b#^one]] ![[a]] ![[p.gif|40]] ![far](https://example.org/p.png)

```python
def f(): "[[b]]"
```

[^1]: A note.
[^2]: Never cited.
"""
    other = "# One\n\nFirst. ^one\n\n## Two\n\nSecond, see [back][r].\n\n## Three\n\n[r]: a.md\n"
    page = visit(
        build(vault.write({"a.md": body.replace("\n", "\r\n"), "b.md": other, "p.gif": PIXEL})),
        "notes/a.html",
    )
    assert page.locator(".prose math").count() == 2
    assert texts(page, ".latex") == ["$\\nosuch{x}$"]
    assert texts(page, ".display") == ["x=1+2"]
    assert texts(page, "s") == ["out"]
    expect(page.locator(".prose")).to_contain_text("$5 and $6")
    assert [a.get_attribute("href") for a in page.locator(".prose .outside").all()] == [
        *("https://example.org/a_b", "https://doi.org/10.1234/x", "https://example.org/p.png")
    ]
    assert texts(page, "td a em") == ["label"]
    assert texts(page, "td code") == ["[[b]]"]
    expect(page.locator("td").last).to_have_css("text-align", "right")
    assert texts(page, ".callout.caution p") == ["Mind this", "Inside b › Two."]
    expect(page.get_by_text("Hidden.")).to_be_hidden()
    expect(page.get_by_role("checkbox")).to_be_checked()
    assert texts(page, ".embed > :not(.origin)") == ["Two", "Second, see back.", "First."]
    page.locator("img").scroll_into_view_if_needed()
    expect(page.locator("img")).to_have_js_property("naturalWidth", 1)
    assert texts(page, "pre .nf") == ["f"]
    assert texts(page, "pre .s2") == ['"[[b]]"']
    assert [text[:7] for text in texts(page, ".footnotes li")] == ["A note.", "Never c"]
    page.get_by_role("link", name="b › Two").click()
    expect(page.locator("h2:has(:target)")).to_have_text("Two")


HOSTILE = "</title></svg><img src=x onerror=alert(1)>\"'><script>alert(1)</script>{{7*7}}"


def test_hostile_words_stay_text(vault, build, visit):
    quoted = json.dumps(HOSTILE)
    body = f"""\
<script>alert(1)</script><style>body {{ display: none }}</style><iframe src="https://example.org"></iframe>

<p class="chip good" style="position: fixed" onclick="alert(1)">kept <b>bold</b> <img src="//example.org/p.png"></p>

[a](javascript:alert(1)) [b](JaVa&#115;cript:alert(1)) <a href=" java\tscript:alert(1)">c</a> <javascript:alert(1)>

<div><a href="java[[b]]script:alert(1)" title="[[b]]">d</a> &#xfdd0;0&#xfdd1; [[b|<i onclick=alert(1)>e]]</div>

$\\text{{<img src=x onerror=alert(1)>}}$ $\\href{{javascript:alert(1)}}{{f}}$ $\\color{{red" onclick="alert(1)}}g$

```"><script>alert(1)</script>
x
```

```python check=c method='<img src=x onerror=alert(1)>'
expect.plot([1, 2], {{{quoted}: [1, 2]}}, {quoted}, xlabel={quoted})
expect.true(1 < 2, {quoted})
```
"""
    fields = {
        "title": quoted,
        "tags": f"[{quoted}, ../../x]",
        "claims": f"{{{quoted}: x}}",
        "url": "javascript:alert(1)",
    }
    sources = '{references: [{title: t, url: "javascript:alert(1)"}]}'
    vault.write(
        {
            "lem-a.md": note(
                body, kind="lemma", status=quoted, sources=sources, deps="lem-b", **fields
            )
        }
    )
    vault.write({"lem-b.md": note(kind="lemma", title=quoted), "b.md": "[[lem-a]]"})
    vault.write({"kb.toml": f"site.title = {quoted}"}).kb("verify")
    site = build(vault)
    for path in (path for path in site.snapshot() if path.endswith(".html")):
        page = visit(site, path)
        active = (
            "body :is(script, style, iframe, img[src], [onclick], [onerror], [href*='script:' i])"
        )
        assert path == path
        assert page.locator(active).count() == 0
    page = visit(site, "notes/lem-a.html")
    assert texts(page, "h1") == [HOSTILE]
    assert texts(page, ".tag")[0] == HOSTILE
    assert texts(page, ".prose p b")[0] == "bold"
    assert page.locator(".prose > p.chip, .prose > p[style]").count() == 0
    assert texts(page, ".key") == [HOSTILE]
    page.locator(".depends-on a").hover()
    expect(page.get_by_role("tooltip")).to_contain_text(HOSTILE)
    page.keyboard.type("/onerror")
    expect(page.locator(".results b").first).to_have_text(HOSTILE)


def test_home_lists_and_the_worklist(example, build, visit):
    page = visit(build(example), "index.html")
    assert texts(page, ".figure") == ["20", "0 errors", "5"]
    page.locator(".kinds").get_by_role("link", name="LIT").click()
    expect(page.locator(".rows .code")).to_have_text(["LIT-240", "LIT-244", "LIT-251", "LIT-258"])
    for name, total in ("Proposed", 3), ("spectral-methods", 3):
        page.get_by_role("link", name="Browse").click()
        page.get_by_role("link", name=name).click()
        expect(page.locator(".rows li")).to_have_count(total)
    page.get_by_role("link", name="Worklist").click()
    expect(page.locator("section").first).to_contain_text("Ready to promote 1 THEORY-001")


def test_search_previews_and_themes_by_keyboard(example, build, visit):
    page = visit(
        build(example.write({"é #1.md": "Crème brûlée 漢字", "n.md": "[[é #1]] [x](é%20%231.md)"})),
        "notes/n.html",
    )
    page.keyboard.press("Tab")
    expect(page.locator(":focus")).to_have_text("Skip to the content")
    page.locator(".prose a").focus()
    expect(page.get_by_role("tooltip")).to_contain_text("Crème brûlée")
    page.keyboard.press("/")
    for query, first in (
        ("brulee CRE", "é #1"),
        ("漢字", "é #1"),
        ("landmarks hsu", "LIT-251"),
        ("theory-320", "THEORY-320"),
    ):
        page.get_by_role("textbox").fill(query)
        expect(page.locator(".results a").first).to_contain_text(first)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_contain_text("InfoNCE")
    expect(page.locator("body")).to_have_css("background-color", "rgb(253, 252, 250)")
    page.locator(".theme-button").press("Enter")
    expect(page.locator("body")).to_have_css("background-color", "rgb(22, 24, 29)")


def test_no_page_is_wider_than_a_phone(example, build, visit):
    wide = f"${'x + ' * 40}1$\n\n$${'x + ' * 40}1$$\n\n{'| abcdefgh ' * 12}|\n{'|-' * 12}|\n\n{'w' * 99}"
    site = build(example.write({"wide.md": wide}))
    for path in "index.html", "worklist.html", "notes/wide.html", PAPER, INFONCE, COLLISION:
        page = visit(site, path, width=360)
        assert path == path
        assert page.evaluate("document.documentElement.scrollWidth") == 360
