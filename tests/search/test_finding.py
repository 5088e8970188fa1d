"""Search by words: what is found, in what order, and with which passage."""

import os
import unicodedata
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import note

from kb.search.finding import search


def ids(vault, query, **options):
    return [hit.note.id for hit in search(vault.open(), query, **options).hits]


def write(vault, **texts):
    return vault.write({f"{name}.md": text for name, text in texts.items()})


@pytest.fixture
def few(vault):
    paper = note("Words.", title="Density ratio", status="Active", authors="[Müller]")
    vault.write({"LIT-001.md": paper})
    return write(
        vault,
        a="The ratio of density, at the Café. [link](hidden-path.md)",
        b="Densities. Ratio tests in C++ and harbours.",
        c="Vitamin C and C# -> a harbour.",
    )


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("density ratio", "LIT-001 a b"), ('"density ratio"', "LIT-001"), ('"densities ratio"', ""), ("dens*", "LIT-001 a b"),
        ("dens", ""), ("CAFE", "a"), ("muller", "LIT-001"), ("hidden", ""), ("lit-001", "LIT-001"), ("harbour", "b c"),
        ('"harbour"', "c"), ('"C++"', "b"), ('"c#"', "c"), ('"->"', "c"), ('"C++" nowhere', "b"), ("cafe OR vitamin", "a c"),
        ("ratio cafe OR harbour", "a b"), ("ratio -cafe", "LIT-001 b"), ('ratio -"C++" -muller', "a"), ("-cafe", "a"),
        ("the nowhere", ""), ("OR", ""), ('"', ""),
    ],
)  # fmt: skip
def test_what_a_query_finds(few, query, expected):
    assert sorted(ids(few, query)) == expected.split()


@pytest.mark.parametrize(
    ("text", "query", "marked"),
    [
        ("Łódź, Bodø", "lodz bodo", ["Łódź", "Bodø"]), ("Gauß", "GAUSS", ["Gauß"]), ("GAUSS", "gauß", ["GAUSS"]),
        ("ὁ λόγος", "λογοσ", ["λόγος"]), (unicodedata.normalize("NFD", "un café"), "café", ["café"]), ("ﬁnal", "final", ["ﬁnal"]),
        ("שָׁלוֹם לך", "שלום", ["שָׁלוֹם"]), ("كَتَبَ أحمد", "كتب احمد", ["كَتَبَ", "أحمد"]), ("यह किताब है", "किताब", ["किताब"]),
        ("対照学習は密度比", "密度", ["密度"]), ("ฉันชอบเรียนคณิตศาสตร์มาก", "คณิตศาสตร์", ["คณิตศาสตร์"]), ("행렬은 중요하다", "행렬", ["행렬"]),
        ("Zorn’s lemma", "\"zorn's lemma\"", ["Zorn’s lemma"]), ("the *density*\n> ratio", '"density ratio"', ["density* > ratio"]),
        ("ﾃﾞｰﾀ", "データ", ["データ"]), ("机器\n学习", '"机器学习"', ["机器 学习"]),
        ("two possibilities", "possible", ["possibilities"]), ("hoping", "hope", ["hoping"]), ("estuaries", "estuary", ["estuaries"]),
    ],
)  # fmt: skip
def test_a_word_is_found_however_it_is_spelt_and_shown_as_it_is_written(vault, text, query, marked):
    found = search(write(vault, a=text).open(), query)
    assert [hit.passage.parts[1::2] for hit in found.hits] == [marked]
    assert not found.is_partial


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("कमी", "कम"),
        ("दिन", "दान"),
        ("密度", "度密"),
        ("ข้าว", "ขาว"),
        ("мой", "мои"),
        ("がき", "かき"),
        ("density\n\nratio", '"density ratio"'),
    ],
)
def test_words_that_differ_stay_apart(vault, text, query):
    assert ids(write(vault, a=text), query) == []


@pytest.mark.parametrize(
    ("query", "worse", "better"),
    [
        ("harbour", "old harbours here", "old harbour here"),
        ("harbours", "old harbour here", "old harbours here"),
        ("tide moon", "tide " + "x " * 20 + "moon", "x " * 20 + "moon tide"),
        ("tide moon", "tide " + "x " * 20 + "moon", "x " * 17 + "tide x x x moon"),
        ("tides", "# On tides\n\ntides tides tides", "# Tides\n\nOf the sea."),
        ("tides", "tides " * 9, "# On tides and much else\n\nWords."),
        ("C++", "C C C", "In C++ and other things"),
        ("why do tides follow the moon", "why do the", "tides"),
    ],
)
def test_which_note_comes_first(vault, query, worse, better):
    assert ids(write(vault, a=worse, b=better), query)[0] == "b"


def test_partial_matches_are_given_only_if_no_note_has_all_and_say_so(vault):
    write(vault, a="tides and the moon", b="tides", c="the sun")
    assert vault.json("search", "moon", "tides") | {"notes": 0} == {"notes": 0, "total": 1, "partial": False, "problems": [], "remarks": []}  # fmt: skip
    assert vault.json("search", "moon tides comets")["partial"] is True
    vault.transcript("""
        $ kb search the moon tides comets --format paths
        a.md
        b.md
        [stderr]
        note: no note has all of those words, so these have only some
        $ kb search moon tides --where "id == 'b'" --format paths
        b.md
        [stderr]
        note: no note has all of those words, so these have only some
    """)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=80)
@given(st.text('"*^:-+(){}\\\0 aNEARO\u0301\u00ad') | st.text())
def test_any_text_is_a_query(few, query):
    assert set(ids(few, query)) <= {"a", "b", "c", "LIT-001"}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_hit_gives_the_line_and_heading_of_its_best_passage(vault, newline):
    body = "# Sea\n\nA tide.\n\n```\ntide moon\n```\n\n## Causes\n\nFirst.\nThe **moon** pulls a tide.\n"
    write(vault, a="\ufeff" + f"---\nsite: Fundy\n---\n{body}".replace("\n", newline))
    vault.transcript("""
        $ kb search tide moon
        a  Sea
            First. The moon pulls a tide.
            a.md:15 · Causes
        $ kb search fundy
        a  Sea
            Fundy
            a.md:2
    """)


def test_words_and_options_are_told_apart(vault):
    write(vault, a="tides", b="tides harbour", c="tides, Cold", d=b"tides caf\xe9").transcript("""
        $ kb search tides -harbour -Cold -C . --format paths
        a.md
        [stderr]
        note: kb cannot read d.md; `kb lint` says why
        $ kb search tides --source
        [stderr]
        error: there is no option --source
          help: did you mean --sources? To search for it, put -- before it
        [exit 2]
    """)


def test_a_long_note_has_a_short_snippet(vault):
    (hit,) = write(vault, a="hay " * 200_000 + "needle " + "hay " * 99).json("search", "needle")[
        "notes"
    ]
    assert hit["matches"] == ["needle"]
    assert len(hit["snippet"]) < 200


def test_source_texts_are_searched_when_asked_for_and_give_a_page(vault):
    vault.write(
        {
            "LIT-001.md": note(status="Active", text="p.txt"),
            "p.txt": "One.\fA quok-\nka here, well-\nknown.\fThree.",
        }
    )
    vault.write({"LIT-002.md": note(status="Active", text="gone.txt")})
    assert ids(vault, "quokka") == []
    vault.transcript("""
        $ kb search quokka --sources
        LIT-001  [Active]  LIT-001
            A quokka here, wellknown.
            p.txt · page 2
        [stderr]
        note: the source of LIT-002 was not searched: gone.txt is not a file in the vault
    """)
    assert ids(vault, '"well-known"', sources=True) == ["LIT-001"]
    assert ids(
        vault.write({"p.txt": "Wombats.", "gone.txt": "quokka"}), "quokka", sources=True
    ) == ["LIT-002"]
    assert ids(vault, "quokka") == []


def test_the_index_follows_the_notes_and_survives_damage(few, monkeypatch):
    assert ids(few, "cafe") == ["a"]
    (few.root / "a.md").rename(few.root / "z.md")
    assert ids(write(few, c="a cafe"), "cafe") == ["c", "z"]
    (index,) = Path(os.environ["KB_CACHE_DIR"]).glob("*.sqlite")
    index.write_bytes(b"junk" * 999)
    assert ids(few, "cafe") == ["c", "z"]
    monkeypatch.setenv("KB_CACHE_DIR", str(few.root / "b.md" / "x"))
    assert ids(few, "cafe") == ["c", "z"]
