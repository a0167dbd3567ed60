"""Generated inputs, against SciPy, statsmodels and enumeration."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

import statlib as sl
from statlib.distributions import T
from statlib.inference import _order as order

pytestmark = pytest.mark.slow
generated = settings(derandomize=True, deadline=None, max_examples=40, database=None)
rngs = st.integers(0, 10**6).map(np.random.default_rng)
sides = st.sampled_from(["two-sided", "less", "greater"])


def agree(ours, theirs):
    assert_allclose(ours.p_value, theirs.pvalue, rtol=1e-8, atol=1e-300)


@generated
@given(rngs, sides, st.integers(4, 90), st.integers(4, 90), st.sampled_from([1, 9]))
def test_samples_agree_with_scipy(rng, side, m, n, digits):
    x, y, z = (rng.normal(0.3, 2, size).round(digits) for size in (m, n, m))
    for pooled in True, False:
        ours = sl.t_test(x, y, equal_var=pooled, alternative=side)
        agree(ours, theirs := stats.ttest_ind(x, y, equal_var=pooled, alternative=side))
        assert_allclose(ours.interval, theirs.confidence_interval())
    ours = sl.rank_sum_test(x, y, alternative=side)
    method = "exact" if ours.null.discrete else "asymptotic"
    agree(ours, stats.mannwhitneyu(x, y, alternative=side, method=method))
    ours = sl.signed_rank_test(x, z, alternative=side)
    method = "exact" if ours.null.discrete else "asymptotic"
    agree(ours, stats.wilcoxon((x - z).round(digits), None, "wilcox", True, side, method))
    agree(sl.anova([x, y, z]), stats.f_oneway(x, y, z))
    agree(sl.welch_anova([x, y, z]), stats.f_oneway(x, y, z, equal_var=False))
    agree(sl.kruskal_wallis_test([x, y, z]), stats.kruskal(x, y, z))
    agree(sl.levene_test([x, y, z]), stats.levene(x, y, z))


@settings(generated, max_examples=150)
@given(
    rngs, sides, st.sampled_from([1, 2, 9, 10, 60, 3000]), st.sampled_from([0.01, 0.1, 0.5, 0.8])
)
def test_counts_agree_with_scipy(rng, side, n, p):
    x, y = rng.integers(0, n + 1, 2) if n < 100 else rng.binomial(n, [p * 1.1, p])
    ours = sl.proportion_test(x, n, p, side, exact=True)
    agree(ours, theirs := stats.binomtest(x, n, p, side))
    assert_allclose(ours.interval, theirs.proportion_ci(), atol=1e-10)
    assert_allclose(
        sl.proportion_test(x, n, p, side).interval, theirs.proportion_ci(method="wilson")
    )
    table, ours = (
        [[x, n - x], [y, n + 3 - y]],
        sl.proportion_test((x, y), (n, n + 3), None, side, exact=True),
    )
    agree(ours, stats.fisher_exact(table, side))
    if n < 100:
        theirs = stats.contingency.odds_ratio(table)
        expected = [theirs.statistic, *theirs.confidence_interval(alternative=side)]
        assert_allclose([ours.estimate, *ours.interval], expected, rtol=1e-7)


@generated
@given(*[st.lists(st.integers(-3, 3), min_size=1, max_size=6)] * 2)
def test_exact_laws_with_ties_match_enumeration(x, y):
    x = [*x, 4]
    ranks = stats.rankdata(x + y)
    sums = np.array([sum(chosen) for chosen in combinations(ranks, len(x))])
    p = sl.rank_sum_test(x, y, alternative="greater", exact=True).p_value
    assert p == pytest.approx(np.mean(sums >= ranks[: len(x)].sum()))
    d = np.array([v for v in x if v])
    ranks = stats.rankdata(abs(d))
    sums = np.array(list(product([0, 1], repeat=len(d)))) @ ranks
    p = sl.signed_rank_test(x, alternative="less", exact=True).p_value
    assert p == pytest.approx(np.mean(sums <= ranks[d > 0].sum()))


@generated
@given(rngs, st.sampled_from([0, 9]), st.booleans())
def test_counting_pairs_finds_what_listing_them_does(rng, digits, within):
    a, b = rng.normal(size=(2, 25)).round(digits)
    pairs = order.Pairs(a, None if within else b)
    places = [0, rng.integers(pairs.size), pairs.size - 1]
    listed = list(map(pairs.at, places))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(order, "LISTED", 0)
        assert_allclose(list(map(pairs.at, places)), listed, atol=1e-14)


@pytest.mark.parametrize("df", [1, 2, 7, 45, 1000, 50000])
def test_studentised_range(df):
    q = np.array([0, 0.01, 1, 3.5, 6, 20])
    assert_allclose(sl.StudentisedRange(2, df).sf(q), T(df).p_value(q / 2**0.5), rtol=1e-9)
    for k, alpha in product([2, 3, 20, 300], [0.5, 0.05, 1e-4]):
        law = sl.StudentisedRange(k, df)
        assert law.sf(critical := law.critical(alpha)) == pytest.approx(alpha, rel=1e-8)
        if df > 1:
            assert stats.studentized_range.sf(critical, k, df) == pytest.approx(alpha, abs=1e-7)


@settings(generated, max_examples=10)
@given(rngs, st.integers(1, 3))
def test_two_way_tables_agree_with_statsmodels(rng, kind):
    import statsmodels.api as sm

    cell = np.append(np.arange(12), rng.integers(0, 12, 30))
    data = pd.DataFrame({"a": cell % 4, "b": cell % 3, "y": rng.normal(cell / 9)})
    fit = sm.formula.ols("y ~ C(a, Sum) * C(b, Sum)", data).fit()
    theirs = sm.stats.anova_lm(fit, typ=kind)[["df", "sum_sq", "F", "PR(>F)"]][-4:]
    ours = sl.anova("y ~ a * b", data, type=kind).table[["df", "sum_sq", "f", "p_value"]]
    assert_allclose(ours, theirs, rtol=1e-8)


@settings(generated, max_examples=12)
@given(rngs, st.sampled_from([0, 9]), st.booleans())
def test_each_row_is_tested_as_if_alone(rng, digits, gaps):
    x, y = rng.normal(0, 9, (2, 3, 8)).round(digits)
    if gaps:
        x[0, 0] = y[1, 3] = np.nan
    for test in (
        sl.t_test,
        sl.variance_test,
        sl.sign_test,
        sl.signed_rank_test,
        sl.rank_sum_test,
        lambda x, y: sl.rank_sum_test(x, [0.5, 2.5, 3.5, 7.5]),
        lambda x, y: sl.t_test(x, y, paired=True),
        lambda x, y: sl.z_test(x, y, sigma=(1, 2)),
        lambda x, y: sl.anova([x, y])["group"],
        lambda x, y: sl.welch_anova([x, y]),
        lambda x, y: sl.levene_test([x, y]),
        lambda x, y: sl.kruskal_wallis_test([x, y]),
        lambda x, y: sl.contrast([x, y], weights=[1, -1]),
        lambda x, y: sl.proportion_test(np.sum(x > 0, -1), 8, 0.3, exact=True),
        lambda x, y: sl.proportion_test((np.sum(x > 0, -1), np.sum(y > 0, -1)), 8, exact=True),
    ):
        together, alone = test(x, y), list(map(test, x, y))
        for field in "statistic", "p_value", "estimate", "interval", "effect_size":
            if (value := getattr(together, field)) is not None:
                assert_allclose(np.transpose(value), [getattr(r, field) for r in alone], atol=1e-12)


def test_effect_sizes_by_hand():
    assert sl.t_test([1, 2, 3], mu=0.5).effect_size == 1.5
    assert sl.proportion_test(3, 4, p=0.25).effect_size == pytest.approx(np.pi / 3)
    assert sl.rank_sum_test([1, 4], [2, 3, 0]).effect_size == pytest.approx(4 / 6 - 2 / 6)
    assert sl.signed_rank_test([-1, 2, 3]).effect_size == pytest.approx(5 / 6 - 1 / 6)
    result = sl.anova([[1, 2, 3], [5, 6, 7]])  # SSB = 24, SSW = 4
    assert_allclose([result.eta_squared, result.omega_squared], [24 / 28, 23 / 29])
    assert sl.z_test([3], [1], sigma=(3, 4)).statistic == pytest.approx(2 / 5)
