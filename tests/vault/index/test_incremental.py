"""After any run of edits, and whatever befalls the index, the answers are those of a fresh run."""

import contextlib
import os
import pickle
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import pytest
from random_edits import CONFIG, edit_at_random

from kb.errors import KbError
from kb.lint.engine import lint
from kb.search.finding import search
from kb.vault import cache, load_vault, pool
from kb.vault.index import store, tables, words
from kb.vault.vault import with_unsaved


@pytest.fixture(autouse=True)
def files_settle_at_once(monkeypatch):
    monkeypatch.setattr(cache, "SETTLING_NS", 0)


def graph_and_findings(opened):
    def plain(edges):
        return [(e.source.path, e.target.path, e.relation, e.span, e.premise) for e in edges]

    notes = [(note.path, note.id, note.title, note.status) for note in opened.notes]
    edges = [(plain(opened.edges_from(n)), plain(opened.edges_to(n))) for n in opened.notes]
    return notes, edges, lint(opened)


def answers(opened):
    hits = [search(opened, query).hits for query in ("active lit", "ove*")]
    return *graph_and_findings(opened), [[(h.note.path, h.passage) for h in each] for each in hits]


def afresh(vault, ask=answers):
    """Return the answers of a run that can keep nothing."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KB_CACHE_DIR", str(vault.root / "kb.toml" / "no folder"))
        return ask(vault.open())


def edits(vault, seed, steps):
    vault.write({"kb.toml": CONFIG})
    for path, text in edit_at_random(random.Random(seed), steps):
        (vault.root / path).unlink() if text is None else vault.write({path: text})
        with contextlib.suppress(OSError):
            (vault.root / path).parent.rmdir()
        yield path, text


def index_file():
    (file,) = Path(os.environ["KB_CACHE_DIR"]).glob("*.sqlite")
    return file


@pytest.fixture
def indexed(vault):
    for _ in edits(vault, 1, 40):
        pass
    answers(vault.open())
    return vault


@pytest.mark.parametrize("seed", range(4))
def test_kept_answers_equal_fresh_ones(vault, seed):
    chance, rules, opened = random.Random(seed), set(), None
    for _ in edits(vault, seed, 120):
        if chance.random() < 0.3:  # so that several changes come at once
            continue
        opened = load_vault(vault.root, opened if chance.random() < 0.5 else None)
        assert answers(opened) == afresh(vault)
        assert lint(opened) == lint(opened, opened.notes)
        rules |= {finding.rule for finding in lint(opened)}
    assert len(rules) > 12


@pytest.mark.parametrize("seed", range(3))
def test_a_revised_vault_equals_one_that_is_read_anew(vault, seed):
    revised = vault.write({"kb.toml": CONFIG}).open()
    for path, text in edits(vault, seed, 120):
        is_edit = text is not None and path in revised
        revised = with_unsaved(revised, {path: text}) if is_edit else vault.open()
        expected = afresh(vault, graph_and_findings)
        assert graph_and_findings(revised) == expected
        for note in revised.notes[seed::5]:
            assert lint(revised, [note]) == [f for f in expected[2] if f.path == note.path]


def test_the_edges_to_a_note_are_those_from_the_others(indexed):
    opened = indexed.open()
    everything = [edge for note in opened.notes for edge in opened.edges_from(note)]
    for note in opened.notes * 2:  # the first are found by a search, and the rest from a table
        assert opened.edges_to(note) == [edge for edge in everything if edge.target is note]


@pytest.mark.skipif(not pool.can_fork(), reason="only a forked worker shares the work")
def test_workers_find_what_one_process_does(indexed, monkeypatch):
    indexed.write({f"many/{n}.md": f"[[{n + 1}]] LIT-001" for n in range(300)})
    expected = afresh(indexed)
    monkeypatch.setattr(tables, "_NOTES_A_WORKER", 2)
    monkeypatch.setattr(pool, "usable_cores", lambda: 3)
    index_file().unlink()
    indexed.open()
    assert answers(indexed.open()) == expected
    indexed.write({".hidden/b.txt": "", "z.md": "[a](.hidden/c.txt)"}).lint()
    assert indexed.write({".hidden/c.txt": ""}).lint() == afresh(indexed, lint)


def test_changed_bytes_change_no_answer(indexed):
    expected, intact = graph_and_findings(indexed.open()), index_file().read_bytes()
    file, chance = index_file(), random.Random(0)
    used = [position for position, byte in enumerate(intact) if byte]
    for count in [1, 3, 30] * 30:
        damaged = bytearray(intact)
        for position in chance.sample(used, count):
            damaged[position] ^= 1 << chance.randrange(8)
        file.unlink(missing_ok=True)
        file.write_bytes(damaged)
        opened = indexed.open()
        assert graph_and_findings(opened) == expected
        assert lint(opened, opened.notes) == expected[2]


@pytest.mark.parametrize("kept", [0, 50, 20_000, 70_000])
def test_a_file_that_is_cut_short_is_replaced(indexed, kept):
    os.truncate(index_file(), kept)
    assert answers(indexed.open()) == afresh(indexed)
    with contextlib.closing(sqlite3.connect(index_file())) as database:
        assert database.execute("pragma integrity_check").fetchall() == [("ok",)]


def test_a_file_that_another_process_holds_costs_one_wait(indexed, monkeypatch):
    monkeypatch.setattr(store, "_WAITING_SECONDS", 0.05)
    with contextlib.closing(sqlite3.connect(index_file())) as other:
        other.execute("begin exclusive")
        assert answers(indexed.write({"a.md": "[[new]] active"}).open()) == afresh(indexed)
    assert answers(indexed.open()) == afresh(indexed)


@pytest.mark.parametrize("limit", ["max_page_count = 1", "query_only = on"])
def test_a_file_that_is_full_or_read_only(indexed, monkeypatch, limit):
    connect = sqlite3.connect

    def limited(path, *arguments, **options):
        database = connect(path, *arguments, **options)
        if path != ":memory:":
            database.execute(f"pragma {limit}")
        return database

    monkeypatch.setattr(sqlite3, "connect", limited)
    indexed.write({"a.md": "".join(f"[[active lit {n}]] " for n in range(3_000))})
    for _ in range(2):
        assert answers(indexed.open()) == afresh(indexed)


def test_an_open_vault_keeps_its_answers_while_another_run_moves_on(indexed):
    expected, opened = afresh(indexed, graph_and_findings), indexed.open()
    answers(indexed.write({note.path: "# Other" for note in opened.notes}).open())
    assert graph_and_findings(opened) == expected


def test_an_open_vault_that_has_lost_a_note_says_so(vault):
    vault.write({"a.md": "# One", "b.md": "# Two"}).open()
    opened = pickle.loads(pickle.dumps(vault.open().notes))
    shutil.rmtree(os.environ["KB_CACHE_DIR"])
    vault.write({"a.md": "# Three"})
    assert opened[1].stated_title == "Two"
    with pytest.raises(KbError, match=r"a\.md has changed"):
        _ = opened[0].parsed


def test_words_that_were_read_after_an_edit_are_not_kept(vault):
    opened = vault.write({"a.md": "kiln"}).open()
    vault.write({"a.md": "oven"})
    search(opened, "kiln")
    assert search(vault.write({"a.md": "kiln"}).open(), "kiln").total == 1


def test_a_symlink_does_not_make_a_new_note_cost_all_words(vault):
    vault.write({"a.md": "kiln [[c]]", "b.md": "oven"})
    (vault.root / "link.txt").symlink_to("b.md")
    answers(vault.open())
    assert answers(vault.write({"c.md": "", "kb.toml": ""}).open()) == afresh(vault)
    with contextlib.closing(sqlite3.connect(index_file())) as database:
        assert database.execute("select count(*) from words_docsize").fetchone() == (3,)


def test_old_versions_do_not_pile_up(vault, monkeypatch):
    monkeypatch.setattr(store, "_SPARE_ITEMS", 2)
    monkeypatch.setattr(words, "_SPARE_ROWS", 2)
    for number in range(20):
        assert search(vault.write({"a.md": f"kiln {number}"}).open(), f"kiln {number}").total == 1
    with contextlib.closing(sqlite3.connect(index_file())) as database:
        for table in "items", "words_docsize":
            assert database.execute(f"select count(*) from {table}").fetchone()[0] <= 6


def test_the_index_holds_no_copy_of_the_text(vault):
    sentence = "the kiln was opened at dawn"
    assert search(vault.write({"a.md": f"# A\n\n{sentence}"}).open(), "dawn").total == 1
    assert sentence.encode() not in index_file().read_bytes()


_BUSY = """if 1:
    import pathlib
    from kb.lint.engine import lint
    from kb.search.finding import search
    from kb.vault import load_vault
    print(flush=True)
    while True:
        vault = load_vault(pathlib.Path.cwd())
        lint(vault), search(vault, "lit"), [vault.edges_to(note) for note in vault.notes[:1]]
"""


def test_other_processes_that_work_and_are_killed_change_no_answer(vault):
    def start():
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen([sys.executable, "-c", _BUSY], cwd=vault.root, **options)
        with process.stdout:
            process.stdout.readline()
        return process

    def kill(process):
        process.kill()
        process.wait()

    chance, others = random.Random(0), [start(), start()]
    try:
        for step, _ in enumerate(edits(vault, 2, 60)):
            time.sleep(chance.random() / 50)
            if step % 6 == 5:
                kill(others.pop(0))
                others.append(start())
            assert answers(vault.open()) == afresh(vault)
    finally:
        for process in others:
            kill(process)
