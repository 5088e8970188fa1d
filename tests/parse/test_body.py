import pytest

from kb.parse.note import parse_text


def targets(text):
    """Return the target of each link in `text`, with its `#fragment` if it has one."""
    links = parse_text(text).links
    return [f"{link.target}#{link.fragment}" if link.fragment else link.target for link in links]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[[a]] [[b|label]] ![[c.png|200]] [[d#H#I]] [[#^x]]", ["a", "b", "c.png", "d#H#I", "#^x"]),
        (
            "[a](a%20b.md?x=1#H%20I) [b](<c d.md>) ![c](e.png 'T')",
            ["a b.md#H I", "c d.md", "e.png"],
        ),
        ("[![badge](a.png)](b.md)", ["b.md", "a.png"]),
        ("[x](https://a.b/c.md) <mailto:a@b.c> [y](//host/z) [z](obsidian://x) <a@b.c> []()", []),
        ("[a][R] [r][] [r]\n\n[r]: r.md\n[unused]: u.md", ["r.md"] * 3),
        ("| a |\n|---|\n| [[b#H\\|c]] |", ["b#H"]),
        ("`[[a]]` $R[[x]]$ <!-- [[b]] --> %% [[c]] %% \\[\\[d]]\n\n    [[e]]", []),
        ("%%\n[[a]]\n\n```\n%%\n[[b]]", ["b"]),
        ("| a | b |\n|---|---|\n| [[a|x]] | [[b]] |\n| `[[no]]` | [[c]] |", ["a", "b", "c"]),
        ("<br>\n[[a]] <!-- [[no]] --> <code>[[no]]</code>", ["a"]),
        ('<%* tp.user["f"](tp) %> [x](<% tp.path %>) [[_TOC_]]', []),
        ("`%%` [[a]] `%%`", ["a"]),
        ("100%% of [[a]]", ["a"]),
        ("[[a]]\n\n%% to the end\n\n[[b]]", ["a"]),
        ("%% c %% [[a]]", ["a"]),
        ("text <!-- one\n\n[[a]] --> [[b]]", ["b"]),
        ("$$\nx\n\nR[[y]]\n$$\n[[a]]", ["a"]),
        ("It costs $5, or $6 with [[a]].", ["a"]),
        ("by [L2](ii), see [[1]](https://a.b) and [[1, 2], [3, 4]]", []),
        ("[[{{date}}]] [x]({{url}}) [[<% tp.x %>]]", []),
        ("- [ ] task[^1]\n> [!tip]\n\n[^1]: see [[a]]", ["a"]),
    ],
)
def test_links(text, expected):
    assert targets(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "LIT-1, (LIT-22). *LIT-3* _LIT-4_ LIT-5's pre-LIT-6 LIT-7/LIT-8",
            [f"LIT-{n}" for n in (1, 22, 3, 4, 5, 6, 7, 8)],
        ),
        ("THEORY-tmp0a9zz", ["THEORY-tmp0a9zz"]),
        ("`LIT-1` $LIT-2$ https://a.b/LIT-3 https://a.b/?q=LIT-4#LIT-5 xLIT-6 lit-7", []),
        ("[LIT-1](a.md)\n\n[r]: LIT-2.md", ["a.md"]),
        (
            "(ARXIV-2008.10150), DOI:10.1016/S0(1)2-3. ANTH-LIT-2",
            ["ARXIV-2008.10150", "DOI:10.1016/S0(1)2-3", "ANTH-LIT-2"],
        ),
    ],
)
def test_bare_codes(text, expected):
    assert targets(text) == expected


def test_frontmatter_links():
    parsed = parse_text(
        "---\nUp: '[[a|x]]'\nnear:\n- '[[b]]'\n- {deep: '[[c]]'}\nother: see [[no]] and LIT-9\n"
        "summary: >-\n    One [d](d.md).\n\n    Two LIT-1.\n---\n"
    )
    assert [(link.target, link.field, link.line) for link in parsed.links] == [
        ("a", "up", 2), ("b", "near", 4), ("c", "near", 5), ("d.md", "", 8), ("LIT-1", "", 10),
    ]  # fmt: skip


def test_headings_anchors_and_tags():
    parsed = parse_text(
        "# A *b* [c](d) `e` ##\nSet\n===\n## Own {#mine}\ntext ^blk\n\n<a name='n'></a> <!-- id='no' -->\n"
        "x #tag #a/b #été, #12 C#no `#no` [l](#no)\n\n$x ^no$\n"
    )
    assert [heading.text for heading in parsed.headings] == ["A b c e", "Set", "Own"]
    assert [anchor.text for anchor in parsed.anchors] == ["mine", "^blk", "n"]
    assert parsed.tags == ("tag", "a/b", "été")


def test_a_check_block_and_its_options():
    text = '> ```Python check=a-1 claim=SC1 method="2,000 laws" exhaustive timeout=2min memory=1GiB\n> x = 1\n> ```\n'
    (block,) = parse_text(
        text + "\n```python title=other\ny\n```\n````md\n```python check=shown\n```\n````"
    ).blocks
    assert block.id == "a-1"
    assert block.claim == "SC1"
    assert block.method == "2,000 laws"
    assert block.code == "x = 1\n"
    assert block.exhaustive is True
    assert block.seconds == 120
    assert block.memory == 2**30


@pytest.mark.parametrize(
    ("info", "code", "line", "words"),
    [
        ("check", "x", 1, "needs a name"),
        ("chek=a", "x", 1, "did you mean check"),
        ("check=a methd=x", "x", 1, "did you mean method"),
        ("check=a timeout=soon", "x", 1, "30s"),
        ("check=a control=b", "x", 1, "both"),
        ("check=a", "x = 1\ny = (", 3, "invalid Python"),
        ("check=a", "x\n```\n```python control=a\ny", 4, "line 1"),
    ],
)
def test_a_bad_block(info, code, line, words):
    (fault,) = parse_text(f"```python {info}\n{code}\n```\n").faults
    assert fault.kind == "bad-check"
    assert fault.span.line == line
    assert words in fault.message + fault.help


def test_prose_and_claim():
    prose = parse_text(
        "# T\nintro <!-- 1 --> %% 2 %%\n## Claim\n> a\n> b\n### Part\nc\n```python check=x\n3\n```\n## Notes\nd\n\n    4\n"
    ).prose
    assert prose.claim == "a b ### Part c"
    assert prose.text == "# T intro ## Claim a b ### Part c ## Notes d"


def test_tags_keep_their_marks_and_emoji():
    tags = ("गणित", "re\u0301seau", "stage/🌿", "👩\u200d🔬", "👍🏽", "می\u200cرود")
    assert parse_text(" ".join(f"#{tag}," for tag in tags) + " #é’s #️⃣").tags == (*tags, "é")


def test_tags_keep_the_punctuation_within_words():
    assert parse_text("#コーヒー・豆 #col·lecció #תנ״ך").tags == (
        "コーヒー・豆",
        "col·lecció",
        "תנ״ך",
    )
