import shutil
import subprocess

import pytest
from support import note


@pytest.fixture
def tower(vault):
    return vault.write(
        {
            "LIT-001.md": note(status="Active"),
            "LIT-002.md": note("LIT-004", status="Proposed", extends="LIT-1"),
            "LIT-003.md": note(status="Active", title="'a | <b>'", extends="\n- LIT-1"),
            "LIT-004.md": note("LIT-001", status="Active", extends="LIT-3"),
            "diary.md": "\nLIT-002",
            "alone.md": "",
        }
    )


def test_by_distance_and_in_force_first(tower):
    assert [(n["id"], n["distance"]) for n in tower.json("impact", "LIT-1")["notes"]] == [
        ("LIT-003", 1),
        ("LIT-002", 1),
        ("LIT-004", 2),
    ]
    assert tower.kb("impact", "LIT-4").stdout == "Nothing rests on LIT-004.\n"


def test_why_prefers_premises(tower):
    expected = "LIT-004 rests on LIT-001, in 2 steps:\n  LIT-004 —extends→ LIT-003  LIT-004.md:3\n  LIT-003 —extends→ LIT-001  LIT-003.md:5\n"
    assert (
        tower.kb("why", "LIT-4", "LIT-1").stdout
        == tower.kb("why", "LIT-1", "LIT-4").stdout
        == expected
    )
    assert [
        (hop["relation"], hop["line"]) for hop in tower.json("why", "diary", "LIT-1")["hops"]
    ] == [("mentions", 2), ("extends", 3)]
    assert tower.kb("why", "alone", "LIT-1").returncode == 1


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_branchs_impact(tower):
    def git(*arguments):
        subprocess.run(
            ["git", "-c", "user.name=t", "-c", "user.email=t@example.org", *arguments],
            cwd=tower.root.parent,
            check=True,
            capture_output=True,
        )

    (
        git("init", "-b", "main"),
        git("add", "vault"),
        git("commit", "-m", "a"),
        git("switch", "-c", "topic"),
    )
    (tower.root / "LIT-001.md").unlink()
    git("commit", "-am", "b")
    text = tower.write({"new é.md": ""}).kb("impact", "--since", "main").stdout
    assert "new é and LIT-001.md (deleted).\n\n3 notes rest on these changes" in text
    assert "| LIT-003 | Active | a \\| \\<b\\> | 1 | LIT-1 |" in text
    assert tower.kb("impact", "--since", "--output=x").returncode == 2
