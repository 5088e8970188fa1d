from datetime import date

import pytest

from kb.parse.dates import read_date
from kb.parse.note import parse_bytes, parse_text


def fields(yaml):
    """Return the value of each field in `yaml`, which must parse without a fault."""
    parsed = parse_text(f"---\n{yaml}\n---\n")
    assert parsed.faults == ()
    return {name: field.value for name, field in parsed.fields.items()}


@pytest.mark.parametrize(
    ("yaml", "expected"),
    [
        (
            "arxiv: 2008.10150\nok: no\nagent: 007",
            {"arxiv": "2008.10150", "ok": "no", "agent": "007"},
        ),
        ("Status: Active\nTAGS: [a]", {"status": "Active", "tags": ["a"]}),
        ("content: honey\n2031: x\non: y", {"content": "honey", "2031": "x", "on": "y"}),
        ("tags:\n- a\n-\n- ''\n- null\n- b", {"tags": ["a", "b"]}),
        ("a:\nb: ~\nc: 'null'", {"a": None, "b": None, "c": "null"}),
        (
            "created: {{date}}\nday: {{date:YYYY-MM-DD}}",
            {"created": "{{date}}", "day": "{{date:YYYY-MM-DD}}"},
        ),
        ("up: [[Home page]]\nm: [[1, 2]]", {"up": "[[Home page]]", "m": [["1", "2"]]}),
        ("at: {{date}} {{time}}", {"at": "{{date}} {{time}}"}),
        ("a: &x [1]\nb: *x", {"a": ["1"], "b": ["1"]}),
        (
            "a: &x {p: 1, q: 2}\nb: {<<: *x, q: 3}",
            {"a": {"p": "1", "q": "2"}, "b": {"p": "1", "q": "3"}},
        ),
        ("a: !!python/object/apply:os.system [ls]", {"a": ["ls"]}),
        ("# only a comment", {}),
    ],
)
def test_values_stay_as_typed(yaml, expected):
    assert fields(yaml) == expected


@pytest.mark.parametrize(
    ("yaml", "line", "words"),
    [
        ("a: 1\ntitle: Soup: quick\nb: 2", 3, "quotes around"),
        ('a: 1\ntitle: "open\nb: 2\nc: 3', 3, "close the quote"),
        ("tags: [a, b\nb: 2\nc: 3", 2, "close the bracket"),
        ("a: 1\nstatus:Active\nb: 2", 3, "space after the colon"),
        ("a:\n\t- b", 3, "spaces"),
        ("a: 1\nb: 2\nA: 3", 4, "line 2"),
        ("a:\n  b: 1\n  b: 2", 4, "repeated"),
        ("a: *emphasis*", 2, "quotes"),
        ("é: ü\nb: \x07", 3, "control characters"),
        ("- a list", 2, "key: value"),
    ],
)
def test_an_error_is_reported_once_at_its_own_line(yaml, line, words):
    parsed = parse_text(f"---\n{yaml}\n---\n[[body]]\n")
    (fault,) = parsed.faults
    assert fault.kind == "bad-frontmatter"
    assert fault.span.line == line
    assert words in fault.message + fault.help
    assert [link.target for link in parsed.links] == ["body"]


def test_sound_fields_survive_a_broken_one():
    parsed = parse_text("---\nstatus: Active\ntitle: a: b\naliases:\n- old\n---\n")
    assert parsed.text("status") == "Active"
    assert parsed.items("aliases") == ["old"]
    assert parsed.span("aliases").line == 5


def test_unclosed_frontmatter_is_a_fault_but_a_horizontal_rule_is_not():
    assert (
        parse_text("---\nstatus: Active\n\n# Title\n").faults[0].message
        == "the frontmatter is never closed"
    )
    assert parse_text("---\n\nSome text.\n").faults == ()


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_line_ends_and_a_byte_order_mark_change_nothing(newline, mark):
    text = "---\nsource:\n- LIT-1\n---  \n\n# H\n```\n[[no]]\n```\n[[yes]] ^id\n"
    assert parse_bytes((mark + text.replace("\n", newline)).encode()) == parse_text(text)


@pytest.mark.parametrize(
    "text",
    [
        "2026-10-14",
        "2026-10-14T09:30:00Z",
        "2026-10-14 09:30",
        "14 Oct 2026",
        "October 14th, 2026",
        "14/10/2026",
        "10/14/2026",
        "2026/10/14",
        "14.10.2026",
    ],
)
def test_dates_with_one_reading(text):
    assert read_date(text) == date(2026, 10, 14)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("03/04/2026", "4 March or 3 April"),
        ("14/10/26", "four-digit year"),
        ("2026-02-30", "not a date"),
        ("soon", "year"),
    ],
)
def test_a_date_without_exactly_one_reading_is_refused(text, reason):
    with pytest.raises(ValueError, match=reason):
        read_date(text)


@pytest.mark.parametrize(
    "text",
    [
        '---\nTitle: Soup\ndraft: false\ndate: 2020-01-07\narxiv: 2008.10150\ntags: [a, "", 7]\nup: {to: "[[b]]"}\n---',
        '+++\nTitle = "Soup"\ndraft = false\ndate = 2020-01-07\narxiv = 2008.10150\ntags = ["a", "", 7]\nup.to = "[[b]]"\n+++',
        '{\n"Title": "Soup",\n"draft": false,\n"date": "2020-01-07",\n"arxiv": 2008.10150,\n"tags": ["a", null, 7],\n"up": {"to": "[[b]]"}\n}',
    ],
)
def test_yaml_toml_and_json_give_the_same_fields_at_the_same_lines(text):
    parsed = parse_text(f"{text}\n[[c]]")
    assert {name: field.value for name, field in parsed.fields.items()} == {
        "title": "Soup",
        "draft": "false",
        "date": "2020-01-07",
        "arxiv": "2008.10150",
        "tags": ["a", "7"],
        "up": {"to": "[[b]]"},
    }
    assert [parsed.span(name).line for name in parsed.fields] == [2, 3, 4, 5, 6, 7]
    assert [(link.target, link.field, link.line) for link in parsed.links] == [
        ("b", "up", 7),
        ("c", "", 9),
    ]
    assert parsed.body_line == 9


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("+++\na = 1\nb = two\n+++\n", 3, "invalid TOML"),
        ("+++\na = 1\n", 1, "never closed"),
        ("+++\na = 1\nA = 2\n+++\n", 3, "repeated"),
        ('{\n"a": 1\n"b": 2\n}\n', 3, "invalid JSON"),
        ('{"a": 1, "a": 2}\n', 1, "repeated"),
        ('{"a": ' + "[" * 100_000 + "]" * 100_000 + "}", 1, "over the limit"),
        ("+++\na = " + "[" * 100 + "]" * 100 + "\n+++\n", 1, "over the limit"),
    ],
    ids=range(7),
)
def test_bad_toml_and_json(text, line, words):
    (fault,) = parse_text(text).faults
    assert fault.span.line == line
    assert words in fault.message


def test_merge_keys_at_the_top_give_way_to_the_notes_own_and_to_earlier_ones():
    merged = fields("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: [2, 3]}\n<<: [*a, *b]\nX: 0")
    assert merged["x"] == "0"
    assert merged["y"] == "1"
    assert merged["z"] == ["2", "3"]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("\n---\ntitle: a\n---\n", 2),
        (" ---\ntitle: a\n---\n", 1),
        ("<!-- one\n\ntwo -->\n+++\ntitle = 'a'\n+++\n", 4),
        ("%% a %%\n\n---\ntags:\n- a\n---\n", 3),
        ("# Title\n\n---\ntitle: a\n---\n", 3),
        ('\n{\n  "title": "a"\n}\n', 2),
        ("---\na: 1\n---\n+++\nb = 2\n+++\n", 4),
        ("---toml\nb = 2\n---\n", 1),
        ("Some words.\n\n---\ndraft: true\n---\n", 4),
        ("private:: true\n", 1),
    ],
)
def test_misplaced_frontmatter_is_found(text, line):
    assert [(f.kind, f.span.line) for f in parse_text(text).faults] == [
        ("misplaced-frontmatter", line)
    ]


@pytest.mark.parametrize(
    "text",
    [
        "# Title\n\n---\n\nNote: this matters.\n\n---\n",
        "# Title\n---\nNote: this matters,\nand so does this.\n\n---\n",
        "\n    ---\n    draft: true\n    ---\n",
        "```\n---\ndraft: true\n---\n```\n",
        "### Question\n---\nName these: a, b.\n\n### Answer\n---\n",
        "{{date}}\n",
        "+++\n\nWords.",
        "The draft: true to life.\n",
    ],
)
def test_horizontal_rules_code_and_prose_are_not_frontmatter(text):
    assert parse_text(text).faults == ()
