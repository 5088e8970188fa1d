"""The outcomes of `expect` calls on numbers, estimates and stated figures."""

from datetime import date
from decimal import Decimal
from fractions import Fraction as F  # noqa: N817

import numpy as np
import pandas as pd
import pytest
import sympy
from flint import arb, fmpq
from hypothesis import given
from hypothesis import strategies as st
from mpmath import mp

from kb.expect.calls import Expect
from kb.expect.estimates import Estimate, mean
from kb.expect.figures import states
from kb.expect.intervals import interval
from kb.expect.ledger import CheckContext, Ledger
from kb.expect.phrases import read_figures
from kb.expect.results import CheckError


def run(code, prose=""):
    """Run code that calls `e`, an `Expect`, and return its assertions."""
    ledger = Ledger(CheckContext())
    scope = {
        "e": Expect(ledger, prose),
        "np": np,
        "F": F,
        "rng": np.random.default_rng(1),
        "nan": np.nan,
        "inf": np.inf,
    }
    scope |= {"pd": pd, "S": sympy, "x": sympy.Symbol("x", real=True), "arb": arb, "fmpq": fmpq}
    scope |= {"mp": mp, "D": Decimal, "date": date}
    exec(code, scope | {"est": lambda value, error=0.01: Estimate(value, error, 10_000)})
    return ledger.close()


def outcome(code, prose=""):
    """Run the code, and return the worst outcome of its assertions."""
    return max(
        (assertion.outcome for assertion in run(code, prose)), key=lambda outcome: outcome.rank
    )


HOLD = """
e.true([True, np.True_]); e.equal(F(1, 2), 0.5); e.equal({1: (2,)}, {1: (2,)}); e.equal(np.zeros(3), 0)
e.le(0.1 + 0.2, 0.3); e.gt(1.6e-19, 0); e.le(1e300, inf); e.lt(1e-30, 1e-20)
e.le(np.float32(0.1), 0.1); e.le([1, 2], [[2, 2], [3, 3]]); e.lt(F(1, 3), F(1, 3) + F(1, 10**30))
e.close(1.1, 1, tol=0.1); e.close(np.uint8(1), np.uint8(2), tol=1); e.close(0.1 + 0.2, 0.3)
e.monotone([1, 1, 2]); e.monotone([3, 2], decreasing=True); e.rate([1, 4, 16], [8, 4, 2], power=-0.5, tol=0)
e.le(est(-0.034), 0)
e.gt(1, est(0.9))
e.le(est(0), 0, within=0.034)
e.ge(np.float64(2) * est(1) - 1, 0.9)
e.close(np.exp(1j * np.pi), -1)
e.close(mp.sqrt(2) ** 2, 2); e.close(D(2).sqrt() ** 2, 2); e.close(F(3, 10), 0, tol=0.3); e.close(2, 2)
with mp.workdps(400): e.close(mp.sqrt(2) ** 2, 2); e.lt(1, 1 + mp.mpf(10) ** -350)
e.equal((x + 1) ** 2, x**2 + 2 * x + 1); e.equal(S.sin(x) ** 2 + S.cos(x) ** 2, 1); e.le(S.pi, F(22, 7))
e.equal(S.Matrix([[x * (x + 1)]]), S.Matrix([[x**2 + x]])); e.ge(x**2, 0); e.close(S.pi, np.pi)
e.le(arb(1) / 3, F(1, 2)); e.close(arb(2).sqrt() ** 2, 2, tol=1e-9); e.lt(fmpq(1, 3), F(1, 2))
e.le(pd.Series({"a": 1, "b": 2}), pd.Series({"a": 1, "b": 3})); e.equal(pd.Series(["a", "b"]), ["a", "b"])
e.close(10**30, 10**30 + 1, tol=1); e.close(F(1, 3), F(1, 3)); e.equal([], []); e.equal(np.array([]), []); e.equal((1, 2), [1, 2]); e.equal({2, 3}, {3, 2}); e.equal(None, None)
e.lt([2**63, -1], [2**63 + 1, 0]); e.lt(date(2020, 1, 1), date(2021, 1, 1)); e.lt(1e300, 10**400)
e.le(e.mean(np.stack([z := rng.normal(size=2000), -z], axis=1).ravel()), 1)
e.close(est(1.01), 1, tol=0.05)
e.rate([1, 10, 100], [est(1), est(0.1, 1e-3), est(0.01, 1e-4)], power=-1, tol=0.05)
"""
REFUTED = """
e.true(np.array([True, False]))
e.equal(0.1 + 0.2, 0.31)
e.close([6e23, 0.9], [6e23, 0.1])
e.close(1.6e-19, 1.7e-19)
e.le(1e-6, 0)
with mp.workdps(50): e.close(mp.pi, mp.pi + mp.mpf(10) ** -30)
e.le(D("1.00000000000000000001"), 1)
e.equal((x + 1) ** 2, x**2 + 1)
e.le(S.pi, 3)
e.equal(S.diff(S.sin(x) ** 2), S.cos(x) ** 2)
e.close(mp.workdps(50)(lambda: mp.exp(mp.pi * mp.sqrt(163)))(), 262537412640768744)
e.le(arb(2), arb(1))
e.equal({2, 3}, {2})
e.equal("1", 1)
e.rate(n := 2.0 ** np.arange(3, 12), 1 / n + 10 / n**2, power=-0.5)
e.equal(np.ones(2), np.ones(3))
e.le(1 + 1e-9, 1)
e.le(2e-20, 1e-20)
e.le(inf, 1e300)
e.true({1: True, 2: False})
e.monotone({1: 0.9, 2: 0.5})
e.le(e.mean(rng.normal([0, 10], 1, (2000, 2))) * 2, 11)
e.monotone(e.mean(rng.normal(0, 0.05, (2000, 200)) - 0.001 * np.arange(200)), within=0.02)
e.close(6.6e-34, 0, tol=1e-40)
e.close(1e15 + 500, 1e15, tol=1)
e.close(1j, -1j, tol=1)
e.le(10**30 + 1, 10**30)
e.gt(F(1, 3), F(1, 3))
e.ge([1, 2], [1, 3])
e.le(1.0005, 1, within=0.001)
e.close(1.2, 1, tol=0.1)
e.close(inf, 1, tol=1)
e.monotone([1, 3, 2])
e.rate([1, 4, 16], [8, 4, 2], power=-1)
e.le(est(0.034), 0)
e.le(est(0.034), 0, within=10)
e.ge(est(-0.034), 0)
e.close(est(1.1), 1, tol=0.05)
e.monotone([est(1), est(0.9)])
e.le([est(-1), est(1)], 0)
"""
INCONCLUSIVE = """
e.lt(0.3, 0.1 + 0.2)
e.equal(0.1 + 0.2, 0.3)
e.equal([(0.1 + 0.2,)], [(0.3,)])
e.equal({0.1 + 0.2}, {0.3})
e.lt(np.tanh(20), 1)
e.gt(np.exp(-800), 0)
e.le(1.6e-16, 0)
e.close(6.6e-34, 0)
e.close([1, 1e-17], [1, -1e-16])
e.le(1 + 1e-11, 1)
e.le(arb(0).union(arb(1)), 0.5)
e.equal(arb(1) / 3 * 3, 1)
e.le(x, 1)
e.equal(S.sqrt(x**2), x)
e.equal(S.Function("f")(x), x)
e.equal((x**2 - 2 * x + 2).is_positive, True)
e.rate(n := 2.0 ** np.arange(3, 9), 1 / n + 10 / n**2, power=-1)
e.rate(n := 2.0 ** np.arange(3, 9), 1 / n + 1000 / n**2, power=-1)
e.rate(h := 2.0 ** -np.arange(3, 9), h + 10 * h**2, power=1)
e.rate(n := 2.0 ** np.arange(3, 9), 1 / n + 1000 / n**2, power=-2)
e.rate([1, 10], [1, 0.01], power=-1)
e.lt(e.mean(np.repeat(rng.normal(size=10), 200) + rng.normal(size=2000)), 9)
e.lt(e.mean(np.tile(rng.normal(size=50), 40) + rng.normal(size=2000)), 9)
e.lt(e.mean(np.repeat(rng.normal(0, 0.05, 20), 5000) + rng.normal(size=100_000)), 9)
e.lt(e.mean(np.split(rng.normal(size=9000).cumsum(), 9)), 1e9)
e.rate([1, 10, 100], [1, 1000, 0.01], power=-1)
e.ge(e.mean(np.arange(1000) < 27), 0.045, within=0.001)
e.le(est(0.032), 0)
e.le(est(-0.032), 0)
for _ in range(10): e.le(est(-0.034), 0)
for _ in range(10): e.le(est(0.034), 0)
e.le(est(0), est(0.06))
e.close(est(1.03), 1, tol=0.05)
e.le(e.mean(rng.normal(size=999)), 10)
e.le(e.mean(rng.normal(size=999)), -10)
e.le(e.mean(np.zeros(5000)), 1)
e.le(e.mean(np.append(rng.normal(size=5000), 17)), 10)
e.rate([1, 10], [est(1, 0.2), est(0.1)], power=-1, tol=5)
"""
ERRORS = """
e.true(nan)
e.true(None)
e.true(0.03)
e.true([True, None])
e.true(x > 0)
e.require(1 > 2)
e.le({2, 3}, {1, 3, 5})
e.le(np.zeros((3, 1)), np.ones(3))
e.le([1, 2], [1, 2, 3])
e.le(pd.Series({"a": 5, "b": 1}), pd.Series({"b": 6, "a": 2}))
e.equal(pd.DataFrame({"a": [1], "b": [2]}), pd.DataFrame({"b": [1], "a": [2]}))
e.le(np.ma.masked_less([1, 5], 3), 6)
e.le(mp.nan, 1)
e.le(1j, 2)
e.equal(object(), object())
e.equal(iter([1]), [1])
e.equal({1}, [1])
e.equal(np.ones((2, 1)), np.ones(2))
e.true(x for x in [False])
e.true([])
e.equal([1, nan], [1, nan])
e.le(nan, 1)
e.le(inf, inf)
e.mean(rng.normal(size=(2000, 2)).tolist())
e.stated("1/√2", 0.7)
e.stated("12.5 m^2", 12.5)
e.stated("π/4", 0.78)
e.le([], [])
e.le("a", "b")
e.close(1, 2, 0.5)
e.close(1, 2, tol=nan)
e.close(est(1), 1)
e.equal(est(1), 1)
e.true(est(1) < 2)
e.le(est(1), nan)
e.mean([])
e.mean([1, inf])
e.monotone([1])
e.rate([1, 2], [1, 0], power=1)
e.stated("no figure", 1)
e.stated("absent 1", 1)
e.plot([1, 2], [1])
"""


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (code, name)
        for name, cases in [("holds", HOLD), ("refuted", REFUTED), ("inconclusive", INCONCLUSIVE)]
        for code in cases.strip().splitlines()
    ],
)
def test_outcomes(code, expected):
    assert outcome(code) == expected


@pytest.mark.parametrize("code", ERRORS.strip().splitlines())
def test_what_cannot_be_judged(code):
    with pytest.raises(CheckError):
        run(code)


def test_the_interval_is_students():
    assert interval(Estimate(0, 1, 1000), 0.001)[1] == pytest.approx(3.30029, abs=1e-4)


def test_negating_a_skewed_estimate_mirrors_its_interval():
    rare = mean(np.arange(1000) < 27)
    low, high = interval(rare, 0.001)
    assert interval(-rare, 0.001) == pytest.approx((-high, -low))


@pytest.mark.parametrize("outlier", [17, -17])
def test_a_heavy_tail_is_seen_on_either_side(outlier):
    (assertion,) = run(f"e.le(e.mean(np.append(rng.normal(size=5000), {outlier})), 10)")
    assert assertion.outcome == "inconclusive"
    assert assertion.reason.partition(":")[0] == "heavy tail"


@pytest.mark.parametrize("value", [0.97, 1.03])
def test_an_interval_that_crosses_either_end_of_the_tolerance_settles_nothing(value):
    assert outcome(f"e.close(est({value}), 1, tol=0.05)") == "inconclusive"


@given(st.lists(st.integers(0, 3000), max_size=5))
def test_chunks_give_the_mean_of_the_whole(cuts):
    draws = 1e6 + np.random.default_rng(0).exponential(size=3000)
    for estimate in mean(iter(np.split(draws, sorted(cuts)))), mean(draws.tolist()):
        assert estimate.value == pytest.approx(draws.mean(), rel=1e-13)
        assert estimate.standard_error == pytest.approx(draws.std(ddof=1) / 3000**0.5, rel=1e-8)


def test_columns_of_one_table_are_paired():
    table = "t = rng.normal(size=(5000, 1)) + [0, 0.002] + rng.normal(0, 0.01, (5000, 2)); "
    assert outcome(table + "e.monotone(e.mean(t))") == "holds"
    assert outcome(table + "e.monotone(e.mean(t), decreasing=True)") == "refuted"
    assert outcome(table + "e.monotone(list(e.mean(t)))") == "inconclusive"


def test_a_loop_is_one_entry_shown_by_its_first_failure():
    (assertion,) = run("for n in range(2000): e.le(n, 1500)")
    assert assertion.count == 2000
    assert assertion.outcome == "refuted"
    assert assertion.left.value == 1501
    many = run("for n in range(2000): e.le(n, 1500, f'n = {n}')")
    assert len(many) == 201
    assert many[-1].label == "n = 1501"


@pytest.mark.parametrize(
    ("phrase", "value", "half_unit"),
    [
        ("risk 3/4", F(3, 4), 0),
        (r"$\frac{3}{4}$", F(3, 4), 0),
        (r"-\tfrac12", F(-1, 2), 0),
        ("¾", F(3, 4), 0),
        ("at N = 32, 0.3167.", F("0.3167"), F("0.00005")),
        ("31.7%", F("0.317"), F("0.0005")),
        (r"31.7\,\%", F("0.317"), F("0.0005")),
        ("1.2e-3", F("0.0012"), F("0.00005")),
        (r"1.2 \times 10^{-3}", F("0.0012"), F("0.00005")),
        ("1.2 × 10⁻³", F("0.0012"), F("0.00005")),
        ("µ = −.625", F("-0.625"), F("0.0005")),
        ("10^{-3}", F(1, 1000), 0),
        ("2¹⁰", 1024, 0),
        ("0.32 ± 0.01", F("0.32"), F("0.005")),
        ("slope = - 0.5", F("-0.5"), F("0.05")),
        ("pages 3-4", 4, F(1, 2)),
        ("100,000 draws", 100_000, F(1, 2)),
    ],
)
def test_figures(phrase, value, half_unit):
    assert read_figures(phrase)[-1][1:3] == (value, half_unit)


@pytest.mark.parametrize(
    "prose",
    [
        "1/25",
        "−1/2",
        "11/2",
        "0.1/2",
        "1/2.5",
        "0.55",
        "10.5",
        "-0.5",
        "0.5%",
        "0.5e3",
        "0.5π",
        "0.5^2",
        "1/2 - τ",
    ],
)
def test_part_of_a_figure_is_not_stated(prose):
    assert not states(f"it is {prose} here", "1/2")
    assert not states(f"it is {prose} here", "0.5")


@pytest.mark.parametrize(
    ("phrase", "value", "expected"),
    [
        ("τ = 1/2", "F(1, 2)", "holds"),
        ("τ = 1/2", "0.5 + 1e-13", "holds"),
        ("τ = 1/2", "0.5001", "refuted"),
        ("gap 0.317", "0.31669", "holds"),
        ("gap 0.317", "0.3164", "refuted"),
        ("gap 0.317", "-0.317", "refuted"),
        ("gap 0.317", "est(0.3171, 0.0002)", "holds"),
        ("gap 0.317", "est(0.3171, 0.001)", "inconclusive"),
        ("gap 0.317", "est(0.35)", "inconclusive"),
        ("τ = 1/2", "est(0.5, 1e-6)", "inconclusive"),
        ("gap 0.317", "est(0.3, 0.3)", "inconclusive"),
        ("gap 0.317", "est(0.352)", "refuted"),
    ],
)
def test_stated(phrase, value, expected):
    assert (
        outcome(f"e.stated({phrase!r}, {value})", "So $τ = 1/2$, with gap **0.317**.") == expected
    )


@pytest.mark.parametrize(
    ("phrase", "holding", "refuting"),
    [
        ("p < 0.05", "0.003", "0.054"),
        (r"p \le 0.05", "0.05", "0.0501"),
        ("n >= 30", "30", "29"),
        ("0.05 > p", "0.003", "0.054"),
        ("0.01 < p < 0.05", "0.03", "0.003"),
        ("at least 90%", "0.97", "0.896"),
        ("no more than 3", "3", "3.2"),
        ("does not exceed 2", "1", "2.1"),
        ("p < 10⁻³", "est(0, 1e-5)", "est(0.01, 1e-5)"),
        ("n ≈ 4,500", "4_512", "6_000"),
        ("217 ± 7 mm", "217.2", "7"),
        ("31.7 ± 0.5%", "0.3172", "0.005"),
        ("9.8 +/- 0.1", "9.81", "0.1"),
        ("(1.2 ± 0.1) × 10⁻³", "0.00121", "0.001"),
        ("0.531 ± 0.016", "est(0.531, 0.016)", "est(0.7, 0.016)"),
        ("is 4 500", "4500", "500"),
        ("is 1\u202f234\u202f567.5", "1234567.5", "567.5"),
        ("6.67430(15) × 10⁻¹¹", "6.6743e-11", "15e-11"),
        ("less than or equal to 0.1", "0.01", "0.14"),
        ("bounded below by 0.1", "0.5", "0.06"),
        ("100+ cases", "130", "99"),
        ("exactly 0.5", "F(1, 2)", "F(244, 495)"),
        ("in 100% of cases", "1.0", "0.99"),
        ("5% or less", "0.02", "0.06"),
        ("is 0.5772156…", "0.57721566", "0.5772"),
        ("cannot be less than 5", "6", "3"),
        (r"x \approx3.14", "np.pi", "4"),
        ("1.5 million", "1_520_000", "15_000"),
    ],
)
def test_relations_margins_and_groups_of_digits(phrase, holding, refuting):
    outcomes = [outcome(f"e.stated({phrase!r}, {v})", f"So {phrase}.") for v in (holding, refuting)]
    assert outcomes == ["holds", "refuted"]


@pytest.mark.parametrize(
    ("prose", "phrase", "value"),
    [
        ("is 0,75", "is 0,75", 75),
        ("is 0,750", "is 0,750", 750),
        ("is 1.000,5", "is 1.000,5", 5),
        ("is 0,75", "is 0", 0),
        ("is 0,75", "75", 75),
        ("is 1 1/2", "is 1 1/2", 0.5),
        ("p < 0.05", "0.05", 0.054),
        ("is 1.5 million", "is 1.5", 1.5),
        ("is not more than 5", "more than 5", 6),
        *(
            (text, text, 2)
            for text in ["410 ppm CO2", "5 m s−2", "1.2_{-2}", "2·5", r"2\frac{1}{2}"]
        ),
        *((text, text, 0.15) for text in ["10–20%", "1 in 36", "3.2M", "12 bn", "10!", r"2\pi"]),
        ("minus 40", "minus 40", 40),
        ("a maximum of 10", "a maximum of 10", 7),
        ("x ≠ 3", "x ≠ 3", 3),
        ("is 31.7%", "is 31.7%", 31.7),
    ],
)
def test_a_figure_with_two_readings_is_refused(prose, phrase, value):
    with pytest.raises(CheckError):
        run(f"e.stated({phrase!r}, {value})", prose)


@pytest.mark.parametrize("rate", [0.03, 0.5])
def test_independent_draws_are_not_taken_for_dependent(rate):
    tables = np.random.default_rng(2).random((2000, 300)) < rate
    assert [estimate.guard for estimate in mean(tables) if estimate.guard] == []


def test_a_plot_keeps_error_bars():
    ledger = Ledger(CheckContext())
    Expect(ledger, "").plot(
        np.array([1, 2]),
        {"a": [Estimate(3, 0.1, 9), Estimate(4, 0.2, 9)], "b": [5, 6]},
        "T",
        log="x",
    )
    assert [(s.name, s.values, s.standard_errors) for s in ledger.plots[0].series] == [
        ("a", [3, 4], [0.1, 0.2]),
        ("b", [5, 6], None),
    ]
