import errno
import json
import os
import subprocess
import sys

import pytest
from support import KB, posix_only

from kb.edit import transaction
from kb.edit.move.planning import plan_move
from kb.errors import KbError

FILES = {"old.md": "[[old]] words", "a.md": "[[old]] one", "sub/b.md": "[x](../old.md) two"}
BEFORE = {name: text.encode() for name, text in FILES.items()}
AFTER = {
    name.replace("old", "new"): text.replace("old", "new").encode() for name, text in FILES.items()
}

# Dies without cleaning up at the given call that changes the vault.
DYING = """
import os, sys
left, cache = int(sys.argv.pop()), os.environ["KB_CACHE_DIR"]
def die(event, arguments):
    global left
    if arguments and str(arguments[0]).startswith(cache):
        return
    if event in ("os.rename", "os.remove", "os.chmod") or event == "open" and ".kb-" in str(arguments[0]):
        left -= 1
        if left < 0:
            os._exit(9)
sys.addaudithook(die)
from kb.cli import main
main()
"""


def test_killed_at_every_step_it_is_finished_or_undone(vault):
    outcomes = []
    for step in range(99):
        (vault.root / "new.md").unlink(missing_ok=True)
        died = subprocess.run(
            [sys.executable, "-c", DYING, "mv", "old.md", "new.md", str(step)],
            cwd=vault.write(FILES).root,
        ).returncode
        if not died:
            break
        if step % 5 == 1:
            assert "pending" in vault.kb("lint").stderr
        with transaction.writing(vault.root):
            outcomes.append([BEFORE, AFTER].index(vault.snapshot()))
    assert outcomes == sorted(outcomes)
    assert outcomes.count(0) > 3
    assert outcomes.count(1) > 3


def test_an_edit_made_after_the_kill_is_kept(vault, monkeypatch):
    monkeypatch.setattr(transaction, "_finish", lambda *_: [])
    transaction.apply(plan_move(vault.write(FILES).open(), "old", "new").plan)
    result = vault.write({"a.md": "[[old]] one more"}).kb("new", "--plain", "Next")
    assert "a.md was edited meanwhile" in result.stderr
    assert vault.snapshot() == AFTER | {"a.md": b"[[old]] one more", "Next.md": b"# Next\n"}


def test_a_file_made_at_the_destination_after_the_kill_is_kept(vault, monkeypatch):
    monkeypatch.setattr(transaction, "_finish", lambda *_: [])
    transaction.apply(plan_move(vault.write({"old.md": "old words"}).open(), "old", "new").plan)
    result = vault.write({"new.md": "new words"}).kb("new", "--plain", "Next")
    assert vault.snapshot() == {
        "old.md": b"old words",
        "new.md": b"new words",
        "Next.md": b"# Next\n",
    }
    assert "new.md exists now, so old.md was not moved" in result.stderr


def test_a_full_disk_changes_nothing(vault, monkeypatch):
    plan, calls = plan_move(vault.write(FILES).open(), "old", "new").plan, []

    def fsync(_):
        calls.append(1)
        if len(calls) == 3:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(KbError, match="nothing was changed"):
        transaction.apply(plan)
    assert vault.snapshot() == BEFORE


def test_a_file_that_changed_since_it_was_read_is_refused(vault):
    opened = vault.write(FILES).open()
    plan = plan_move(opened, "old", "new").plan
    edited = vault.write({"a.md": "more [[old]]"}).snapshot()
    for step in lambda: transaction.apply(plan), lambda: plan_move(opened, "old", "new"):
        with pytest.raises(KbError, match=r"a\.md changed"):
            step()
    assert vault.snapshot() == edited


@posix_only
def test_permissions_and_symlinks_stay(vault):
    vault.write(FILES | {"../real.md": "[[old]]"})
    (vault.root / "linked.md").symlink_to("../real.md")
    (vault.root / "a.md").chmod(0o440)
    assert vault.kb("mv", "old", "new").returncode == 0
    assert (vault.root / "linked.md").is_symlink()
    assert vault.read("../real.md") == "[[new]]"
    assert (vault.root / "a.md").stat().st_mode & 0o777 == 0o440
    assert "break the symlink" in vault.kb("mv", "linked.md", "sub/").stderr


def test_a_journal_that_came_with_the_vault_reaches_nothing_outside(vault):
    vault.write(
        {
            "../private.txt": "x",
            ".kb-pending.json": '{"token": "0", "rewrites": {}, "moves": {"../private.txt": "a.md"}}',
        }
    )
    assert vault.kb("new", "--plain", "T").returncode == 2
    assert vault.read("../private.txt") == "x"


def test_twenty_at_once_get_twenty_numbers(vault):
    runs = [
        subprocess.Popen(
            [*KB, "new", "lit", f"Paper {n}"], cwd=vault.root, stdout=subprocess.DEVNULL
        )
        for n in range(20)
    ]
    assert [run.wait() for run in runs] == [0] * 20
    assert sorted(vault.snapshot()) == [f"literature/LIT-{n:03d}.md" for n in range(1, 21)]


@pytest.mark.parametrize("new", ["new.md", "deep/er/new.md"])
def test_a_move_that_fails_at_its_last_step_is_undone(vault, monkeypatch, new):
    plan = plan_move(vault.write(FILES).open(), "old", new).plan

    def rename(*_):
        raise OSError(errno.EBUSY, "Device or resource busy")

    monkeypatch.setattr(os, "rename", rename)
    with pytest.raises(KbError, match="so it was undone"):
        transaction.apply(plan)
    assert vault.snapshot() == BEFORE
    assert not (vault.root / "deep").exists()


def test_an_undoing_that_is_killed_is_taken_up_again(vault, monkeypatch):
    plan = plan_move(vault.write(FILES).open(), "old", "new").plan
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(os, "rename", lambda *_: os.stat(vault.root / "absent"))
        patch.setattr(transaction, "_undo", lambda *_: sys.exit())
        transaction.apply(plan)
    assert vault.read("a.md") == "[[new]] one"
    assert "pending" in vault.kb("lint").stderr
    with transaction.writing(vault.root):
        assert vault.snapshot() == BEFORE


def test_a_journal_that_can_never_finish_jams_nothing(vault):
    journal = {"token": "0", "rewrites": {}, "moves": {"a.md": "n" * 300}}
    result = vault.write({"a.md": "", ".kb-pending.json": json.dumps(journal)}).kb(
        "new", "--plain", "B"
    )
    assert "so it was undone" in result.stderr
    assert sorted(vault.snapshot()) == ["B.md", "a.md"]
