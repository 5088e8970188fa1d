import re
import textwrap

import pytest
from support import note

from kb.lint.registry import all_rules

ACTIVE, REJECTED = note(status="Active"), note(status="Rejected")


def write_example(vault, manual, heading):
    example = re.search(rf"(?ms)^{heading}:\n\n(.*?)(?=^\S|\Z)", manual)
    _, *parts = re.split(r"(?m)^==> (.*) <==\n?", textwrap.dedent(example[1]))
    for name, text in zip(parts[::2], parts[1::2], strict=True):
        old, renamed, new = name.partition(" is now ")
        if renamed:
            (vault.root / old).rename(vault.root / new)
        else:
            vault.write({name: text})


@pytest.mark.parametrize(
    "rule", [r for r in all_rules().values() if "Wrong:" in r.manual], ids=lambda r: r.name
)
def test_the_examples_in_a_rules_manual(vault, rule):
    write_example(vault, rule.manual, "Wrong")
    assert rule.name in [finding.rule for finding in vault.lint()]
    if "Right:" in rule.manual:
        write_example(vault, rule.manual, "Right")
        assert vault.findings() == []


def test_a_finding_says_where_why_and_what_next(vault):
    vault.write(
        {
            "LIT-090.md": note(status="Superseded", superseded_by="LIT-100"),
            "LIT-100.md": note(status="Superseded", superseded_by="LIT-114"),
            "LIT-114.md": ACTIVE,
            "THEORY-007.md": note(
                "LIT-090 shows it.", status="Active", source="\n- LIT-114\n- LIT-090"
            ),
        }
    )
    (finding,) = vault.lint()
    assert finding.span.line == 5
    assert finding.span.column == 3
    assert finding.span.end_column == 10
    assert finding.message == "rests on LIT-090, which is Superseded"
    assert finding.help == "LIT-090 was superseded by LIT-100, and that by LIT-114"


@pytest.mark.parametrize(
    "files",
    [
        {"NOTE-1.md": note("LIT-1 is wrong.", status="Read", paper="LIT-1")},
        {"LIT-2.md": note(status="Active", extends="LIT-1")},
        {"LIT-2.md": note("Unlike LIT-1.", status="Active", corrects="LIT-1")},
        {"THEORY-1.md": note(status="Proposed", source="LIT-1", promote_when="x")},
        {"LIT-2.md": note("LIT-1", status="Rejected")},
        {
            "ADR-1.md": note(status="Superseded", superseded_by="ADR-2"),
            "ADR-2.md": note("ADR-1", status="Active", extends="ADR-1"),
        },
        {"LIT-2.md": note(status="Proposed"), "a.md": "LIT-2"},
        {"kb.toml": "folders.log.historical = true", "log/2020/a.md": "LIT-1 LIT-404"},
        {"a.md": note(status="whatever", source="https://example.org", date="03/04/2026", id="7")},
        {
            "a.md": "[LIT-1's critic](LIT-2.md) [LIT-2](b.md) [lit](LIT-2.md) [LIT-002: x](LIT-2.md)",
            "b.md": "",
            "LIT-2.md": ACTIVE,
        },
    ],
)
def test_what_stays_quiet(vault, files):
    assert vault.write({"LIT-1.md": REJECTED} | files).findings() == []


@pytest.mark.parametrize(
    ("files", "help"),
    [
        ({"a.md": "[[Bolzano]]", "sub/Bolzanno.md": ""}, "did you mean sub/Bolzanno?"),
        ({"sub/a.md": "[x](../old/map.md)", "new/map.md": ""}, "did you mean ../new/map.md?"),
        ({"a.md": "[[b#Instalation]]", "b.md": "# Installation"}, "did you mean Installation?"),
        ({"LIT-1.md": note(status="Activ")}, "did you mean Active?"),
        ({"LIT-1.md": note(staus="Active")}, "is staus meant to be status?"),
        (
            {"LIT-251.md": ACTIVE, "NOTE-1.md": note(status="Read", paper="LIT-215")},
            "did you mean LIT-251?",
        ),
        (
            {
                "LIT-1.md": ACTIVE,
                "LIT-2.md": ACTIVE,
                "NOTE-1.md": note(status="Read", paper="LIT-1, LIT-2"),
            },
            "write a list: [LIT-1, LIT-2]",
        ),
        ({"a.md": "[[zebra]]", "horse.md": ""}, ""),
    ],
)
def test_near_misses(vault, files, help):
    assert [finding.help for finding in vault.write(files).lint()] == [help]


def test_one_fault_gives_one_finding(vault):
    vault.write(
        {
            "LIT-1.md": "---\ntitle: a: b\nstatus: Active\naliases: [old]\n---\n",
            "LIT-2.md": "# Not UTF-8".encode("utf-16"),
            "THEORY-1.md": "No frontmatter.",
            "THEORY-2.md": note(
                "[[LIT-2#Part]] [x][r]\n\n[y][r]\n\n[r]: gone.md",
                status="Active",
                source="[old, LIT-2]",
            ),
        }
    )
    assert vault.findings() == [
        ("bad-frontmatter", "LIT-1.md", 2),
        ("unreadable-note", "LIT-2.md", 1),
        ("missing-field", "THEORY-1.md", 1),
        ("broken-link", "THEORY-2.md", 9),
    ]


def test_a_cycle_is_reported_at_the_edge_that_makes_it(vault):
    extends = {1: "LIT-2, LIT-3", 2: "LIT-4", 3: "LIT-4", 4: "LIT-1", 5: "LIT-5"}
    vault.write(
        {
            f"LIT-{n}.md": note(status="Active", extends=f"[{targets}]")
            for n, targets in extends.items()
        }
    )
    assert [f.message for f in vault.lint()] == [
        "LIT-004 rests on itself: LIT-004 → LIT-001 → LIT-002 → LIT-004",
        "LIT-005 rests on itself: LIT-005 → LIT-005",
    ]


def test_ids_that_clash_or_disagree(vault):
    item = {"kind": "lemma", "title": "T", "status": "draft"}
    vault.write(
        {
            "LIT-1.md": note(status="Active", id="LIT-2"),
            "LIT-3.md": note(status="Active", id="20260101", formerly="LIT-tmpaaaaa"),
            "LIT-4.md": note(status="Active", formerly="LIT-tmpaaaaa"),
            "lem-a.md": note(id="lem-b", **item),
        }
    )
    assert vault.findings() == [
        ("id-mismatch", "LIT-1.md", 3),
        ("duplicate-id", "LIT-4.md", 3),
        ("id-mismatch", "lem-a.md", 2),
    ]
