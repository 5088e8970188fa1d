"""α and assumptions in the evidence, and values on their way into a manuscript."""

import json

import pytest
import yaml
from support import block

import kb
from kb.exchange.manuscripts import in_words
from kb.expect.results import Value

CODE = """
gain = expect.mean(np.loadtxt("sleep.txt"), assume="normal")
expect.gt(gain, 0)
expect.report("gain", gain)
expect.report("r2_drift", -1.234e-7)
"""
NORMAL = "assumes: the values are independent and normally distributed"


@pytest.fixture
def study(vault):
    data = "1.2 2.4 1.3 1.3 0 1 1.8 0.8 4.6 1.4"
    vault.write({"a.md": "It helps.\n" + block("check=c", CODE), "sleep.txt": data})
    assert vault.write({"kb.toml": "[verify]\nalpha = 0.05\n"}).kb("verify").returncode == 0
    return vault


def test_values_in_each_format(study):
    gain, drift = study.json("values")["values"]
    assert gain.pop("caveats") == ["α = 0.05", NORMAL]
    assert gain == pytest.approx(
        {"note": "a", "name": "gain", "value": 1.58, "low": 0.700114, "high": 2.459886, "level": 0.95}
    )  # fmt: skip
    assert drift["low"] is None
    study.transcript(r"""
        $ kb values a --format latex --digits 2
        % Written by `kb values` from verified evidence. Do not edit it.
        \newcommand{\kbGain}{1.6}
        \newcommand{\kbGainLow}{0.7}
        \newcommand{\kbGainHigh}{2.5}
        \newcommand{\kbGainCI}{95\% CI 0.7 to 2.5}
        \newcommand{\kbRTwoDrift}{\ensuremath{-1.2\times10^{-7}}}
    """)
    variables = yaml.safe_load(study.kb("values", "--format", "quarto").stdout)
    assert variables["gain_low"] == "0.70"
    assert variables["r2_drift"] == r"$-1.23\times10^{-7}$"
    assert kb.open_vault(study.root).values()[0].value == pytest.approx(1.58)


def test_the_level_and_the_assumption_stand_beside_the_verdict(study):
    (check,) = json.loads(study.read("evidence/a.json"))["checks"]
    assert check["alpha"] == 0.05
    study.kb("site", "../site")
    for text in (
        study.kb("verify").stdout,
        study.kb("show", "a").stdout,
        study.read("../site/notes/a.html"),
        json.dumps(json.loads(study.kb("prov", "export", "a").stdout), ensure_ascii=False),
    ):
        assert "α = 0.05" in text
        assert NORMAL in text


@pytest.mark.parametrize(
    ("file", "old", "new", "verifies", "words"),
    [
        ("sleep.txt", "4.6", "4.7", False, "sleep.txt"),
        ("kb.toml", "0.05", "0.01", False, "α"),
        ("a.md", "gain, 0)", "gain, 9)", True, "refuted"),
        ("a.md", "check=c", "check=c alpha=0.001", True, "undetermined"),
        ("a.md", "expect.gt", "import os; os.system('exit'); expect.gt", True, "reads="),
    ],
)
def test_no_manuscript_is_built_on_a_doubtful_number(study, file, old, new, verifies, words):
    study.edit(file, old, new)
    if verifies:
        study.kb("verify")
    study.transcript(f"""
        $ kb values --format latex
        [stderr]
        …a: …{words}…
        [exit 1]
    """)
    with pytest.raises(kb.KbError):
        kb.open_vault(study.root).values()


def test_two_notes_cannot_share_a_macro(study):
    study.write({"b.md": block("check=c", "assert 1 < 2; expect.report('gain', 3)")}).kb("verify")
    study.transcript(r"""
        $ kb values --format latex
        [stderr]
        error: \kbGain would stand for both gain of a and gain of b
          help: rename one of them, or name only the notes that you need
        [exit 2]

        $ kb values b --format latex
        % Written by `kb values` from verified evidence. Do not edit it.
        \newcommand{\kbGain}{3}
    """)


def test_no_level_is_looser_than_five_per_cent(vault):
    vault.write({"a.md": block("check=c alpha=0.1", "assert 1 < 2")})
    vault.transcript("""
        $ kb lint
        a.md:2:1: error[bad-check] alpha: it must be 0.05 at the loosest and 1e-9 at the strictest, not 0.1
          2 | ```python check=c alpha=0.1
            | ^^^^^^^^^^^^^^^^^^^^^^^^^^^

        1 error in 1 note.
        [exit 1]

        $ kb verify
        a  error
          ✗ bad-check  error         … s
              a.md:2: alpha: it must be 0.05 at the loosest and 1e-9 at the strictest, not 0.1
                2 | ```python check=c alpha=0.1
          wrote evidence/a.json

        1 error (1 check in … s). Failed: a.
        [exit 1]
    """)
    vault.write({"kb.toml": "[verify]\nalpha = 0.1"})
    vault.transcript("""
        $ kb verify
        [stderr]
        error: kb.toml:2: verify.alpha: it must be 0.05 at the loosest and 1e-9 at the strictest, not 0.1
        [exit 2]
    """)


@pytest.mark.parametrize(
    ("numbers", "text"),
    [
        ([805.095, 697.08, 913.11, 0.95], "805 (95% CI 697 to 913)"),
        ([5.0, 0.595, 42.03, 0.95], "5.00 (95% CI 0.60 to 42.03)"),
        ([1e-5, 2.53e-7, 5.57e-5, 0.999], "1.000 × 10⁻⁵ (99.9% CI 0.025 × 10⁻⁵ to 5.570 × 10⁻⁵)"),
        ([0.0, 0.0, 0.16843, 0.95], "0 (95% CI 0 to 0.17)"),
        ([1234567], "1234567"),
        ([12345.678], "12346"),
        ([-0.012345], "−0.0123"),
        ([6.02214e23], "6.02 × 10²³"),
        ([805.095, None, None, None, -1], "810"),
    ],
)
def test_rounding(numbers, text):
    assert in_words(Value("v", *numbers)) == text
