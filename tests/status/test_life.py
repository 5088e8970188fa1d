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
    def run(*arguments, code=0):
        result = vault.kb(*arguments)
        assert result.returncode == code, result.stdout + result.stderr
        return result.stdout

    def lint():
        return [(finding.rule, finding.message) for finding in vault.lint()]

    run("new", "lit", "A paper", "--set", "status=Active")
    run("new", "theory", "Sums", "--set", "source=LIT-1")
    vault.edit(THEORY, "premises)\n", f"premises)\n  - rule: {READ}\n")
    assert lint() == []
    assert states(vault) == {
        "THEORY-001": (
            "blocked",
            [
                "verified: it has no checks",
                f"{READ}: there is nothing to try under LIT-001 (Active)",
            ],
        )
    }
    before = vault.snapshot()
    assert "it has no checks" in run("promote", "THEORY-1", "--because", "sure", code=1)
    run("status", "THEORY-1", "Active", "--because", "sure", code=1)
    run("promote", "THEORY-1", "--force", code=2)
    assert vault.snapshot() == before

    run("new", "note", "A reading", "--set", "paper=LIT-1")
    assert states(vault)["THEORY-001"][1][1].endswith("holds for none of NOTE-001 (Unread)")
    run("status", "NOTE-1", "read", "--because", "Read it.")
    vault.write({THEORY: vault.read(THEORY) + block("check=sum", "assert 1 + 1 == 2")})
    assert states(vault) == {"THEORY-001": ("blocked", ["verified: its checks have not been run"])}
    run("verify")
    assert states(vault) == {"THEORY-001": ("ready", [])}

    assert run("promote", "THEORY-1") == "THEORY-001: Proposed → Active\n"
    run("review", "THEORY-1", "--by", "a model")
    assert lint() == []
    assert (
        run("list", "--where", "reviewed and verified and version == 2", "--format", "paths")
        == f"{THEORY}\n"
    )

    vault.edit("literature/LIT-001.md", "## Key takeaways", "## Key takeaways\n\nAn erratum.")
    assert lint() == [("stale-review", "the review is stale: the claim of LIT-001 changed")]
    assert [entry["id"] for entry in vault.json("next")["stale_reviews"]] == ["THEORY-001"]
    run("review", "THEORY-1", "--by", "a model")

    assert "These rest on it:\n  THEORY-001  [Active]" in run(
        "status", "LIT-1", "Rejected", "--because", "Retracted."
    )
    assert [rule for rule, _ in lint()] == ["condition-lapsed", "retired-premise"]
    assert lint()[0][1].endswith("fails for LIT-001 (Rejected)")


def test_prose_needs_a_sign_off_and_forcing_is_recorded(example):
    assert example.kb("promote", "THEORY-005").returncode == 1
    assert example.kb("status", "THEORY-005", "Active", "--because", "x").returncode == 1
    example.kb("promote", "THEORY-005", "--because", "Found: it.")
    example.kb("promote", "THEORY-321", "--force", "--because", "Deadline.")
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
    for refused in (
        ["supersede", "LIT-2", "LIT-1"],
        ["supersede", "LIT-2", "NOTE-1"],
        ["status", "LIT-2", "Superseded"],
        ["promote", "LIT-1"],
    ):
        assert vault.kb(*refused, "--because", "x").returncode == 2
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


def test_a_status_in_the_body_stays_there(vault):
    vault.write(
        {
            f"ADR-00{n}.md": "# T\r\n\r\n## Status\r\n\r\n**Proposed** (see minutes)\r\n"
            for n in (1, 2)
        }
    )
    (
        vault.kb("review", "ADR-2", "--by", "a model"),
        vault.kb("promote", "ADR-2", "--to", "accepted"),
        vault.kb("supersede", "ADR-1", "ADR-2", "--because", "x"),
    )
    assert vault.read("ADR-001.md").endswith(
        "**Superseded by [ADR-002](ADR-002.md)** (see minutes)\r\n"
    )
    assert vault.read("ADR-002.md").endswith("**Accepted** (see minutes)\r\n")
    assert vault.findings() == []


def test_what_expires_a_review_and_what_does_not(example):
    reviewed, premise = "theory/THEORY-005.md", "theory/THEORY-001.md"
    example.kb("review", "THEORY-005", "--by", "a model", "--note", "Fine: all of it")
    example.edit(reviewed, "and the note is", "and\nthe note <!-- x --> is").edit(
        premise, "## A worked case", "## A case"
    )
    for command in (
        ["promote", "THEORY-001"],
        ["mv", "THEORY-001", "THEORY-900"],
        ["mv", "LIT-251", "LIT-900"],
        ["mv", "data/pairs.csv", "data/p.csv"],
        ["mv", "data/p.csv", "data/pairs.csv"],
        ["mv", "THEORY-005", "notes/"],
    ):
        assert example.kb(*command).returncode == 0
    assert example.findings() == []
    example.edit("notes/THEORY-005.md", "three points", "four points").edit(
        "notes/THEORY-005.md", ", LIT-258]", "]"
    ).edit("theory/THEORY-900.md", "It alone", "It")
    assert (
        example.lint(select=["stale-review"])[0].message
        == "the review is stale: its own text changed, the claim of THEORY-900 changed and it no longer rests on LIT-258"
    )
    example.kb("review", "THEORY-005", "--by", "a model", "--verdict", "fail")
    assert example.lint(select=["stale-review"]) == []
    assert example.json("list", "--where", "reviewed")["notes"] == []


def test_a_vaults_own_rule(vault):
    rule = "[rules.unread-source]\nwhere = 'in_force and any(not s.cited_by(\"paper\") for s in source)'\nmessage = '{id} rests on {notes}, unread'\nseverity = 'error'"
    vault.write(
        {
            "kb.toml": rule,
            "LIT-1.md": note(status="Active"),
            "THEORY-1.md": note(status="Active", source="LIT-1"),
        }
    )
    assert [(f.rule, f.severity, f.span.line, f.message) for f in vault.lint()] == [
        ("unread-source", "error", 3, "THEORY-001 rests on LIT-001, unread")
    ]
    assert "cited_by" in vault.kb("rule", "unread-source").stdout
    assert (
        vault.write(
            {
                "THEORY-1.md": note(
                    "<!-- kb-ok-file: unread-source — soon -->", status="Active", source="LIT-1"
                )
            }
        ).findings()
        == []
    )
    assert (
        "kb.toml:2: rules.unread-source.where: at character 1"
        in vault.edit("kb.toml", "in_force", "in_forse").kb("lint").stderr
    )


@pytest.mark.parametrize(
    "line", ["Accepted on 2019-03-04 by the board", "Superseded by [ADR-002](ADR-002.md) for cost"]
)
def test_who_set_the_old_status_and_when_goes_to_the_history(vault, line):
    vault.write({"ADR-001.md": f"## Status\n\n{line}\n", "ADR-002.md": note(status="Active")})
    vault.kb("status", "ADR-1", "Deprecated", "--because", "x")
    assert vault.read("ADR-001.md").endswith("## Status\n\nDeprecated\n")
    assert vault.open().find("ADR-1").parsed.items("history")[0]["was"] == line


@pytest.mark.parametrize("value", ["[[ADR-001#Decision]]", "[the first](ADR-001.md)"])
def test_repointing_takes_away_the_old_premise_however_it_is_spelt(vault, value):
    vault.write({f"ADR-00{n}.md": note("## Decision", status="Active") for n in (1, 2)})
    vault.write({"ADR-003.md": note(status="Active", rests_on=f'"{value}"')})
    vault.kb("supersede", "ADR-1", "ADR-2", "--repoint", "--because", "x")
    assert vault.open().find("ADR-3").parsed.items("rests_on") == ["ADR-002"]
