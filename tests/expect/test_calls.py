from fractions import Fraction as F  # noqa: N817

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb.expect.calls import Expect
from kb.expect.estimates import Estimate, mean
from kb.expect.figures import last_figure, states
from kb.expect.intervals import interval
from kb.expect.ledger import Ledger
from kb.expect.results import CheckError


def run(code, prose=""):
    ledger = Ledger(lambda: 1)
    scope = {
        "e": Expect(ledger, prose),
        "np": np,
        "F": F,
        "rng": np.random.default_rng(1),
        "nan": np.nan,
        "inf": np.inf,
    }
    exec(code, scope | {"est": lambda value, error=0.01: Estimate(value, error, 10_000)})
    return ledger.close()


def outcome(code, prose=""):
    return max(
        (assertion.outcome for assertion in run(code, prose)), key=lambda outcome: outcome.rank
    )


HOLD = """
e.true([True, 1]); e.equal(F(1, 2), 0.5); e.equal({1: (2,)}, {1: (2,)}); e.equal(np.zeros(3), 0)
e.le(0.1 + 0.2, 0.3); e.ge(-1e-17, 0); e.le(1e300, inf); e.lt(1e-30, 1e-20)
e.le(np.float32(0.1), 0.1); e.le([1, 2], [[2, 2], [3, 3]]); e.lt(F(1, 3), F(1, 3) + F(1, 10**30))
e.close(1.1, 1, tol=0.1); e.close(np.uint8(1), np.uint8(2), tol=1); e.close(0.1 + 0.2, 0.3)
e.monotone([1, 1, 2]); e.monotone([3, 2], decreasing=True); e.rate([1, 4, 16], [8, 4, 2], power=-0.5, tol=0)
e.le(est(-0.034), 0)
e.gt(1, est(0.9))
e.le(est(0), 0, within=0.034)
e.ge(np.float64(2) * est(1) - 1, 0.9)
e.close(np.exp(1j * np.pi), -1); e.close([1, 1e-17], [1, -1e-16])
e.close(est(1.01), 1, tol=0.05)
e.rate([1, 10, 100], [est(1), est(0.1, 1e-3), est(0.01, 1e-4)], power=-1, tol=0.05)
"""
REFUTED = """
e.true(np.array([True, False]))
e.equal(0.1 + 0.2, 0.3)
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
e.lt(1.0, 1.0)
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
    assert (assertion.outcome, assertion.reason.partition(":")[0]) == ("inconclusive", "heavy tail")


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
    assert (assertion.count, assertion.outcome, assertion.left.value) == (2000, "refuted", 1501)
    many = run("for n in range(2000): e.le(n, 1500, f'n = {n}')")
    assert (len(many), many[-1].label) == (201, "n = 1501")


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
    assert last_figure(phrase)[1:] == (value, half_unit)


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
        ("gap 0.317", "est(0.35)", "holds"),
        ("gap 0.317", "est(0.3, 0.3)", "inconclusive"),
        ("gap 0.317", "est(0.352)", "refuted"),
    ],
)
def test_stated(phrase, value, expected):
    assert (
        outcome(f"e.stated({phrase!r}, {value})", "So $τ = 1/2$, with gap **0.317**.") == expected
    )


def test_a_plot_keeps_error_bars():
    ledger = Ledger(lambda: 1)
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
