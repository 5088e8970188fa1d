"""What all commands share: finding the vault, usage errors and completion."""

import pytest

import kb


def test_the_vault_is_found_from_anywhere(faulty, tmp_path):
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    expected = faulty.json("lint")
    assert faulty.json("lint", cwd=faulty.root / "theory") == expected
    assert faulty.json("-C", faulty.root, "lint", cwd=elsewhere) == expected
    assert faulty.json("lint", "--vault", faulty.root, cwd=elsewhere) == expected
    assert faulty.json("lint", cwd=elsewhere, env={"KB_VAULT": str(faulty.root)}) == expected
    assert faulty.json("lint", faulty.root, cwd=elsewhere) == expected


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("lint --select brokn-link", "did you mean broken-link?"),
        ("lint gone.md", "there is no note gone.md"),
        ("lint -C gone", "not a folder"),
        ("lint --format xml", "sarif"),
        ("rule retired-premis", "did you mean retired-premise?"),
        ("graph THEORY-070", "did you mean THEORY-007?"),
        ("graph THEORY-7 --relation sorce", "did you mean source?"),
        ("graph THEORY-7 --depth deep", "whole number"),
        ("verify --shard 3/2", "K/N"),
    ],
)
def test_what_cannot_run_exits_2_with_the_next_step(faulty, command, words):
    faulty.transcript(f"""
        $ kb {command}
        [stderr]
        …{words}…
        [exit 2]
    """)


def test_reading_writes_nothing_in_the_vault_and_runs_nothing(vault):
    before = vault.write({"a.md": "```python check=a\nopen('ran', 'w')\n```"}).snapshot()
    vault.kb("lint")
    vault.kb("graph", "a")
    assert vault.snapshot() == before


def test_version_and_completion(faulty):
    faulty.transcript(f"""
        $ kb --version
        kb {kb.__version__}
    """)
    completing = {
        "_KB_COMPLETE": "complete_bash",
        "COMP_WORDS": "kb graph LIT-1",
        "COMP_CWORD": "2",
    }
    assert faulty.kb(env=completing).stdout.split() == ["LIT-114"]
