import json

import pytest
from support import block, note

CHECK = "import model\nexpect.stated('mean is 1.5', model.mean('data/x.csv'))\nassert len(list(Path('runs').glob('*'))) == 1"
BODY = "\n# Title\n\n## Claim\n\nThe mean is\nsmall.\n\n## Notes\n\nThe mean is 1.5, by teh data.\n"
NOTE, EVIDENCE = "THEORY-001.md", "evidence/THEORY-001.json"


@pytest.fixture
def verified(vault):
    body = (
        BODY
        + block("setup", "from pathlib import Path")
        + block("check=a claim=SC1", CHECK)
        + block("check=b", "assert rng.random() < 1")
    )
    vault.write(
        {
            NOTE: note(body, status="Active", source="DOI:10.1234/x", claims="{SC1: small}"),
            "lib/model.py": "import numpy\ndef mean(path):\n    return numpy.loadtxt(path).mean()\n",
            "lib/unused.py": "",
            "data/x.csv": "1\n2\n",
            "runs/first": "",
        }
    )
    assert [f.message for f in vault.lint()] == ["the checks have never been run"]
    assert vault.kb("verify").returncode == 0
    return vault


def test_each_input_makes_it_stale_and_lint_says_which(verified):
    original = verified.snapshot()
    for file, old, new, cause in [
        (NOTE, "small.", "large.", "the claim changed"),
        (NOTE, "# Title", "# Other", "the claim changed"),
        (NOTE, "SC1: small", "SC1: tiny", "the claim changed"),
        (NOTE, "is 1.5,", "is 1.55,", 'the stated figure "mean is 1.5" changed'),
        (NOTE, "< 1", "< 2", "the code changed"),
        (NOTE, "import Path", "import Path, PurePath", "the code changed"),
        ("lib/model.py", "mean()", "max()", "lib/model.py changed"),
        ("data/x.csv", "2", "3", "data/x.csv changed"),
    ]:
        assert [f.message for f in verified.edit(file, old, new).lint()] == [
            f"the evidence is stale: {cause}"
        ]
        verified.write(original)
    assert (
        verified.write({"runs/second": ""}).lint()[0].message
        == "the evidence is stale: runs/ changed"
    )
    assert verified.json("graph", "THEORY-1")["nodes"][0]["stale"] is True


def test_what_leaves_it_fresh(verified):
    evidence = verified.read(EVIDENCE)
    verified.edit(NOTE, "teh", "the").edit(NOTE, "is\nsmall", "is small").edit(
        NOTE, "Active", "active"
    )
    verified.write({"lib/unused.py": "x = 1", "lib/new.py": ""})
    for name in NOTE, "lib/model.py", "data/x.csv":
        verified.edit(name, "\n", "\r\n")
    (verified.root / NOTE).rename(verified.root / "THEORY-001-renamed.md")
    assert verified.findings() == []
    assert verified.json("verify", "--stale")["notes"] == []
    assert verified.json("verify")["notes"][0]["evidence"] == "unchanged"
    assert verified.read(EVIDENCE) == evidence


def test_runs_that_store_nothing(verified):
    before = verified.edit(NOTE, "< 1", "< 2").snapshot()
    assert verified.kb("verify", "--check").returncode == 1
    (part,) = verified.json("verify", "THEORY-1:b")["notes"]
    (other,) = verified.json("verify", "--seed", "5")["notes"]
    assert part["verdict"] == "partial"
    assert other["verdict"] == "supported"
    assert verified.snapshot() == before
    assert other["checks"][1]["assertions"] != part["checks"][0]["assertions"]
    assert verified.json("verify", "--stale")["notes"][0]["evidence"] == "written"
    assert verified.kb("verify", "--check").returncode == 0


def test_a_refutation_stands_until_the_checks_run_again(verified):
    def rules():
        return [finding.rule for finding in verified.lint()]

    verified.edit(NOTE, "< 1", "> 1").kb("verify")
    assert rules() == ["refuted-claim"]
    refuted = verified.read(NOTE)
    assert (
        verified.edit(NOTE, "> 1", "> 1 / 0").json("verify")["notes"][0]["evidence"]
        == "refutation-kept"
    )
    assert rules() == ["refuted-claim", "stale-evidence"]
    verified.write({NOTE: refuted.partition("```")[0]}).kb("verify", "THEORY-1")
    assert sorted(rules()) == ["refuted-claim", "stale-evidence"]
    verified.write({NOTE: refuted.replace("> 1", "< 1")}).kb("verify")
    assert rules() == []


def test_a_newer_format_is_refused_by_name_and_a_damaged_file_is_replaced(verified):
    result = verified.write({EVIDENCE: '{"format": 7}'}).kb("verify")
    assert result.returncode == 2
    assert verified.read(EVIDENCE) == '{"format": 7}'
    assert f"{EVIDENCE} has evidence format 7" in result.stderr
    assert verified.write({EVIDENCE: "<<<<<<< HEAD"}).findings()[0][0] == "bad-evidence"
    verified.kb("verify", "--stale")
    assert verified.findings() == []


def test_a_run_with_an_error_leaves_a_damaged_file_as_it_is(vault):
    vault.write({"a.md": block("check=a", "1 / 0"), "evidence/a.json": "<<<<<<< HEAD"})
    (report,) = vault.json("verify")["notes"]
    assert report["verdict"] == "error"
    assert report["evidence"] == "not-stored"
    assert vault.read("evidence/a.json") == "<<<<<<< HEAD"


def test_evidence_holds_no_output_traceback_or_absolute_path(vault):
    code = "import os\nprint('SECRET')\nexpect.equal(os.path.abspath('x'), os.path.dirname(os.getcwd()) + '/y', os.getcwd())\nopen('/no/SECRET')"
    text = vault.write({"sub/a.md": block("check=a", code)}).kb("verify") and vault.read(
        "evidence/sub/a.json"
    )
    assert json.loads(text)["checks"][0]["error"] == "FileNotFoundError"
    assert "SECRET" not in text
    assert vault.root.parent.name not in text


def test_a_file_that_python_does_not_open_can_be_declared(vault):
    vault.write(
        {"a.md": block('check=a reads="big/*.bin"', "assert 1 < 2"), "big/x.bin": b"\0\r\n"}
    ).kb("verify")
    assert (
        vault.write({"big/x.bin": b"\0\n"}).lint()[0].message
        == "the evidence is stale: big/x.bin changed"
    )
