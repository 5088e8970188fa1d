"""Notes as people write them, read alike by lint, the graph, mv and the site."""

import re

import pytest
from support import note

from kb.parse.note import parse_text

LINK = "[x](b.md)"


def page(vault, name):
    """Build the site, and return the HTML of the article on the page of the note `name`."""
    assert vault.kb("site", "../site").returncode == 0
    html = vault.read(f"../site/notes/{name}.html")
    return html.partition("<article")[2].partition("</article>")[0]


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
    assert re.search(r'<a[^>]* href="../notes/b.html', page(vault, "a"))
    assert vault.kb("mv", "b", "moved").returncode == 0
    assert vault.read("a.md") == body.replace("b.md", "moved.md").replace("[[b", "[[moved")


@pytest.mark.parametrize("body", BODIES_WITHOUT_A_LINK)
def test_no_link_counts_in_math_code_or_comments(vault, body):
    vault.write({"a.md": body, "b.md": ""})
    assert vault.edges() == set()
    assert vault.findings() == []
    assert "b.html" not in page(vault, "a")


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
    html = page(vault.write({"a.md": body}), "a")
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
    assert "{" not in page(vault, "a")


def test_tags_keep_their_marks_and_emoji():
    tags = ("गणित", "re\u0301seau", "stage/🌿", "👩\u200d🔬", "👍🏽", "می\u200cرود")
    assert parse_text(" ".join(f"#{tag}," for tag in tags) + " #é’s #️⃣").tags == (*tags, "é")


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


def test_zettel_ids(vault):
    links = "[[20240102153000]] [[202401021531#H]] [[21a3]] [[20240102]] [[intro]]"
    vault.write(
        {
            "20240102153000 Tides.md": "",
            "sub/202401021531-winds.md": "# H",
            "c.md": note(id="21a3"),
            "20240102 Meeting.md": note(id="intro"),
            "a.md": links,
        }
    )
    assert len(vault.edges()) == 3
    assert [finding.target for finding in vault.lint()] == ["20240102", "intro"]
    vault.kb("mv", "20240102153000", "20240102153000 Spring tides")
    assert vault.read("a.md") == links
    vault.kb("mv", "20240102153000", "Tides")
    assert vault.read("a.md").startswith("[[Tides]]")


def test_a_plain_note_can_be_named_by_a_timestamp(vault):
    vault.write({"kb.toml": 'plain_name = "%Y%m%d%H%M {title}"'})
    paths = [vault.json("new", "--plain", title)["path"] for title in ("100% tides", "Winds")]
    assert re.fullmatch(r"\d{12} 100% tides.md", paths[0])
    assert paths[0][:12] < paths[1][:12]
    assert "kb.toml:1" in vault.write({"kb.toml": 'plain_name = "a/{titel}"'}).kb("list").stderr


def test_other_extensions_are_read_once_configured(vault):
    vault.write(
        {
            "a.qmd": "[x](b.Rmd) [[b]] [y](gone.qmd)",
            "b.Rmd": "",
            "old/c.mdx": "",
            ".gitignore": "old/\nd.qmd",
            "d.qmd": "[x](y.md)",
        }
    )
    unread = vault.kb("lint")
    assert unread.returncode == 2
    assert "only 1 .qmd file and 1 .rmd file" in unread.stderr
    assert "did not read" in vault.write({"b.md": "twin"}).kb("lint").stderr
    vault.kb("init")
    assert [note.id for note in vault.open().notes] == ["a", "b.Rmd", "b"]
    assert vault.findings() == [("broken-link", "a.qmd", 1)]
    assert "b.Rmd.html" in page(vault, "a")
    vault.kb("mv", "b.Rmd", "e")
    assert vault.read("a.qmd") == "[x](e.Rmd) [[b]] [y](gone.qmd)"


def test_an_empty_vault_does_not_pass_in_silence(vault):
    assert "there is no .md file" in vault.kb("lint").stderr


def test_init_knows_a_log_whose_statuses_are_optional(vault):
    body = "# Use X\n\n## Decision Outcome\n"
    vault.write({"log/0001-x.md": body, "log/0002-y.md": note(body, status="on hold")}).kb("init")
    assert [(n.id, n.status) for n in vault.open().notes] == [
        ("ADR-001", "Accepted"),
        ("ADR-002", "On hold"),
    ]
    assert vault.findings() == []


@pytest.mark.parametrize(
    "body",
    [
        "It costs $5. Set `$KEY` <!-- SECRET --> and run `go`.",
        "It costs $5 <!-- SECRET, or 4$ SECRET --> now.",
        "- item\n\n  ::: {.content-hidden}\n  SECRET\n  :::",
        "> ::: content-hidden\n> SECRET\n> :::",
        '::: {#a .content-hidden when-format="html"}\nSECRET\n:::',
        '::: {.content-hidden unless-format="pdf"}\nSECRET\n:::',
        '::: {.content-visible when-profile="teacher"}\nSECRET\n:::',
        "::: {.content-hidden}\n```\n:::\n```\nSECRET\n:::",
        "<hr>\n::: {.content-hidden}\nSECRET\n:::",
        "Words [SECRET [b](b.md) [@c]]{.content-hidden} and more.",
    ],
)
def test_hidden_words_stay_off_the_site(vault, body):
    html = page(vault.write({"a.md": f"{body}\n\nPUBLIC\n", "b.md": ""}), "a")
    assert "SECRET" not in html
    assert "PUBLIC" in html


def test_a_caption_may_cite(vault):
    vault.write({"a.md": "![See [[b]] and @roe](p.png)\n", "b.md": "", "p.png": ""})
    vault.write({"LIT-001.md": note(status="Active", citekey="roe")})
    assert {target for _, _, target in vault.edges()} == {"b", "LIT-001"}
    assert "p.png" in page(vault, "a")
    assert vault.kb("mv", "b.md", "c.md").returncode == 0
    assert vault.kb("mv", "p.png", "q.png").returncode == 0
    assert vault.read("a.md") == "![See [[c]] and @roe](q.png)\n"


def test_tags_keep_the_punctuation_within_words():
    assert parse_text("#コーヒー・豆 #col·lecció #תנ״ך").tags == (
        "コーヒー・豆",
        "col·lecció",
        "תנ״ך",
    )
