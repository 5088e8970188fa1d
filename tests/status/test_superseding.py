"""`kb supersede`, and repointing the notes that rest on the old one."""

import pytest
from support import note


def test_superseding(vault):
    vault.write(
        {
            "LIT-001.md": note(status="Active"),
            "NOTE-001.md": note(status="Read", paper="LIT-001"),
            "LIT-002.md": note(status="Active", extends="LIT-001"),
            **{
                f"THEORY-00{n}.md": note(status="Active", source=s)
                for n, s in enumerate(
                    ["LIT-001 # c", "\n- lit-1 # why\n- LIT-002", "'[[LIT-001|x]]'"], 1
                )
            },
        }
    )
    assert len(vault.json("supersede", "LIT-1", "LIT-2", "--because", "Newer.")["dependents"]) == 3
    assert [rule for rule, *_ in vault.findings()] == ["retired-premise"] * 3
    assert (
        len(
            vault.json("supersede", "LIT-1", "LIT-2", "--because", "Newer.", "--repoint")[
                "repointed"
            ]
        )
        == 3
    )
    assert vault.findings() == []
    assert vault.read("THEORY-001.md") == note(status="Active", source="LIT-002 # c")
    assert "'[[LIT-002|x]]'" in vault.read("THEORY-003.md")
    assert "# why" in vault.read("THEORY-002.md")
    assert {edge[1:] for edge in vault.edges()} == {
        ("paper", "LIT-001"),
        ("extends", "LIT-001"),
        ("source", "LIT-002"),
        ("superseded_by", "LIT-002"),
    }
    vault.transcript("""
        $ kb supersede LIT-2 LIT-1 --because x
        [stderr]
        error: LIT-001 cannot supersede LIT-002: it is Superseded
        [exit 2]

        $ kb supersede LIT-2 NOTE-1 --because x
        [stderr]
        error: NOTE-001 cannot supersede LIT-002: superseded_by does not take its kind
        [exit 2]

        $ kb status LIT-2 Superseded --because x
        [stderr]
        error: a note that is Superseded needs a successor
          help: use `kb supersede LIT-002 NEW`
        [exit 2]

        $ kb promote LIT-1 --because x
        [stderr]
        error: LIT-001 is Superseded
          help: make it pending first, with `kb status`
        [exit 2]
    """)
    vault.kb("status", "LIT-1", "Deferred", "--because", "Back.")
    assert "superseded_by" not in vault.open().find("LIT-1").parsed.fields


def test_repointing_leaves_a_retired_note_as_it_is(vault):
    rejected = note(status="Rejected", source="LIT-001")
    vault.write(
        {
            "LIT-001.md": note(status="Active"),
            "LIT-002.md": note(status="Active"),
            "THEORY-001.md": note(status="Active", source="LIT-001"),
            "THEORY-002.md": rejected,
        }
    )
    vault.kb("supersede", "LIT-1", "LIT-2", "--because", "Newer.", "--repoint")
    assert vault.read("THEORY-001.md") == note(status="Active", source="LIT-002")
    assert vault.read("THEORY-002.md") == rejected


@pytest.mark.parametrize("value", ["[[ADR-001#Decision]]", "[the first](ADR-001.md)"])
def test_repointing_takes_away_the_old_premise_however_it_is_spelt(vault, value):
    vault.write({f"ADR-00{n}.md": note("## Decision", status="Active") for n in (1, 2)})
    vault.write({"ADR-003.md": note(status="Active", rests_on=f'"{value}"')})
    vault.kb("supersede", "ADR-1", "ADR-2", "--repoint", "--because", "x")
    assert vault.open().find("ADR-3").parsed.items("rests_on") == ["ADR-002"]


def test_superseding_names_what_is_left_to_do(vault):
    vault.write({f"LIT-00{n}.md": note(status="Active") for n in (1, 2)})
    vault.write({"THEORY-001.md": note(status="Active", source="LIT-001")})
    vault.transcript("""
        $ kb supersede LIT-1 LIT-2 --because newer
        LIT-001: Active → Superseded
        These rest on it:
          THEORY-001  [Active] THEORY-001
        [stderr]
        note: this adds 1 error to what `kb lint` finds:
          THEORY-001.md:3: rests on LIT-001, which is Superseded [retired-premise]
        note: the same command with --repoint makes them rest on LIT-2
    """)
    assert vault.json("next")["unsound"][0]["reasons"] == ["rests on LIT-001, which is Superseded"]
