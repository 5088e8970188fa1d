"""kb against public vaults and a generated one, where they lie beside the checkout."""

import contextlib
import json
import random
import re
import subprocess
import sys
from collections import Counter

import pytest
from support import SHARED, Folder, needs_shared

from kb.lint.engine import lint
from kb.vault.vault import with_unsaved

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
    assert {(n.path, c.target.path) for n in vault.notes for c in vault.edges_from(n)} == set(
        map(tuple, expected["links"])
    )
    extra, wrong = CORRECTIONS.get(folder.root.name, (set(), set()))
    assert {(path, line) for _, path, line in folder.findings()} == set(
        map(tuple, expected["broken"])
    ) - wrong | extra


def test_the_math_library():
    library = Folder(SHARED / "vaults/math-library")
    assert Counter(rule for rule, *_ in library.findings()) == {
        "undeclared-premise": 115,
        "generated-premise": 2,
    }
    arguments = [
        a for note in library.open().notes if note.parsed.proof for a in note.parsed.proof.arguments
    ]
    assert len(arguments) == 2_172
    assert sum(len(argument.steps) for argument in arguments) == 12_922
    marks = [
        (n["unproved"], "unproved" in n["rests_on"])
        for n in library.json("graph", "--relation", "deps")["nodes"]
    ]
    assert sum(own for own, _ in marks) == 116
    assert marks.count((False, True)) == 80
    assert len(library.json("graph", "--relation", "deps")["edges"]) == 22_848
    for id, direct, in_all in (
        ("thm-bolzano-weierstrass", 9, 471),
        ("thm-zorn", 20, 162),
        ("def-axiom-of-choice", 83, 1_084),
    ):
        distances = [note["distance"] for note in library.json("impact", id)["notes"]]
        assert distances.count(1) == direct
        assert len(distances) == in_all
    for depth, premises in ("1", 6), ("2", 10), ("all", 44):
        nodes = library.json(
            "graph", "thm-zorn", "--direction", "out", "--relation", "deps", "--depth", depth
        )["nodes"]
        assert len(nodes) == premises + 1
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
    assert len(notes) == 38
    assert all(note.kind.name == "ADR" and note.standing for note in notes)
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


def line_of(text, offset):
    return text.count("\n", 0, offset) + 1


def delete_a_fact(text, _):
    label = re.findall(r"(?m)^\d+\.\d+ .*\[[^\[\]]*\b([A-Z]\d+)[,\]]", text)[0]
    text = re.sub(rf"(?m)^\[{label}\] .*\n", "", text)
    return (
        text,
        "undeclared-fact",
        line_of(text, re.search(rf"(?m)^\d+\.\d+ .*[\[ ]{label}[,\]]", text).start()),
    )


def cite_a_later_step(text, _):
    first, *_, last = re.finditer(r"(?m)^(\d+\.\d+) .*(?=\](?: ∎)?$)", text)
    return (
        f"{text[: first.end()]}, step {last[1]}{text[first.end() :]}",
        "forward-step",
        line_of(text, first.start()),
    )


def drop_a_premise(text, note):
    (premise, *_) = [
        id
        for id in note.parsed.items("deps")[1:]
        if re.search(rf"(?m)^\[[A-Z]\d+\] .*\[\[{id}\]\]", text)
    ]
    text = re.sub(rf",\s*{premise}(?=[,\]])", "", text, count=1)
    uses = re.finditer(rf"\[\[{premise}[\]|]", text)
    used = next(
        use
        for use in uses
        if re.findall(r"(?m)^## (\w+)", text[: use.start()])[-1] not in ("Example", "Definition")
    )
    return text, "undeclared-premise", line_of(text, used.start())


def remove_the_end_mark(text, _):
    return (
        text.replace(" ∎", ""),
        "unfinished-proof",
        line_of(text, list(re.finditer(r"(?m)^\d+\.\d+ .*\]", text))[-1].start()),
    )


def test_two_hundred_mutations_of_the_math_library(vault):
    opened = vault.write(Folder(SHARED / "vaults/math-library").snapshot()).open()
    before = set(vault.findings())
    hosts = [note for note in opened.notes if note.parsed.proof and note.parsed.proof.arguments]
    random.Random(1).shuffle(hosts)
    planted = []
    for mutate in [delete_a_fact, cite_a_later_step, drop_a_premise, remove_the_end_mark] * 40:
        while True:
            note = hosts.pop()
            with contextlib.suppress(IndexError, ValueError):  # this note has nothing to mutate
                text, rule, line = mutate(vault.read(note.path), note)
                break
        vault.write({note.path: text})
        planted.append((rule, note.path, line))
    # Forty cycles, each between one premise and a note that nothing else rests on.
    below = {c.target for note in opened.notes for c in opened.premises(note)}
    pairs = [
        (note, opened.premises(note)[0].target)
        for note in hosts
        if note not in below and opened.premises(note)
    ]
    found = set(vault.findings())
    assert set(planted) <= found
    assert {(rule, path) for rule, path, _ in found} <= {
        (rule, path) for rule, path, _ in (*planted, *before)
    }
    for note, premise in pairs[:40]:
        original = vault.read(premise.path)
        text = original.replace("deps: [", f"deps: [{note.id}, ", 1)
        mutated = with_unsaved(opened, {premise.path: text})
        (cycle,) = lint(mutated, select=["premise-cycle"])
        assert (cycle.path, cycle.span.line) in {
            (n.path, n.parsed.span("deps").line) for n in (note, premise)
        }
