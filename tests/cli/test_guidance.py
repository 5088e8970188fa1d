"""Where a user would have to stop and think, kb says what to do next."""

from support import block, note


def test_a_paper_goes_by_its_citekey_and_several_are_promoted_at_once(vault):
    vault.write({f"LIT-00{n}.md": note(status="Proposed", citekey=f"key{n}") for n in (1, 2)})
    vault.write({"LIT-003.md": note(status="Proposed", promote_when="Read it.")})
    refusal = vault.kb("promote", "key1", "LIT-3")
    assert refusal.returncode == 1
    assert "and so none is" in refusal.stdout
    assert vault.open().find("LIT-1").pending is True
    assert [n["status"] for n in vault.json("promote", "@key1", "KEY2")["notes"]] == [
        "Active",
        "Active",
    ]


def test_a_failed_review_stands_until_the_note_changes(vault):
    vault.write({"LIT-001.md": note("Text.", status="Active")})
    vault.kb("review", "LIT-1", "--by", "a model", "--verdict", "fail", "--because", "no units")
    assert [(f.rule, f.message) for f in vault.lint()] == [
        ("failed-review", "a model failed it in review: no units")
    ]
    assert [n["id"] for n in vault.json("next")["unsound"]] == ["LIT-001"]
    assert [f.rule for f in vault.edit("LIT-001.md", "Text", "Metres").lint()] == ["stale-review"]


def test_superseding_names_what_is_left_to_do(vault):
    vault.write({f"LIT-00{n}.md": note(status="Active") for n in (1, 2)})
    vault.write({"THEORY-001.md": note(status="Active", source="LIT-001")})
    assert "--repoint" in vault.kb("supersede", "LIT-1", "LIT-2", "--because", "newer").stderr
    assert vault.json("next")["unsound"][0]["reasons"] == ["rests on LIT-001, which is Superseded"]


def test_a_refuted_claim_is_told_once_and_then_briefly(vault):
    text = note(
        block("check=a", "assert 1 > 2"),
        status="Proposed",
        source="DOI:10.1234/x",
        promote_when="[rule: verified]",
    )
    vault.write({"THEORY-001.md": text}).kb("verify")
    refusal = vault.kb("promote", "THEORY-1").stdout
    assert refusal.count("refute") == 1
    assert "kb status THEORY-001 Rejected" in refusal
    vault.kb("status", "THEORY-1", "Rejected", "--because", "false")
    assert "assert 1 > 2" not in vault.kb("verify").stdout
    assert "assert 1 > 2" in vault.kb("verify", "--verbose").stdout


def test_an_underpowered_check_says_how_many_more_draws_it_needs(vault):
    # A standard error of 0.01, and so an interval of ±0.033, where ±0.01 is wanted.
    code = "expect.close(expect.mean(rng.permutation([-1.0, 1.0] * 5_000)), 0, tol=0.01)"
    assert (
        "over 11 times as many" in vault.write({"a.md": block("check=a", code)}).kb("verify").stdout
    )


def test_the_check_in_the_help_holds(vault):
    lines = [line.strip() for line in vault.kb("verify", "--help").stdout.splitlines()]
    start = next(n for n, line in enumerate(lines) if line.startswith("```python"))
    vault.write({"a.md": "\n".join(lines[start : lines.index("```") + 1])})
    assert vault.json("verify")["notes"][0]["verdict"] == "supported"


def test_bibtex_comes_back_as_it_went_in(vault):
    entry = "@incollection{w, title={On $F_{ST}$ and $\\theta$}, author={S. Wright}, editor={A. Editor}, booktitle={Drift}, publisher={Press}, volume=2, pages={1--9}, year=1951}"
    vault.write({"a.bib": entry}).kb("add", "a.bib")
    assert vault.kb("list", "--format", "bibtex").stdout.splitlines()[:-2] == [
        "@incollection{w,",
        "  title = {On $F_{ST}$ and $\\theta$},",
        "  author = {S. Wright},",
        "  editor = {A. Editor},",
        "  year = {1951},",
        "  publisher = {Press},",
        "  volume = {2},",
        "  pages = {1--9},",
        "  booktitle = {Drift},",
    ]


def test_a_long_note_gets_a_snippet_too(vault):
    (hit,) = vault.write({"a.md": "filler " * 9_000 + "the kernel here " * 9}).json(
        "search", "kernel"
    )["notes"]
    assert hit["matches"][0] == "kernel"
    assert len(hit["snippet"]) < 220
