"""`kb promote`, and the conditions that a note must meet first."""

import pytest
from support import block, note

THEORY = "theory/THEORY-001.md"
READ = 'any(n.status == "Read" for s in source for n in s.cited_by("paper"))'


def states(vault):
    work = vault.json("next")
    return {
        entry["id"]: (state, entry["unmet"])
        for state in ("ready", "sign_off", "blocked")
        for entry in work[state]
    }


def test_a_theorys_whole_life(vault):
    def lint():
        return [(finding.rule, finding.message) for finding in vault.lint()]

    vault.transcript("""
        $ kb new lit 'A paper' --set status=Active
        literature/LIT-001.md

        $ kb new theory Sums --set source=LIT-1
        theory/THEORY-001.md
    """)
    vault.edit(THEORY, "premises)\n", f"premises)\n  - rule: {READ}\n")
    assert lint() == []
    assert states(vault) == {
        "THEORY-001": (
            "blocked",
            [
                "verified: it has no checks",
                f"{READ}: there are no notes to test under LIT-001 (Active)",
            ],
        )
    }
    before = vault.snapshot()
    vault.transcript("""
        $ kb promote THEORY-1 --because sure
        THEORY-001 is not promoted:
            ✗ verified
              it has no checks
            ✗ any(n.status == "Read" for s in source for n in s.cited_by("paper"))
              there are no notes to test under LIT-001 (Active)
        `kb promote THEORY-001 --force --because TEXT` overrides this.
        [exit 1]

        $ kb status THEORY-1 Active --because sure
        THEORY-001 is not promoted:
        …
        [exit 1]

        $ kb promote THEORY-1 --force
        [stderr]
        error: this needs a reason
          help: give it with --because "..."
        [exit 2]
    """)
    assert vault.snapshot() == before

    vault.transcript("""
        $ kb new note 'A reading' --set paper=LIT-1
        notes/NOTE-001.md
    """)
    assert states(vault)["THEORY-001"][1][1].endswith("holds for none of NOTE-001 (Unread)")
    vault.transcript("""
        $ kb status NOTE-1 read --because 'Read it.'
        NOTE-001: Unread → Read
    """)
    vault.write({THEORY: vault.read(THEORY) + block("check=sum", "assert 1 + 1 == 2")})
    assert states(vault) == {"THEORY-001": ("blocked", ["verified: its checks have not been run"])}
    assert vault.kb("verify").returncode == 0
    assert states(vault) == {"THEORY-001": ("ready", [])}

    vault.transcript("""
        $ kb promote THEORY-1
        THEORY-001: Proposed → Active

        $ kb review THEORY-1 --by 'a model'
        Stamped THEORY-001: pass, by a model.
    """)
    assert lint() == []
    vault.transcript("""
        $ kb list --where 'reviewed and verified and version == 2' --format paths
        theory/THEORY-001.md
    """)

    vault.edit("literature/LIT-001.md", "## Key takeaways", "## Key takeaways\n\nAn erratum.")
    assert lint() == [("stale-review", "the review is stale: the claim of LIT-001 changed")]
    assert [entry["id"] for entry in vault.json("next")["stale_reviews"]] == ["THEORY-001"]
    vault.transcript("""
        $ kb review THEORY-1 --by 'a model'
        Stamped THEORY-001: pass, by a model.

        $ kb status LIT-1 Rejected --because Retracted.
        LIT-001: Active → Rejected
        These rest on it:
          THEORY-001  [Active] Sums
        [stderr]
        note: this adds 1 error to what `kb lint` finds:
          theory/THEORY-001.md:8: rests on LIT-001, which is Rejected [retired-premise]
    """)
    assert [rule for rule, _ in lint()] == ["condition-lapsed", "retired-premise"]
    assert lint()[0][1].endswith("fails for LIT-001 (Rejected)")


def test_prose_needs_a_sign_off_and_forcing_is_recorded(example):
    example.transcript("""
        $ kb promote THEORY-005
        THEORY-005 is not promoted:
            ? A published source states the operator result for continuous views, assuming only that the χ²-divergence of the pair is finite. No finite check can stand in for that.
        `kb promote THEORY-005 --because TEXT` signs it off.
        [exit 1]

        $ kb status THEORY-005 Active --because x
        THEORY-005 is not promoted:
        …
        [exit 1]

        $ kb promote THEORY-005 --because 'Found: it.'
        THEORY-005: Proposed → Active

        $ kb promote THEORY-321 --force --because Deadline.
        THEORY-321: Proposed → Active
    """)
    signed, forced = (
        example.open().find(id).parsed.items("history")[0] for id in ("THEORY-005", "THEORY-321")
    )
    assert signed["note"] == "Proposed → Active: Found: it."
    assert "forced" not in signed
    assert forced["forced"] == "true"
    assert [rule for rule, *_ in example.findings()] == ["unsettled-premise", "condition-lapsed"]


def test_a_retired_premise_or_a_refutation_blocks_any_note(vault):
    vault.write(
        {
            "LIT-1.md": note(status="Rejected"),
            "THEORY-1.md": note(
                block("check=a", "assert 0"),
                status="Proposed",
                source="LIT-1",
                promote_when="[Words: with a colon]",
            ),
        }
    )
    vault.kb("verify")
    assert vault.json("promote", "THEORY-1", "--because", "x")["unmet"] == [
        "it rests on LIT-001, which is Rejected",
        "its evidence refutes it",
    ]


def test_a_misspelt_promote_when_is_no_way_round(vault):
    vault.write({"LIT-1.md": "---\nstatus: Proposed\npromote-when: Words.\nextends: LIT-9\n---\n"})
    assert vault.json("promote", "LIT-1")["unmet"] == [
        "it rests on LIT-9, and there is no such note",
        "its promote-when is not read: write promote_when",
    ]


def test_a_notes_own_conditions_add_to_those_of_its_kind(vault):
    vault.write(
        {
            "kb.toml": 'kinds.LIT.promote_when = [{ rule = "verified" }]',
            "LIT-1.md": note(status="Proposed", promote_when="[{rule: pending}]"),
        }
    )
    assert states(vault) == {"LIT-001": ("blocked", ["verified: it has no checks"])}


@pytest.mark.parametrize(
    ("rules", "place"),
    [
        ("\n- rule: pending and verifed", (4, 21)),
        ("\n- rule: 'pending and verifed'", (4, 22)),
        ("{rule: verifed}", (3, 22)),
        ("\n- Prose.\n- rule: >-\n    pending\n    and verifed", (7, 9)),
        ("\n- rules: pending", (4, 3)),
        ("'rule: pending'", (3, 15)),
    ],
)
def test_a_bad_rule_is_reported_at_the_word_and_is_never_met(vault, rules, place):
    (finding,) = vault.write({"LIT-1.md": note(status="Proposed", promote_when=rules)}).lint()
    assert finding.rule == "bad-rule"
    assert (finding.span.line, finding.span.column) == place
    assert states(vault)["LIT-001"][0] == "blocked"


def test_a_paper_goes_by_its_citekey_and_several_are_promoted_at_once(vault):
    vault.write({f"LIT-00{n}.md": note(status="Proposed", citekey=f"key{n}") for n in (1, 2)})
    vault.write({"LIT-003.md": note(status="Proposed", promote_when="Read it.")})
    vault.transcript("""
        $ kb promote key1 LIT-3
        LIT-003 is not promoted, so neither are the others:
            ? Read it.
        `kb promote LIT-003 --because TEXT` signs it off.
        [exit 1]
    """)
    assert vault.open().find("LIT-1").pending is True
    assert [n["status"] for n in vault.json("promote", "@key1", "KEY2")["notes"]] == [
        "Active",
        "Active",
    ]
