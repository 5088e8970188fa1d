"""The short cuts of `Patterns` give the verdicts of pathspec."""

from hypothesis import given, settings
from hypothesis import strategies as st
from pathspec import GitIgnoreSpec

from kb.vault.patterns import Patterns

_NAMES = ["a", "ab", "a.md", "b.md", "c d"]
_paths = st.lists(st.sampled_from(_NAMES), min_size=1, max_size=3).map("/".join)
_parts = st.lists(
    st.sampled_from([*_NAMES, "*.md", "*", "**", "?.md", "[ab]", "a\\b"]), min_size=1, max_size=3
)
_lines = st.builds(
    lambda start, parts, end: start + "/".join(parts) + end,
    st.sampled_from(["/", "/", "/", "", "!"]),
    _parts,
    st.sampled_from(["", "", "", "/", " "]),
)


@settings(max_examples=1_000)
@given(st.lists(_lines, min_size=1, max_size=2), _paths, st.sampled_from(["", "/"]))
def test_verdicts(lines, path, slash):
    expected = GitIgnoreSpec.from_lines(lines, backend="simple").check_file(path + slash).include
    assert Patterns(lines).verdict(path + slash) == expected
