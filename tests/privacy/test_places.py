"""Files that are private because of where they lie, on the site and through a move."""

import json

import pytest
from support import Folder, note, posix_only

from kb.edit.move.planning import plan_move
from kb.edit.transaction import apply
from kb.errors import KbError
from kb.site.publication import Publication


def published(vault):
    return [each.path for each in Publication(vault.open()).notes]


def obsidian(file, **settings):
    return {f".obsidian/{file}.json": json.dumps(settings)}


HIDING = [
    {"kb.toml": 'exclude = ["notes/diary/"]'},
    {"kb.toml": 'include = ["/*.md", "/notes/*.md", "/archive/"]'},
    {".gitignore": "notes/diary/"},
    obsidian("publish", excluded=["Notes/Diary"]),
    obsidian("app", userIgnoreFilters=["notes/diary/"]),
    obsidian("app", userIgnoreFilters=[r"/^notes\/d.*y/"]),
]


@pytest.mark.parametrize("settings", HIDING)
def test_a_folder_does_not_take_its_private_part_out_of_hiding(vault, settings):
    before = vault.write(settings | {"notes/diary/d.md": "", "notes/a.md": ""}).snapshot()
    assert published(vault) == ["notes/a.md"]
    for old in "notes", "notes/diary/d.md":
        with pytest.raises(KbError, match=r"notes/diary/d\.md is private"):
            apply(
                plan_move(vault.open(), old, "archive/d.md" if old[-1] == "d" else "archive").plan
            )
    assert vault.snapshot() == before


@pytest.mark.parametrize(
    "settings",
    [
        {"kb.toml": 'exclude = ["diary/"]'},
        {"notes/.gitignore": "/diary"},
        {"notes/diary/_index.md": note(draft="true")},
        {"notes/diary/_index.md": note(cascade="{private: true}")},
        {"notes/diary/_index.en.md": "\n" + note(cascade="{draft: true}")},
        {"notes/.obsidian/publish.json": '{"excluded": ["diary"]}'},
    ],
)
def test_a_folder_moves_if_its_private_part_stays_private(vault, settings):
    vault.write(settings | {"notes/diary/d.md": "", "notes/a.md": ""})
    apply(plan_move(vault.open(), "notes", "archive").plan)
    assert published(vault) == ["archive/a.md"]


def test_a_marked_note_may_leave_an_excluded_folder(vault):
    vault.write(obsidian("publish", excluded=["Inbox"]) | {"Inbox/a.md": note(private="true")})
    assert vault.kb("mv", "Inbox/a.md", "./a.md").returncode == 0


def test_a_section_stays_private_without_its_index(vault):
    vault.write({"diary/_index.md": note(draft="true"), "diary/d.md": ""})
    vault.transcript("""
        $ kb mv diary/_index.md diary/about.md
        [stderr]
        error: diary/d.md is private, since an _index.md above it withholds its section, and after this change it would not be
          help: to keep it private, first set `private: true` in it
        [exit 2]
    """)


def test_a_folder_is_excluded_by_its_whole_name(vault):
    files = dict.fromkeys(["Journal/a.md", "Journal club/b.md", "x/Journal/c.md"], "")
    vault.write(files | obsidian("publish", excluded=["Journal"], included=[]))
    assert published(vault) == ["Journal club/b.md", "x/Journal/c.md"]


def test_obsidians_included_folders(vault):
    files = {"Public/a.md": "![[p.png]]", "b.md": "", "p.png": ""}
    vault.write(files | obsidian("publish", included=["Public"]))
    assert published(vault) == ["Public/a.md"]
    assert Publication(vault.open()).withheld_files == {}
    assert published(vault.write({"kb.toml": 'site.publish = "all"'})) == ["Public/a.md", "b.md"]


def test_obsidians_settings_above_the_root_count(vault):
    vault.write(
        {"a.md": "", "b/c.md": "", "../.obsidian/publish.json": '{"excluded": ["vault/b"]}'}
    )
    assert published(vault) == ["a.md"]


@pytest.mark.parametrize(
    "text", ["{", '{"userIgnoreFilters": "a"}', '{"userIgnoreFilters": ["/(/"]}']
)
def test_settings_that_cannot_be_read_stop_the_site(vault, text):
    result = vault.write({"a.md": "", ".obsidian/app.json": text}).kb("site")
    assert result.returncode == 2
    assert "app.json" in result.stderr


@posix_only
def test_a_symlink_is_as_private_as_its_file(vault):
    vault.write({"_drafts/a.md": "", "b.md": ""})
    (vault.root / "c.md").symlink_to("_drafts/a.md")
    assert published(vault) == ["b.md"]


def test_gits_global_rules_count(vault):
    vault.write({"a.md": "![[b.own.png]]", "b.own.md": "", "b.own.png": "", ":odd.md": ""})
    vault.write({"../config/git/ignore": "*.own.*"}).git("init")
    assert published(vault) == [":odd.md", "a.md"]
    assert list(Publication(vault.open()).withheld_files) == ["b.own.png"]
    assert "git ignores it" in vault.kb("mv", "b.own.md", "b.md").stderr


def test_a_worktree_has_its_repositorys_rules(vault, tmp_path):
    vault.git("init").commit({"a.md": ""}).git("worktree", "add", tmp_path / "tree")
    vault.write({".git/info/exclude": "diary.md"})
    assert published(Folder(tmp_path.resolve() / "tree").write({"diary.md": ""})) == ["a.md"]


def test_a_nested_repository_has_its_own_rules(vault):
    vault.write({"inner/a.md": "", "inner/b.md": ""}).git("init").git("init", "inner")
    assert published(vault.write({"inner/.git/info/exclude": "/b.md"})) == ["inner/a.md"]


def test_a_vault_that_its_repository_ignores_is_no_part_of_it(vault):
    assert published(vault.write({"a.md": "", "../.gitignore": "*"}).git("init", "..")) == ["a.md"]


def test_without_git_a_repository_is_not_published(vault):
    result = vault.write({"a.md": ""}).git("init").kb("site", env={"PATH": ""})
    assert result.returncode == 2
    assert "git is not installed" in result.stderr
