"""A site of marked notes never turns into a site of all notes by accident."""

import json
import os

import pytest
from support import note

from kb.errors import KbError
from kb.site.server import SiteServer

POST = note("Hello.", publish="true")


def pages(site):
    return sorted(path[6:-5] for path in site.snapshot() if path.startswith("notes/"))


@pytest.mark.parametrize(
    "text",
    [
        "---\ndg-publish: true\n---\n",
        "+++\npublish = true\n+++\n",
        f"\n{POST}",
        POST.encode("utf-16"),
        POST.replace("Hello", "Héllo").encode("latin-1"),
        note(public="true"),
        note(publish="ture"),
        note(pubilsh="true"),
    ],
)
def test_a_note_that_may_opt_in_keeps_the_unmarked_private(vault, build, text):
    assert "diary" not in pages(build(vault.write({"post.md": text, "diary.md": ""})))


@pytest.mark.parametrize("text", [note(publish="false"), "Hello.", b"\0"])
def test_a_build_that_would_widen_the_site_is_refused(vault, build, text):
    before = build(vault.write({"post.md": POST, "diary.md": ""})).snapshot()
    with pytest.raises(KbError, match=r"would publish .* diary\.md") as refusal:
        build(vault.write({"post.md": text}))
    assert 'publish = "marked"' in refusal.value.help
    assert vault.kb("site", "../site", "--dry-run").returncode == 2
    assert build(vault.write({"post.md": POST})).snapshot() == before


def test_the_setting_decides(vault, build):
    vault.write({"post.md": POST, "diary.md": "", "draft.md": note(publish="false")})
    assert pages(build(vault)) == ["post"]
    assert pages(build(vault.write({"kb.toml": 'site.publish = "all"'}))) == ["diary", "post"]
    assert pages(build(vault.write({"kb.toml": 'site.publish = "marked"', "post.md": ""}))) == []
    with pytest.raises(KbError):
        build(vault.write({"kb.toml": ""}))


def test_a_misspelt_setting_is_an_error(vault):
    vault.write({"kb.toml": '[site]\npublish = "markd"'})
    vault.transcript("""
        $ kb site
        [stderr]
        error: kb.toml:2: site.publish: must be all or marked
          help: did you mean marked?
        [exit 2]
    """)


def test_the_usual_folder_speaks_for_a_new_one_and_for_the_server(vault, build):
    vault.write({"post.md": POST, "diary.md": ""}).kb("site")
    vault.write({"post.md": note(publish="false")})
    with pytest.raises(KbError, match="no note says so"):
        build(vault)
    with SiteServer(vault.root, 0) as server, pytest.raises(KbError, match="no note says so"):
        server.content("notes/diary.html")


def as_format_1(site, vault):
    files = json.loads(site.read(".kb-site.json"))["files"]
    site.write({".kb-site.json": json.dumps({"format": 1, "files": files})})
    for each in vault.root.glob("*.md"):
        os.utime(each, (1, 1))


def test_a_manifest_of_format_1_of_all_notes_takes_a_new_note(vault, build):
    as_format_1(build(vault.write({"a.md": ""})), vault)
    site = build(vault.write({"b.md": ""}))
    assert pages(site) == ["a", "b"]
    assert json.loads(site.read(".kb-site.json"))["publish"] == "all"


@pytest.mark.parametrize("text", [note(publish="false"), "Hello."])
def test_a_manifest_of_format_1_of_marked_notes_is_not_widened(vault, build, text):
    site = build(vault.write({"post.md": POST, "diary.md": ""}))
    as_format_1(site, vault)
    os.utime(site.root / ".kb-site.json", (2, 2))
    with pytest.raises(KbError, match=r"diary\.md"):
        build(vault.write({"post.md": text}))
