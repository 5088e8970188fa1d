"""Temporary codes get their numbers from `kb mv --number`."""


def test_temporary_codes_are_numbered_after_a_merge(example):
    first = example.json("new", "lit", "A", "--temporary", "--set", "date=2026-01-01")["id"]
    second = example.json("new", "lit", "B", "--temporary", "--set", f"extends={first}")["id"]
    before = example.snapshot()
    assert "+extends: LIT-259" in example.kb("mv", "--number", "--dry-run").stdout
    assert example.snapshot() == before
    assert example.json("mv", "--number")["ids"] == {first: "LIT-259", second: "LIT-260"}
    assert example.open().find(second).id == "LIT-260"
    assert example.findings() == []
