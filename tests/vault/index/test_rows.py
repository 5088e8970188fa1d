"""`Rows` behaves as a dict does, and `difference` as a comparison of sets."""

from hypothesis import given
from hypothesis import strategies as st

from kb.vault.index.facts import content_fact, difference
from kb.vault.index.rows import Rows

_changes = st.dictionaries(st.integers(0, 20), st.sampled_from([b"", b"a", b"b", b"aab"]))


@given(st.lists(st.tuples(_changes, st.booleans()), max_size=6))
def test_rows_equal_a_dict(steps):
    rows, model = Rows(), {}
    for changes, should_pack in steps:
        rows, model = rows.updated(changes), model | changes
        rows = rows.packed() if should_pack else rows
        assert dict(rows.items()) == {key: row for key, row in model.items() if row}
        assert [rows.get(key) for key in range(21)] == [model.get(key, b"") for key in range(21)]
        assert rows.containing(b"b") == {key for key, row in model.items() if b"b" in row}


@given(*[st.sets(st.integers(0, 599), max_size=4)] * 3)
def test_a_difference_is_exact_wherever_the_changes_fall(new, gone, edited):
    before = {4 * n: b"old" for n in range(600) if n not in new}
    after = {4 * n: b"new" if n in edited else b"old" for n in range(600) if n not in gone}
    states = (b"".join(content_fact(*item) for item in each.items()) for each in (before, after))
    assert difference(*states).files == {number for number, _ in before.items() ^ after.items()}
