"""The Python API's writes. docs/api.md, which the tests run, covers its reads."""

import pytest
from support import note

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
