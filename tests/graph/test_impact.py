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
    tower.transcript("""
        $ kb impact LIT-4
        Nothing rests on LIT-004.
    """)


def test_why_prefers_premises(tower):
    tower.transcript("""
        $ kb why LIT-4 LIT-1
        LIT-004 rests on LIT-001, in 2 steps:
          LIT-004 —extends→ LIT-003  LIT-004.md:3
          LIT-003 —extends→ LIT-001  LIT-003.md:5

        $ kb why LIT-1 LIT-4
        LIT-004 rests on LIT-001, in 2 steps:
          LIT-004 —extends→ LIT-003  LIT-004.md:3
          LIT-003 —extends→ LIT-001  LIT-003.md:5

        $ kb why alone LIT-1
        No chain of links joins alone and LIT-001.
        [exit 1]
    """)
    hops = tower.json("why", "diary", "LIT-1")["hops"]
    assert [(hop["relation"], hop["line"]) for hop in hops] == [("mentions", 2), ("extends", 3)]


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_branchs_impact(tower):
    def git(*arguments):
        subprocess.run(
            ["git", "-c", "user.name=t", "-c", "user.email=t@example.org", *arguments],
            cwd=tower.root.parent,
            check=True,
            capture_output=True,
        )

    git("init", "-b", "main")
    git("add", "vault")
    git("commit", "-m", "a")
    git("switch", "-c", "topic")
    (tower.root / "LIT-001.md").unlink()
    git("commit", "-am", "b")
    tower.write({"new é.md": ""})
    tower.transcript(r"""
        $ kb impact --since main
        ### Notes changed since main

        new é and LIT-001.md (deleted).

        3 notes rest on these changes: 2 directly, and 2 in force.

        | Note | Status | Title | Steps | Through |
        |---|---|---|---|---|
        | LIT-003 | Active | a \| \<b\> | 1 | LIT-1 |
        | LIT-002 | Proposed | LIT-002 | 1 | LIT-1 |
        | LIT-004 | Active | LIT-004 | 2 | LIT-003 |

        $ kb impact --since --output=x
        [stderr]
        error: git cannot compare the branch with that ref: …
          help: in CI, fetch the whole history
        [exit 2]
    """)
