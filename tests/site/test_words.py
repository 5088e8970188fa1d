"""Every word of a note reaches its page, in its place."""

import html
import re

import pytest
from support import note

OTHER = "- one\n- two\n  more ^item\n\n```\nl1\n\nl2\n```\n\n^code\n"


@pytest.mark.parametrize(
    ("text", "words", "markup"),
    [
        (
            "Use <script> or List<String>.\n\nAfter",
            "Use <script> or List<String>. After",
            "<p>After",
        ),
        ("<textarea>\n\n*After*", "<textarea> *After*", ""),
        ("$$\n2\n\n> 1\n$$", "2>1", "<math"),
        ("> $$\n> 2\n>\n> > 1\n> $$", "2>1", "<math"),
        (note("# Why I like Cats", title="Cats"), "Why I like Cats", "<h1>Why"),
        ("# On [[b]]", "On b", "data-card"),
        ("".join(f"{'  ' * n}- x\n" for n in range(14)) + "\nAfter", "x " * 14 + "After", ""),
        ("Use <% and\n\nthen %> it, for $5-$10", "Use <% and then %> it, for $5-$10", ""),
        ("![[b#^item]]", "b two more", "<li>"),
        ("![[b#^code]]", "b l1 l2", "l1\n\nl2"),
        ("| a |\n|-|\n| 1 |\n%% c %%\n| 2 |", "a 1 2", "<td>2"),
        ("- a\n<!-- c -->\nb", "a b", "<p>b"),
        ("==hot== a==b==c", "hot a==b==c", "<mark>hot"),
        ("> [!info|wide] T\n> x", "T x", "callout"),
        ("```math\nx\n```", "x", "<math"),
        (
            "[![ci](https://example.org/b.svg)](https://example.org/ci)",
            "Image: ci",
            "Image: ci</span></a>",
        ),
        (
            "<video src=v.mp4 controls></video> ![[gone.png]]",
            "Missing: gone.png",
            'src="../files/v.mp4"',
        ),
    ],
)
def test_the_words_of_a_note(vault, build, text, words, markup):
    page = build(vault.write({"a.md": text, "b.md": OTHER, "v.mp4": ""})).read("notes/a.html")
    body = page.partition('<div class="prose">')[2].partition('<section class="backlinks">')[0]
    shown = html.unescape(re.sub("<[^>]*>", "", re.sub("</p>|<pre", r" \g<0>", body)))
    assert " ".join(shown.split()) == words
    assert markup in body


def test_a_plain_note_keeps_fields_that_mean_something_else_on_a_typed_one(vault, build):
    fields = {
        "review": "great film",
        "number": "555-1234",
        "summary": "short",
        "description": "long",
    }
    page = build(vault.write({"a.md": note(**fields)})).read("notes/a.html")
    assert [value for value in fields.values() if f">{value}<" not in page] == []
