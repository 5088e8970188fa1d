"""kb against public vaults and a generated one, where they lie beside the checkout."""

import json
import subprocess
import sys

import pytest
from support import SHARED, Folder, needs_shared

pytestmark = needs_shared

# Where the reference list is wrong: (found by kb only, listed only).
CORRECTIONS = {
    # It passes over two links to a LICENSE.txt that is not there, and misses a reference definition.
    "foam-docs": ({("index.md", 301), ("principles.md", 40)}, {("user/index.md", 69)}),
}
EXPECTED = [*SHARED.glob("cases/*/expect.json"), *SHARED.glob("vaults/*.expect.json")]


def folder_of(file):
    return (
        file.parent
        if file.name == "expect.json"
        else file.with_name(file.name.removesuffix(".expect.json"))
    )


@pytest.mark.parametrize("file", sorted(EXPECTED), ids=lambda file: folder_of(file).name)
def test_links_and_findings(file):
    expected, folder = json.loads(file.read_bytes()), Folder(folder_of(file))
    vault = folder.open()
    assert {(n.path, c.target.path) for n in vault.notes for c in vault.citations(n)} == set(
        map(tuple, expected["links"])
    )
    extra, wrong = CORRECTIONS.get(folder.root.name, (set(), set()))
    assert {(path, line) for _, path, line in folder.findings()} == set(
        map(tuple, expected["broken"])
    ) - wrong | extra


def test_the_math_library():
    library = Folder(SHARED / "vaults/math-library")
    assert library.findings() == []
    assert len(library.json("graph", "--relation", "deps")["edges"]) == 22_848
    text = library.kb("graph", "thm-bolzano-weierstrass").stdout
    assert "Rests on  5 directly, 23 within 2 steps, 114 in all" in text
    assert "Rested on by  9 directly, 471 in all" in text


def test_a_real_decision_log(vault):
    vault.write(Folder(SHARED / "vaults/govuk-aws-adr").snapshot())
    vault.write(
        {
            "kb.toml": "[kinds.ADR]\nfile_name = '(?P<number>\\d{4})-.*'\nin_force = ['Accepted', 'Approved', 'Partly superseded']\npending = ['Proposed', 'Pending']"
        }
    )
    notes = vault.open().notes
    assert (len(notes), all(note.kind.name == "ADR" and note.standing for note in notes)) == (
        38,
        True,
    )
    assert [f.rule for f in vault.lint() if f.severity == "error"] == ["broken-link"] * 2


@pytest.mark.parametrize("configured", [True, False])
def test_each_planted_fault_is_found_at_its_line(vault, configured):
    subprocess.run(
        [
            sys.executable,
            SHARED / "bench/make_vault.py",
            vault.root,
            "--notes",
            "1000",
            "--faults",
            "40",
            "--seed",
            "7",
        ],
        check=True,
    )
    if not configured:
        (vault.root / "luria.yaml").unlink()
    errors = [
        (f.path, f.span.line)
        for f in vault.lint(ignore=[] if configured else ["retired-premise"])
        if f.severity == "error"
    ]
    assert errors == sorted(
        (fault["path"], fault["line"]) for fault in json.loads(vault.read("faults.json"))
    )
