import posixpath
import tempfile
from pathlib import Path
from urllib.parse import quote

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support import Folder, note

from kb.edit.move.planning import plan_move
from kb.edit.transaction import apply
from kb.errors import KbError


def move(vault, old, new):
    apply(plan_move(vault.open(), old, new).plan)
    return {name: data.decode() for name, data in vault.snapshot().items()}


@pytest.mark.parametrize(
    ("before", "new", "after"),
    [
        (
            "[[old|old]] [old](old.md) old `[[old]]`",
            "new",
            "[[new|old]] [old](new.md) old `[[old]]`",
        ),
        (
            "![[old#H|x]] [[ OLD.md#^b ]] [a](<old.md#H> 't') [b](./old?x#H)",
            "new",
            "![[new#H|x]] [[ new.md#^b ]] [a](<new.md#H> 't') [b](./new?x#H)",
        ),
        ("| a |\n|-|\n| [[old\\|x]] |", "new", "| a |\n|-|\n| [[new\\|x]] |"),
        (
            "[a](old.md) [b](<old.md>) [[old]]",
            "né w (2)%",
            "[a](né%20w%20%282%29%25.md) [b](<né w (2)%25.md>) [[né w (2)%]]",
        ),
        (
            "[a][r] [[old]]\n\n[r]: old.md 'T'\n[old]: old.md\n[unused]:\n  <old.md#H>",
            "new",
            "[a][r] [[new]]\n\n[r]: new.md 'T'\n[new]: new.md\n[unused]:\n  <new.md#H>",
        ),
        (
            "---\nb: '[[old]]' # c\na: [\"[[old|x]]\"]\nsummary: 'see [x](old.md)'\n---\n",
            "it's",
            "---\nb: '[[it''s]]' # c\na: [\"[[it's|x]]\"]\nsummary: 'see [x](it%27s.md)'\n---\n",
        ),
        (
            "[[old]] [a](old.md) [b](/old.md) <a href='old.md'>",
            "sub/old.md",
            "[[old]] [a](sub/old.md) [b](/sub/old.md) <a href='sub/old.md'>",
        ),
        ("[[old]] [a](old.md)", "Old", "[[Old]] [a](Old.md)"),
        ("[![old](pic.png)](old.md)", "new", "[![old](pic.png)](new.md)"),
        ("\ufeffé😀\r\n[[old]]\r\n", "new", "\ufeffé😀\r\n[[new]]\r\n"),
        ("[[twin]] [[old]]", "twin", "[[deep/twin]] [[twin]]"),
        (
            "---\nfile: old.md\nup: [[old]]\n---\n",
            "it's",
            "---\nfile: it's.md\nup: [[it's]]\n---\n",
        ),
        (
            "---\nup: '[Old](old.md)'\nsee: Based on [[old]], a bit\ncover: {page: old.md}\n---\n",
            "new",
            "---\nup: '[Old](new.md)'\nsee: Based on [[new]], a bit\ncover: {page: new.md}\n---\n",
        ),
        (
            "+++\nup = \"[[old]]\"\n[cover]\npage = 'old.md'\n+++\n[[old]]",
            "new",
            "+++\nup = \"[[new]]\"\n[cover]\npage = 'new.md'\n+++\n[[new]]",
        ),
        ('{"see": ["[[old]]"]}\n', "new", '{"see": ["[[new]]"]}\n'),
        (
            "<!-- kb-ok: broken-anchor old#No — too old -->\n[[old#No]]",
            "new",
            "<!-- kb-ok: broken-anchor new#No — too old -->\n[[new#No]]",
        ),
        ("[[nickname]]", "nickname", "[[twin|nickname]]"),
        ("| a |\n|-|\n| [[nickname]] |", "nickname", "| a |\n|-|\n| [[twin\\|nickname]] |"),
        ("[[old]] [a][old]\n\n[old]: old.md", "new", "[[new]] [a][old]\n\n[old]: new.md"),
        (
            note(redirect_from="[/old.md]", original_file="old.md"),
            "new",
            note(redirect_from="[/old.md]", original_file="old.md"),
        ),
        (
            "<!-- kb-ok: broken-anchor old#No — x -->\n[[old#No]]",
            "new",
            "<!-- kb-ok: broken-anchor new#No — x -->\n[[new#No]]",
        ),
    ],
)
def test_links_keep_their_style(vault, before, new, after):
    vault.write(
        {
            "old.md": "# H\nx ^b",
            "from.md": before,
            "deep/twin.md": note(aliases="nickname"),
            "pic.png": "",
        }
    )
    assert move(vault, "old.md", new)["from.md"] == after
    assert vault.findings() == []


def test_a_moved_notes_own_links(vault):
    vault.write(
        {
            "a.md": "[[a#H]] [me](a.md) [b](b.md) ![p](img/p.png) [out](../x.tf) [dead](gone.md) [[./b]] [d](img/)\n# H",
            "b.md": "",
            "img/p.png": "",
            "../x.tf": "",
        }
    )
    before = vault.snapshot()
    assert move(vault, "a.md", "sub/c.md")["sub/c.md"] == (
        "[[c#H]] [me](c.md) [b](../b.md) ![p](../img/p.png) [out](../../x.tf) [dead](../gone.md) [[../b]] [d](../img/)\n# H"
    )
    move(vault, "sub/c.md", "a.md")
    assert vault.snapshot() == before


def test_a_folder_and_an_attachment(vault):
    vault.write(
        {
            "top.md": "[[f/a]] [[a]] [f](f) ![[p.png]] ![p](f/p.png)",
            "f/a.md": "[t](../top.md) [b](b.md)",
            "f/b.md": "",
            "f/p.png": "",
            "f/.keep": "",
        }
    )
    files = move(vault, "f", "x/g")
    assert files["top.md"] == "[[x/g/a]] [[a]] [f](x/g) ![[p.png]] ![p](x/g/p.png)"
    assert files["x/g/a.md"] == "[t](../../top.md) [b](b.md)"
    assert "x/g/.keep" in files
    assert move(vault, "x/g/p.png", "q.png")["top.md"].endswith("![[q.png]] ![p](q.png)")


def test_renumbering(vault):
    citing = "LIT-007, LIT-0070 and [LIT-007](../lit/LIT-007-x.md), [[lit-7]] `LIT-007`\n<!-- kb-ok-file: retired-premise LIT-007 — x -->\n"
    vault.write(
        {
            "lit/LIT-007-x.md": note("# LIT-007: T\n", number=7, status="Rejected"),
            "lit/LIT-070.md": note(status="Active"),
            "t/THEORY-001.md": note(
                citing, status="Active", source='["LIT-007", LIT-070] # LIT-007'
            ),
        }
    )
    files = move(vault, "LIT-7", "LIT-12")
    assert (
        files["lit/LIT-012-x.md"]
        == "---\nnumber: 12\nstatus: Rejected\nformerly:\n- LIT-007\n---\n# LIT-012: T\n"
    )
    assert files["t/THEORY-001.md"] == note(
        "LIT-012, LIT-0070 and [LIT-012](../lit/LIT-012-x.md), [[lit-12]] `LIT-007`\n<!-- kb-ok-file: retired-premise LIT-012 — x -->\n",
        status="Active",
        source='["LIT-012", LIT-070] # LIT-007',
    )
    assert vault.findings() == []


def test_a_code_in_a_heading_a_rule_and_a_quotation(vault):
    rule = "\n- rule: not any(s.id == 'LIT-001' for s in links)"
    vault.write(
        {
            "LIT-001.md": note(status="Active"),
            "LIT-002.md": note("## On LIT-001", status="Proposed", promote_when=rule),
        }
    )
    vault.write(
        {
            "a.md": '[[LIT-002#On LIT-001]] [x](LIT-002.md#on-lit-001) "the part named LIT-001 is broken" (LIT-002)'
        }
    )
    files = move(vault, "LIT-1", "LIT-9")
    assert (
        files["a.md"]
        == '[[LIT-002#On LIT-009]] [x](LIT-002.md#on-lit-009) "the part named LIT-001 is broken" (LIT-002)'
    )
    assert "'LIT-009'" in files["LIT-002.md"]
    assert vault.findings() == []
    assert vault.edit("LIT-002.md", "'LIT-009'", "'LIT-001'").kb("promote", "LIT-2").returncode == 1


def test_a_duplicate_gets_a_new_number_and_takes_no_citation(vault):
    vault.write(
        {
            "LIT-001.md": note(status="Active"),
            "LIT-001-b.md": note("# LIT-001: B\n", status="Active"),
            "a.md": "LIT-001",
        }
    )
    files = move(vault, "LIT-001-b.md", "LIT-2")
    assert files["a.md"] == "LIT-001"
    assert files["LIT-002-b.md"] == note("# LIT-002: B\n", status="Active")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("a", "B", "exists already"),
        ("a", "../a.md", "outside"),
        ("a", ".a", "hid"),
        ("a", "drafts/a.md", "would not be a note"),
        ("a", "x#y", "cannot rewrite"),
        ("LIT-1", "LIT-9", "taken by"),
        ("LIT-1", "paper", "of kind LIT"),
        ("sub", "sub/inner", "inside itself"),
        ("a", "文" * 86, "takes 261 bytes, and 255 is the limit"),
        ("kb.toml", "old.toml", "the vault's settings"),
        ("a", "b.md/a.md", "b.md is a file"),
        ("a", "line\nbreak", "control character"),
    ],
)
def test_what_is_refused(vault, old, new, words):
    files = {
        "a.md": "",
        "b.md": "[[a]]",
        "kb.toml": "exclude = ['drafts']",
        "LIT-1.md": note(status="Active"),
        "sub/LIT-2.md": note(status="Active", formerly="LIT-9"),
    }
    before = vault.write(files).snapshot()
    with pytest.raises(KbError, match=words):
        move(vault, old, new)
    assert vault.snapshot() == before


@pytest.mark.parametrize(
    "text",
    [
        "papers/LIT-001.pdf, LIT-001.PDF, LIT-001.tar.gz and figures\\LIT-001",
        "www.example.org/LIT-001 example.org/?id=LIT-001 LIT-001@example.org LIT-001/data",
        "LIT-001-summary, LIT-001_v2 and draft-LIT-001",
        "LIT-001–003, LIT-001/002 and LIT-000..LIT-001",
    ],
)
def test_a_code_within_a_longer_name_stays(vault, text):
    vault.write({"LIT-001.md": note(status="Active"), "a.md": text})
    assert [m["path"] for m in vault.json("mv", "LIT-1", "LIT-5")["mentions"]] == ["a.md"]
    vault.kb("lint", "--fix")
    assert vault.read("a.md") == text


def test_a_code_beside_punctuation_is_rewritten(vault):
    text = "LIT-001. _LIT-001_ LIT-001's LIT-002/LIT-001 (LIT-001) LIT-001.The 见LIT-001。"
    text += " [LIT-001](LIT-001.pdf) [[LIT-001.pdf|LIT-001]]"
    papers = dict.fromkeys(["LIT-001.md", "LIT-002.md"], note(status="Active"))
    vault.write(papers | {"a.md": text, "LIT-001.pdf": ""})
    expected = text.replace("LIT-001", "LIT-005").replace("LIT-005.pdf", "LIT-001.pdf")
    assert move(vault, "LIT-1", "LIT-5")["a.md"] == expected


@pytest.mark.parametrize(
    "destination",
    ["~/x.pdf", "www.example.com", "example.com/a.html", "$HOME/x.pdf", "@site/a.png", "me@x.org"],
)
def test_what_is_no_relative_path_stays(vault, destination):
    text = f'[a]({destination}) <img src="{{{{ site.baseurl }}}}/a.png">'
    assert move(vault.write({"a.md": text}), "a.md", "sub/") == {"sub/a.md": text}


def test_a_file_name_from_the_notes_own_folder_stays_relative(vault):
    vault.write({"post/index.md": note(image="cover.png"), "post/cover.png": ""})
    assert move(vault, "post/index.md", "post/old/")["post/old/index.md"] == note(
        image="../cover.png"
    )


@pytest.mark.parametrize(
    ("text", "is_listed"),
    [
        ('{{< ref "bread" >}}', True),
        ("{% post_url bread %}", True),
        ("{{ site.baseurl }}/food/bread/", True),
        ("[a](food/bread.html)", True),
        (r"food\bread.md", True),
        ("`other/bread.md` https://example.org/bread cheese/bread cornbread.md", False),
    ],
)
def test_which_mentions_in_a_note_are_listed(vault, text, is_listed):
    vault.write({"food/bread.md": "", "a.md": text})
    assert bool(vault.json("mv", "bread", "rye")["mentions"]) is is_listed


def test_an_ambiguous_link_is_listed_if_it_is_rewritten(vault):
    vault.write({"a/plan.md": "", "b/c/plan.md": "", "x.md": "[[plan]]\n\n[[a/plan]]"})
    assert vault.json("mv", "b/c/plan.md", "map", "--dry-run")["notices"] == []
    vault.transcript("""
        $ kb mv a/plan.md map
        a/plan.md → a/map.md
        Rewrote 1 file.
        [stderr]
        note: 1 link could mean several files. Each is rewritten to lead where it led, …
          x.md:1: plan
    """)


def test_a_wikilink_with_a_backslash(vault):
    vault.write({"img/a.png": "", "n.md": "![[img\\a.png]]"})
    assert move(vault, "img/a.png", "img/z.png")["n.md"] == "![[img/z.png]]"


def test_a_word_that_only_looks_like_the_file_stays(vault):
    text = note("<!-- kb-ok: missing-field Node.js — x -->", language="Node.js")
    assert move(vault.write({"Node.js.md": "", "a.md": text}), "Node.js.md", "Deno")["a.md"] == text


def test_a_canvas_keeps_all_but_its_references(vault):
    canvas = r"""{"nodes":[
\t{"id":"old","type":"file","file":"old.md","subpath":"#H"},
\t{"type":"text","text":"\\ud83d\\ude00 a\\/b\\n[[old|old]] \\"old\\" `[[old]]`"}]}"""
    canvas = canvas.replace("\\t", "\t").replace("\\\\", "\\")
    files = move(vault.write({"old.md": "", "b.canvas": canvas}), "old", "né")
    assert files["b.canvas"] == canvas.replace('"old.md', '"né.md').replace("[[old|", "[[né|")


def test_what_still_has_the_old_name_is_listed_with_its_line(vault):
    vault.write(
        {
            "bread.md": "# Bread",
            "a.md": "I like bread. [[bread]]\n`cat bread.md`",
            "list.base": '\nfilters: link("bread")',
            "private/b.md": "[[bread]]",
            "build.sh": "echo shortbread\n\npandoc bread.md",
            "photo.bin": b"\0 bread.md",
            ".gitignore": "private/",
            ".obsidian/bookmarks.json": '{"path": "bread.md"}',
        }
    )
    vault.transcript("""
        $ kb mv bread sourdough
        bread.md → sourdough.md
        Rewrote 1 file.
        [stderr]
        note: the old name is left on 5 lines that kb does not rewrite:
          a.md:2: `cat bread.md`
          build.sh:3: pandoc bread.md
          list.base:2: filters: link("bread")
          private/b.md:1: [[bread]]
          .obsidian/bookmarks.json:1: {"path": "bread.md"}
    """)


def test_an_old_name_that_holds_the_new_one_is_listed(vault):
    vault.write({"old-plan.md": "", "build.sh": "pandoc old-plan.md"})
    assert [mention["path"] for mention in vault.json("mv", "old-plan", "plan")["mentions"]] == [
        "build.sh"
    ]


def test_a_name_that_windows_would_refuse_is_mentioned(vault):
    vault.write({"a.md": ""})
    vault.transcript("""
        $ kb mv a 'why?'
        a.md → why?.md
        Rewrote 0 files.
        [stderr]
        note: why?.md is not a valid file name on every system: Windows allows no ? in a name
    """)
    assert vault.snapshot() == {"why?.md": b""}


def test_evidence_and_the_baseline_follow(example):
    example.write({"journal/old.md": "[x](gone.md) [[THEORY-001#No]]"}).kb(
        "lint", "--write-baseline"
    )
    for old, new in (
        ("THEORY-001", "THEORY-900"),
        ("ex-negative-collides-with-positive-class", "ex-collision"),
        ("journal/old", "notes/"),
    ):
        assert example.kb("mv", old, new).returncode == 0
    assert example.kb("lint", "--strict").returncode == 0
    assert (
        example.kb("verify", "--check", "THEORY-900", "THEORY-005", "ex-collision").returncode == 0
    )


def test_a_review_follows_a_premise_that_keeps_no_earlier_name(vault):
    vault.write(
        {
            "def-old.md": note(id="def-old", kind="definition", title="D", status="draft"),
            "thm-a.md": note(id="thm-a", kind="theorem", title="T", status="draft", deps="def-old"),
        }
    ).kb("review", "thm-a", "--by", "a model")
    move(vault, "def-old", "def-new")
    assert [n["id"] for n in vault.json("list", "--where", "reviewed")["notes"]] == ["thm-a"]


FOLDERS = st.sampled_from(["", "a", "a/b", "c d"])
PATHS = st.builds(
    lambda folder, name: posixpath.join(folder, f"{name}.md"),
    FOLDERS,
    st.sampled_from(["x", "y", "é (1)", "v1.2", "LIT-001", "LIT-002"]),
)
FORMS = {
    "relative": lambda source, target: (
        f"[l]({quote(posixpath.relpath(target, posixpath.dirname(source) or '.')).replace('%C3%A9', 'é')})"
    ),
    "angled": lambda source, target: f"![l](</{target}#top>)",
    "dotted": lambda source, target: (
        f"[[{('./' + posixpath.relpath(target, posixpath.dirname(source) or '.')).replace('./../', '../', 1)[:-3]}|l]]"
    ),
    "name": lambda source, target: f"[[{posixpath.basename(target)[:-3]}]]",
    "path": lambda source, target: f"[[{target[:-3]}]]",
}


@settings(max_examples=300)
@given(st.lists(PATHS, min_size=2, max_size=5, unique=True), PATHS, st.data())
def test_any_move_keeps_the_graph_and_can_be_undone(paths, new, data):
    links = st.lists(st.tuples(st.sampled_from(sorted(FORMS)), st.sampled_from(paths)), max_size=4)
    chosen = {path: data.draw(links) for path in paths}
    old, names = paths[0], [posixpath.basename(path) for path in paths]
    assume(new not in paths and ("LIT" in old) == ("LIT" in new))
    assume(
        all(
            [*names[1:], posixpath.basename(moved)].count(f"LIT-00{n}.md") < 2
            for n in (1, 2)
            for moved in (old, new)
        )
    )
    with tempfile.TemporaryDirectory() as folder:
        vault = Folder(Path(folder).resolve())
        vault.write(
            {
                path: note(
                    "\n".join(FORMS[form](path, to) for form, to in chosen[path]), status="Active"
                )
                for path in paths
            }
        )

        def graph():
            opened = vault.open()
            return [
                (n.path, [c.target.path for c in opened.links(n).citations]) for n in opened.notes
            ]

        before, edges, findings = vault.snapshot(), graph(), len(vault.lint())
        move(vault, old, f"./{new}")
        renamed = {old: new}
        assert dict(graph()) == {
            renamed.get(s, s): [renamed.get(t, t) for t in targets] for s, targets in edges
        }
        assert len(vault.lint()) <= findings
        files = move(vault, new, f"./{old}")
        assert graph() == edges
        # A link that had to grow to stay unambiguous, or that lost its folder, cannot know its past.
        is_distinct = len(set(names)) == len(names) and posixpath.basename(new) not in names[1:]
        if is_distinct and (
            "/" in new or all(form != "path" for found in chosen.values() for form, _ in found)
        ):
            assert {
                p: t.replace(
                    t[t.find("formerly") : t.find("---", 4)] if "formerly" in t else "\0", ""
                ).encode()
                for p, t in files.items()
            } == before
