"""Estimates from real data: their intervals, their guards, and intervals that the prose states."""

import pytest

from kb.expect.results import CheckError

CHAIN = "from scipy.signal import lfilter; x = lfilter([1], [1, -{}], rng.normal(size={})); "


@pytest.mark.parametrize(
    ("estimate", "alpha", "ends"),
    [
        ("gain", 0.001, (-0.279578, 3.439578)),
        ("gain", 0.05, (0.700114, 2.459886)),
        ("e.interval(welch, assumes='normal')", 0.001, (-0.426217, 1.414217)),
        ("e.interval(welch, assumes='normal')", 0.05, (0.005128, 0.982872)),
        ("e.proportion(0, 100_000)", 0.001, (0, 7.600614e-5)),
        ("e.proportion(15, 100_000)", 0.001, (5.402415e-5, 3.249489e-4)),
        ("e.proportion(np.int64(7), 20.0)", 0.001, (0.076854, 0.725670)),
        ("e.interval(stats.binomtest(7, 20), assumes='trials')", 0.001, (0.076854, 0.725670)),
        ("e.mean(np.repeat(sleep, 3), groups=np.repeat(range(10), 3))", 0.05, (0.700114, 2.459886)),
        ("-2 * gain + 1", 0.05, (-3.919772, -0.400228)),
    ],
)
def test_intervals_have_their_reference_values(judged, estimate, alpha, ends):
    (assertion,) = judged(f"e.ge({estimate}, 0)", alpha=alpha)
    assert assertion.interval == pytest.approx(ends, rel=1e-4)


@pytest.mark.parametrize(
    ("code", "outcome", "words"),
    [
        ("e.gt(gain, 0)", "holds", ""),
        ("e.lt(gain, 0.5)", "refuted", ""),
        ("e.gt(gain, 0.65)", "holds", ""),
        ("e.gt(gain, 0.65); e.lt(gain, 9)", "inconclusive", "do not settle"),
        ("e.close(gain, 1.5, tol=1)", "holds", ""),
        ("e.gt(e.mean(sleep), 0)", "inconclusive", 'assume="normal"'),
        ("e.gt(e.mean([2, 2, 2], assume='normal'), 0)", "inconclusive", "all equal"),
        ("e.gt(e.mean([2], assume='normal'), 0)", "inconclusive", "one value"),
        ("e.gt(e.mean(rng.lognormal(0, 2, 40), assume='normal'), 0)", "inconclusive", "not normal"),
        ("e.gt(e.mean(sleep, groups='a a a b b b c c d d'.split()), 0)", "inconclusive", "4 groups"),
        (CHAIN.format(0.9, 200) + "e.gt(e.mean(x, assume='normal'), -9)", "inconclusive", "chain=True"),
        (CHAIN.format(0.9, 20_000) + "e.close(e.mean(x, chain=True), 0, tol=0.5)", "holds", ""),
        (CHAIN.format(0.999, 2_000) + "e.gt(e.mean(x, chain=True), -99)", "inconclusive", "memory"),
        ("e.gt(e.interval(lambda level: (1, 2), assumes='a'), 0)", "inconclusive", "every level"),
        ("e.gt(e.interval(stats.quantile_test([13] + [14] * 50), 14, 'a'), 12)", "holds", ""),
        ("e.gt(e.interval(stats.binomtest(20, 20), assumes='a'), 0.8)", "holds", ""),
        ("for m in 1, 9: e.close(e.interval(lambda p: stats.norm.interval(p, m), assumes='a'), m, tol=3)", "holds", ""),
    ],
)  # fmt: skip
def test_outcomes(judged, code, outcome, words):
    worst = max(judged(code, alpha=0.05), key=lambda assertion: assertion.outcome.rank)
    assert worst.outcome == outcome
    assert words in worst.reason


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("e.interval(welch)", "takes for granted"),
        ("e.interval(welch, welch.statistic, 'a')", "outside its own interval"),
        ("e.interval(lambda alpha: stats.norm.interval(1 - alpha), assumes='a')", "1 - level"),
        ("e.interval(stats.binomtest(15, 20, alternative='greater'), assumes='a')", "one-sided"),
        ("e.interval(stats.ttest_1samp(sleep, 0, alternative='less'), assumes='a')", "one-sided"),
        ("e.interval(stats.bootstrap((sleep,), np.mean, n_resamples=99), assumes='a')", "one level"),
        ("e.interval((1, 2), assumes='a')", "a function"),
        ("e.report('m', e.interval(stats.quantile_test(sleep), assumes='a'))", "value="),
        ("e.proportion(20, 7)", "no proportion"),
        ("e.proportion(0.35, 20)", "whole numbers"),
        ("e.mean(sleep, assume='poisson')", "expect.interval"),
        ("e.mean(sleep, groups=[1, 2])", "each of the 10 rows"),
        ("e.mean([1, np.nan], assume='normal')", "NaN"),
        ("x = pd.Series(sleep); e.mean(x.sort_values(), groups=x > 1)", "different orders"),
        ("e.report('a', 1); e.report('a', 2)", "twice"),
        ("e.report('a b', 1)", "needs a name"),
    ],
)  # fmt: skip
def test_misuse_is_an_error(judged, code, words):
    with pytest.raises(CheckError, match=words):
        judged(code)


STATED = r"""
holds | gain | 1.58 h (95% CI 0.70 to 2.46)
holds | gain | 1.6 hours, 95% CI [0.7, 2.5]
holds | gain | $1.58$ (95\% CI $0.70$--$2.46$)
holds | gain | 1.58 (99.9% confidence interval −0.28 to 3.44)
holds | gain | M = 1.58, SD = 1.23, t(9) = 4.06, 95% CI [0.70, 2.46]
holds | gain | 1.58 h after 2 nights (95% CI 0.70–2.46)
holds | gain | 95% CI 0.70 to 2.46
holds | gain * 1000 | 1,580 (95% CI 700 to 2,460)
holds | e.proportion(7, 20) | 35% (95% CI 15%-59%)
holds | e.proportion(7, 20) | 35% (7/20; 95% CI 15 to 59)
refuted | gain | 1.85 h (95% CI 0.70 to 2.46)
refuted | gain | 1.58 h (95% CI 0.90 to 2.46)
refuted | gain | 1.58 h (99% CI 0.70 to 2.46)
refuted | gain | M = 4.06, SD = 1.58, 95% CI [0.70, 2.46]
inconclusive | gain | 1.58 h (99.9% CI -0.3 to 3.5)
inconclusive | gain - e.mean([0, 1, -1], assume="normal") | 1.58 (95% CI 0.10 to 3.06)
inconclusive | e.mean(sleep) | 1.58 h (95% CI 0.70 to 2.46)
error | gain | 5.0 in year 2 (95% CI 0.70 to 2.46)
error | gain | 5 h more than controls, 95% CI 0.70 to 2.46
error | gain | 1.58 [0.70, 2.46]
error | gain | 1.58 (95% credible interval 0.70 to 2.46)
error | gain | 1.58 (95% CI 0.70 to 2.46; p = 0.5)
error | e.proportion(7, 20) | 350 per 1000 (95% CI 154 to 592)
holds | 2.46 | 1.58 h (95% CI 0.70, 2.46)
holds | 0.35 | 35% of them
"""


@pytest.mark.parametrize("row", STATED.strip().splitlines())
def test_stated_intervals(judged, row):
    outcome, value, phrase = row.split(" | ")
    code, prose = f"e.stated({phrase!r}, {value})", f"In 1974 {phrase}."
    if outcome == "error":
        with pytest.raises(CheckError):
            judged(code, prose)
    else:
        assert [assertion.outcome for assertion in judged(code, prose)] == [outcome]


def test_a_stated_interval_is_quoted_with_its_sign(judged):
    with pytest.raises(CheckError, match="does not say"):
        judged("e.stated('1.58 (95% CI 0.70 to 2.46)', gain)", "It is −1.58 (95% CI 0.70 to 2.46).")
