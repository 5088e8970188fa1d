"""What `kb lint` prints, and how its options choose notes and rules."""

import json

import pytest


def test_text(faulty):
    faulty.transcript("""
        $ kb lint
        plain/漢字.md:1:4: warning[unwritten-note] there is no note named soon
          1 | 漢字 [[soon]]
            |      ^^^^^^^^

        theory/THEORY-007.md:4:3: error[retired-premise] rests on LIT-090, which is Superseded
          4 | - LIT-090
            |   ^^^^^^^
          help: LIT-090 was superseded by LIT-114

        1 error and 1 warning in 4 notes.
        [exit 1]
    """)


@pytest.mark.parametrize(
    ("arguments", "code", "rules"),
    [
        (["plain"], 0, ["unwritten-note"]),
        (["plain", "--strict"], 1, ["unwritten-note"]),
        (["theory/THEORY-007.md"], 1, ["retired-premise"]),
        (["theory-7", "LIT-114.md"], 1, ["retired-premise"]),
        (["--select", "broken-link,unwritten-note"], 0, ["unwritten-note"]),
        (["--ignore", "retired-premise", "--ignore", "unwritten-note"], 0, []),
    ],
)
def test_choosing_notes_and_rules(faulty, arguments, code, rules):
    result = faulty.kb("lint", *arguments, "--format", "json")
    assert result.returncode == code
    assert [f["rule"] for f in json.loads(result.stdout)["findings"]] == rules


def test_severities_in_kb_toml(faulty):
    faulty.write({"kb.toml": '[severity]\nretired-premise = "warning"\nunwritten-note = "off"'})
    faulty.transcript("""
        $ kb lint --statistics
              1  warning  retired-premise
        1 warning in 4 notes.
    """)
    assert len(faulty.json("lint", "--select", "unwritten-note")["findings"]) == 1


def test_ten_warnings_a_rule_and_every_error(vault):
    vault.write({"a.md": "".join(f"[[w{n}]] [e](e{n}.md)\n" for n in range(15))})
    result = vault.transcript("""
        $ kb lint
        …5 more unwritten-note…
        [exit 1]
    """)
    assert result.stdout.count("warning[") == 10
    assert result.stdout.count("error[") == 15
    assert vault.kb("lint", "--all").stdout.count("warning[") == 15


def test_sarif(faulty):
    (run,) = json.loads(faulty.kb("lint", "--format", "sarif").stdout)["runs"]
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == [
        "retired-premise",
        "unwritten-note",
    ]
    assert run["results"][0]["level"] == "warning"
    assert run["results"][0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "plain/%E6%BC%A2%E5%AD%97.md"},
        "region": {"startLine": 1, "startColumn": 4, "endLine": 1, "endColumn": 12},
    }


def test_an_empty_vault_does_not_pass_in_silence(vault):
    vault.transcript("""
        $ kb lint
        No findings in 0 notes.
        [stderr]
        note: there is no .md file in …/vault
    """)
