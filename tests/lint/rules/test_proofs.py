import pytest
from support import note

FACTS = (
    "## Facts & Assumptions\n\n**Given:** x.\n\n[F1] One. [L2] Two, by [F1].\n\n- [A1] Three.\n\n"
)


def item(id, body="", kind="lemma", **fields):
    return {
        f"{id}.md": note(
            body, **{"id": id, "kind": kind, "title": "T", "status": "published"} | fields
        )
    }


@pytest.mark.parametrize(
    ("argument", "expected"),
    [
        (
            "1.1 By [L2](ii), in [0, 2.5] and $[F9]$, as step 2.1 needs. [F1, A1, given]\n\n$$\n3.1 x\n$$\n\n2.1 So. [step 1.1] ∎",
            [],
        ),
        (
            "**1.1** By [L3](ii).\n\n1.2. So [L3]. [steps 1.1, 1.3] QED",
            [("undeclared-fact", 10), ("forward-step", 12)],
        ),
        (
            "1.1 A. [step 1.1]\n1.1 B. [F1]",
            [("forward-step", 10), ("repeated-label", 11), ("unfinished-proof", 11)],
        ),
        ("In words, with no steps, by [F7].", []),
    ],
)
def test_steps(vault, argument, expected):
    assert [
        (rule, line)
        for rule, _, line in vault.write({"a.md": f"{FACTS}## Proof\n{argument}"}).findings()
    ] == expected


def test_a_numbered_checklist_is_no_proof(vault):
    assert (
        vault.write({"a.md": "## Verification\n\n1.1 Check cell [A1].\n\n1.2 Sign."}).findings()
        == []
    )


def test_the_library_form(vault):
    vault.write(
        item("lem-a", status="draft") | item("lem-b", kind="theorem") | item("lem-c", deps="[lem-a]")
        | item("lem-d", provenance="\n  statement: ai-altered\n  proof: by-hand")
        | {"page.md": note(page="page", title="P", status="published", items="[lem-b, lem-a]")}
    )  # fmt: skip
    assert vault.findings() == [
        ("id-mismatch", "lem-b.md", 3),
        ("unsettled-premise", "lem-c.md", 6),
        ("unknown-value", "lem-d.md", 8),
        ("unsettled-premise", "page.md", 5),
    ]


def test_the_fix_adds_a_premise_only_where_that_makes_no_cycle(vault):
    def uses(id):
        return f"## Statement\n\n[[{id}]]\n\n## Remarks\n\n[[lem-e]]\n"

    vault.write(
        item("lem-a", uses("lem-b"), deps="[]")
        | item("lem-b", uses("lem-a"))
        | item("lem-c", uses("lem-d"))
        | item("lem-d", deps="lem-c")
        | item("lem-e")
    )
    vault.write(
        {
            "LIT-1.md": note(status="Active"),
            "THEORY-1.md": note(
                f"{FACTS}## Proof\n\n1.1 By LIT-1. [F1] ∎", status="Active", source="DOI:10.1234/x"
            ),
        }
    )
    fixed = vault.kb("lint", "--fix") and vault.snapshot()
    assert {edge for edge in vault.edges() if edge[1] != "mentions"} == {
        ("lem-a", "deps", "lem-b"),
        ("lem-d", "deps", "lem-c"),
        ("THEORY-001", "source", "LIT-001"),
    }
    assert [path for _, path, _ in vault.findings()] == ["lem-b.md", "lem-c.md"]
    assert vault.kb("lint", "--fix")
    assert vault.snapshot() == fixed


def test_what_a_note_inherits(vault):
    vault.write(
        item("rem-a", kind="remark", proved_here="false")
        | item("lem-b", deps="rem-a", status="draft")
        | item("lem-c", deps="lem-b")
    )
    vault.write(
        {
            "LIT-1.md": note(status="Rejected"),
            "NOTE-1.md": note(status="Read", paper="LIT-1"),
            "THEORY-1.md": note(status="Active", source="LIT-1", rests_on="lem-c"),
        }
    )
    assert vault.json("graph", "THEORY-1")["nodes"][0]["rests_on"] == {
        "unproved": "rem-a",
        "pending": "lem-b",
        "retired": "LIT-001",
    }
    vault.transcript("""
        $ kb graph lem-c
        lem-c  [published, rests on unproved, rests on pending]
        T
        lem-c.md
        ! rests on rem-a, which is recorded without proof
        ! rests on lem-b, which is draft

        Rests on  1 directly, 2 in all
        └── deps lem-b  [draft]  T
            └── deps rem-a  [published, unproved]  T

        Rested on by  1 directly
        └── rests_on THEORY-001  [Active, rests on unproved, rests on pending, rests on retired]  THEORY-1

        $ kb list --where 'rests_on_retired or unproved' --format paths
        rem-a.md
        THEORY-1.md
    """)
