import re

import msgspec
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from support import PROJECT, SHARED

from kb.parse.destinations import split_destination
from kb.parse.note import parse_bytes, parse_text
from kb.parse.records import LinkStyle, ParsedNote

PIECES = [
    *"[]()!|#^`$%<>\\*_-:'\"{}&= \t", "\n", "\n\n", "\r\n", "\r", "[[", "]]", "![[", "%%", "$$", "<!--", "-->", "---\n", "```",
    "```python check=a\n", "- ", "> ", "| a |\n|-|\n", "[^1]", "[r]: ", "[r]", "a", "é", "漢", "😀", "\u2028", "\x85", "\ufeff",
    "LIT-1", "DOI:10.1/é", "summary: ", "tags: ", "## Status\n", "<!-- kb-ok: a b — c -->", "# kb-ok: a", "<<<<<<< x\n", "\n>>>>>>> y",
]  # fmt: skip
markup_fragments = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
words = st.text("aé漢😀e\u0301ж\u2028 ", max_size=8).map(lambda text: f"x{text}x")
newlines = st.sampled_from(["\n", "\r\n", "\r"])


def text_at(text, span):
    """Return the part of `text` that `span` covers."""
    lines = re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff"))[span.line - 1 : span.end_line]
    lines[-1] = lines[-1][: span.end_column - 1]
    return "\n".join(lines)[span.column - 1 :]


@given(
    st.one_of(
        markup_fragments, st.builds("---\n{}\n---\n{}".format, markup_fragments, markup_fragments)
    ).map(str.encode)
    | st.binary()
)
def test_the_parser_never_raises_and_its_result_survives_the_cache(data):
    parsed = parse_bytes(data, with_prose=True)
    encoded = msgspec.msgpack.encode(parsed)
    assert msgspec.msgpack.encode(msgspec.msgpack.decode(encoded, type=ParsedNote)) == encoded


@given(markup_fragments)
def test_in_any_text_a_link_lies_where_it_says(text):
    text = f"x\n\n{text}"
    for link in parse_text(text).links:
        written = text_at(text, link)
        if link.style in (LinkStyle.MARKDOWN, LinkStyle.WIKI):
            assert written.startswith(("[", "!["))
            assert written.endswith(("]", ")"))
        else:
            assert written == link.target


@given(words, words, newlines, st.sampled_from(["", "\ufeff"]))
def test_every_position_points_at_its_text(a, b, newline, mark):
    text = mark + (
        f"---\ntitle: {a}\nsource: [{b}, LIT-1]\nup: '[[{a}]]'\nsummary: {b} LIT-2\n  {a} [l](m.md)\n---\n"
        f"# {a}\n\n> {b} %% {a} %% [[{b}|{a}]] {a} LIT-3 <!-- kb-ok: {b} -->\n\n{a} [two\nlines](n.md)\n"
    ).replace("\n", newline)
    parsed = parse_bytes(text.encode())
    assert [text_at(text, link) for link in parsed.links] == [
        f"'[[{a}]]'", "[l](m.md)", "LIT-2", f"[[{b}|{a}]]", "[two\nlines](n.md)", "LIT-3",
    ]  # fmt: skip
    assert [text_at(text, field) for field in parsed.fields.values()] == [
        "title",
        "source",
        "up",
        "summary",
    ]
    assert [text_at(text, span) for span in parsed.fields["source"].spans] == [b, "LIT-1"]
    assert text_at(text, parsed.directives[0]) == f"<!-- kb-ok: {b} -->"


def test_the_indexer_and_markdown_it_find_the_same_markdown_links():
    renderer = (
        MarkdownIt("commonmark")
        .enable("table")
        .use(footnote_plugin)
        .use(dollarmath_plugin, allow_space=False, double_inline=True)
    )
    real = [SHARED / "vaults" / name for name in ("foam-docs", "govuk-aws-adr", "kepano-obsidian")]
    compared = 0
    for path in [path for folder in (PROJECT / "vault", *real) for path in folder.rglob("*.md")]:
        body = re.sub(r"(?s)\A---\n.*?\n---", "", path.read_text("utf-8"))
        body = re.sub(r"\[\[.*?\]\]", "", body)  # markdown-it has no wikilinks
        tokens = [child for token in renderer.parse(body) for child in token.children or ()]
        destinations = [
            split_destination(t.attrs.get("href") or t.attrs.get("src") or "") for t in tokens
        ]
        theirs = [parts for parts in destinations if parts and parts != ("", "")]
        ours = [
            (link.target, link.fragment)
            for link in parse_text(body).links
            if link.style is LinkStyle.MARKDOWN and not link.in_html
        ]
        assert ours == theirs, path
        compared += len(ours)
    assert compared > 10
