"""Which files are read and parsed again, and which files the cache folder keeps."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import KB, note

import kb
from kb.vault import cache, load, reading


@pytest.fixture
def parsed(monkeypatch):
    """The paths parsed by the last load. Files count as settled at once."""
    paths = []

    def spy(root, files):
        readings = list(reading.read_notes(root, files))
        paths[:] = sorted(path for path, content in readings if content.parsed)
        return readings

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
    (file,) = Path(os.environ["KB_CACHE_DIR"]).glob("*.sqlite")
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
        (lambda v: os.utime(v.root / "a.md", (1, 1)), []),
        (lambda v: v.write({"kb.toml": 'kinds.LIT.retired = ["Active"]'}), []),
    ],
)
def test_only_what_changed_is_parsed(warm, parsed, change, reparsed):
    parsed.clear()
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


def test_a_new_clone_is_read_once_and_parsed_only_where_it_differs(warm, parsed, monkeypatch):
    for name, data in warm.snapshot().items():
        (warm.root / name).unlink()
        (warm.root / name).write_bytes(data.replace(b"[[c]]", b"[[d]]"))
        os.utime(warm.root / name, (1, 1))
    assert warm.lint()[0].target == "d"
    assert parsed == ["a.md"]
    asked = []
    monkeypatch.setattr(load, "read_notes", lambda root, files: asked.extend(files) or [])
    warm.open()
    assert asked == []


def test_another_build_of_kb_parses_everything(warm, parsed, monkeypatch):
    monkeypatch.setattr(cache, "code_identity", lambda: b"another")
    earlier = cache_file()
    warm.open()
    assert len(parsed) == 3
    assert cache_file() != earlier


def test_a_build_is_known_by_the_content_of_all_its_files(tmp_path):
    def identity():
        script = "from kb.vault.code_identity import code_identity; print(code_identity().hex())"
        return subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)

    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(
        Path(kb.__file__).parent, tmp_path / "kb", ignore=ignore, copy_function=shutil.copy
    )
    installed_anew = identity()
    assert installed_anew.strip() == cache.code_identity().hex()
    with (tmp_path / "kb/vault/luria/schemes.py").open("a") as file:
        file.write("# changed\n")
    assert identity() != installed_anew


def test_only_kbs_own_files_go_after_30_days_unused(vault, monkeypatch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kept")
    monkeypatch.setenv("KB_CACHE_DIR", str(folder))
    ages = {
        f"{'0' * 16}-notes.msgpack": 31,
        f"{'0' * 16}-{'a' * 24}.sqlite": 31,
        f"text-{'0' * 32}.msgpack": 31,
        f"{'1' * 16}-notes.msgpack": 29,
        "thesis.sqlite": 400,
    }
    for name, days in ages.items():
        (folder / name).touch()
        os.utime(folder / name, (time.time() - days * 86_400,) * 2)
    vault.write({"a.md": ""}).lint()
    assert [name for name in ages if (folder / name).exists()] == [
        f"{'1' * 16}-notes.msgpack",
        "thesis.sqlite",
    ]


def test_reading_a_cache_counts_as_using_it(warm):
    os.utime(cache_file(), (1, 1))
    warm.open()
    assert cache_file().stat().st_mtime > 1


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
        finished = set()
        class Pool(futures.ProcessPoolExecutor):
            def submit(self, *arguments):
                future = super().submit(*arguments)
                future.add_done_callback(lambda _: future.exception() or finished.add(self))
                return future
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
        readings = reading.read_notes(pathlib.Path.cwd(), [reading.NoteFile(name, 10**5, b"") for name in os.listdir()])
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
