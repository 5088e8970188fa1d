from datetime import date

import pytest
from support import note

OK = "<!-- kb-ok: retired-mention LIT-001 — history -->"


@pytest.fixture
def findings(vault):
    def run(text, **options):
        vault.write(
            {
                "LIT-001.md": note(status="Rejected"),
                "LIT-002.md": note(status="Rejected"),
                "a.md": text,
            }
        )
        return [(rule, line) for rule, _, line in vault.findings(**options)]

    return run


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{OK}\nx\nLIT-1\n\nLIT-1", [("retired-mention", 5)]),
        (f"LIT-1\n{OK}\n\n<!-- other -->\n\n- a\n\n- LIT-1", [("retired-mention", 1)]),
        (f"{OK}\nLIT-1 LIT-2", [("retired-mention", 2)]),
        (f"x\nLIT-1 {OK}\n\nLIT-1", [("retired-mention", 4)]),
        (f"{OK}\n# Heading\nLIT-1", [("unused-acknowledgement", 1), ("retired-mention", 3)]),
        ("LIT-1\n\n<!-- kb-ok-file: retired-mention lit-1 -- why -->\n\nLIT-1", []),
        ("<!--\n  KB-OK: Retired-Mention [[LIT-1]]\n  - why\n-->\nLIT-1", []),
        ("<!-- kb-ok: unwritten-note my next - note — soon -->\n[[My next - note#Part]]", []),
        (f"```\n{OK}\n```\nLIT-1", [("retired-mention", 4)]),
        (
            "<!-- kb-ok: retired-mention LIT-1 -->\nLIT-1",
            [("bad-acknowledgement", 1), ("retired-mention", 2)],
        ),
        ("<!-- kb-ok: retird-mention LIT-1 — x -->", [("bad-acknowledgement", 1)]),
        (
            "<!-- kb-ok: retired-mention LIT-1 until 03/04/2099 — x -->\nLIT-1",
            [("bad-acknowledgement", 1), ("retired-mention", 2)],
        ),
        (
            "---\n# kb-ok: retired-mention LIT-1 — x\nup:\n- '[[LIT-1]]'\ndown: '[[LIT-1]]'\n---\n",
            [("retired-mention", 5)],
        ),
    ],
)
def test_scope_and_form(findings, text, expected):
    assert findings(text) == expected


def test_the_last_day_is_included(findings):
    text = "<!-- kb-ok: retired-mention LIT-1 until 1 June 2027 — x -->\nLIT-1"
    assert findings(text, today=date(2027, 6, 1)) == []
    assert findings(text, today=date(2027, 6, 2)) == [("retired-mention", 2)]


def test_selecting_rules_does_not_make_one_look_unused(findings):
    assert findings(f"{OK}\nLIT-1", ignore=["retired-mention"]) == []
    assert findings(f"{OK}\nLIT-1\n\n{OK}\nx", select=["unused-acknowledgement"]) == [
        ("unused-acknowledgement", 4)
    ]
