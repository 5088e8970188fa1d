"""Nothing leaks, and nothing that is not kb's is lost. SECRET marks what must stay in."""

import json
import random
import re
import subprocess
import sys
from urllib.parse import unquote

import pytest
from random_edits import CONFIG, edit_at_random
from support import block, note, posix_only

from kb.errors import KbError
from kb.site.build import Build


def leaks(site, word=b"secret"):
    return [p for p, data in site.snapshot().items() if word in (p.encode() + data).lower()]


def published(site):
    return sorted(
        p[6:-5] for p in site.snapshot() if p.startswith("notes/") and p.endswith(".html")
    )


@pytest.mark.parametrize(
    "text",
    [
        *(note(draft=value) for value in ("true", "Yes", "'true'", "1", "later", "[true]")),
        *(note(publish=value) for value in ("false", "", "1", "[]", "soon")),
        "\ufeff---\r\nDraft: TRUE\r\n---\r\n",
        "---\ntitle: a: b\n---\n",
        "---\ndraft: false\ndraft: true\n---\n",
        "---\ndraft: true\n",
        note(private="true"),
        note(visibility="Private"),
        "\n---\ntitle: a\ndraft: true\n---\n",
        "+++\ndraft = true\n+++\n",
        b"\xff\xfe",
        *(note(published=value) for value in ("false", "No")),
        *(note(visibility=value) for value in ("[private, public]", "team", '"public, private"')),
        *(note(**{key: "true"}) for key in ("unlisted", "isDraft", "pirvate", "password")),
        note(params="{private: true}"),
        note(build="{render: never}"),
        note(public="false"),
        note(published="not yet"),
        note(hidden="true"),
        "+++\n[taxonomies]\ndraft = true\n+++\n",
        "# Title\n\n- private:: true\n",
        "Use %%time here.\n\n%% A comment. %%",
        "Use %%time here.\n\n%%\nA comment.\n%%\n",
        "Done. %% A comment",
        "Done. <!-- A comment",
        "---\ndg-publish: false\n---\n",
        "---\nbase: &b {private: true}\n<<: *b\n---\n",
        '+++\n[extra]\nvisibility = "private"\n+++\n',
        '{"draft": true}\n',
        '{\n "draft": true,\n}\n',
        "---\ntitle: a\n---\n---\nprivate: true\n---\n",
        "title: a\ndraft: true\n---\n",
    ],
)
def test_a_note_is_withheld(vault, build, text):
    site = build(vault.write({"secret.md": text, "open.md": note(draft="false")}))
    assert published(site) == ["open"]
    assert leaks(site) == []


@pytest.mark.parametrize(
    "text",
    [
        *(note(published=value) for value in ("2020-01-07", "2020", "true", "")),
        note(visibility="Public"),
        note(status="draft", craft="true", primate="true"),
        "+++\ndraft = false\n+++\n",
        "In R, a %% b is the remainder.",
        "{{< highlight yaml >}}\ndraft: true\n{{< /highlight >}}\n",
        '{\n  "draft": false\n}\n',
        "---\nbase: &b {private: true}\n<<: *b\nprivate: false\n---\n",
        "```yaml\ndraft: true\n```\n\nSet `draft: true`.\n\nPublished: no\n",
    ],
)
def test_a_note_goes_out_and_takes_no_other_down(vault, build, text):
    assert published(build(vault.write({"a.md": text, "b.md": ""}))) == ["a", "b"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *((f"a.{suffix}", "SECRET") for suffix in ("qmd", "mdx", "markdown", "Rmd", "md.bak")),
        ("a.canvas", '{"nodes": [{"text": "SECRET"}]}'),
        ("a.bib", "@misc{a, title={T},\n annote={SECRET}}"),
        ("a.html", "---\npublished: false\n---\nSECRET"),
    ],
)
def test_a_linked_document_is_not_copied(vault, build, name, text):
    vault.write({name: text, "index.md": f"[a]({name})"})
    assert leaks(build(vault)) == []
    assert [file["path"] for file in vault.json("site")["withheld_files"]] == [name]


def test_hidden_fields_take_their_links_and_values_with_them(vault, build):
    rule = """[{rule: 'rating == "good"'}]"""
    history = "[{date: 2020-01-07, note: SECRET}]"
    vault.write(
        {
            "kb.toml": 'site.hidden_fields = ["Rating", "history.note", "citekey", "rivals"]',
            "LIT-001.md": note(
                status="Proposed",
                rating='SECRET "[[secret.png]]"',
                remark="SECRET",
                citekey="key",
                rivals="LIT-002",
                history=history,
                promote_when=rule,
            ),
            "LIT-002.md": note("[@key]", status="Active"),
            "secret.png": "",
        }
    )
    site = build(vault)
    assert leaks(site) == []
    assert "2020-01-07" in site.read("notes/LIT-001.html")
    assert "rivals" not in site.read("notes/LIT-002.html")
    assert 'LIT-001.html" data-card="0">@key</a>' in site.read("notes/LIT-002.html")


@pytest.mark.parametrize(
    "text",
    [
        "{% comment %}\n# SECRET\n\n#secret ![[secret.png]]\n{%- endcomment -%}\nOpen",
        "<details>\n\n    <!-- SECRET -->\n    Open\n</details>",
        "# Title\n\t- Open %% SECRET %%",
        "```ad-note\nOpen %% SECRET %%\n```",
        "!!! note\n    One.\n\n    Open <!-- SECRET -->",
        "$$\na = b % SECRET\n$$\n\nOpen",
        note("Open", meta='{scan: "[[secret.png]]", comment: SECRET}'),
        note("Open ![](C:/secret.png)", file='"Full Text:/home/secret/a.pdf:application/pdf"'),
    ],
)
def test_other_tools_comments_and_what_no_page_shows(vault, build, text):
    site = build(vault.write({"a.md": text, "secret.png": ""}))
    assert leaks(site) == []
    assert "Open" in site.read("notes/a.html")


def test_a_comment_in_real_code_is_code(vault, build):
    site = build(vault.write({"a.md": "Write:\n\n    <!-- one -->\n\n```\n%% two %%\n```"}))
    assert all(word in site.read("notes/a.html") for word in ("-- one --", "%% two %%"))


def test_no_write_puts_a_private_name_on_a_public_page(vault, build):
    vault.write(
        {
            "a.md": "See [[idea]] and [[LIT-001]].",
            "idea.md": note(private="true"),
            "LIT-777-secret.md": note(status="Active", private="true", formerly="LIT-001"),
            "ADR-001.md": note(status="Active"),
            "ADR-777.md": note(status="Active", private="true"),
        }
    )
    for command in "mv idea secret", "lint --fix", "supersede ADR-1 ADR-777 --because newer":
        assert vault.kb(*command.split()).returncode == 0
    site = build(vault)
    assert vault.read("a.md") == "See [[secret|idea]] and [[LIT-777-secret]]."
    assert leaks(site) + leaks(site, b"adr-777") == []
    assert "by a note that is not published: newer" in site.read("notes/ADR-001.html")


def test_a_journal_entry_takes_its_templates_private_mark(vault, build):
    vault.write({"journal/_template.md": note(private="true")}).kb("new", "--journal")
    assert len(vault.open().notes) == 1
    assert published(build(vault)) == []


def test_a_misspelt_hidden_field_stops_the_build(vault, build):
    with pytest.raises(KbError, match="no note has a field ratng"):
        build(vault.write({"kb.toml": 'site.hidden_fields = ["ratng"]', "a.md": note(rating=1)}))


def test_a_comment_in_a_claim_leaves_its_evidence_fresh(vault, build):
    claims = "{a: It holds %% SECRET %%}"
    vault.write({"a.md": note(block("check=a claim=a", "assert 1 < 2"), claims=claims)}).kb(
        "verify"
    )
    site = build(vault)
    assert leaks(site) == []
    assert "It holds" in site.read("notes/a.prov.json")
    assert "stale" not in site.read("notes/a.html")


@pytest.mark.parametrize("title", ["R and its %% operator", "100%% sure", "Use `%% x %%` here"])
def test_a_title_that_holds_no_comment_keeps_its_words(vault, build, title):
    site = build(vault.write({"a.md": note(title=title)}))
    assert f"<h1>{title}</h1>" in site.read("notes/a.html")


@pytest.mark.parametrize("chosen", [note(publish="true"), note(title="a: b", publish="True")])
def test_once_a_note_says_publish_only_such_notes_go_out(vault, build, chosen):
    site = build(
        vault.write({"a.md": chosen, "b.md": note(publish="yes", draft="true"), "secret.md": ""})
    )
    assert published(site) == ["a"] * ("a: b" not in chosen)


def test_the_build_says_what_it_withheld_and_why(vault):
    vault.write({"a.md": "", "b.md": note(draft="true"), "c.md": note(title="a: b")})
    vault.transcript("""
        $ kb site
        Published 1 note (wrote … files). Open _site/index.html
        Withheld 2 notes:
              1  since it is a draft: b.md
              1  since its frontmatter cannot be read: c.md
    """)
    assert [found["path"] for found in vault.json("site")["withheld"]] == ["b.md", "c.md"]


def test_a_withheld_note_appears_nowhere(vault, build):
    hidden = {"title": "SECRET", "summary": "SECRET", "tags": "secret", "draft": "true"}
    rules = "[{rule: all(p.in_force for p in premises)}, {rule: premises == []}]"
    vault.write(
        {
            "LIT-777.md": note(
                "SECRET LIT-1 ![[secret.png]]", status="Rejected", extends="LIT-1", **hidden
            ),
            "LIT-001.md": note(status="Superseded", superseded_by="LIT-777"),
            "THEORY-001.md": note(status="Proposed", source="LIT-777", promote_when=rules),
            "THEORY-002.md": note(status="Active", source="LIT-777", see='"[[secret plan]]"'),
            "THEORY-777.md": note(
                status="Proposed", source="LIT-1", promote_when="SECRET", **hidden
            ),
            "lem-secret.md": note(
                "## Statement\nSECRET",
                kind="lemma",
                status="draft",
                landmark="true",
                proved_here="false",
                **hidden,
            ),
            "lem-a.md": note(
                "See [[lem-secret|that]].",
                kind="lemma",
                status="published",
                deps="[lem-secret, lem-b]",
                landmark="true",
            ),
            "lem-b.md": note(kind="lemma", status="published", deps="lem-secret", landmark="true"),
            "p.md": note(
                page="p", title="P", status="published", items="[lem-a, lem-b, lem-secret]"
            ),
            "secret plan.md": note("SECRET [[a]]", **hidden),
            "a.md": 'See [[lem-a]] ![[secret plan]] [x](<secret plan.md> "t") <a href="LIT-777.md">y</a>.',
            "secret.png": "",
        }
    )
    vault.kb("review", "THEORY-002", "--by", "a model")
    site = build(vault.edit("LIT-777.md", "SECRET LIT-1", "SECRET, LIT-1"))
    assert len(published(site)) == 6
    assert leaks(site) == []
    assert leaks(site, b"y-777") == []
    assert leaks(site, b"t-777") == []


def test_comments_appear_nowhere(vault, build):
    body = """\
# Title %% SECRET %%

## Claim <!-- SECRET -->

Open %% SECRET [[b]] %% [[b]] words <!-- SECRET ![](secret.png) --> [label %% SECRET %%](b.md) end.

%%
SECRET

![[secret.png]] #secret
%%

<div>
%% SECRET ![[secret.png]] <img src="secret.png"> %%
<!-- SECRET <img src="secret.png"> -->
</div>

<!-- SECRET

SECRET -->

<div>
<!-- one

SECRET ![[secret.png]] [[b]] -->
</div>

%% it`s %% shown %% SECRET it`s %% too

%%
```
%%

Costs $5 <!-- SECRET was 4$ --> now %% SECRET %%

$$
x %% SECRET %%
$$

[//]: # (SECRET)

Last.
"""
    summary = "Short %% SECRET %% [[b]] <!-- SECRET -->"
    text = note(
        body + block("check=a", "assert 1 < 2") + "\n%%\nSECRET", summary=f'"{summary}"  # SECRET'
    )
    vault.write({"a.md": text, "b.md": "![[a]]", "c.md": body, "secret.png": ""}).kb("verify")
    site = build(vault)
    assert leaks(site) == []
    assert "notes/a.prov.json" in site.snapshot()
    assert all(
        word in site.read("notes/b.html")
        for word in ("Open", "words", "label", "end.", "shown", "Last.")
    )


@posix_only
def test_only_linked_attachments_of_the_vault_go_out(vault, build, tmp_path):
    links = [
        "open.png",
        "../out.txt",
        ".env",
        "no/a.txt",
        "a.key",
        "paper.txt",
        "link.txt",
        "alias.txt",
        "x.md",
        "no",
    ]
    vault.write(
        dict.fromkeys([*links[1:6], "unlinked.png", "x.md", "../far/n.md", "paper.md"], "SECRET")
    )
    vault.write({"open.png": "", "kb.toml": 'exclude = ["no/", "x.md"]', ".gitignore": "*.key"})
    for link, target in {
        "link.txt": "../out.txt",
        "alias.txt": "paper.txt",
        "far": "../far",
        "y.md": "x.md",
    }.items():
        (vault.root / link).symlink_to(target)
    text = "".join(
        f"[a]({link}) ![[{link}]] <img src='{link}'>\n\n" for link in [*links, "paper.md"]
    )
    vault.write({"LIT-001.md": note(text, text="paper.txt"), "LIT-002.md": note(text="paper.md")})
    site = build(vault)
    assert [p for p in site.snapshot() if p.startswith("files/")] == ["files/open.png"]
    assert leaks(site) == []


def test_a_rebuild_removes_what_became_private_and_nothing_of_anyone_elses(vault, build):
    site = build(
        vault.write({"secret/a.md": "![[secret.png]] #secret", "secret.png": "", "b.md": ""})
    )
    site.write({"CNAME": "example.org", "notes/mine.html": "mine"})
    build(vault.write({"secret/a.md": note(draft="true")}))
    assert leaks(site) == []
    assert site.read("CNAME") == "example.org"
    assert site.read("notes/mine.html") == "mine"
    assert not (site.root / "notes/secret").exists()
    with pytest.raises(KbError, match="kb did not write it"):
        build(vault.write({"mine.md": ""}))
    assert site.read("notes/mine.html") == "mine"


def test_a_folder_that_is_not_kbs_is_refused(vault):
    before = vault.write({"a.md": "", "docs/b.txt": ""}).snapshot()
    for out in "docs", ".", "..", "a.md":
        result = vault.kb("site", out)
        assert result.returncode == 2
        assert "name a new folder" in result.stderr
    assert vault.snapshot() == before


@posix_only
def test_a_forged_record_removes_nothing_outside(vault, build):
    site = build(vault.write({"a.md": ""}))
    (site.root / "way").symlink_to(vault.root)
    forged = dict.fromkeys(["../vault/a.md", str(vault.root / "a.md"), "way/a.md"], "")
    manifest = json.loads(site.read(".kb-site.json"))
    site.write({".kb-site.json": json.dumps({"format": 1, "files": manifest["files"] | forged})})
    build(vault)
    assert vault.snapshot() == {"a.md": b""}


def test_the_output_is_never_read_back(vault):
    vault.write({"a.md": "![[p.png]]", "img/p.png": ""}).kb("site")
    vault.write({"_site/stray.md": "[[gone]]"})
    assert [n.path for n in vault.open().notes] == ["a.md"]
    assert vault.findings() == []


@pytest.mark.parametrize("seed", range(4))
def test_after_any_edits_a_rebuild_equals_a_first_build(vault, build, tmp_path, seed):
    chance, skipped = random.Random(seed), 0
    vault.write({"kb.toml": CONFIG})
    for step, (path, text) in enumerate(edit_at_random(chance, 70)):
        if text and chance.random() < 0.15:
            text = text.replace("---\n", "---\ndraft: true\n", 1)
        if text and chance.random() < 0.5:
            text = text.replace(" [[", " ![[")
        (vault.root / path).unlink() if text is None else vault.write({path: text})
        again = Build(vault.open(), tmp_path / "site")
        list(again.run())
        skipped += len(again.contents.entries) - len(again.stale)
        first = build(vault, f"first-{step}").snapshot()
        assert {p: (tmp_path / "site" / p).read_bytes() for p in first} == first
    assert skipped > 300


def test_every_address_leads_to_a_file_and_an_id(example, build):
    files = build(
        example.write({"o'dd & %41/a?b#c.md": "[[LIT-251#key takeaways]] [[LIT-251#none]] #τ"})
    ).snapshot()
    pages = {path: data.decode() for path, data in files.items() if path.endswith(".html")}
    for path, html in pages.items():
        for address in re.findall(r'(?:href|src)="(?!https:)([^"]*)"', html):
            place, _, id = address.partition("#")
            target = unquote(place).removeprefix("../" * path.count("/") or "./") or path
            assert target in files
            assert not id or f'id="{unquote(id)}"' in pages[target]


def test_embeds_that_multiply_are_bounded(vault, build):
    site = build(vault.write({f"{n}.md": f"![[{(n + 1) % 5}]]\n\n" * 60 for n in range(5)}))
    assert site.read("notes/0.html").count('class="embed"') == 300


def test_workers_that_inherit_nothing_write_the_same_site(vault, build, tmp_path):
    vault.write({f"n{n}.md": f"[[n{n + 1}]]" for n in range(160)})
    script = (
        "import multiprocessing as m; m.set_start_method('spawn'); from kb.cli import main; main()"
    )
    subprocess.run([sys.executable, "-c", script, "site"], cwd=vault.root, check=True)
    assert {
        p[6:]: d for p, d in vault.snapshot().items() if p.startswith("_site/") and p[6] != "."
    } == {p: d for p, d in build(vault).snapshot().items() if p[0] != "."}


def test_a_dry_run_lists_what_would_go_out_and_git_ignores_the_usual_folder(vault):
    before = vault.write(
        {"a.md": "![[p.png]]", "p.png": "", "b.md": note(private="yes")}
    ).snapshot()
    vault.transcript("""
        $ kb site --dry-run
        a.md
        p.png
        Would publish 1 note and 1 attachment.
        Withheld 1 note:
              1  since it is marked private: b.md
    """)
    assert vault.snapshot() == before
    vault.kb("site")
    assert vault.read("_site/.gitignore") == "*\n"


@pytest.mark.parametrize(
    "body",
    [
        "It costs $5. Set `$KEY` <!-- SECRET --> and run `go`.",
        "It costs $5 <!-- SECRET, or 4$ SECRET --> now.",
        "- item\n\n  ::: {.content-hidden}\n  SECRET\n  :::",
        "> ::: content-hidden\n> SECRET\n> :::",
        '::: {#a .content-hidden when-format="html"}\nSECRET\n:::',
        '::: {.content-hidden unless-format="pdf"}\nSECRET\n:::',
        '::: {.content-visible when-profile="teacher"}\nSECRET\n:::',
        "::: {.content-hidden}\n```\n:::\n```\nSECRET\n:::",
        "<hr>\n::: {.content-hidden}\nSECRET\n:::",
        "Words [SECRET [b](b.md) [@c]]{.content-hidden} and more.",
    ],
)
def test_hidden_words_stay_off_the_site(vault, body):
    html = vault.write({"a.md": f"{body}\n\nPUBLIC\n", "b.md": ""}).article("a")
    assert "SECRET" not in html
    assert "PUBLIC" in html
