"""Tests and ANOVA against SciPy and statsmodels: ``python benchmarks/inference.py [WORD ...]``.

Each side is asked for the same numbers. A cell gives our CPU milliseconds and, in brackets, the
fastest peer's time over ours. Words select the tasks whose names contain one of them.
"""

import sys
from collections import defaultdict
from functools import partial

from timing import print_table, race  # isort: skip

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats import anova, multitest, oneway, proportion, weightstats
from statsmodels.stats.descriptivestats import sign_test

import statlib as sl

SHAPES = {"30": (30,), "10⁴": (10**4,), "10⁶": (10**6,), "10⁴ samples of 30": (10**4, 30)}
rng = np.random.default_rng(0)


def p(method, *args, **options):
    return lambda: method(*args, **options).p_value


def with_interval(method, *args, **options):
    return lambda: ((result := method(*args, **options)).p_value, result.interval)


def scipy(test, *args, **options):
    return partial(test, *args, axis=-1, **options)


# Each family yields a task's name, our call, and then the peers' calls.
def samples(shape):
    x, y = rng.normal(size=shape), rng.normal(0.1, 2, shape)
    mean_test = lambda d: weightstats.DescrStatsW(d.T).ttest_mean()  # noqa: E731
    yield "One-sample t", p(sl.t_test, x), scipy(stats.ttest_1samp, x, 0), lambda: mean_test(x)
    paired = p(sl.t_test, x, y, paired=True)
    yield "Paired t", paired, scipy(stats.ttest_rel, x, y), lambda: mean_test(x - y)
    for name, usevar in ("Welch t", "unequal"), ("Pooled t", "pooled"):
        same = {"equal_var": usevar == "pooled"}
        peer = partial(weightstats.ttest_ind, x.T, y.T, usevar=usevar)
        yield name, p(sl.t_test, x, y, **same), scipy(stats.ttest_ind, x, y, **same), peer
    if x.ndim == 1:
        yield "Sign", p(sl.sign_test, x), partial(sign_test, x)
    yield "Signed-rank", p(sl.signed_rank_test, x), scipy(stats.wilcoxon, x)
    for name, a, b in ("Rank-sum", x, y), ("Rank-sum, ties", x.round(1), y.round(1)):
        yield name, p(sl.rank_sum_test, a, b), scipy(stats.mannwhitneyu, a, b)


def groups(shape):
    g = [rng.normal(i / 50, 1, (*shape[:-1], shape[-1] // 5)) for i in range(5)]
    for name, ours, same in ("One-way", sl.anova, True), ("Welch's", sl.welch_anova, False):
        peers = [scipy(stats.f_oneway, *g, equal_var=same)]
        if len(shape) == 1:
            peers.append(partial(oneway.anova_oneway, g, use_var="equal" if same else "unequal"))
        yield f"{name} ANOVA", p(ours, g), *peers
    yield "Kruskal-Wallis", p(sl.kruskal_wallis_test, g), scipy(stats.kruskal, *g)
    yield "Levene", p(sl.levene_test, g), scipy(stats.levene, *g)
    if len(shape) == 1:
        peer = lambda: stats.tukey_hsd(*g).confidence_interval()  # noqa: E731
        yield "Tukey, with intervals", with_interval(sl.pairwise, g), peer


def formulas(n):
    cell = rng.permutation(np.append(np.arange(12), rng.integers(0, 12, n - 12)))
    a, b = np.array(list("pqrs"))[cell % 4], np.array(list("uvw"))[cell % 3]
    data = pd.DataFrame({"a": a, "b": b, "x": rng.normal(size=n), "y": rng.normal(size=n)})

    def one_way():
        return stats.f_oneway(*(y.to_numpy() for _, y in data.groupby("a")["y"]))

    def table(formula):
        return anova.anova_lm(smf.ols(formula, data).fit(), typ=2)

    yield "One-way ANOVA, data frame", p(sl.anova, "y ~ a", data), one_way
    for name, formula in ("Two-way table", "y ~ a * b"), ("Table with a slope", "y ~ a + I(x)"):
        yield name, lambda f=formula: sl.anova(f, data).table, partial(table, formula)


def counts(n):
    k, other = int(0.3 * n + n**0.5 / 2), int(0.3 * n)
    z_test, test, two = proportion.proportions_ztest, sl.proportion_test, ((k, other), (n, n))
    yield "One proportion", p(test, k, n, 0.3), partial(z_test, k, n, 0.3, prop_var=0.3)
    yield "Two proportions", p(test, *two), partial(z_test, *two)
    yield "Exact binomial", p(test, k, n, 0.3, exact=True), partial(stats.binomtest, k, n, 0.3)
    table = [[k, n - k], [other, n - other]]
    yield "Fisher", p(test, *two, exact=True), partial(stats.fisher_exact, table)
    values = rng.uniform(size=n)
    peer = partial(multitest.multipletests, values, method="holm")
    yield "Holm's adjustment", partial(sl.adjust_p, values), peer


def linear_models(n):
    g, c, indicators = rng.normal(size=(5, n // 5)), [1, 1, 0, -1, -1], np.eye(5).repeat(n // 5, 0)
    peer = lambda: sm.OLS(g.ravel(), indicators).fit().t_test(c).pvalue  # noqa: E731
    yield "Contrast", p(sl.contrast, list(g), weights=c), peer


def tasks(shape):
    yield from samples(shape)
    yield from groups(shape)
    for family in (formulas, counts, linear_models) if len(shape) == 1 else ():
        yield from family(*shape)


if __name__ == "__main__":
    cells = defaultdict(dict)
    for size, shape in SHAPES.items():
        for name, ours, *peers in tasks(shape):
            if any(word in name for word in sys.argv[1:] or [""]):
                is_slow = size == "10⁶" and "table" in name.lower()  # the peer takes seconds
                row = race(name, ours, dict(enumerate(peers)), rounds=1 if is_slow else 3)
                cells[name][size] = f"{row[1]} ({row[-1]})"
    rows = ([name, *(found.get(size, "") for size in SHAPES)] for name, found in cells.items())
    print_table(rows, ["Task", *SHAPES])
