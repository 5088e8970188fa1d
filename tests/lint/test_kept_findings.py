"""Lint runs its rules again wherever a change reaches, and nowhere else."""

from datetime import date

import pytest
from support import note

from kb.lint import running
from kb.lint.engine import lint
from kb.vault.vault import with_unsaved


@pytest.fixture
def checked(monkeypatch):
    """The paths of the notes whose rules have run."""
    paths, check_note = [], running.check_note

    def spy(rules, opened, note):
        paths.append(note.path)
        return check_note(rules, opened, note)

    monkeypatch.setattr(running, "check_note", spy)
    return paths


def test_an_edit_runs_the_rules_only_near_it(vault, checked):
    vault.write({"a.md": "[[b#H]]", "b.md": "# H", "c.md": "[[d]]", "LIT-1.md": note(status="x")})
    assert [finding.path for finding in vault.lint()] == ["LIT-1.md", "c.md"]
    checked.clear()
    assert [f.path for f in vault.write({"b.md": "# G"}).lint()] == ["LIT-1.md", "a.md", "c.md"]
    assert checked == ["a.md", "b.md"]
    checked.clear()
    assert [f.path for f in vault.write({"d.md": ""}).lint()] == ["LIT-1.md", "a.md"]
    assert checked == ["c.md", "d.md"]


@pytest.mark.parametrize(
    ("added", "rechecked"),
    [
        ("unrelated.md", []),
        ("kiln.md", ["markdown.md"]),
        ("sub/quartz.md", ["quartz.md", "resolved.md"]),
        ("porcelain.md", ["slip.md"]),
        ("glaze.png", ["image.md"]),
    ],
)
def test_a_new_name_rechecks_only_the_links_that_could_mean_it(vault, checked, added, rechecked):
    links = {"markdown": "[a](kiln.md)", "slip": "[[porcelian]]", "image": "![[glaze.png]]"}
    links |= {"resolved": "[[quartz]]", "quartz": ""}
    vault.write({f"{name}.md": text for name, text in links.items()}).lint()
    checked.clear()
    vault.write({added: ""}).lint()
    assert [path for path in checked if path != added] == rechecked


def test_a_planned_write_leaves_the_kept_findings_alone(vault, checked):
    vault.write({"a.md": "[[b]]", "b.md": ""}).lint()
    assert lint(with_unsaved(vault.open(), {"b.md": "[[gone]]"})) != []
    checked.clear()
    assert vault.lint() == checked == []


def test_an_acknowledgement_ends_though_no_file_changes(vault, checked):
    vault.write({"a.md": "<!-- kb-ok: unwritten-note b until 2030-01-02 — soon -->\n[[b]]"})
    days = [2, 1, 3, 4, 2]
    assert [len(vault.lint(today=date(2030, 1, day))) for day in days] == [0, 0, 1, 1, 0]
    assert len(checked) == 3


def test_a_cycle_that_splits_in_two_is_reported_twice(vault):
    rests_on = {1: "[LIT-2]", 2: "[LIT-1, LIT-3]", 3: "[LIT-4]", 4: "[LIT-3, LIT-1]"}
    vault.write({f"LIT-{n}.md": note(status="Active", extends=to) for n, to in rests_on.items()})
    assert len(vault.lint(select=["premise-cycle"])) == 1
    assert len(vault.edit("LIT-2.md", ", LIT-3", "").lint(select=["premise-cycle"])) == 2


def test_dropping_a_converse_clears_the_finding_in_the_note_that_it_named(vault):
    vault.write(
        {
            "kb.toml": 'kinds.ADR.fields.extended_by = { refers_to = ["ADR"], converse_of = "extends" }',
            "ADR-1.md": note(status="Proposed", extended_by="ADR-2"),
            "ADR-2.md": note(status="Active"),
        }
    )
    assert vault.findings() == [("unsettled-premise", "ADR-2.md", 2)]
    assert vault.write({"ADR-1.md": note(status="Proposed")}).findings() == []


def test_a_file_is_linted_only_while_it_is_no_source_text(vault):
    vault.write({"LIT-1.md": note(status="Active"), "paper.md": "[x](gone.md)"})
    assert vault.findings() == [("broken-link", "paper.md", 1)]
    assert vault.write({"LIT-1.md": note(status="Active", text="paper.md")}).findings() == []


@pytest.mark.parametrize("place", ["../outside.txt", ".hidden/a.txt", "skipped/a.txt"])
def test_a_file_that_kb_does_not_list_comes_and_goes(vault, place):
    link = "![[a.txt]]" if place.startswith("skipped") else f"[a]({place})"
    vault.write({"kb.toml": 'exclude = ["skipped/"]', "skipped/b.txt": "", "n.md": link})
    assert len(vault.lint()) == 1
    assert vault.write({place: ""}).lint() == []
    (vault.root / place).unlink()
    assert len(vault.lint()) == 1


def test_links_lead_to_the_latest_version_through_runs_of_edits(vault):
    texts = {"a.md": "[[b]]", "b.md": "[[c]]", "c.md": "[[a]]", "d.md": "[[b]] [[c]]"}
    revised = vault.write(texts).open()
    for number, path in enumerate(["a.md", "a.md", "a.md", "b.md", "b.md", "c.md", "a.md"]):
        revised = with_unsaved(revised, {path: f"{texts[path]} {number}"})
        targets = [c.target for source in revised.notes for c in revised.edges_from(source)]
        assert targets == [revised.at(f"{name}.md") for name in "bcabc"]


def test_a_choice_of_rules_does_not_evict_a_full_run(vault, checked):
    expected = vault.write({"a.md": "[[b]]"}).lint()
    lint(vault.open(), select=["broken-anchor"])
    checked.clear()
    assert vault.lint() == expected
    assert checked == []
