import os
import sys

import pytest
from support import posix_only

from kb.errors import KbError
from kb.vault import find_root, load_vault


def paths(vault):
    return [note.path for note in vault.open().notes]


def test_what_is_skipped(vault):
    names = "a.md B.MD .hidden.md .git/a.md node_modules/a.md build/a.md x.tmp.md keep.tmp.md sub/a.md sub/own.md own.md drafts/a.md"
    vault.write(dict.fromkeys(names.split(), ""))
    vault.write(
        {
            ".gitignore": "build/\n*.tmp.md\n!keep.tmp.md\n[\n",
            "sub/.gitignore": "own*\r\n",
            "kb.toml": 'exclude = ["drafts"]',
        }
    )
    assert paths(vault) == ["B.MD", "a.md", "keep.tmp.md", "own.md", "sub/a.md"]


def test_links_to_skipped_files_are_not_broken(vault):
    vault.write(
        {
            ".gitignore": "papers/\nprivate.md",
            "papers/deep/p.pdf": "",
            "private.md": "[[nowhere]]",
            ".github/x.yml": "",
        }
    )
    vault.write({"a.md": "![[p.pdf]] [[private]] [x](.github/x.yml) [folder](papers/)"})
    assert vault.findings() == []
    assert vault.edges() == set()


def test_the_repository_around_the_vault_is_heeded_unless_it_ignores_the_vault(vault):
    vault.write({"a.md": "", "b.md": "", "../.git/HEAD": "", "../.gitignore": "/vault/b.md"})
    assert paths(vault) == ["a.md"]
    vault.write({"../.gitignore": "*"})
    assert paths(vault) == ["a.md", "b.md"]


@posix_only
def test_symlinks(vault):
    vault.write({"sub/a.md": "", "../elsewhere/b.md": "", "c.md": "[a](again/a.md)"})
    for name, target in {
        "sub/loop": "..",
        "again": "sub",
        "out": "../elsewhere",
        "out/self": ".",
    }.items():
        (vault.root / name).symlink_to(target)
    assert paths(vault) == ["c.md", "out/b.md", "sub/a.md"]
    assert vault.findings() == [
        ("unreadable-path", "out/self", 1),
        ("unreadable-path", "sub/loop", 1),
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_that_is_not_utf8(vault):
    vault.write({os.fsdecode(b"caf\xe9.md"): "", "a.md": ""})
    assert [f["rule"] for f in vault.json("lint")["findings"]] == ["unreadable-path"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs a file that even root cannot read")
def test_a_file_that_cannot_be_read(vault):
    vault.write({"a.md": "[[locked]]"})
    (vault.root / "locked.md").symlink_to("/proc/self/mem")
    assert vault.findings() == [("unreadable-note", "locked.md", 1)]


@pytest.mark.parametrize(
    "marker", ["kb.toml", "luria.yaml", ".obsidian/app.json", ".zk/config.toml"]
)
def test_the_root_is_the_nearest_marked_folder(vault, monkeypatch, marker):
    vault.write({marker: "", "deep/er/a.md": ""})
    monkeypatch.chdir(vault.root / "deep/er")
    assert find_root() == vault.root
    assert [note.id for note in load_vault(vault.root).notes] == (
        [] if marker == "luria.yaml" else ["deep/er/a"]
    )


def test_other_ways_to_the_root(vault, monkeypatch):
    above = vault.root.parent
    monkeypatch.chdir(above)
    assert find_root() == above
    vault.write({"kb.toml": "", "../other/a.md": ""})
    assert find_root() == vault.root
    assert find_root(about="other/a.md") == above / "other"
    monkeypatch.setenv("KB_VAULT", "other")
    assert find_root() == above / "other"
    assert find_root(above) == above
    with pytest.raises(KbError, match="not a folder"):
        find_root(above / "missing")


def test_other_extensions_are_read_once_configured(vault):
    vault.write(
        {
            "a.qmd": "[x](b.Rmd) [[b]] [y](gone.qmd)",
            "b.Rmd": "",
            "old/c.mdx": "",
            ".gitignore": "old/\nd.qmd",
            "d.qmd": "[x](y.md)",
        }
    )
    unread = vault.kb("lint")
    assert unread.returncode == 2
    assert "only 1 .qmd file and 1 .rmd file" in unread.stderr
    assert "did not read" in vault.write({"b.md": "twin"}).kb("lint").stderr
    vault.kb("init")
    assert [note.id for note in vault.open().notes] == ["a", "b.Rmd", "b"]
    assert vault.findings() == [("broken-link", "a.qmd", 1)]
    assert "b.Rmd.html" in vault.article("a")
    vault.kb("mv", "b.Rmd", "e")
    assert vault.read("a.qmd") == "[x](e.Rmd) [[b]] [y](gone.qmd)"
