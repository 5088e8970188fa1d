"""Checks as researchers write them, each with the verdict that it must get. `|` ends a line."""

from support import block

EXHAUSTIVE = """
proved: import sympy, scipy.stats, pandas | expect.equal(int(sympy.prime(1000)), 7919)
proved: from sympy import factorint | expect.equal(factorint(2**67 - 1), {193707721: 1, 761838257287: 1})
proved: from sympy.abc import x | assert (x + 1)**2 == x**2 + 2*x + 1
proved: from sympy import * | assert all(isprime(p) for p in (2, 3))
proved: import math | assert [0, math.inf] == [0, math.inf] and 3 not in {1: 2} and "a" in "ab"
proved: from sympy import * | x = Symbol("x") | assert 1 / (sqrt(2) - 1) in solve(x**2 - 2 * x - 1)
proved: from sympy.combinatorics import Permutation as P | a, b = P(0, 1, size=3), P(1, 2) | assert a * b != b * a
proved: import z3 | x = z3.Real("x") | s = z3.Solver() | s.add(x * x < 0) | assert s.check() == z3.unsat
proved: import math | best = math.inf | for n in range(9): best = min(best, math.isqrt(n) + 2**n) | assert best == 1
proved: from fractions import Fraction as F | assert sum(F(1, 2**k) for k in range(1, 30)) / 1 < 1
proved: for n in 2, 3, 5, 7: assert all(n % d for d in range(2, n))
proved: assert not [n for n in range(9) if n * n == 2] and {1} <= {1, 2} and [1, 9] < [2]
proved: n = np.arange(1, 20) | n[1:] += 0 | assert (n.cumprod() >= 2**(n - 1)).all() and n @ n == n.dot(n)
proved: import exact | assert exact.harmonic(3) * 6 == 11
proved: x = np.array([2**63], dtype=np.uint64) | assert (x * 2)[0] == 0
proved: from multiprocessing import Pool | def f(n): return n * n | with Pool(1) as p: assert p.map(f, [3]) == [9]
proved: a = b = [1] | a += [2] | d = {"k": [0, 0]} | d["k"][len(a) - 1] += 3 | assert b == [1, 2] and d == {"k": [0, 3]}
supported: import math | assert math.exp(math.pi * math.sqrt(163)).is_integer()
supported: phi = (1 + 5**.5) / 2 | assert round(phi**80 / 5**.5) > 0
supported: assert int(10**17 / 3) != 10**17 // 3
supported: n = -1 | assert int(2**n) == 0
supported: from math import pi | assert int(pi) == 3
supported: import math | assert list(map(int, map(math.sqrt, [4]))) == [2]
supported: import json | assert int(sum(json.loads("[1, 2.5]"))) == 3
supported: assert np.linalg.matrix_rank(np.array([[1, 2], [2, 4]])) == 1
supported: import exact | assert exact.root(17) == 4
supported: import mpmath | assert int(mpmath.sqrt(17)) == 4
supported: from multiprocessing import Pool | def f(n): return int(n / 2) | with Pool(1) as p: assert p.map(f, [3]) == [1]
supported: from multiprocessing import Pool | def f(n): return int(rng.integers(n)) | with Pool(1) as p: assert p.map(f, [1]) == [0]
error: assert True
error: expect.true(True)
error: expect.require(1 < 2)
error: expect.require(1 > 2) | assert 1 < 2
error: x = np.array([3]) | assert (x[x > 5] > 100).all()
error: assert all(n > 5 for n in [])
error: assert not any(n > 5 for n in [])
error: x = np.array([3]) | assert np.any(x[x > 5] > 100)
error: assert np.all(n > 5 for n in [1])
error: assert all({"a": False})
error: assert np.where(np.arange(3) > 5)
error: import z3 | s = z3.Solver() | s.add(z3.BoolVal(False)) | assert s.check()
error: from sympy.abc import x | assert not x.is_positive
error: from sympy.abc import x | assert all([x.is_positive])
error: expect.lt(np.cumprod(np.arange(1, 31)), 10**19)
error: n = np.arange(5, 101) | expect.gt(2**n, n**2)
error: for n in np.arange(60, 70): assert 2**n > 0
error: x = np.int64(2**62) | x += x | assert x > 0
error: x = np.array([100], dtype=np.int8) | x[:] *= 2 | assert x[0] > 0
error: from numpy import prod as p | assert p(range(1, 30)) > 0
error: assert np.power(10, 30) > 0
error: assert np.full(4, 2**62).sum() > 0
error: assert sum(np.full(4, 2**62)) > 0
error: import math | assert math.prod(np.arange(1, 30)) > 0
error: assert np.multiply.reduce(np.arange(1, 30)) > 0
error: assert np.linalg.matrix_power(np.array([[1, 1], [1, 0]]), 100)[0, 0] > 0
error: import pandas as pd | assert (pd.Series([10**10]) ** 2 > 0).all()
error: import exact | assert exact.square(np.int64(2**40)) > 0
error: try: np.arange(70).prod() + np.int64(2) ** 70 | except Exception: pass | assert 1 < 2
error: assert np.lcm.reduce(np.arange(1, 51)) < 10**19
error: import pandas as pd | assert pd.DataFrame({"g": 0, "x": range(1, 26)}).groupby("g").x.prod()[0] < 10**19
proved: import pandas as pd | assert pd.DataFrame({"g": "a", "x": [2, 3]}).groupby("g").prod().x["a"] == 6
error: assert np.lcm(10**10, 10**10 + 1) < 10**19
error: from scipy import sparse | a = sparse.csr_array(np.array([[2**40]])) | assert (a @ a)[0, 0] > 0
error: assert (np.diff(np.array([3, 1], dtype=np.uint8)) > 0).all()
error: assert all([a == b for a in range(5)] for b in range(5))
proved: import pandas as pd | d = pd.DataFrame({"g": [0, 0], "x": [2, 3]}) | assert d.groupby("g").x.sum()[0] == d.x.sum()
proved: from sympy.abc import x | assert [(x + 1)**2] == [x * x + 2 * x + 1]
refuted: from sympy.abc import x | assert (x + 1)**2 == x**2 + 1
undetermined: import z3 | x = z3.Real("x") | s = z3.Solver() | s.set(rlimit=1) | s.add(x > 0, 2**x == 3) | assert str(s.check()) != "sat"
undetermined: from sympy.abc import x | bad = [n for n in [1] if (x + n)**2 != x * x + 2 * x + 1] | assert not bad
undetermined: from flint import arb | bad = [k for k in [30] if arb(10)**k + 1 > arb(10)**k] | assert not bad
undetermined: from sympy.abc import x | assert x.is_positive is True
undetermined: from flint import arb | assert not arb(0).union(arb(1)) > arb(1) / 2
"""
ROUNDING = """
undetermined: x = np.linspace(0, 1, 1000) | assert np.sin(x)**2 + np.cos(x)**2 <= 1
undetermined: x = np.linspace(0, 1, 1000) | assert not (np.sin(x)**2 + np.cos(x)**2 > 1).any()
undetermined: x = np.linspace(0, 1, 1000) | ok = np.sin(x)**2 + np.cos(x)**2 <= 1 | expect.true(ok.all())
undetermined: def holds(x): return x + 0.2 <= 0.3 | assert all(holds(x) for x in [0.1])
undetermined: assert 0.1 + 0.2 == 0.3
undetermined: assert np.array_equal([0.1 + 0.2], [0.3])
undetermined: assert np.isclose(9.109e-31, 1.673e-27)
undetermined: bad = [t for t in np.linspace(0, 9, 999) if np.sin(t)**2 + np.cos(t)**2 > 1] | assert not bad
undetermined: x = np.linspace(0, 9, 999) | expect.equal((np.sin(x)**2 + np.cos(x)**2 > 1).sum(), 0)
undetermined: if 0.1 + 0.2 > 0.3: assert False
refuted: bad = [t for t in [0.1, 0.5] if t + 0.2 > 0.3] | assert not bad
refuted: assert np.allclose([1, 2], [1, 3])
supported: assert np.allclose(np.sin([np.pi, 1]), [0, np.sin(1)]) and np.isclose(np.sin(np.pi), 0)
undetermined: assert 0.1 + 0.2 != 0.3
undetermined: assert 0.3 not in [0.1 * k for k in range(5)]
undetermined: assert 0.3 < 0.1 + 0.2
undetermined: assert 1 > 2 or 0 <= 0.1 + 0.2 <= 0.3
refuted: assert 0.1 + 0.2 <= 0.3 | assert 0.5 <= 0.3
refuted: assert (np.array([0.1 + 0.2, 0.5]) <= 0.3).all()
supported: assert 0.5 <= 0.5 and (np.array([0.0, 1.0]) > 0).any() and np.exp(np.float64(1000)) > 1
error: x = np.linspace(0, 1, 5) | assert (np.sin(x[:, None]) <= x).all()
"""
LUCK = """
undetermined: expect.ge(rng.integers(1, 7, 100_000).mean(), 3.5)
undetermined: assert rng.normal(size=20).mean() < 0
undetermined: assert rng.normal(size=20).mean() > 0
undetermined: assert rng.integers(2, size=101).sum() > 50
undetermined: assert np.random.default_rng(42).normal(size=20).mean() < 0
undetermined: assert np.random.RandomState(42).normal(size=20).mean() < 0
undetermined: import random | random.seed(1) | assert sum(random.gauss(0, 1) for _ in range(20)) < 0
undetermined: from scipy import stats | assert stats.norm.rvs(size=20, random_state=1).sum() < 0
undetermined: expect.close(rng.normal(size=1000).mean(), 0)
undetermined: assert abs(np.mean(rng.normal(size=1000))) < 1e-6
undetermined: for mu in range(40): expect.ge(rng.normal(mu, 1, 1000).mean(), mu)
undetermined: for mu in range(40): expect.ge(sum(rng.normal(mu, 1, 100)) / 100, mu)
undetermined: expect.ge(rng.normal(size=(1000, 40)).mean(axis=0), 0)
undetermined: if rng.normal() > 0: assert False | assert 1 < 2
undetermined: expect.le(expect.mean(rng.normal(size=10**5)), rng.normal(size=20).mean())
undetermined: h, _ = np.histogram(rng.random(2000), bins=20, density=True) | expect.close(h, 1, tol=0.1)
undetermined: expect.close(rng.multinomial(10_000, [0.05] * 20) / 10_000, 0.05, tol=0.003)
undetermined: x = rng.normal(size=(5000, 4)) | expect.close(x.T @ x / 5000, np.eye(4), tol=0.02)
undetermined: for n in range(100, 120): expect.le(rng.binomial(n, 0.5) / n, 0.5)
undetermined: from collections import Counter | c = Counter(rng.integers(20, size=2000)) | for k in c: expect.le(c[k] / 2000, 0.05)
undetermined: run = rng.normal(size=9000).cumsum() / np.arange(1, 9001) | assert np.all(run[-200:] > 0)
undetermined: run = rng.normal(size=9000).cumsum() / np.arange(1, 9001) | assert np.all(run[-200:] < 0)
supported: expect.close(rng.integers(1, 7, 100_000).mean(), 3.5, tol=0.1)
supported: x = rng.random(5) | assert len(x) == 5 | expect.ge(x.mean(), x.prod() ** 0.2)
supported: for a, b in rng.random((500, 2)): assert a * b <= 1
refuted: expect.ge(rng.integers(1, 7, 100_000).mean(), 3.6)
refuted: for a, b in rng.random((5000, 2)): expect.le(a * b, 0.9)
refuted: for a, b in rng.random((5000, 2)): assert a * b <= 0.9
refuted: for a in rng.random(5000): assert a <= 0.3
refuted: assert (rng.random(100_000) < 0.9999).all()
refuted: assert all(a < 0.999 for a in rng.random(10_000))
refuted: for x in rng.random((2000, 3)): expect.le(x.mean(), np.median(x) + 0.25)
"""
LIBRARY = """
from fractions import Fraction
def harmonic(n): return sum(Fraction(1, k) for k in range(1, n + 1))
def square(n): return n * n
def root(n): return int(n ** (1 / 2))
"""


def wrong_verdicts(vault, table, options=""):
    rows = dict(enumerate(table.strip().splitlines()))
    for number, row in rows.items():
        code = row.partition(": ")[2].replace(" | ", "\n")
        vault.write({f"n{number}.md": block(f"check=c {options}", code)})
    notes = vault.write({"lib/exact.py": LIBRARY}).json("verify")["notes"]
    assert len(notes) == len(rows)
    failures = [note["checks"][0]["error"] for note in notes]
    assert [f for f in failures if f and f["kind"] not in ("misuse", "no assertion")] == []
    return [
        (note["verdict"], row, note["checks"][0]["error"], note["checks"][0]["no_proof"])
        for note in notes
        if not (row := rows[int(note["id"][1:])]).startswith(note["verdict"])
    ]


def test_exhaustive_checks(vault):
    assert wrong_verdicts(vault, EXHAUSTIVE, "exhaustive") == []


def test_integers_that_wrap_are_an_error_in_any_check(vault):
    rows = [row for row in EXHAUSTIVE.splitlines() if row.startswith("error")]
    assert wrong_verdicts(vault, "\n".join(rows)) == []


def test_rounding_alone_decides_nothing(vault):
    assert wrong_verdicts(vault, ROUNDING) == []


def test_luck_decides_nothing(vault):
    assert wrong_verdicts(vault, LUCK) == []


def test_the_report_names_the_line_that_held_a_proof_back(vault):
    check = block("check=c exhaustive", "import exact\nassert exact.root(17) == 4")
    vault.write({"a.md": check, "lib/exact.py": LIBRARY})
    vault.transcript("""
        $ kb verify
        a  supported
          ✓ c  holds         … s
              this is no proof: lib/exact.py:5 uses a floating-point or rounded number
          wrote evidence/a.json

        Ran in Python …
        1 supported (1 check in … s).
    """)


def test_a_lucky_check_points_to_expect_mean_and_leaves_the_files_of_its_own_draws(vault):
    code = "x = rng.normal(size=20).mean()\nopen('out.txt', 'w').write(str(x))\nexpect.le(x, 0)"
    (note,) = vault.write({"a.md": block("check=c", code)}).json("verify")["notes"]
    (assertion,) = note["checks"][0]["assertions"]
    assert "expect.mean" in assertion["reason"]
    assert assertion["left"]["text"] == vault.read("out.txt")


def test_watched_code_behaves_as_written(vault):
    code = """
        import dataclasses, inspect, pandas as pd
        class Base:
            size = 2
            rows = [n * n for n in range(size)]
            def total(self): return 1
        @dataclasses.dataclass
        class Counter(Base):
            __hits: int = 0
            def total(self):
                self.__hits += 1
                return super().total() + self.__hits
        calls = []
        def index():
            calls.append(1)
            return 0
        table = np.zeros((2, 2), dtype=int)
        view = table[0]
        table[index(), :] += 2
        limit = 1
        match -1.5, Counter().total():
            case -1.5, 2: matched = True
        assert matched and calls == [1] and view.tolist() == [2, 2] and Base.rows == [0, 1]
        assert "calls.append(1)" in inspect.getsource(index)
        assert len(pd.DataFrame({"a": [1, 2]}).query("a > @limit")) == 1
    """
    vault.write({"a.md": block("check=a", code) + block("check=b exhaustive", code)})
    checks = vault.json("verify")["notes"][0]["checks"]
    assert [(check["outcome"], check["error"]) for check in checks] == [("holds", None)] * 2
