"""Tests and ANOVA against SciPy and statsmodels: ``python benchmarks/inference.py [WORD ...]``.

Each side is asked for the same numbers. Words select the tasks whose names contain one of them.
A task that neither library offers is timed alone.
"""

import sys
from functools import partial

from timing import measure, print_table, race  # isort: skip

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats import anova, multicomp, multitest, oneway, power, proportion, weightstats
from statsmodels.stats.descriptivestats import sign_test

import statlib as sl
from statlib._base.display import number
from statlib.inference.ranks import rank_sum_law, signed_rank_law

rng = np.random.default_rng(0)


def p(method, *args, **options):
    return lambda: method(*args, **options).p_value


def with_interval(method, *args, **options):
    return lambda: ((result := method(*args, **options)).p_value, result.interval)


def one_and_two_samples(shape):
    x, y = rng.normal(size=shape), rng.normal(0.1, 2, shape)
    xt, yt, describe = x.T, y.T, weightstats.DescrStatsW
    scipy = lambda test, *args, **options: partial(test, *args, axis=-1, **options)  # noqa: E731
    yield (
        "One-sample t",
        p(sl.t_test, x),
        {
            "scipy": scipy(stats.ttest_1samp, x, 0),
            "sm": lambda: describe(xt).ttest_mean(),
        },
    )
    yield (
        "Paired t",
        p(sl.t_test, x, y, paired=True),
        {
            "scipy": scipy(stats.ttest_rel, x, y),
            "sm": lambda: describe(xt - yt).ttest_mean(),
        },
    )
    for name, usevar in ("Welch t", "unequal"), ("Pooled t", "pooled"):
        yield (
            name,
            p(sl.t_test, x, y, equal_var=usevar == "pooled"),
            {
                "scipy": scipy(stats.ttest_ind, x, y, equal_var=usevar == "pooled"),
                "sm": partial(weightstats.ttest_ind, xt, yt, usevar=usevar),
            },
        )
    yield "Signed-rank", p(sl.signed_rank_test, x), {"scipy": scipy(stats.wilcoxon, x)}
    yield "Rank-sum", p(sl.rank_sum_test, x, y), {"scipy": scipy(stats.mannwhitneyu, x, y)}
    x1, y1 = x.round(1), y.round(1)
    yield (
        "Rank-sum, ties",
        p(sl.rank_sum_test, x1, y1),
        {"scipy": scipy(stats.mannwhitneyu, x1, y1)},
    )
    if x.ndim == 1:
        yield "Sign", p(sl.sign_test, x), {"sm": partial(sign_test, x)}


def groups(shape):
    g = [rng.normal(i / 50, 1, (*shape[:-1], shape[-1] // 5)) for i in range(5)]
    one = len(shape) == 1
    yield (
        "One-way ANOVA",
        p(sl.anova, g),
        {"scipy": partial(stats.f_oneway, *g, axis=-1)}
        | ({"sm": partial(oneway.anova_oneway, g, use_var="equal")} if one else {}),
    )
    yield (
        "Welch's ANOVA",
        p(sl.welch_anova, g),
        {"scipy": partial(stats.f_oneway, *g, axis=-1, equal_var=False)}
        | ({"sm": partial(oneway.anova_oneway, g)} if one else {}),
    )
    yield (
        "Kruskal-Wallis",
        p(sl.kruskal_wallis_test, g),
        {"scipy": partial(stats.kruskal, *g, axis=-1)},
    )
    yield "Levene", p(sl.levene_test, g), {"scipy": partial(stats.levene, *g, axis=-1)}
    if one:
        yield (
            "Tukey, with intervals",
            with_interval(sl.pairwise, g),
            {"scipy": lambda: stats.tukey_hsd(*g).confidence_interval()}
            | (
                {
                    "sm": partial(
                        multicomp.pairwise_tukeyhsd, np.hstack(g), np.arange(5).repeat(len(g[0]))
                    )
                }
                if shape[0] < 1e5
                else {}
            ),
        )


def formulas(shape):
    (n,) = shape
    cell = rng.permutation(np.append(np.arange(12), rng.integers(0, 12, n - 12)))
    data = pd.DataFrame(
        {"a": np.array(list("pqrs"))[cell % 4], "b": np.array(list("uvw"))[cell % 3]}
    )
    data["y"] = rng.normal(size=n)
    yield (
        "One-way ANOVA, data frame",
        p(sl.anova, "y ~ a", data),
        {
            "scipy": lambda: stats.f_oneway(*(y.to_numpy() for _, y in data.groupby("a")["y"])),
            "sm": lambda: oneway.anova_oneway(data["y"], data["a"], use_var="equal"),
        },
    )
    yield (
        "Two-way table, type II",
        lambda: sl.anova("y ~ a * b", data).table,
        {"sm": lambda: anova.anova_lm(smf.ols("y ~ a * b", data).fit(), typ=2)},
    )
    yield (
        "Pairwise, Holm",
        lambda: sl.pairwise("y ~ a", data, "holm").table,
        {"sm": lambda: smf.ols("y ~ a", data).fit().t_test_pairwise("a", "holm")},
    )


def counts(shape):
    (n,) = shape
    k, other = int(0.3 * n + n**0.5 / 2), int(0.3 * n)
    yield (
        "One proportion, with interval",
        with_interval(sl.proportion_test, k, n, 0.3),
        {
            "sm": lambda: (
                proportion.proportions_ztest(k, n, 0.3, prop_var=0.3),
                proportion.proportion_confint(k, n, method="wilson"),
            )
        },
    )
    yield (
        "Two proportions",
        p(sl.proportion_test, (k, other), (n, n)),
        {"sm": partial(proportion.proportions_ztest, (k, other), (n, n))},
    )
    yield (
        "Exact binomial",
        p(sl.proportion_test, k, n, 0.3, exact=True),
        {"scipy": partial(stats.binomtest, k, n, 0.3)},
    )
    yield (
        "Fisher",
        p(sl.proportion_test, (k, other), (n, n), exact=True),
        {"scipy": partial(stats.fisher_exact, [[k, n - k], [other, n - other]])},
    )
    values = rng.uniform(size=n)
    yield (
        "Holm's adjustment",
        partial(sl.adjust_p, values),
        {"sm": partial(multitest.multipletests, values, method="holm")},
    )


def known_sigma_and_variances(shape):
    x, y = rng.normal(size=(2, *shape))
    # sm's z test estimates σ, so it is not a peer; nor has either library these variance tests.
    yield "Known-σ z", p(sl.z_test, x, sigma=1), {}
    yield "Variance, one sample", p(sl.variance_test, x), {}
    yield "Variance, two samples", p(sl.variance_test, x, y), {}


def linear_models(shape):
    (n,) = shape
    g, weights = rng.normal(size=(5, n // 5)), [1, 1, 0, -1, -1]
    indicators = np.eye(5).repeat(n // 5, axis=0)

    def peer_contrast():
        result = sm.OLS(g.ravel(), indicators).fit().t_test(weights)
        return result.pvalue, result.conf_int()

    yield (
        "Contrast, with interval",
        with_interval(sl.contrast, list(g), weights=weights),
        {"sm": peer_contrast},
    )
    X, y = rng.normal(size=(n, 5)), rng.normal(size=n)
    with_ones = sm.add_constant(X)

    def peer_table():
        fit = sm.OLS(y, with_ones).fit()
        return fit.ess, fit.ssr, fit.fvalue, fit.f_pvalue

    yield (
        "Regression table, with the fit",
        lambda: sl.regression_table(sl.ols(X, y)).p_value,
        {"sm": peer_table},
    )


def rank_intervals(shape):
    x, y = rng.normal(size=(2, *shape))

    def peer_sign():
        result = stats.quantile_test(x)
        return result.pvalue, result.confidence_interval()

    yield "Rank interval, sign", with_interval(sl.sign_test, x), {"scipy": peer_sign}
    # Neither library has Hodges and Lehmann's intervals.
    yield "Rank interval, signed-rank", with_interval(sl.signed_rank_test, x), {}
    yield "Rank interval, rank-sum", with_interval(sl.rank_sum_test, x, y), {}


def others():
    x, y = rng.normal(size=(2, 25))

    def afresh(method, *samples):
        return lambda: (
            rank_sum_law.cache_clear(),
            signed_rank_law.cache_clear(),
            p(method, *samples)(),
        )

    yield (
        "Exact rank-sum, 25 + 25, first call",
        afresh(sl.rank_sum_test, x, y),
        {"scipy": partial(stats.mannwhitneyu, x, y, method="exact")},
    )
    yield (
        "Exact signed-rank, 25, first call",
        afresh(sl.signed_rank_test, x),
        {"scipy": partial(stats.wilcoxon, x)},
    )
    yield (
        "Welch t from summaries",
        lambda: sl.t_test(sl.Summary(30, 8, 10), sl.Summary(29, 2, 4)).p_value,
        {"scipy": partial(stats.ttest_ind_from_stats, 8, 10, 30, 2, 4, 29, equal_var=False)},
    )
    peer = power.TTestIndPower()
    yield "Power of t", partial(sl.power, 0.4, 50), {"sm": partial(peer.power, 0.4, 50, 0.05)}
    yield (
        "Sample size of t",
        partial(sl.sample_size, 0.4),
        {"sm": partial(peer.solve_power, 0.4, alpha=0.05, power=0.8)},
    )


def tasks():
    sizes = {"30": (30,), "10⁴": (10**4,), "10⁶": (10**6,), "10⁴ samples of 30": (10**4, 30)}
    batched = one_and_two_samples, groups, known_sigma_and_variances
    for family in *batched, formulas, counts, linear_models, rank_intervals:
        for label, shape in sizes.items():
            if len(shape) == 1 or family in batched:
                yield from ((f"{name}, {label}", *rest) for name, *rest in family(shape))
    yield from others()


def row(name, ours, peers):
    # These take seconds on a million rows, so they get one round.
    slow = "10⁶" in name and name.startswith(("Two-way table", "Pairwise", "Rank interval"))
    if peers:
        return race(name, ours, peers, rounds=1 if slow else 3)
    cpu, wall = min(measure(ours) for _ in range(2 if slow else 20))  # the first call warms up
    return [name, number(cpu, 3), number(wall, 3), "no peer", "–"]


if __name__ == "__main__":
    words = sys.argv[1:] or [""]
    chosen = (task for task in tasks() if any(word in task[0] for word in words))
    print_table(row(*task) for task in chosen)
