"""Stale evidence and stale reviews are never shown as fresh."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
from support import block, note, posix_only

TRUE = block("check=a exhaustive", "assert 3 % 2 == 1")


def stale(vault):
    return [f.message for f in vault.lint() if f.rule in ("stale-evidence", "stale-review")]


def theory(body, **fields):
    return note(body, **{"status": "Active", "source": "DOI:10.1234/x"} | fields)


@posix_only
def test_files_that_python_does_not_open_here_are_tracked(vault):
    def write_data(value):
        for name in "data/a.parquet", "data/b.parquet", "data/parts/0.parquet", "../beside.parquet":
            (vault.root / name).parent.mkdir(parents=True, exist_ok=True)
            pd.DataFrame({"x": [value]}).to_parquet(vault.root / name)
        vault.write({"data/c.txt": f"{value}", "../beside.txt": f"{value}", f"data/{value}": ""})

    arrow = "import pyarrow.parquet as pq\nassert len({}) == 1"
    checks = {
        "literal": arrow.format("pq.read_table('data/a.parquet')"),
        "built": arrow.format("pq.read_table(f'data/{chr(98)}.' + 'parquet')"),
        "path": "from pathlib import Path\n" + arrow.format("pq.read_table(source=Path('data') / 'a.parquet')"),
        "folder": arrow.format("pq.read_table('data/parts')"),
        "outside": arrow.format("pq.read_table('../beside.parquet')"),
        "opened": "assert open('../bes' + 'ide.txt').read() == '1'",
        "forked": "from multiprocessing import Pool\ndef f(n): return open(f'data/{n}.txt').read()\nwith Pool(1) as p: assert p.map(f, 'c') == ['1']",
        "mapped": "import pyarrow.parquet as pq\nassert len(next(map(pq.read_table, (f'data/{n}.parquet' for n in 'a')))) == 1",
        "tested": "from pathlib import Path\nassert not Path('data', '2').exists()",
        "package": "import sys\nsys.path.append('../lab')\nimport mylab\nassert len(mylab.rows('b')) == 1",
        "program": "import subprocess\nassert subprocess.check_output('cat data/c.txt', shell=True) == b'1'",
    }  # fmt: skip
    write_data(1)
    vault.write(
        {
            "../lab/mylab.py": "import pyarrow.parquet as pq\ndef rows(n): return pq.read_table(f'data/{n}.parquet')"
        }
    )
    vault.write({f"{name}.md": block("check=a", code) for name, code in checks.items()})
    result = vault.kb("verify")
    assert result.returncode == 0
    assert stale(vault) == []
    assert result.stdout.count("kb cannot see changes in a program that it started") == 1
    assert "a program that it started" in vault.read("evidence/program.json")
    assert str(vault.root.parent) not in vault.read("evidence/outside.json")
    write_data(2)
    assert len(stale(vault)) == len(checks)


def test_changes_that_sqlite_keeps_beside_the_database(vault):
    code = (
        "import sqlite3\nassert sqlite3.connect('a.db').execute('select x from t').fetchall() == []"
    )
    vault.write({"a.md": block("check=a", code)})
    with closing(sqlite3.connect(vault.root / "a.db")) as notebook:
        notebook.executescript("pragma journal_mode = wal; create table t (x);")
        assert vault.kb("verify").returncode == 0
        assert stale(vault) == []
        notebook.executescript("insert into t values (1);")
        assert stale(vault) == ["the evidence is stale: a.db changed"]


def test_a_cache_does_not_hide_what_filled_it(vault):
    code = """
        import os
        if not os.path.exists("cached"):
            open("cached", "w").write(open("data/" + "x").read())
        assert os.path.getsize("cached") == 1
    """
    vault.write({"a.md": block("check=a", code), "data/x": "1"})
    for _ in range(2):
        assert vault.kb("verify").returncode == 0
        assert stale(vault) == []
    assert stale(vault.write({"data/x": "22"})) == ["the evidence is stale: data/x changed"]


def test_a_spawned_process_is_said_to_be_out_of_sight(vault):
    code = """
        import multiprocessing, work
        if __name__ == "__main__":
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                assert pool.map(work.double, [1]) == [2]
    """
    vault.write(
        {"a.md": block("check=a exhaustive", code), "lib/work.py": "def double(n): return 2 * n"}
    )
    (report,) = vault.json("verify")["notes"]
    assert report["verdict"] == "supported"
    assert report["checks"][0]["unseen"] == ["the processes that it spawned"]


def test_what_a_check_writes_is_no_input(vault):
    code = """
        import os, pandas as pd, tempfile, time
        pd.DataFrame({"t": [time.time()]}).to_parquet("out.parquet")
        with tempfile.TemporaryDirectory() as folder:
            pd.read_parquet("out.parquet").to_parquet(name := os.path.join(folder, "t.parquet"))
            assert len(pd.read_parquet(name)) == 1
    """
    vault.write({"a.md": block("check=a", code)})
    for _ in range(2):
        (report,) = vault.json("verify")["notes"]
        assert report["verdict"] == "supported"
        assert report["checks"][0]["unseen"] == []
        assert stale(vault) == []
    assert report["evidence"] == "unchanged"


@pytest.mark.parametrize(
    ("body", "fields"),
    [
        ("## Theorem\n\nThree is odd.\n", {}),
        ("Three is odd.\n", {}),
        ("## Claim: Three is odd\n\nPlainly.\n", {}),
        ("## Claim\n\nSee below.\n\n## Assumptions\n\nThree is odd.\n", {}),
        ("Three is odd.\n\n## Example\n\nTake 3.\n", {}),
        ("## Claim\n\nSee below.\n\n## Lemma 2\n\nThree is odd.\n", {}),
        ("## Claim\n\n## Result\n\nThree is odd.\n", {}),
        ("## Claim\n\nSee above.\n", {"summary": "Three is odd."}),
        ("## Claim\n\nSee above.\n", {"statement": "Three is odd."}),
    ],
)
def test_a_reversed_claim_makes_evidence_and_reviews_stale(vault, body, fields):
    vault.write({"THEORY-001.md": theory(body + "\n## Checks\n" + TRUE, **fields)})
    vault.write({"THEORY-002.md": theory("It follows.", rests_on="THEORY-001")})
    for command in ["verify"], ["review", "THEORY-2", "--by", "model"]:
        assert vault.kb(*command).returncode == 0
    assert stale(vault) == []
    evidence, review = stale(vault.edit("THEORY-001.md", "is odd", "is even"))
    assert "the claim changed" in evidence
    assert "THEORY-001 changed" in review


def test_what_the_released_kb_stored_stays_fresh(vault):
    vault.write(json.loads(Path(__file__).with_name("released_vault.json").read_text("utf-8")))

    def assert_standing(*, is_fresh):
        fields = "verdict,verified,reviewed"
        (row,) = vault.json("list", "--kind", "THEORY", "--fields", fields)["notes"]
        assert row["verdict"] == "proved"
        assert row["verified"] is is_fresh
        assert row["reviewed"] is is_fresh

    assert_standing(is_fresh=True)
    assert vault.json("verify", "--stale")["notes"] == []
    assert vault.kb("verify", "--check").returncode == 0
    assert vault.kb("mv", "LIT-001", "LIT-007").returncode == 0
    assert_standing(is_fresh=True)
    vault.kb("verify")
    assert json.loads(vault.read("evidence/THEORY-001.json"))["format"] == 2
    vault.edit("THEORY-001.md", "it is odd", "it is even")
    assert_standing(is_fresh=False)


def test_the_verdict_follows_from_the_stored_assertions(vault):
    vault.write({"THEORY-001.md": theory(TRUE + block("check=b", "assert 1 > 2"))}).kb("verify")
    stored = json.loads(vault.read("evidence/THEORY-001.json")) | {"verdict": "proved"}
    stored["checks"][1]["outcome"] = "holds"
    vault.write({"evidence/THEORY-001.json": json.dumps(stored)})
    assert [finding.rule for finding in vault.lint()] == ["refuted-claim"]
    del stored["checks"][1]
    vault.write({"evidence/THEORY-001.json": json.dumps(stored)})
    assert stale(vault) == ["the evidence is stale: it has no result for b"]


def test_a_refuted_premise_is_a_finding_and_blocks_promotion(vault):
    def rules():
        findings = vault.json("lint")["findings"]
        return sorted(f["rule"] for f in findings if f["rule"].startswith("refuted"))

    vault.write(
        {
            "THEORY-001.md": theory(block("check=a", "import k\nassert k.N == 1")),
            "THEORY-002.md": theory("", rests_on="THEORY-001"),
            "THEORY-003.md": theory(TRUE, rests_on="THEORY-001", status="Proposed", promote_when="[{rule: verified}]"),
            "lib/k.py": "N = 1",
        }
    ).kb("verify")  # fmt: skip
    assert rules() == []
    vault.write({"lib/k.py": "N = 2"}).kb("verify")
    assert rules() == ["refuted-claim", "refuted-premise"]
    vault.transcript("""
        $ kb promote THEORY-3
        THEORY-003 is not promoted:
            ✗ it rests on THEORY-001, which its evidence refutes
        `kb promote THEORY-003 --force --because TEXT` overrides this.
        [exit 1]
    """)
    vault.write({"lib/k.py": "N = 1"}).kb("verify")
    assert rules() == []
    assert vault.kb("promote", "THEORY-3").returncode == 0
