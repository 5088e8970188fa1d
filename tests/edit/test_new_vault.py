"""`kb init`."""

import tomllib

from support import PROJECT, Folder, note


def test_init_overwrites_nothing(vault):
    assert vault.kb("init", "notes").returncode == 0
    assert vault.kb("lint", "-C", "notes").returncode == 0
    before = vault.write({"notes/kb.toml": "# mine"}).snapshot()
    vault.transcript("""
        $ kb init notes
        [stderr]
        error: kb.toml exists already, and kb overwrites nothing
        [exit 2]

        $ kb init --example notes
        [stderr]
        error: kb.toml exists already, and kb overwrites nothing
        [exit 2]
    """)
    assert vault.snapshot() == before


def test_init_writes_the_example(vault):
    vault.kb("init", "--example")
    assert vault.snapshot() == Folder(PROJECT / "vault").snapshot()


def test_init_sees_a_decision_log_and_new_follows_its_style(vault):
    statuses = ["Approved on Monday", "Superceded by [x](0001-x.md)", "Mulling (since May)"]
    vault.write(
        {
            f"doc/adr/000{n}-x.md": f"# {n}. X\n\n## Status\n\n{status}\n"
            for n, status in enumerate(statuses, 1)
        }
    )
    vault.write({"2026-10-14.md": note(status="draft")}).kb("init")
    kind = tomllib.loads(vault.read("kb.toml"))["kinds"]["ADR"]
    assert kind["in_force"][-1] == "Approved"
    assert kind["retired"][-1] == "Superceded"
    assert kind["pending"][-1] == "Mulling"
    assert vault.json("new", "adr", "Buy a café")["path"] == "doc/adr/0004-buy-a-cafe.md"
    assert vault.json("mv", "ADR-1", "ADR-9")["moved"] == {"doc/adr/0001-x.md": "doc/adr/0009-x.md"}
    assert vault.findings() == []


def test_init_knows_a_log_whose_statuses_are_optional(vault):
    body = "# Use X\n\n## Decision Outcome\n"
    vault.write({"log/0001-x.md": body, "log/0002-y.md": note(body, status="on hold")}).kb("init")
    assert [(n.id, n.status) for n in vault.open().notes] == [
        ("ADR-001", "Accepted"),
        ("ADR-002", "On hold"),
    ]
    assert vault.findings() == []
