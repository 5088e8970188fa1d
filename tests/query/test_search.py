import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import note

from kb.query.search import search
from kb.vault import cache


@pytest.fixture
def found(vault, monkeypatch):
    monkeypatch.setattr(cache, "SETTLING_NS", 0)
    vault.write(
        {
            "a.md": "The ratio of density, at the Café. [link](hidden-path.md)",
            "LIT-001.md": note(
                "Words.", title="Density ratio", status="Active", authors="[Müller]"
            ),
            "cjk.md": "対照学習は密度比を推定する。λόγος",
        }
    )
    return lambda query: [hit.note.id for hit in search(vault.open(), query)[0]]


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("density ratio", ["LIT-001", "a"]), ('"density ratio"', ["LIT-001"]), ("dens*", ["LIT-001", "a"]), ("dens", []),
        ("CAFE", ["a"]), ("muller", ["LIT-001"]), ("密度", ["cjk"]), ("度密", []), ("λογος", ["cjk"]), ("hidden", []), ("ratio NOT cafe", []),
    ],
)  # fmt: skip
def test_queries(found, query, ids):
    assert found(query) == ids


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(st.text('"*^:-+(){}\\\0 aNEARO') | st.text())
def test_any_text_is_a_query(found, query):
    assert set(found(query)) <= {"a", "LIT-001", "cjk"}


def test_the_index_follows_the_notes_and_survives_damage(vault, found, monkeypatch):
    assert found("cafe") == ["a"]
    (vault.root / "a.md").rename(vault.root / "b.md")
    vault.write({"cjk.md": "a cafe"})
    assert found("cafe") == ["cjk", "b"]
    (index,) = Path(os.environ["KB_CACHE_DIR"]).glob("*.sqlite")
    index.write_bytes(b"junk" * 999)
    assert found("cafe") == ["cjk", "b"]
    monkeypatch.setenv("KB_CACHE_DIR", str(vault.root / "b.md" / "x"))
    assert found("cafe") == ["cjk", "b"]


def test_snippets_and_filters(vault, found):
    (hit,) = vault.json("search", "密度")["notes"]
    assert hit["snippet"] == "対照学習は密度比を推定する。λογος"
    assert hit["matches"] == ["密度"]
    vault.transcript("""
        $ kb search -density --kind plain --format paths
        a.md
    """)


@pytest.mark.parametrize(
    ("query", "marked"),
    [("needle", "needle"), ("heading hay", "hay"), ("heading", "Heading"), ("密度", "密度")],
)
def test_a_long_note_has_a_short_snippet_with_its_match_marked(vault, query, marked):
    vault.write({"a.md": note("hay " * 30_000 + "needle 密度比", title="Heading")})
    (hit,), _ = search(vault.open(), query)
    assert hit.parts[1] == marked
    assert len(hit.snippet) < 200


def test_a_long_note_gets_a_snippet_too(vault):
    (hit,) = vault.write({"a.md": "filler " * 9_000 + "the kernel here " * 9}).json(
        "search", "kernel"
    )["notes"]
    assert hit["matches"][0] == "kernel"
    assert len(hit["snippet"]) < 220
