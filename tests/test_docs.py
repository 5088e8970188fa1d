"""The docs' examples run, and their links lead somewhere."""

import doctest
import subprocess
import sys

from support import DOCS, PROJECT, Folder, fenced


def test_the_api_page(example, monkeypatch):
    monkeypatch.chdir(example.root)
    results = doctest.testfile(str(DOCS / "api.md"), module_relative=False, encoding="utf-8")
    assert (results.failed, results.attempted > 10) == (0, True)


def test_importing_kb_loads_nothing_else():
    code = "import sys, kb; print([name for name in sys.modules if name.startswith(('kb.', 'numpy', 'typer'))])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_every_kb_toml_is_accepted(example):
    for toml in [code for page in DOCS.glob("*.md") for code in fenced(page.name, "toml")]:
        result = example.write({"kb.toml": toml}).kb("lint")
        assert result.returncode != 2, result.stderr


def test_the_check_and_the_proof(vault):
    vault.write(
        {
            "dice.md": fenced("checks.md", "markdown")[0],
            "even.md": fenced("proofs.md", "markdown")[0],
        }
    )
    assert [note["verdict"] for note in vault.json("verify")["notes"]] == ["supported"]
    assert (vault.findings(), len(vault.open().find("even").parsed.proof.arguments[0].steps)) == (
        [],
        2,
    )


def test_no_link_is_broken():
    assert [f for f in Folder(PROJECT).lint() if not f.path.startswith("vault/")] == []
