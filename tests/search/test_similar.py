"""Notes that are alike: `kb similar`, close titles, and mentions without a link."""

import random

import pytest
from support import note

import kb


@pytest.fixture
def sea(vault):
    return vault.write(
        {
            "tides.md": "# Tides\n\nThe moon raises tides in estuaries. [[laplace]]",
            "estuary.md": "# An estuary\n\nIts tide follows the moon.",
            "orbits.md": "# Orbits\n\nSee [[laplace]].",
            "laplace.md": "# Laplace\n\nAn astronomer.",
            "bread.md": "# Bread\n\nFlour and water.",
        }
    )


def test_it_says_why_each_note_is_near_and_marks_the_linked(sea):
    sea.transcript("""
        $ kb similar tides
        estuary  An estuary
            words: tides, estuaries, moon
        orbits  Orbits
            words: laplace · shared links: laplace
        laplace  Laplace  (linked)
            words: laplace
        $ kb similar tides --unlinked --where "id != 'estuary'" --format paths
        orbits.md
        $ kb similar --text "Watering flour" --format paths
        bread.md
        $ kb similar
        [stderr]
        error: give either a note's id or some text
          help: --duplicates needs neither
        [exit 2]
    """)


def test_shared_citations_count_where_no_word_is_shared(vault):
    links = "[](x.md) [](y.md)"
    vault.write(
        {"a.md": links, "b.md": "[](x.md)", "c.md": links, "x.md": "", "y.md": "", "d.md": ""}
    )
    near = kb.open_vault(vault.root).similar("a")
    assert [(row.id, row.citations) for row in near] == [("c", ["y", "x"]), ("b", ["x"])]
    assert [row.id for row in kb.open_vault(vault.root).similar("x")] == ["y"]


def test_duplicates_are_found_through_small_edits_and_not_through_a_template(vault):
    chance = random.Random(0)

    def prose(count):
        return [f"w{chance.randrange(5_000)}" for _ in range(count)]

    template, texts = prose(100), {}
    for number in range(30):
        words = texts[f"n{number:02}"] = template + prose(200)
        if number < 10:
            texts[f"n{number:02}-copy"] = [w if chance.random() < 0.98 else "other" for w in words]
    vault.write({f"{name}.md": " ".join(words) for name, words in texts.items()})
    vault.write({"empty.md": "", "void.md": ""})
    pairs = [(pair.first.id, pair.second.id) for pair in kb.open_vault(vault.root).duplicates()]
    assert sorted(pairs) == [(f"n{number:02}-copy", f"n{number:02}") for number in range(10)]


def test_copies_are_each_paired_with_the_first(vault):
    vault.write({f"{name}.md": "# Tides\n\nShort." for name in "abc"})
    vault.transcript("""
        $ kb similar --duplicates
        100%  a  b  Tides
        100%  a  c  Tides
    """)


@pytest.mark.parametrize(
    ("title", "is_close"),
    [
        ("The tide of an estuary in winter", True), ("Winter tides in estuaries, revisited", True), ("Łódź canals", True),
        ("Tides", False), ("Lecture 8 on tides, waves, storms, floods, dikes and dunes", False), ("Summer tides in lakes", False),
    ],
)  # fmt: skip
def test_a_new_note_with_a_close_title_is_mentioned(vault, title, is_close):
    vault.write({"a.md": note(title="Tides in winter estuaries", aliases="[Lodz canal]")})
    vault.write({"b.md": "# Lecture 7 on tides, waves, storms, floods, dikes and dunes"})
    notices = kb.open_vault(vault.root).new(None, title, dry_run=True).notices
    assert [list(notice.lines) for notice in notices] == [
        ["a  Tides in winter estuaries"]
    ] * is_close


def test_a_new_paper_with_a_close_title_is_mentioned(vault):
    vault.write(
        {
            "a.md": "# Tides in winter estuaries",
            "../r.bib": "@misc{k, title={Winter estuary tides}}",
        }
    )
    assert "a  Tides in winter estuaries" in vault.kb("add", "../r.bib").stderr


def test_show_lists_the_notes_that_name_it_without_a_link(vault):
    vault.write({"t.md": note("Spring tides.", title="Spring tides", aliases="[Marée]")})
    others = {
        "alias": "First.\n\nUne grande maree arrive.", "title": "# Coast\n\nAt spring\ntides it floods.",
        "linked": "Spring tides, as in [[t]].", "code": "`spring tides`\n\n<!-- spring tides -->", "apart": "In spring. Tides rise.",
        "address": "See https://example.org/maree now.",
    }  # fmt: skip
    vault.write({f"{name}.md": text for name, text in others.items()})
    assert vault.kb("show", "t").stdout.endswith(
        "Named without a link\n  alias  alias.md:3\n    Une grande maree arrive.\n"
        "  title  title.md:3\n    At spring tides it floods.\n"
    )
