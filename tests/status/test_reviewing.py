"""`kb review`, and what makes a review stale."""

from support import note


def test_what_expires_a_review_and_what_does_not(example):
    reviewed, premise = "theory/THEORY-005.md", "theory/THEORY-001.md"
    example.kb("review", "THEORY-005", "--by", "a model", "--note", "Fine: all of it")
    example.edit(reviewed, "and the note is", "and\nthe note <!-- x --> is").edit(
        premise, "## A worked case", "## A case"
    )
    for command in (
        ["promote", "THEORY-001"],
        ["mv", "THEORY-001", "THEORY-900"],
        ["mv", "LIT-251", "LIT-900"],
        ["mv", "data/pairs.csv", "data/p.csv"],
        ["mv", "data/p.csv", "data/pairs.csv"],
        ["mv", "THEORY-005", "notes/"],
    ):
        assert example.kb(*command).returncode == 0
    assert example.findings() == []
    example.edit("notes/THEORY-005.md", "three points", "four points").edit(
        "notes/THEORY-005.md", ", LIT-258]", "]"
    ).edit("theory/THEORY-900.md", "It alone", "It")
    assert (
        example.lint(select=["stale-review"])[0].message
        == "the review is stale: its own text changed, the claim of THEORY-900 changed and it no longer rests on LIT-258"
    )
    example.kb("review", "THEORY-005", "--by", "a model", "--verdict", "fail")
    assert example.lint(select=["stale-review"]) == []
    assert example.json("list", "--where", "reviewed")["notes"] == []


def test_a_failed_review_stands_until_the_note_changes(vault):
    vault.write({"LIT-001.md": note("Text.", status="Active")})
    vault.kb("review", "LIT-1", "--by", "a model", "--verdict", "fail", "--because", "no units")
    assert [(f.rule, f.message) for f in vault.lint()] == [
        ("failed-review", "a model failed it in review: no units")
    ]
    assert [n["id"] for n in vault.json("next")["unsound"]] == ["LIT-001"]
    assert [f.rule for f in vault.edit("LIT-001.md", "Text", "Metres").lint()] == ["stale-review"]
