"""Notes as people write them, read alike by lint, the graph, mv and the site."""

import re

import pytest
from support import note

from kb.parse.note import parse_text

LINK = "[x](b.md)"


@pytest.mark.parametrize(
    ("body", "title"),
    [
        ("Words.\n\n### References\n", "a"),
        ("Words.\n\n# References\n", "a"),
        ("## First\n\n# Second\n", "a"),
        ("> # Quoted\n", "a"),
        ("$$x$$\n\n# References\n", "a"),
        ("\n\n# Tides\n\n# References\n", "Tides"),
        ("Tides\n=====\n", "Tides"),
        ("<!-- c -->\n![](b.png) #tag [[up]]\n\n# Tides {#t .wide}\n", "Tides"),
    ],
)
def test_only_a_leading_top_heading_is_the_title(vault, body, title):
    assert vault.write({"a.md": body}).open().notes[0].title == title


BODIES_WITH_A_LINK = [
    f"From US$5 (see {LINK}) to US$6.",
    f"$5, $6/$7, {LINK}, A$8, B$9 and ($2y$), ($3z$).",
    f"5$/kg {LINK} or 6$/kg",
    "[for $5](b.md) or US$6",
    f"$$\na\n\nb\n$$ where {LINK} and\n\n$$\nc\n$$\n",
    f"$$\na\n+ b\n$$ so {LINK} $$c$$\n",
    f"We have $$\na_1\n\nb\n$$\n\n{LINK}\n\n$$\nc\n$$\n",
    f"$$\n\nThe mark above is left over. {LINK}\n\n$$\nc\n$$\n",
    f"- Pizza $$\n- {LINK} $$\n",
    f"!!! note\n\n    See {LINK}.\n",
    f'Text\n???+ tip "More"\n\t{LINK}\n',
    f'=== "Tab"\n\n    !!! warning\n\n        - {LINK}\n',
    f"- item\n\n    !!! note\n        {LINK}\n",
    '<a href="b.md#top">x</a>',
    "<div>\n<a class=c HREF='b.md'>x</a>\n</div>",
    "[[b#Of [i] and [[c|d]]|x]]",
    f"| a |\n|---|\n| one | {LINK} |",
    f"It costs $5. Set `$KEY`, see {LINK} and run `go`.",
    f"Was $$, now 20% off at {LINK}, so $$.",
    f'<figure markdown="span">\n  {LINK}\n</figure>',
    f"::: {{.content-hidden when-format='pdf'}}\n{LINK}\n:::",
    f"::: {{.content-visible when-format='pdf'}}\n{LINK}\n:::",
    f"::: hidden\n```\n::: x\n```\n<hr>\n:::\n\n{LINK}",
    f"[Small, {LINK}]{{.smallcaps}}",
]
BODIES_WITHOUT_A_LINK = [
    f"\\begin{{equation}}\ng = {LINK}\n\\end{{equation}}",
    f"Text \\begin{{align*}}\na\n\n- {LINK[:3]}(c)\n\\end{{align*}} more",
    f"> \\[\n> {LINK}\n> \\]",
    f"$f{LINK}$ and $\\pm$3",
    f"!!! note\n\n        {LINK}\n",
    f"```\n!!! note\n\n    {LINK}\n```",
    '<div>\n<!-- <a href="b.md">x</a> -->\n</div>',
    f"{{/* {LINK} */}}",
    f"::: {{.content-hidden}}\n::: inner\n:::\n{LINK}\n:::\n",
]


@pytest.mark.parametrize("body", BODIES_WITH_A_LINK)
def test_a_link_counts_everywhere(vault, body):
    vault.write({"a.md": body, "b.md": "## Of [i] and [[c|d]]", "c.md": ""})
    assert ("a", "mentions", "b") in vault.edges()
    assert vault.findings(select=["broken-anchor"]) == []
    assert re.search(r'<a[^>]* href="../notes/b.html', vault.article("a"))
    assert vault.kb("mv", "b", "moved").returncode == 0
    assert vault.read("a.md") == body.replace("b.md", "moved.md").replace("[[b", "[[moved")


@pytest.mark.parametrize("body", BODIES_WITHOUT_A_LINK)
def test_no_link_counts_in_math_code_or_comments(vault, body):
    vault.write({"a.md": body, "b.md": ""})
    assert vault.edges() == set()
    assert vault.findings() == []
    assert "b.html" not in vault.article("a")


@pytest.mark.parametrize(
    ("body", "formulas", "words"),
    [
        ("US$5 or US$6, and ($2y$)", 1, "US$5 or US$6"),
        ("10$^3$ at $\\sim$5", 2, " at "),
        ("$$\na\n$$ then *words*\n\nand\n\n$$\nb\n$$", 2, "then <em>words</em>"),
        ("\\begin{equation}\na\n\\end{equation}\nafter", 1, "after"),
        ("| a |\n|---|\n| $\\|x\\|$ | lost words |", 1, "lost words"),
        ('!!! tip "A *title*"\n\n    $x$\n\nafter', 1, "A <em>title</em>"),
    ],
)
def test_the_site_typesets_what_the_indexer_takes_for_math(vault, body, formulas, words):
    html = vault.write({"a.md": body}).article("a")
    assert html.count("<math") == formulas
    assert words in html


def test_a_long_formula_is_part_of_the_claim():
    one, other = (parse_text(f"## Claim\n\nIt is\n\n$$\na\n\n{x}\n$$\n") for x in "bc")
    assert one.claimed_prose_digest != other.claimed_prose_digest


@pytest.mark.parametrize(
    ("row", "is_reported"),
    [
        ("| rank |S| | two |", True),
        ("| `a|b` | two |", True),
        ("one | [[b|label]]", True),
        ("| a \\| b | two |", False),
        ("| one | two | |", False),
        ("| one | two | <!-- c --> ^id", False),
        ("| one %% a|b %% | two |", False),
    ],
)
def test_a_row_with_more_cells_than_its_header_is_reported(vault, row, is_reported):
    vault.write({"a.md": f"> | a | b |\n> |---|---|\n> {row}\n", "b.md": ""})
    expected = [("long-table-row", "a.md", 3)] if is_reported else []
    assert vault.findings() == expected


def test_html_is_reported_only_where_it_plainly_names_a_file(vault):
    html = '<img src="gone.png"> <img src="../a.png"> <a href="/blog/">b</a> <a href="next.html">n</a> <a href="#x">x</a> <img src="{{ x }}.png">'
    assert [f.target for f in vault.write({"a.md": html, "a.png": ""}).lint()] == ["gone.png"]


def test_attributes_give_ids_and_no_tags(vault):
    body = '## A { #a }\n## B {: #b .c}\n## C {.w #c k="#no"} ##\nD {#d}\n---\n![](b.png){#fig-e}\n\n```{r}\n#| label: tbl-f\n```\n'
    links = " ".join(f"[x](#{id})" for id in ("a", "b", "c", "d", "fig-e", "tbl-f"))
    parsed = vault.write({"a.md": body + links, "b.png": ""}).open().notes[0].parsed
    assert [heading.text for heading in parsed.headings] == ["A", "B", "C", "D"]
    assert parsed.tags == ()
    assert vault.findings() == []
    assert "{" not in vault.article("a")


@pytest.mark.parametrize(
    ("text", "cited", "unknown"),
    [
        ("As @roe2019’s study and -@Roe2019: so.", ["roe"], []),
        ("[-@roe2019; see @{odd..key}, p. 3]", ["odd", "roe"], []),
        ("Mail kim@roe2019.org, x.com/@roe2019, \\@roe2019, `@roe2019`", [], []),
        ("Thanks @octocat, @dev2020 and (@good).", [], []),
        ("[@fig-map; @tbl:x; @Sec-intro] [@vid-a]\n\n![](roe.md){#vid-a}", ["roe"], []),
        ("By @roe2018, and [@nobody].", [], ["roe2018", "nobody"]),
        ("By @roe2019 and @zhang1999, thanks @kim.", ["roe"], ["zhang1999"]),
    ],
)
def test_pandoc_citations(vault, text, cited, unknown):
    vault.write(
        {"a.md": text, "roe.md": note(citekey="roe2019"), "odd.md": note(citekey="odd..key")}
    )
    assert sorted(target for *_, target in vault.edges()) == cited
    assert [finding.target for finding in vault.lint()] == unknown


def test_a_caption_may_cite(vault):
    vault.write({"a.md": "![See [[b]] and @roe](p.png)\n", "b.md": "", "p.png": ""})
    vault.write({"LIT-001.md": note(status="Active", citekey="roe")})
    assert {target for _, _, target in vault.edges()} == {"b", "LIT-001"}
    assert "p.png" in vault.article("a")
    assert vault.kb("mv", "b.md", "c.md").returncode == 0
    assert vault.kb("mv", "p.png", "q.png").returncode == 0
    assert vault.read("a.md") == "![See [[c]] and @roe](q.png)\n"
