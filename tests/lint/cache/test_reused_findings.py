"""After any run of edits, a lint that reuses findings equals one that starts afresh."""

import random

import pytest
from random_edits import CONFIG, edit_at_random
from support import note

from kb.lint import running
from kb.lint.cache import refresh
from kb.lint.engine import lint
from kb.vault import pool
from kb.vault.vault import with_unsaved


def afresh(vault):
    return lint(vault, vault.notes)


@pytest.mark.parametrize("seed", range(8))
def test_reused_findings_equal_fresh_ones(vault, seed):
    vault.write({"kb.toml": CONFIG})
    rules = set()
    for path, text in edit_at_random(random.Random(seed), 150):
        (vault.root / path).unlink() if text is None else vault.write({path: text})
        expected = afresh(vault.open())
        assert vault.lint() == expected
        rules |= {finding.rule for finding in expected}
    assert len(rules) > 12


@pytest.mark.parametrize("seed", range(4))
def test_a_revised_vault_equals_one_that_is_read_anew(vault, seed):
    def edges(opened):
        return [(n.id, c.relation, c.target.id) for n in opened.notes for c in opened.edges_from(n)]

    revised = vault.write({"kb.toml": CONFIG}).open()
    for path, text in edit_at_random(random.Random(seed), 150):
        (vault.root / path).unlink() if text is None else vault.write({path: text})
        anew = vault.open()
        is_edit = text is not None and path in revised
        revised = with_unsaved(revised, {path: text}) if is_edit else vault.open()
        assert afresh(revised) == afresh(anew)
        assert edges(revised) == edges(anew)


def test_an_edit_runs_the_rules_only_near_it(vault, monkeypatch):
    vault.write({"a.md": "[[b#H]]", "b.md": "# H", "c.md": "[[d]]", "LIT-1.md": note(status="x")})
    assert [finding.path for finding in vault.lint()] == ["LIT-1.md", "c.md"]
    checked = []

    def spy(rules, opened, note):
        checked.append(note.path)
        return running.check_note(rules, opened, note)

    monkeypatch.setattr(refresh, "check_note", spy)
    assert [f.path for f in vault.write({"b.md": "# G"}).lint()] == ["LIT-1.md", "a.md", "c.md"]
    assert checked == ["a.md", "b.md"]
    checked.clear()
    assert [f.path for f in vault.write({"d.md": ""}).lint()] == ["LIT-1.md", "a.md"]
    assert checked == ["c.md", "d.md"]


@pytest.mark.skipif(not pool.can_fork(), reason="only a forked worker shares the work")
def test_workers_find_what_one_process_does(vault, monkeypatch):
    monkeypatch.setattr(refresh, "_NOTES_A_WORKER", 2)
    monkeypatch.setattr(refresh, "_NOTES_A_JOB", 3)
    monkeypatch.setattr(pool, "usable_cores", lambda: 3)
    vault.write({"kb.toml": CONFIG, "z.md": "[a](.hidden)"})
    vault.write({path: text for path, text in edit_at_random(random.Random(1), 30) if text})
    for _ in range(2):
        assert vault.lint() == afresh(vault.open()) != []
        vault.write({".hidden": ""})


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


def test_a_choice_of_rules_does_not_evict_a_full_run(vault, monkeypatch):
    expected = vault.write({"a.md": "[[b]]"}).lint()
    lint(vault.open(), select=["broken-anchor"])
    monkeypatch.setattr(refresh, "check_note", lambda *_: pytest.fail("a note was checked again"))
    assert vault.lint() == expected
