import json
import os
import subprocess
import sys

import pytest
from support import KB, PROJECT, note, posix_only

import kb


@pytest.fixture
def faulty(vault):
    return vault.write(
        {
            "kb.toml": "",
            "LIT-090.md": note(status="Superseded", superseded_by="LIT-114"),
            "LIT-114.md": note(status="Active"),
            "theory/THEORY-007.md": note(status="Active", source="\n- LIT-090"),
            "plain/漢字.md": "漢字 [[soon]]",
        }
    )


def test_text(faulty):
    result = faulty.kb("lint")
    assert result.returncode == 1
    assert result.stdout.replace(os.sep, "/") == (
        "plain/漢字.md:1:4: warning[unwritten-note] there is no note named soon\n"
        "  1 | 漢字 [[soon]]\n"
        "    |      ^^^^^^^^\n\n"
        "theory/THEORY-007.md:4:3: error[retired-premise] rests on LIT-090, which is Superseded\n"
        "  4 | - LIT-090\n"
        "    |   ^^^^^^^\n"
        "  help: LIT-090 was superseded by LIT-114\n\n"
        "1 error and 1 warning in 4 notes.\n"
    )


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
    result = faulty.kb("lint", "--statistics")
    assert result.returncode == 0
    assert result.stdout == "      1  warning  retired-premise\n1 warning in 4 notes.\n"
    assert len(faulty.json("lint", "--select", "unwritten-note")["findings"]) == 1


def test_the_vault_is_found_from_anywhere(faulty, tmp_path):
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    expected = faulty.json("lint")
    assert faulty.json("lint", cwd=faulty.root / "theory") == expected
    assert faulty.json("-C", faulty.root, "lint", cwd=elsewhere) == expected
    assert faulty.json("lint", "--vault", faulty.root, cwd=elsewhere) == expected
    assert faulty.json("lint", cwd=elsewhere, env={"KB_VAULT": str(faulty.root)}) == expected
    assert faulty.json("lint", faulty.root, cwd=elsewhere) == expected


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["lint", "--select", "brokn-link"], "did you mean broken-link?"),
        (["lint", "gone.md"], "there is no note gone.md"),
        (["lint", "-C", "gone"], "not a folder"),
        (["lint", "--format", "xml"], "sarif"),
        (["rule", "retired-premis"], "did you mean retired-premise?"),
        (["graph", "THEORY-070"], "did you mean THEORY-007?"),
        (["graph", "THEORY-7", "--relation", "sorce"], "did you mean source?"),
        (["graph", "THEORY-7", "--depth", "deep"], "whole number"),
        (["verify", "--shard", "3/2"], "K/N"),
    ],
)
def test_what_cannot_run_exits_2_with_the_next_step(faulty, arguments, words):
    result = faulty.kb(*arguments)
    assert result.returncode == 2
    assert result.stdout == ""
    assert words in result.stderr


def test_ten_warnings_a_rule_and_every_error(vault):
    vault.write({"a.md": "".join(f"[[w{n}]] [e](e{n}.md)\n" for n in range(15))})
    text = vault.kb("lint").stdout
    assert text.count("warning[") == 10
    assert text.count("error[") == 15
    assert "5 more unwritten-note" in text
    assert vault.kb("lint", "--all").stdout.count("warning[") == 15


@posix_only
def test_a_notes_text_stays_text(vault):
    vault.write({"../.git/HEAD": "", "a,b\n::error::.md": "\x1b[2J [x](100%25%0A::stop%1B.md)"})
    assert "\x1b" not in vault.kb("lint").stdout + vault.kb("graph").stdout
    assert vault.kb("lint", "--format", "github").stdout == (
        "::error file=vault/a%2Cb%0A%3A%3Aerror%3A%3A.md,line=1,endLine=1,col=6,endColumn=32,"
        "title=broken-link::100%25 ::stop\ufffd.md does not exist\n"
    )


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


def test_a_closed_pipe_keeps_the_exit_code(vault):
    vault.write({"a.md": "".join(f"[[w{n}]]\n" for n in range(5000))})
    with subprocess.Popen(
        [*KB, "lint", "--all"], cwd=vault.root, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
        assert process.wait() == 0


@posix_only
@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal(faulty, no_color, coloured):
    ours, theirs = os.openpty()
    subprocess.run(
        [*KB, "lint"],
        cwd=faulty.root,
        stdout=theirs,
        env=os.environ | {"NO_COLOR": no_color, "TERM": "xterm"},
    )
    assert (b"\x1b[" in os.read(ours, 4096)) is coloured


def test_reading_writes_nothing_in_the_vault_and_runs_nothing(vault):
    before = vault.write({"a.md": "```python check=a\nopen('ran', 'w')\n```"}).snapshot()
    vault.kb("lint"), vault.kb("graph", "a")
    assert vault.snapshot() == before


def test_a_clean_lint_loads_nothing_heavy(example):
    imports = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "kb", "lint"],
        cwd=example.root,
        capture_output=True,
        text=True,
    ).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "kb.lint.engine" in loaded
    assert not loaded & {"numpy", "networkx", "rich", "pydantic", "rapidfuzz"}


def test_the_rules_load_no_parser():
    script = "import sys, kb.lint.engine; sys.exit(bool({'yaml', 'pyromark'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_version_and_completion(faulty):
    assert faulty.kb("--version").stdout == f"kb {kb.__version__}\n"
    completing = {
        "_KB_COMPLETE": "complete_bash",
        "COMP_WORDS": "kb graph LIT-1",
        "COMP_CWORD": "2",
    }
    assert faulty.kb(env=completing).stdout.split() == ["LIT-114"]


def test_the_rules_page_is_up_to_date(vault):
    assert vault.kb("rule", "--format", "markdown").stdout == (PROJECT / "docs/rules.md").read_text(
        "utf-8"
    ), "run `make docs`"
