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
    result = vault.transcript("""
        $ kb promote THEORY-1
        THEORY-001 is not promoted:
            ✗ verified
              its verdict is refuted
        Mend the claim and run `kb verify THEORY-001`, or `kb status THEORY-001 Rejected --because TEXT`.
        [exit 1]

        $ kb status THEORY-1 Rejected --because false
        THEORY-001: Proposed → Rejected

        $ kb verify
        THEORY-001  refuted
          as expected, since it is Rejected; --verbose shows how

        Ran in Python …
        1 refuted (1 check in … s).
    """)
    assert "assert 1 > 2" not in result.stdout
    vault.transcript("""
        $ kb verify --verbose
        THEORY-001  refuted
          ✗ a  refuted       … s
              THEORY-001.md:13: assert: 1 > 2
                13 | assert 1 > 2
                left         1
                right        2
                seed         …

        Ran in Python …
        1 refuted (1 check in … s).
    """)


def test_an_underpowered_check_says_how_many_more_draws_it_needs(vault):
    # A standard error of 0.01, and so an interval of ±0.033, where ±0.01 is wanted.
    code = "expect.close(expect.mean(rng.permutation([-1.0, 1.0] * 5_000)), 0, tol=0.01)"
    vault.write({"a.md": block("check=a", code)})
    vault.transcript("""
        $ kb verify
        a  undetermined
          ? a  inconclusive  … s
              a.md:3: expect.close
                3 | expect.close(expect.mean(rng.permutation([-1.0, 1.0] * 5_000)), 0, tol=0.01)
                left         0 ± 0.01 (10,000 draws)
                right        0
                interval     [-0.03292, 0.03292] for left − right, at 99.9%
                tol          0.01
                inconclusive the interval is not inside ±0.01: draw more (over 11 times as many), or widen tol=
                seed         …
          wrote evidence/a.json

        Ran in Python …
        1 undetermined (1 check in … s).
    """)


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
    vault.transcript("""
        $ kb verify
        a  refuted  A
          ✗ plain    refuted       … s
              a.md:5: assert: doubling
                5 | assert x * 2 < 5, 'doubling'
                left         6
                right        5
                seed         …
          ✗ sampled  refuted       … s  10,000 draws · within 0.5
              a.md:14: expect.le: drift
                14 | expect.le(expect.mean(rng.normal(1, 1, 10_000)), 0, 'drift', within=0.5)
                left         … (10,000 draws)
                right        0
                interval     [0.9…] for left − right, at 99.9%
                within       0.5
                refuted      the interval lies above 0
                seed         …
          ✗ broken   error         … s
              a.md:20: ValueError: no (in lib/helper.py:2)
                20 | helper.boom()
                seed         …
                output       so far
          wrote evidence/a.json

        Ran in Python …
        1 refuted (3 checks in … s). Failed: a.
        [exit 1]
    """)
