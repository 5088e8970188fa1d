"""A cached run always equals a cold one."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import KB, note

import kb
from kb.vault import cache, load, reading


@pytest.fixture
def parsed(monkeypatch):
    """The paths parsed by the last load. Files count as settled at once."""
    paths = []

    def spy(root, sizes):
        paths[:] = sorted(sizes)
        return reading.read_notes(root, sizes)

    monkeypatch.setattr(load, "read_notes", spy)
    monkeypatch.setattr(cache, "SETTLING_NS", 0)
    return paths


@pytest.fixture
def warm(vault, parsed):
    vault.write(
        {"LIT-001.md": note(status="Active"), "a.md": "[[b]] [[c]] LIT-1", "b.md": "[[a#H]]"}
    ).open()
    return vault


def cache_file():
    (file,) = Path(os.environ["KB_CACHE_DIR"]).glob("*-notes.msgpack")
    return file


def assert_equals_cold(vault):
    findings = vault.lint()
    edges = vault.edges()
    shutil.rmtree(os.environ["KB_CACHE_DIR"])
    assert findings == vault.lint()
    assert edges == vault.edges()


@pytest.mark.parametrize(
    ("change", "reparsed"),
    [
        (lambda v: None, []),
        (lambda v: v.edit("a.md", "[[c]]", "\n# H"), ["a.md"]),
        (lambda v: (v.root / "b.md").rename(v.root / "c.md"), ["c.md"]),
        (lambda v: (v.root / "LIT-001.md").unlink(), []),
        (lambda v: v.write({"kb.toml": 'kinds.LIT.retired = ["Active"]'}), []),
    ],
)
def test_only_what_changed_is_parsed(warm, parsed, change, reparsed):
    change(warm)
    warm.open()
    assert parsed == reparsed
    assert_equals_cold(warm)


def test_an_edit_that_keeps_the_whole_stamp_within_one_tick(vault, monkeypatch):
    vault.write({"a.md": "[[b]]"})
    listing = load.list_files(vault.root, vault.open().config)
    monkeypatch.setattr(load, "list_files", lambda *_: listing)  # a clock too coarse to move
    assert vault.lint()[0].target == "b"
    assert vault.write({"a.md": "[[c]]"}).lint()[0].target == "c"


def test_an_edit_that_puts_the_old_time_back(warm):
    before = (warm.root / "a.md").stat()
    while (warm.root / "a.md").stat().st_ctime_ns == before.st_ctime_ns:
        warm.write({"a.md": "[[b]] [[d]] LIT-1"})
        os.utime(warm.root / "a.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert warm.lint()[0].target == "d"


def test_a_file_that_was_just_given_an_old_time_has_not_settled():
    size, inode, long_ago, now = 5, 1, 0, 10 * cache.SETTLING_NS
    assert cache.is_settled((size, long_ago, long_ago, inode), now)
    assert not cache.is_settled((size, long_ago, now, inode), now)


def test_a_new_version_of_kb_parses_everything(warm, parsed, monkeypatch):
    monkeypatch.setattr(kb, "__version__", "99")
    warm.open()
    assert len(parsed) == 3


@pytest.mark.parametrize(
    "damage",
    [
        lambda d: b"",
        lambda d: d[:50],
        lambda d: d.replace(b"Active", b"Activx"),
        lambda d: b"junk" * 99,
    ],
)
def test_a_corrupt_cache(warm, parsed, damage):
    cache_file().write_bytes(damage(cache_file().read_bytes()))
    warm.open()
    assert len(parsed) == 3
    assert_equals_cold(warm)


def test_a_cache_folder_that_cannot_be_made(warm, monkeypatch):
    expected = warm.lint()
    monkeypatch.setenv("KB_CACHE_DIR", str(warm.root / "a.md" / "cache"))
    assert warm.lint() == expected


def many_notes(vault):
    return vault.write({f"n{n}.md": f"[[n{n + 1}]]" + " word" * 600 for n in range(500)})


def test_several_runs_at_once(vault):
    many_notes(vault)
    script = "from kb.vault import cache; cache.SETTLING_NS = 0; from kb.cli import main; main()"
    runs = [
        subprocess.Popen(
            [sys.executable, "-c", script, "lint"], cwd=vault.root, stdout=subprocess.PIPE
        )
        for _ in range(4)
    ]
    outputs = {run.communicate()[0] for run in runs}
    assert cache_file().stat().st_size > 10_000
    assert outputs == {subprocess.check_output([*KB, "lint"], cwd=vault.root)}


@pytest.mark.parametrize(
    ("notes", "pools"), [(many_notes, 1), (lambda v: v.write({"a.md": "[[n500]]"}), 0)]
)
def test_a_pool_starts_only_for_much_work_and_works_with_spawn(vault, notes, pools):
    script = """if 1:
        import concurrent.futures as futures, multiprocessing, pathlib
        from kb.vault import load_vault, pool
        from kb.lint.engine import lint
        multiprocessing.set_start_method("spawn")
        pool.usable_cores = lambda: 2
        finished = []
        class Pool(futures.ProcessPoolExecutor):
            def map(self, *arguments):
                yield from super().map(*arguments)
                finished.append(self)
        futures.ProcessPoolExecutor = Pool
        print([finding.target for finding in lint(load_vault(pathlib.Path.cwd()))], len(finished))
    """
    output = subprocess.check_output(
        [sys.executable, "-c", script], cwd=notes(vault).root, text=True
    )
    assert output.strip() == f"['n500'] {pools}"


def test_a_killed_run_leaves_no_worker_behind(vault):
    script = """if 1:
        import os, pathlib
        from kb.vault import pool, reading
        pool.usable_cores = lambda: 2
        readings = reading.read_notes(pathlib.Path.cwd(), dict.fromkeys(os.listdir(), 10**5))
        next(readings)
        os._exit(0)
    """
    # The pipe stays open for as long as any worker lives.
    subprocess.run(
        [sys.executable, "-c", script],
        cwd=many_notes(vault).root,
        capture_output=True,
        timeout=30,
        check=True,
    )
