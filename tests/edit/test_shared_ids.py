"""Two branches that each took LIT-002."""

import subprocess

import pytest
from support import note


def branch(side, name):
    return {
        name: note(f"# LIT-002: Paper of {side}\n", status="Active"),
        f"{side}.md": note("As LIT-002 and [[LIT-002]] show.\n"),
        f"{side}-link.md": f"[LIT-002]({name})",
        f"NOTE-{len(side)}.md": note(status="Read", paper="LIT-002"),
    }


def two_branches(vault, left, right):
    vault.git("init", "-b", "main").commit({"kb.toml": ""})
    vault.git("checkout", "-b", "left").commit(branch("left", left))
    return vault.git("checkout", "main").commit(branch("right", right))


def cited_titles(vault):
    opened = vault.open()
    return {
        each.id: {citation.target.title for citation in opened.edges_from(each)}
        for each in opened.notes
        if opened.edges_from(each)
    }


EACH_ITS_OWN = {
    **{id: {"Paper of left"} for id in ("left", "left-link", "NOTE-004")},
    **{id: {"Paper of right"} for id in ("right", "right-link", "NOTE-005")},
}


@pytest.mark.parametrize("side", ["left", "right"])
def test_history_says_which_paper_each_citation_means(vault, side):
    two_branches(vault, "LIT-002-left.md", "LIT-002-right.md").git("merge", "left")
    assert vault.json("mv", f"LIT-002-{side}.md", "LIT-3")["ambiguous"] == []
    assert cited_titles(vault) == EACH_ITS_OWN
    assert vault.findings() == []


@pytest.mark.parametrize("path", ["LIT-002.md", "LIT-002-b.md"])
def test_in_the_middle_of_a_merge_of_two_files_with_one_name(vault, path):
    with pytest.raises(subprocess.CalledProcessError):
        two_branches(vault, "LIT-002.md", "LIT-002.md").git("merge", "left")
    assert "unresolved merge conflict" in vault.kb("mv", "LIT-2", "LIT-3").stderr
    left, right = (branch(side, "LIT-002.md")["LIT-002.md"] for side in ("left", "right"))
    vault.write({"LIT-002.md": left, "LIT-002-b.md": right}).git("add", "-A")
    assert vault.json("mv", path, "LIT-3")["ambiguous"] == []
    assert cited_titles(vault) == EACH_ITS_OWN


def test_a_citation_written_after_the_merge_is_left_and_listed(vault):
    two_branches(vault, "LIT-002-left.md", "LIT-002-right.md").git("merge", "left")
    vault.commit({"later.md": "LIT-002"}).write({"unsaved.md": "\n[[LIT-2]]", "a.py": "# lit-2"})
    result = vault.json("mv", "LIT-002-left.md", "LIT-3")
    assert [mention["path"] for mention in result["mentions"]] == ["a.py"]
    assert result["ambiguous"] == [
        {"path": "later.md", "line": 1, "text": "LIT-002"},
        {"path": "unsaved.md", "line": 2, "text": "LIT-2"},
    ]
    assert vault.read("later.md") == "LIT-002"


def test_without_history_only_links_to_the_file_follow(vault):
    vault.write(branch("left", "LIT-002-left.md") | branch("right", "LIT-002-right.md"))
    vault.write({"a.md": "[LIT-002](LIT-002-left.md) [LIT-002](LIT-002-right.md)"})
    vault.transcript("""
        $ kb mv LIT-002-left.md LIT-3
        LIT-002-left.md → LIT-003-left.md
        Rewrote 3 files.
        [stderr]
        note: 4 citations of an id that several files had could mean any of them. Each is left as it is, so check it:
          NOTE-4.md:3: LIT-002
          NOTE-5.md:3: LIT-002
          left.md:3: LIT-002
          right.md:3: LIT-002
    """)
    assert vault.read("a.md") == "[LIT-003](LIT-003-left.md) [LIT-002](LIT-002-right.md)"
    assert vault.read("left.md") == vault.read("right.md") == branch("left", "")["left.md"]


@pytest.mark.parametrize(
    "command",
    [
        ["mv", "LIT-2", "LIT-3"],
        ["new", "note", "N", "--set", "paper=LIT-002-right.md"],
        ["status", "LIT-2", "Rejected", "--because", "x"],
    ],
)
def test_a_write_does_not_guess_between_them(vault, command):
    vault.write(branch("left", "LIT-002-left.md") | branch("right", "LIT-002-right.md"))
    before = vault.snapshot()
    assert "is the id of LIT-002-left.md and LIT-002-right.md" in vault.kb(*command).stderr
    assert vault.snapshot() == before
