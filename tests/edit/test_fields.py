from datetime import date

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from kb.edit.fields import FieldError, add_item, remove_field, remove_item, set_field

ENTRY = {"version": 2, "date": date(2026, 1, 2)}


@pytest.mark.parametrize(
    ("before", "change", "arguments", "after"),
    [
        ("Status:  old  # why\n", set_field, ("status", "new"), "Status:  new  # why\n"),
        ('a: "old"\n', set_field, ("a", "new"), 'a: "new"\n'),
        ("a:\nb: 1\n", set_field, ("a", "x: y"), "a: 'x: y'\nb: 1\n"),
        ("a: >-\n  long\n\nb: 1\n", set_field, ("a", "2008.10150"), "a: '2008.10150'\n\nb: 1\n"),
        ("a: [x]\n", set_field, ("a", ["y", "z, w"]), "a: [y, 'z, w']\n"),
        ("a:  # c\n- x\n", set_field, ("a", ["y"]), "a:  # c\n- y\n"),
        ("a: 1\n# end\n", set_field, ("b", ["x"]), "a: 1\n# end\nb:\n- x\n"),
        ("a: [x, y] # c\n", add_item, ("a", "z"), "a: [x, y, z] # c\n"),
        ("a: []\n", add_item, ("a", "z"), "a: [z]\n"),
        (
            "a:\n    - 'x' # c\n# next\nb: 1\n",
            add_item,
            ("a", "y"),
            "a:\n    - 'x' # c\n    - 'y'\n# next\nb: 1\n",
        ),
        ("a: x\n", add_item, ("a", "y"), "a:\n- x\n- y\n"),
        (
            "h:\n- note: >-\n    text\nb: 1\n",
            add_item,
            ("h", ENTRY),
            "h:\n- note: >-\n    text\n- version: 2\n  date: 2026-01-02\nb: 1\n",
        ),
        (
            "h:\n  - {version: 1}\n",
            add_item,
            ("h", ENTRY),
            "h:\n  - {version: 1}\n  - {version: 2, date: 2026-01-02}\n",
        ),
        ("a: [x, y, z]\n", remove_item, ("a", 0), "a: [y, z]\n"),
        ("a: [x, y, z]\n", remove_item, ("a", 2), "a: [x, y]\n"),
        ("a:\n- x\n- y\n", remove_item, ("a", 0), "a:\n- y\n"),
        ("a:\n- x\nb: 1\n", remove_item, ("a", 0), "b: 1\n"),
        ("a: 1\nb: |\n  x\n# keep\n", remove_field, ("b",), "a: 1\n# keep\n"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_the_field_changes(before, change, arguments, after, newline):
    before, after = (
        f"\ufeff---\né: 😀\n{text}---\nbody".replace("\n", newline) for text in (before, after)
    )
    assert change(before, *arguments) == after


def test_a_note_without_frontmatter_gains_it():
    assert set_field("\ufeff# T\r\n", "a", 1) == "\ufeff---\r\na: 1\r\n---\r\n# T\r\n"


@pytest.mark.parametrize("text", ["---\na: &x 1\nb: *x\n---\n", "---\na: b: c\n---\n"])
def test_what_cannot_be_read_back_is_refused(text):
    with pytest.raises(FieldError):
        set_field(text, "a", "new")


@given(
    st.text(min_size=1).filter(lambda text: "\ufdd0" not in text),
    st.sampled_from(["a: x", "a: 'x'", "a: [x]", "a:\n- x"]),
)
def test_any_text_is_written_so_that_other_readers_agree(text, field):
    note = f"---\n{field}\n---\n"
    assert next(yaml.safe_load_all(set_field(note, "a", text))) == {"a": text}
    assert next(yaml.safe_load_all(add_item(note, "a", text))) == {"a": ["x", text]}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("+++\ndraft = true\n+++\n", "is TOML"),
        ('{"draft": true}\n', "is JSON"),
        ("\n---\nprivate: true\n---\n", "line 2: this frontmatter is not at the top"),
    ],
)
def test_no_note_gets_a_second_frontmatter(text, words):
    with pytest.raises(FieldError, match=words):
        set_field(text, "status", "Active")


def test_a_merged_field_is_overridden_and_its_anchor_is_left():
    text = "---\nbase: &b {status: Proposed}\n<<: *b\n---\n"
    assert set_field(text, "status", "Active") == text[:-4] + "status: Active\n---\n"
