import json
from xml.etree import ElementTree

import pytest
from support import block, note

TRUE, FALSE = "assert 1 + 1 == 2", "assert 1 + 1 == 3"
WEAK = "expect.le(expect.mean(rng.normal(size=10)), 0)"


def theory(*blocks, status="Active", **fields):
    return note("".join(blocks), status=status, source="DOI:10.1234/x", **fields)


def test_each_verdict(vault):
    claims = "{SC1: a, SC2: b}"
    cases = {
        "unchecked": theory(block("control=c", FALSE)),
        "refuted": theory(block("check=a", FALSE), block("check=b", "1 / 0")),
        "refuted before an error": theory(block("check=a", "expect.true(False)\n1 / 0")),
        "refuted by a list": theory(block("check=a", "assert [x > 5 for x in range(3)]")),
        "refuted before a crash": theory(
            block("check=a", "expect.le(2, 1)\nimport os; os._exit(0)")
        ),
        "error in another process": theory(
            block(
                "check=a",
                f"from multiprocessing import Pool\ndef f(n): assert n > 0\nwith Pool(1) as p: p.map(f, [0])\n{TRUE}",
            )
        ),
        "error": theory(block("check=a", "1 / 0"), block("check=b", WEAK)),
        "error in a control": theory(
            block("check=a", TRUE), block("control=c", "expect.true(False)\n1 / 0")
        ),
        "error in the setup": theory(block("setup", FALSE), block("check=a", TRUE)),
        "error with no assertion": theory(
            block("setup", TRUE), block("check=a", "for _ in []: assert False")
        ),
        "error from NaN": theory(block("check=a", "assert not np.nan > 1")),
        "error from a tuple": theory(block("check=a", "assert (False, 'why')")),
        "error from a generator": theory(block("check=a", "assert (x for x in [0])")),
        "error from a bad block": theory(block("check=a", TRUE), block("check=b colour=red", TRUE)),
        "error from an unknown claim": theory(block("check=a claim=SC9", TRUE)),
        "undetermined": theory(block("check=a", WEAK), claims=claims),
        "undetermined control": theory(block("check=a", TRUE), block("control=c", TRUE)),
        "partial": theory(
            block("check=a claim=sc1", TRUE), block("control=c claim=SC2", FALSE), claims=claims
        ),
        "supported": theory(
            block("check=a claim=SC1,SC2", TRUE), block("check=b exhaustive", TRUE), claims=claims
        ),
        "refuted though caught": theory(
            block("check=a", f"try:\n    {FALSE}\nexcept AssertionError:\n    {TRUE}")
        ),
        "proved": theory(
            block("check=a exhaustive", TRUE), block("control=c", "assert rng.random() > 2.0")
        ),
    }
    no_proofs = [
        "assert rng.integers(2) < 2",
        "assert rng.spawn(1)[0].integers(2) < 2",
        "assert np.random.randint(2) < 2",
        "assert np.random.default_rng(0).integers(2) < 2",
        "assert np.random.Generator(np.random.PCG64(0)).integers(2) < 2",
        "import random\nassert random.Random(0).randrange(2) < 2",
        "assert 0.1 < 0.2",
        "from numpy.random import RandomState as R\nassert R(0).randint(2) < 2",
        "import inexact\nassert inexact.vanishes(60)",
        "ok = all(x / 2 < 9 for x in range(3))\nexpect.true(ok)",
        "expect.equal([1.0], [1])",
        "assert np.allclose(1, 1)",
    ]
    cases |= {
        f"supported {n}": theory(block("check=a exhaustive", code))
        for n, code in enumerate(no_proofs)
    }
    vault.write({f"{name}.md": text for name, text in cases.items()})
    vault.write({"lib/inexact.py": "def vanishes(n):\n    return 1 + 0.5**n == 1"})
    assert {n["id"]: n["verdict"] for n in vault.json("verify")["notes"]} == {
        name: name.split()[0] for name in cases
    }


@pytest.mark.parametrize(
    ("code", "status", "options", "exit"),
    [
        (FALSE, "Proposed", [], 1),
        (FALSE, "Rejected", [], 0),
        ("1 / 0", "Rejected", [], 1),
        (WEAK, "Active", [], 1),
        (WEAK, "Proposed", [], 0),
        (WEAK, "Proposed", ["--strict"], 1),
    ],
)
def test_exit_codes(vault, code, status, options, exit):
    assert (
        vault.write({"THEORY-1.md": theory(block("check=a", code), status=status)})
        .kb("verify", *options)
        .returncode
        == exit
    )


def test_code_cannot_state_its_own_figure(vault):
    check = block("check=a", "expect.stated('x = 0.5', 0.5)")
    hidden = {
        "own": "",
        "fence": "```\nx = 0.5\n```",
        "indented": "    x = 0.5\n",
        "comment": "<!-- x = 0.5 --> %% x = 0.5 %%",
    }
    vault.write(
        {
            f"{name}.md": text + "\n" + check
            for name, text in (hidden | {"prose": "So x =\n0.5."}).items()
        }
    )
    assert {n["id"]: n["verdict"] for n in vault.json("verify")["notes"]} == dict.fromkeys(
        hidden, "error"
    ) | {"prose": "supported"}


def test_junit(vault):
    blocks = (
        block("check=a", TRUE),
        block("check=b", "expect.true(False, '<&\\x00>')"),
        block("check=c", "1 / 0"),
    )
    suites = ElementTree.fromstring(
        vault.write({"a.md": "".join(blocks)}).kb("verify", "--format", "junit").stdout
    )
    assert suites.get("tests") == "3"
    assert suites.get("failures") == "1"
    assert suites.get("errors") == "1"
    assert "a.md:7: expect.true: <&\ufffd>" in suites.find(".//failure").text


def test_shards_share_out_the_notes(vault):
    vault.write({f"n{n}.md": block("check=a", TRUE) for n in range(12)})
    shares = [
        [note["id"] for note in vault.json("verify", "--shard", f"{k}/3")["notes"]]
        for k in (1, 2, 3)
    ]
    assert all(shares)
    assert sorted(id for share in shares for id in share) == sorted(f"n{n}" for n in range(12))
    assert json.loads(vault.read("evidence/n0.json"))["verdict"] == "supported"
