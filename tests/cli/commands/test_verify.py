"""What `kb verify` prints."""

from support import block, note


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


def test_a_failure_points_at_the_notes_line_and_shows_both_sides(vault):
    vault.write(
        {
            "lib/helper.py": "def boom():\n    raise ValueError('no')\n",
            "a.md": "# A\n" + block("setup", "def test(x):\n    assert x * 2 < 5, 'doubling'")
            + block("check=plain", "test(1)\ntest(3)")
            + block('check=sampled method="10,000 draws"', "expect.le(expect.mean(rng.normal(1, 1, 10_000)), 0, 'drift', within=0.5)")
            + block("check=broken", "import helper\nprint('so far')\nhelper.boom()"),
        }
    )  # fmt: skip
    text = " ".join(vault.kb("verify").stdout.split())
    assert "a.md:5: assert: doubling 5 | assert x * 2 < 5, 'doubling' left 6 right 5 seed" in text
    assert "10,000 draws · within 0.5 a.md:14: expect.le: drift" in text
    assert "(10,000 draws) right 0 interval [0.9" in text
    assert "a.md:20: ValueError: no (in lib/helper.py:2)" in text.replace("\\", "/")
    assert "output so far" in text
