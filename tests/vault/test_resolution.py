import unicodedata

import pytest
from support import note

from kb.parse.note import parse_text
from kb.vault.anchors import Anchors

FILES = {
    "top.md": "", "a/top.md": "", "a/near.md": "", "b/near.md": "", "b/deep/only.md": "", "x/twin.md": "", "y/z/twin.md": "",
    "release 2.1.md": "", "release 2.md": "", "boat-repair.md": "", "trips/alps.md": "", "files/plan.png": "",
    unicodedata.normalize("NFD", "Crème.md"): "", "../outside.tf": "",
    "lit/LIT-007-slug.md": note(status="Active", formerly="[LIT-tmpab123]", aliases="[The Paper, only]"),
}  # fmt: skip


@pytest.mark.parametrize(
    ("link", "target", "rule"),
    [
        ("[[top]]", "top", None),
        ("[x](top.md)", "a/top", None),
        ("[x](/top.md)", "top", None),
        ("[[near]]", "a/near", None),
        ("[[../b/near]]", "b/near", None),
        ("[[ONLY.md]]", "b/deep/only", None),
        ("[[deep/only]]", "b/deep/only", None),
        ("[x](only)", "b/deep/only", None),
        ("[[release 2.1]]", "release 2.1", None),
        ("[[crème]]", unicodedata.normalize("NFD", "Crème"), None),
        ("[x](../Cr%C3%A8me.md)", unicodedata.normalize("NFD", "Crème"), None),
        ("[[lit-7]]", "LIT-007", None),
        ("[[the paper]]", "LIT-007", None),
        ("LIT-tmpab123", "LIT-007", None),
        ("LIT-0007", "LIT-007", None),
        ("[[gone]]\n\n[gone]: ../top.md", "top", None),
        ("[[twin]]", "x/twin", "ambiguous-link"),
        ("[x](../Top.md)", "top", "link-case"),
        ("[x](./only.md)", None, "broken-link"),
        ("[[eep/only]]", None, "unwritten-note"),
        ("[[boat]]", None, "unwritten-note"),
        ("[[trips]]", None, "unwritten-note"),
        ("[[plan]]", None, "unwritten-note"),
        ("![[plan.png|20]] [[plan.png#page=3]]", None, None),
        ("![[gone.png]]", None, "broken-link"),
        ("[x](../../outside.tf)", None, None),
        ("[x](../../gone.tf)", None, "broken-link"),
        ("LIT-8", None, "unknown-code"),
        ("ADR-1, ISO-8601, LIT 7, [[ARXIV-2008.10150]]", None, None),
    ],
)
def test_a_link(vault, link, target, rule):
    vault.write(FILES | {"a/from.md": link})
    assert vault.edges() == ({("a/from", "mentions", target)} if target else set())
    assert vault.findings() == ([(rule, "a/from.md", 1)] if rule else [])


def test_a_wikilink_in_another_case_still_starts_from_the_root(vault):
    vault.write({"top.md": "", "a/top.md": "", "a/from.md": "[[Top]]"})
    assert vault.edges() == {("a/from", "mentions", "top")}


def test_of_two_notes_with_one_citekey_the_first_keeps_it(vault):
    paper = note(status="Active", citekey="tosh2021")
    vault.write({"LIT-001.md": paper, "LIT-002.md": paper, "a.md": "[@tosh2021]"})
    assert vault.edges() == {("a", "mentions", "LIT-001")}


@pytest.mark.parametrize(
    "value",
    [
        "LIT-7",
        "lit-007",
        "LIT-tmpab123",
        "The Paper",
        '"[[LIT-007|x]]"',
        "[[LIT-007-slug]]",
        '"[LIT-007](lit/LIT-007-slug.md)"',
        "[LIT-7, LIT-007]",
    ],
)
def test_a_reference_gives_one_edge(vault, value):
    vault.write(FILES | {"NOTE-1.md": note(status="Read", Paper=value)})
    assert vault.edges() == {("NOTE-001", "paper", "LIT-007")}
    assert vault.findings() == []


@pytest.mark.parametrize(
    ("name", "text", "id"),
    [
        ("THEORY-319-redundancy.md", "", "THEORY-319"),
        ("theory-1.md", note(status="Active"), "THEORY-001"),
        ("sub/question-1.md", "", "sub/question-1"),
        ("NOTE-2026-10-14.md", "", "NOTE-2026-10-14"),
        ("items/thm-x.md", note(kind="theorem"), "thm-x"),
        ("items/ex-wife.md", "", "items/ex-wife"),
        ("book.md", note(page=12), "book"),
    ],
)
def test_ids(vault, name, text, id):
    assert vault.write({name: text}).open().notes[0].id == id


def test_titles_and_tags(vault):
    vault.write(
        {
            "a.md": note("# H\n#c #A", title="T", tags="a, #b"),
            "b.md": note("## H", tags='"#x #y"'),
            "c.md": "",
            "LIT-1.md": "# LIT-1: P",
        }
    )
    assert [(n.title, n.tags) for n in vault.open().notes] == [
        ("P", []),
        ("T", ["a", "c"]),
        ("b", ["x", "y"]),
        ("c", []),
    ]


def test_anchors():
    anchors = Anchors(
        parse_text(
            "# What's new?\n## Front/rear\n# 🔧 Tools\n## Same\n## Same\n## C# 1.1\nx ^Blk\n\n<p id='Own'>\n"
        )
    )
    found = [
        "whats-new",
        "what's NEW",
        "Front rear",
        "frontrear",
        "-tools",
        "same-1",
        "Tools#Same",
        "C# 1.1",
        "c-11",
        "^blk",
        "Own",
    ]
    missing = ["whats", "same-2", "Tools#Front/rear", "Same#Tools", "^own", "blk", "1.1"]
    assert [fragment for fragment in found + missing if fragment in anchors] == found


def test_a_section_ends_at_the_next_heading_of_its_level():
    anchors = Anchors(parse_text("## One\n### Proof\n## Two\n### Remark\n"))
    fragments = ["One#Proof", "One#Two", "One#Remark", "Two#Remark"]
    assert [fragment for fragment in fragments if fragment in anchors] == [
        "One#Proof",
        "Two#Remark",
    ]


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
