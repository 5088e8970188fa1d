"""Which entries `kb add` takes for one work."""

import pytest
from sample_papers import added
from support import note

from kb.edit.new_notes import choose_kind
from kb.edit.plan import Plan
from kb.edit.transaction import apply
from kb.exchange.adding import add_papers
from kb.exchange.inputs import read_files


def entry(key, fields):
    fields = {"title": "Rope work", "author": "Roe, Kim", "year": 2001} | fields
    type = fields.pop("type", "article")
    return f"@{type}{{{key}, " + ", ".join(f"{n}={{{v}}}" for n, v in fields.items() if v) + "}\n"


def add(vault, *entries):
    vault.write({"../r.bib": "".join(entries)})
    plan = Plan(vault.open())
    papers = list(read_files([vault.root / "../r.bib"]))
    added = add_papers(plan, choose_kind(plan.vault, "lit"), papers, {})
    apply(plan)
    return added


LONG = {"title": "Rope work is all you need"}
BOOK, CHAPTER = {"type": "book"}, {"type": "incollection", "doi": "10.1000/book"}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (BOOK | {"volume": 1}, BOOK | {"volume": 2}),
        (BOOK, BOOK | {"volume": 2}),
        (BOOK, BOOK | {"edition": "Second"}),
        (BOOK | {"volume": 1, "doi": "10.1000/set"}, BOOK | {"volume": 2, "doi": "10.1000/set"}),
        ({"subtitle": "Knots"}, {"subtitle": "Splices"}),
        ({"author": "Oliver, Ann"}, {"author": "Li, Wei"}),
        ({"author": "Zhang, Li"}, {"author": "Li, Wei"}),
        ({"author": "Wang, Wei"}, {"author": "Wang, Wen"}),
        ({"author": "Roe, K. and Ames, A."}, {"author": "Roe, K. and Bell, B."}),
        ({"journal": "Sail", "year": 2001}, {"journal": "Sail", "year": 2002}),
        ({"journal": "Sail", "pages": "1--9"}, {"journal": "Sail", "pages": "70--79"}),
        ({"type": "phdthesis"}, {"journal": "Sail"}),
        ({"doi": "10.1000/a"}, {"doi": "10.1000/b"}),
        (BOOK | {"note": "Vol. 1"}, BOOK | {"note": "Vol. 2"}),
        ({"eprint": "0101.00001"}, {"eprint": "0101.00001", "title": "Erratum: Rope work"}),
        ({"type": "incollection"}, {"type": "incollection"}),
        ({"howpublished": r"\url{https://a.example}"}, {"howpublished": "https://b.example"}),
        ({"version": "1.1"}, {"version": "11"}),
        ({"month": "January"}, {"month": "06"}),
        ({"journal": "Nature"}, {"journal": "Nature Physics"}),
        ({"author": "World Health Organization"}, {"author": "World Trade Organization"}),
        (CHAPTER, CHAPTER | {"title": "Sail work"}),
        (BOOK | {"doi": "10.1000/book"}, CHAPTER | {"subtitle": "An introduction"}),
        ({"doi": "10.1000/a", "author": ""}, {"doi": "10.1000/a", "author": "", "title": "Knots"}),
        (CHAPTER, CHAPTER | {"author": "Bell, Bo"}),
        (BOOK | {"doi": "10.1000/book"}, CHAPTER | {"title": "Knots"}),
        ({"author": "", "url": "https://a.example"}, {"author": "", "url": "https://b.example"}),
    ],
)
def test_distinct_works_are_added_and_each_is_found_again(vault, one, other):
    entries = entry("a", one), entry("b", other)
    first, second = add(vault, *entries)
    assert second.is_new
    assert second.resembles == [first.note]
    assert [again.note.id for again in add(vault, *entries)] == ["LIT-001", "LIT-002"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({}, {"title": "{ROPE} Work.", "author": "K. Roe"}),
        (
            {"journal": "arXiv preprint arXiv:1701.00001", "year": 2023},
            {"journal": "Sail", "year": 2018},
        ),
        ({"journal": "Journal of Sailing Research"}, {"journal": "J. Sail. Res."}),
        (
            LONG | {"booktitle": "KNOTS", "pages": "7--9"},
            LONG | {"booktitle": "Rope Days", "pages": 7},
        ),
        (
            LONG | {"booktitle": "Advances in Rope Systems"},
            LONG | {"booktitle": "Advances in Rope Systems 30, Oslo"},
        ),
        (BOOK | {"isbn": "0262035618"}, BOOK | {"isbn": "978-0-262-03561-3"}),
        ({"author": "Van der Röe, Kim"}, {"author": "Roee, Kim van der"}),
        ({"eprint": "2001.00001"}, {"title": "Renamed", "note": "arXiv:2001.00001v2 [cs]"}),
        ({"doi": "10.1000/a", "journal": "J. Sail."}, {"doi": "10.1000/A", "journal": "Sail"}),
        ({"title": "Rope work: Knots"}, {"subtitle": "Knots"}),
        (BOOK | {"edition": "2nd"}, BOOK | {"edition": "Second"}),
    ],
)
def test_one_work_is_added_once(vault, one, other):
    assert not add(vault, entry("a", one), entry("b", other))[1].is_new


def test_an_arxiv_id_that_is_only_mentioned_is_not_the_entrys_own(vault):
    rebuttal = {"title": "A reply", "note": "Comment on arXiv:2001.00001"}
    _, second = add(vault, entry("a", {"eprint": "2001.00001"}), entry("b", rebuttal))
    assert second.is_new
    assert "arxiv" not in second.note.parsed.fields


def test_a_note_without_its_subtitle_or_edition_is_found_by_its_citekey(vault):
    vault.write({"LIT-001.md": note(title="Rope work", authors="Kim Roe", year=2001, citekey="a")})
    assert not add(vault, entry("a", BOOK | {"subtitle": "Knots", "edition": 2}))[0].is_new


def test_every_remark_is_kept(vault):
    (added,) = add(
        vault,
        "@misc{a, title={T}, annote={One}, annotation={two}, annote={three}, comment-me={four}}",
    )
    assert added.note.parsed.text("annotation") == "One two three"
    assert added.note.parsed.text("comment") == "four"


def test_the_output_says_what_a_paper_resembles_and_what_differs(vault):
    entries = entry("a", {}), entry("b", {"year": 2009}), entry("c", {"annote": "Dull."})
    vault.write({"../r.bib": "".join(entries)})
    vault.transcript("""
        $ kb add ../r.bib
        literature/LIT-001.md  added  Rope work
        literature/LIT-002.md  added  Rope work  (resembles LIT-001)
        literature/LIT-001.md  already there; filled in annotation  Rope work
        [stderr]
        note: these fields differ from the entries being added, and were not changed:
          literature/LIT-001.md: citekey is a, and the entry has c
        note: a new paper is Proposed until `kb promote IDS` puts it in force
    """)


def test_a_citekey_that_was_cited_before_its_paper_came_is_pointed_out(vault):
    vault.write({"n.md": "[@a]", "../r.bib": entry("a", {})})
    vault.transcript("""
        $ kb add ../r.bib
        literature/LIT-001.md  added  Rope work
        [stderr]
        note: these citekeys were cited already, so check that each means its new note:
          n.md:1: @a is now Rope work
        …
    """)


ARTICLE = "@article{roe, title={How ropes fail under load}, author={Roe, A}, year=2019, journal={Rope}, volume=3, pages={10--19}}"


@pytest.mark.parametrize("slip", [("ropes", "cords"), ("2019", "2020"), ("10--", "11--"), ("Roe, A", "Rowe, A")])  # fmt: skip
def test_an_article_with_one_corrected_detail_is_already_there(vault, slip):
    added(vault, ARTICLE)
    assert len(added(vault, ARTICLE.replace(*slip))) == 1


def test_another_article_under_the_same_key_is_added(vault):
    added(vault, ARTICLE)
    assert len(added(vault, ARTICLE.replace("ropes", "cords").replace("10--", "11--"))) == 2
