"""The Python API's writes. docs/api.md, which the tests run, covers its reads."""

from pathlib import Path

import pytest
from support import block, note

import kb


def test_a_notes_life(vault):
    kb.init(vault.root)
    vault.write({"../r.bib": "@misc{roe, title={Rope}}\n@misc{bell, title={Knots}}"})
    base = kb.open_vault(vault.root)
    rope, knots = (paper.note for paper in base.add(vault.root / "../r.bib").notes)
    made = base.new("theory", "Rope floats", fields={"source": rope, "tags": ["sea", "rope"]})
    claim = base[made.id]
    assert claim.tags == ["sea", "rope"]
    assert base.promote([rope, knots]).written
    assert base.promote(claim, force=True, because="It does.").status == "Active"
    assert base.review(claim, by="me").verdict == "pass"
    assert [
        row.id for row in base.supersede(rope, knots, because="Newer.", repoint=True).repointed
    ] == [made.id]
    assert base.move(knots, "LIT-9").ids == {"LIT-002": "LIT-009"}
    assert base.show(claim).premises == ["LIT-009"]
    assert base.status(claim, "Rejected", because="It sinks.").notes[0].was == "Active"
    assert base.list(kind="lit", sort="-id", fields="retired").notes[0]["retired"] is False
    assert base.site(vault.root / "../site").notes == 3
    assert base.lint() == []


def test_a_dry_run_writes_nothing(vault):
    base = kb.open_vault(vault.write({"a.md": "[b](B.md)", "b.md": ""}).root)
    before = vault.snapshot()
    assert "+[b](b.md)" in base.fix(dry_run=True).diff
    assert "rename to c.md" in base.move("b", "c", dry_run=True).diff
    assert not base.new(title="Tides", dry_run=True).written
    assert vault.snapshot() == before


def test_a_write_sees_what_another_program_has_changed(vault):
    base = kb.open_vault(vault.write({"LIT-001.md": note(status="Active")}).root)
    vault.write({"LIT-002.md": note(status="Active")})
    assert base.new("lit", "Third").id == "LIT-003"
    assert len(base) == 3


def test_a_refusal_is_a_result_and_a_failure_is_an_error(vault):
    vault.write({"LIT-001.md": note(status="Proposed", promote_when="[Someone reads it.]")})
    base = kb.open_vault(vault.root)
    assert base.promote("LIT-1").is_refused
    with pytest.raises(kb.KbError, match="no note LIT-7"):
        base.promote("LIT-7")


def test_a_note_may_be_given_in_any_way_from_any_folder(vault, monkeypatch):
    base = kb.open_vault(vault.write({"sub/a.md": "[x](gone.md)", "b.md": ""}).root)
    monkeypatch.chdir(vault.root / "sub")
    for name in base["a"], "sub/a.md", Path("sub/a.md"), vault.root / "sub/a.md":
        assert name in base
        assert base.show(name).id == "sub/a"
    assert [finding.span.line for finding in base.lint("sub")] == [1]
    assert base.move("b.md", Path("other/c.md")).moved == {"b.md": "other/c.md"}


def test_fields_keep_their_values(vault):
    base = kb.open_vault(vault.root)
    fields = {"aliases": ["Hello, world"], "mark": "[draft]", "extra": {"size": 1.5}}
    made = base[base.new(title="A", fields=fields).id]
    assert {name: field.value for name, field in made.parsed.fields.items()} == fields | {
        "extra": {"size": "1.5"}
    }
    with pytest.raises(kb.KbError, match="cannot hold"):
        base.new(title="B", fields={"tags": {"a"}})


def test_an_empty_list_of_notes_runs_no_check(vault):
    base = kb.open_vault(vault.write({"a.md": block("check=c", "assert 1 < 2")}).root)
    assert base.verify([]) == []


@pytest.mark.parametrize(
    ("method", "arguments"),
    [("list", {"limit": -1}), ("graph", {"direction": "up"}), ("graph", {"depth": "all"}), ("verify", {"jobs": 0})],
)  # fmt: skip
def test_a_wrong_argument_is_an_error(vault, method, arguments):
    with pytest.raises(kb.KbError):
        getattr(kb.open_vault(vault.root), method)(**arguments)
