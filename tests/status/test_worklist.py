"""`kb next`: which notes hold others back."""

from support import note


def test_blockers_are_ranked_by_what_each_alone_holds_back(vault):
    sources = ["LIT-1", "LIT-2", "[LIT-2, LIT-4]", "[LIT-1, LIT-3]", "[LIT-1, LIT-3]", "LIT-4"]
    vault.write(
        {"kb.toml": 'kinds.THEORY.promote_when = [{ rule = "all(s.in_force for s in source)" }]'}
    )
    vault.write(
        {f"LIT-{n}.md": note(status="Active" if n == 4 else "Unfetched") for n in (1, 2, 3, 4)}
    )
    vault.write(
        {
            f"THEORY-{n}.md": note(status="Proposed", source=source)
            for n, source in enumerate(sources, 1)
        }
    )
    work = vault.json("next")
    assert [(b["id"], b["blocks"]) for b in work["blockers"]] == [
        ("LIT-002", ["THEORY-002", "THEORY-003"]),
        ("LIT-001", ["THEORY-001"]),
        ("LIT-003", []),
    ]
    assert [entry["id"] for entry in work["ready"]] == ["THEORY-006"]
    assert vault.findings() == []


def test_a_blocker_is_not_alone_while_another_rule_is_unmet(vault):
    rules = "\n- rule: all(s.in_force for s in source)\n- rule: verified"
    vault.write(
        {
            "LIT-1.md": note(status="Unfetched"),
            "THEORY-1.md": note(status="Proposed", source="LIT-1", promote_when=rules),
        }
    )
    assert [
        (b["id"], b["blocks"], b["blocks_with_others"]) for b in vault.json("next")["blockers"]
    ] == [("LIT-001", [], ["THEORY-001"])]
