"""The server shows what `kb lint` would, whatever happens in the editor or outside it."""

import random
import shutil
import subprocess

import pytest
from lsp_editor import eventually
from random_edits import CONFIG, edit_at_random
from support import Folder, block, note


def test_unsaved_text_and_the_other_notes_that_it_affects(vault, start):
    vault.write(
        {
            "LIT-001.md": note(status="Active"),
            "THEORY-001.md": note(status="Active", source="LIT-1"),
        }
    )
    before, editor = vault.snapshot(), start(vault).type("THEORY-001.md")
    assert editor.rules("THEORY-001.md") == []
    editor.type("LIT-001.md", note(status="Rejected"))
    eventually(lambda: editor.rules("THEORY-001.md"), ["retired-premise"])
    editor.close("LIT-001.md")
    eventually(lambda: editor.rules("THEORY-001.md"), [])
    assert vault.snapshot() == before


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_positions_after_emoji_and_accents(vault, start, encoding):
    text = "---\r\ntitle: é😀\r\n---\r\na\u2028b\x0cc\r\n😀 é e\u0301 [[gone]] 😀 [x](ré.md)\r\n"
    editor = start(vault, encoding=encoding).type("a.md", text)
    assert [editor.covered("a.md", d.range) for d in editor.shown("a.md")] == [
        "[[gone]]",
        "[x](ré.md)",
    ]


def test_half_typed_yaml_at_every_keystroke(vault, start):
    text = note("[[gone]]", status="Active", title='"A: b"', source="[ARXIV-2008.10150]")
    editor = start(vault)
    for end in range(len(text)):
        editor.type("THEORY-001.md", text[:end]).shown("THEORY-001.md")
    assert editor.type("THEORY-001.md", text.replace('b"', "b")).rules("THEORY-001.md") == [
        "bad-frontmatter",
        "broken-link",
    ]
    assert editor.messages == []


def test_a_git_checkout_and_a_new_configuration(vault, start):
    def git(command):
        identity = ["-c", "user.name=t", "-c", "user.email=t@example.org"]
        subprocess.run(["git", *identity, *command.split()], cwd=vault.root, check=True)

    vault.write({"a.md": "[[b]]"})
    for command in "init -qb one", "add .", "commit -qm a", "checkout -qb two":
        git(command)
    editor = start(vault).type("a.md")
    assert editor.rules("a.md") == ["unwritten-note"]
    vault.write({"deep/er/b.md": ""})
    eventually(lambda: editor.rules("a.md"), [])
    for command in "add .", "commit -qm b", "checkout -q one":
        git(command)
    eventually(lambda: editor.rules("a.md"), ["unwritten-note"])
    vault.write({"kb.toml": "severity.unwritten-note = "})
    eventually(lambda: any("kb.toml" in message for message in editor.messages), True)
    vault.write({"kb.toml": 'severity.unwritten-note = "off"'})
    eventually(lambda: editor.rules("a.md"), [])


def test_the_baseline_and_excluded_files_are_quiet(vault, start):
    vault.write({"kb.toml": 'exclude = ["x.md"]', "a.md": "[[old]]", "x.md": "[[gone]]"})
    vault.kb("lint", "--write-baseline")
    editor = start(vault).type("a.md", "[[new]]\n\n[[old]]").type("x.md")
    assert [d.range.start.line for d in editor.shown("a.md")] == [0]
    assert editor.rules("x.md") == []


def test_a_save_that_is_then_closed_counts(vault, start):
    editor = start(vault.write({"a.md": "[[b#H]]", "b.md": ""})).type("a.md").type("b.md", "# H")
    eventually(lambda: editor.rules("a.md"), [])
    vault.write({"b.md": "# H"})
    editor.type("b.md", "# G")
    eventually(lambda: editor.rules("a.md"), ["broken-anchor"])
    editor.close("b.md")
    eventually(lambda: editor.rules("a.md"), [])


def test_the_server_runs_no_check(vault, start):
    editor = start(vault).type("a.md", block("check=a", f"open({str(vault.root / 'ran')!r}, 'w')"))
    assert editor.rules("a.md") == []
    assert vault.snapshot() == {}


@pytest.mark.parametrize("seed", range(3))
def test_after_any_edits_the_diagnostics_are_those_of_a_fresh_lint(vault, start, tmp_path, seed):
    chance, editor = random.Random(seed), start(vault.write({"kb.toml": CONFIG}))

    def shown():
        return {
            (path, d.code, editor.offset(path, d.range.start), d.message)
            for path in editor.texts
            for d in editor.shown(path)
        }

    def fresh():
        shutil.rmtree(tmp_path / "copy", ignore_errors=True)
        copy = Folder(shutil.copytree(vault.root, tmp_path.resolve() / "copy")).write(editor.texts)
        return {
            (f.path, f.rule, offset(f), f.with_help) for f in copy.lint() if f.path in editor.texts
        }

    def offset(finding):
        lines = editor.texts[finding.path].split("\n")
        return (
            sum(len(line) + 1 for line in lines[: finding.span.line - 1]) + finding.span.column - 1
        )

    compared = 0
    for path, text in edit_at_random(chance, 90):
        if text is not None and path.endswith(".md") and chance.random() < 0.7:
            (vault.root / path).parent.mkdir(parents=True, exist_ok=True)
            editor.type(path, text)
            vault.write({path: text} if chance.random() < 0.3 else {})
        else:
            if path in editor.texts:
                editor.close(path)
            (vault.root / path).unlink(missing_ok=True) if text is None else vault.write(
                {path: text}
            )
        eventually(shown, expected := fresh())
        compared += len(expected)
    assert compared > 500
    assert editor.messages == []


def test_a_note_that_is_moved_away_while_open_leaves_no_twin(vault, start):
    editor = start(vault.write({"LIT-001.md": note(status="Active"), "a.md": "[x](./LIT-001.md)"}))
    assert editor.type("LIT-001.md").type("a.md").rules("a.md") == []
    (vault.root / "LIT-001.md").rename(vault.root / "LIT-001-tosh.md")
    eventually(lambda: editor.rules("a.md"), ["broken-link"])
