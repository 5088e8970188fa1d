"""Every example in the manual runs, and what is generated is up to date."""

import doctest
import json
import re
import shlex
import shutil
import subprocess
import sys
import tomllib

import pytest
import yaml
from support import DOCS, PROJECT, Folder, fenced, needs, note

PAGES = sorted(page.name for page in DOCS.glob("*.md"))
BLOCK = re.compile(r"(?ms)(?:^`([^`\n]+)`:\n\n)?^(`{3,})(\w+)[^\n]*\n(.*?)^\2$")
CHANGE = re.compile(r"Change the check's\s`(.*?)` to `(.*?)`")


def test_the_readme(example):
    (transcript,) = fenced("../README.md", "console")
    example.transcript(transcript, from_manual=True)


def follow(vault, page):
    """Save each file that the page shows, make each change that it asks for, run each command."""
    text, end, written = (DOCS / page).read_text("utf-8"), 0, None
    for block in BLOCK.finditer(text):
        for old, new in CHANGE.findall(text, end, block.start()):
            vault.write({written: vault.read(written).replace(old, new, 1)})
        (path, _, language, code), end = block.groups(), block.end()
        if language == "console":
            vault.transcript(code, from_manual=True)
        else:
            written, before = path, vault.read(path) if (vault.root / path).exists() else ""
            vault.write({path: f"{before}\n{code}"})


def test_the_tutorial(vault):
    follow(vault, "tutorial.md")
    assert "supported" in vault.read("_site/notes/theory/THEORY-001-neutral-fixation.html")


def test_proving_an_inequality(vault):
    follow(vault, "inequalities.md")
    assert vault.json("show", "bounds")["verdict"] == "refuted"


@needs("pdflatex and pdftotext", shutil.which("pdflatex") and shutil.which("pdftotext"))
def test_from_real_data_to_a_manuscript(vault):
    follow(vault.write({"data/gentoo.csv": (DOCS / "gentoo.csv").read_bytes()}), "real-data.md")
    assert len(vault.json("verify")["notes"][0]["checks"]) == 6
    vault.write({"values.tex": vault.kb("values", "--format", "latex").stdout})
    subprocess.check_output(["pdflatex", "-interaction=nonstopmode", "paper"], cwd=vault.root)
    text = subprocess.check_output(["pdftotext", "paper.pdf", "-"], cwd=vault.root, text=True)
    assert "Among 119 birds, males were 805 g heavier (95% CI 697 to 913)." in text


@pytest.mark.parametrize("page", [page for page in PAGES if fenced(page, "sh")])
def test_each_command_runs_on_the_example(example, page):
    example.write({"library.bib": "@misc{a, title={A}}", "img/plan.png": "", "bread.md": ""})
    lines = [line for code in fenced(page, "sh") for line in code.splitlines()]
    for program, *arguments in (
        shlex.split(re.sub(r" > \S+$", "", line), comments=True) for line in lines
    ):
        if program == "kb" and arguments != ["serve"]:  # which runs for ever, in its own tests
            result = example.kb(
                *arguments, env={"VISUAL": f"{shlex.quote(sys.executable)} -c pass"}
            )
            assert result.returncode == 0, (arguments, result.stderr)
        else:
            assert program in ("kb", "make")


def test_the_api_page(example, monkeypatch):
    monkeypatch.chdir(example.root)
    results = doctest.testfile(str(DOCS / "api.md"), module_relative=False, encoding="utf-8")
    assert results.failed == 0
    assert results.attempted > 10


def test_importing_kb_loads_nothing_else():
    code = "import sys, kb; print([name for name in sys.modules if name.startswith(('kb.', 'numpy', 'typer'))])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_every_kb_toml_is_accepted(example):
    for toml in [code for page in PAGES for code in fenced(page, "toml")]:
        result = example.write({"kb.toml": toml}).kb("lint")
        assert result.returncode != 2, result.stderr


def test_the_check_and_the_proof(vault):
    vault.write(
        {
            "dice.md": fenced("checks.md", "markdown")[0],
            "even.md": fenced("proofs.md", "markdown")[0],
        }
    )
    assert [found["verdict"] for found in vault.json("verify")["notes"]] == ["supported"]
    assert vault.findings() == []
    assert len(vault.open().find("even").parsed.proof.arguments[0].steps) == 2


def test_the_quotations_are_checked(vault):
    vault.write({"LIT-251.md": note(status="Active", text="p.txt"), "p.txt": "Other words."})
    vault.write({"a.md": fenced("proofs.md", "markdown")[1]})
    assert [finding.rule for finding in vault.lint()] == ["misquote", "misquote"]


def test_the_acknowledgement_silences_its_finding(example):
    (text,) = fenced("lint.md", "markdown")
    assert [f.rule for f in example.write({"a.md": text.partition("\n")[2]}).lint()] == [
        "retired-mention"
    ]
    assert example.write({"a.md": re.sub(r"until \S+", "", text)}).lint() == []


def test_the_conditions(example):
    fields = f"status: Proposed\nsource: LIT-251\n{fenced('promotion.md', 'yaml')[0]}"
    refusal = example.write({"THEORY-900.md": f"---\n{fields}---\n"}).json("promote", "THEORY-900")
    assert refusal["unmet"] == ["verified: it has no checks"]
    assert refusal["sign_off"] == ["Someone derives the bound independently."]


def test_the_settings_for_other_programs(example):
    hook, workflow = map(yaml.safe_load, fenced("lint.md", "yaml"))
    offered = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text("utf-8"))
    assert hook["repos"][0]["hooks"][0]["id"] == offered[0]["id"]
    for step in workflow["jobs"]["kb"]["steps"][3:]:
        assert example.kb(*step["run"].split()[1:]).returncode == 0
    assert all(json.loads(code) for page in PAGES for code in fenced(page, "json"))
    assert tomllib.loads(fenced("editors.md", "toml helix")[0])["language-server"]["kb"][
        "args"
    ] == ["lsp"]


def test_the_command_reference_is_up_to_date():
    generated = subprocess.check_output([sys.executable, PROJECT / "scripts/command_reference.py"])
    assert generated.decode() == (DOCS / "commands.md").read_text("utf-8"), "run `make docs`"


def test_no_link_is_broken_and_the_readme_names_every_page():
    assert [f for f in Folder(PROJECT).lint() if not f.path.startswith("vault/")] == []
    readme = (PROJECT / "README.md").read_text("utf-8")
    assert [page for page in PAGES if f"(docs/{page})" not in readme] == []


def test_the_rules_page_is_up_to_date(vault):
    assert vault.kb("rule", "--format", "markdown").stdout == (PROJECT / "docs/rules.md").read_text(
        "utf-8"
    ), "run `make docs`"
