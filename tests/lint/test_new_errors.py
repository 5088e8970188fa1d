"""A write reports the lint errors that it introduces, and no others."""

import pytest
from support import note

NOTES = {
    "LIT-001.md": note(status="Active"),
    "LIT-002.md": note(status="Active"),
    "LIT-003.md": note(status="Proposed"),
    "THEORY-001.md": note("[old](gone.md)", status="Active", source="[LIT-001, LIT-099]"),
    "THEORY-002.md": note(status="Proposed", source="LIT-002"),
    "kb.toml": """
[rules.unread]
where = 'in_force and kind == "THEORY" and any(not s.cited_by("paper") for s in source)'
message = "its source is unread"
severity = "error"
""",
}


def errors_in(vault):
    return {(f.rule, f.path) for f in vault.lint() if f.severity == "error"}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("promote THEORY-2", {("unread", "THEORY-002.md")}),
        ("status LIT-1 Rejected --because No.", {("retired-premise", "THEORY-001.md")}),
        ("supersede LIT-1 LIT-2 --because Newer.", {("retired-premise", "THEORY-001.md")}),
        ("supersede LIT-1 LIT-2 --because Newer. --repoint", set()),
        ("new theory Tides", {("missing-field", "THEORY-003.md")}),
        ("promote LIT-3", set()),
    ],
)
def test_the_report_is_what_lint_then_finds(vault, line, expected):
    before = errors_in(vault.write(NOTES))
    for options in ["--dry-run"], []:
        reported = vault.json(*line.split(), *options)["new_errors"]
        assert {(error["rule"], error["path"]) for error in reported} == expected
    assert errors_in(vault) - before == expected


def test_an_error_that_moves_with_its_note_is_not_new(vault):
    assert vault.write(NOTES).json("mv", "THEORY-1", "THEORY-9")["new_errors"] == []


def test_a_person_is_told(vault):
    vault.write(NOTES)
    vault.transcript("""
        $ kb promote THEORY-2
        THEORY-002: Proposed → Active
        [stderr]
        note: this adds 1 error to what `kb lint` finds:
          THEORY-002.md:3: its source is unread [unread]
    """)


def test_a_mistake_in_a_rule_does_not_stop_a_write(vault):
    vault.write({"kb.toml": "[rules.x]\nwhere = '('\nmessage = 'm'"})
    vault.transcript("""
        $ kb new --plain Tides
        Tides.md
        [stderr]
        note: kb could not lint this change: kb.toml:2: rules.x.where: at character 1: invalid expression: …
    """)


def test_an_error_in_the_baseline_is_not_reported(vault):
    vault.write(NOTES).edit("LIT-001.md", "Active", "Rejected").kb("lint", "--write-baseline")
    vault.edit("LIT-001.md", "Rejected", "Active")
    assert vault.json("status", "LIT-1", "Rejected", "--because", "No.")["new_errors"] == []
