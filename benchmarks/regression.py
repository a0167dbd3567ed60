"""The regression methods beside their peers: python benchmarks/regression.py [WORD ...]

Given words, it runs only the tasks whose names contain one. Each side computes the same outputs.
A cell holds our CPU time and, in brackets, the fastest peer's time over ours.
"""

import sys
import tracemalloc
from collections import defaultdict
from operator import attrgetter

from timing import fresh_python, print_table, race  # isort: skip

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import optimize, stats
from sklearn.linear_model import Ridge, RidgeCV
from statsmodels.stats.outliers_influence import variance_inflation_factor

import statlib as sl

SIZES = [(30, 3), (10_000, 10), (1_000_000, 20)]
# The others run at the largest size only if they are named, which keeps a run to two minutes.
LARGE = {"OLS", "Formula", "WLS", "HC3", "Influence", "Nested F", "Jarque-Bera", "Ridge", "Descent"}
PENALTIES = np.geomspace(0.01, 1e4, 50)
ours, theirs = attrgetter("coef", "se", "p_value"), attrgetter("params", "bse", "pvalues")


def sample(n, p):
    rng = np.random.default_rng(n)
    X = (rng.normal(size=(n, p)) + rng.normal(size=(n, 1))) * rng.uniform(1, 9, p) + 20
    return X, 200 + X @ rng.normal(size=p) / p + rng.normal(size=n), rng.uniform(0.5, 2, n)


def tasks(n, p):
    """Each task's name, our call and the peers'. Unless it is a bare test, it includes the fit."""
    X, y, w = sample(n, p)
    A = sm.add_constant(X)  # built for the peers beforehand, at no charge

    def fit():
        return sl.ols(X, y)

    def peer(**options):
        return sm.OLS(y, A).fit(**options)

    yield "OLS", lambda: ours(fit()), {"sm": lambda: theirs(peer())}
    if n <= 10_000:
        near = np.column_stack([X[:, 1:], X[:, 1] + w / 100])
        B = sm.add_constant(near)
        yield (
            "OLS, refined",
            lambda: ours(sl.ols(near, y)),
            {"sm": lambda: theirs(sm.OLS(y, B).fit())},
        )
    data = pd.DataFrame({"y": y, "a": X[:, 0], "b": X[:, 1], "g": np.resize(list("uvw"), n)})
    yield (
        "Formula",
        lambda: ours(sl.ols("y ~ a + b + g", data)),
        {"sm": lambda: theirs(smf.ols("y ~ a + b + g", data).fit())},
    )
    yield "WLS", lambda: ours(sl.wls(X, y, w)), {"sm": lambda: theirs(sm.WLS(y, A, w).fit())}
    if n <= 10_000:
        m = min(n, 1000)
        V = 0.6 ** abs(np.subtract.outer(range(m), range(m)))
        yield (
            "GLS (up to 1,000 rows)",
            lambda: ours(sl.gls(X[:m], y[:m], V)),
            {"sm": lambda: theirs(sm.GLS(y[:m], A[:m], V).fit())},
        )
    yield "HC3", lambda: ours(fit().robust()), {"sm": lambda: theirs(peer(cov_type="HC3"))}
    yield (
        "Newey-West",
        lambda: ours(fit().robust("HAC", 7)),
        {"sm": lambda: theirs(peer(cov_type="HAC", cov_kwds={"maxlags": 7}))},
    )
    yield (
        "Intervals",
        lambda: fit().predict(X[:1000], "prediction"),
        {"sm": lambda: peer().get_prediction(A[:1000]).conf_int(obs=True)},
    )
    yield (
        "Influence",
        lambda: fit().cooks_distance,
        {"sm": lambda: peer().get_influence().cooks_distance},
    )
    C = np.eye(p + 1)[-2:]
    yield "Hypothesis", lambda: fit().f_test(C).p_value, {"sm": lambda: peer().f_test(C).pvalue}
    yield (
        "Nested F",
        lambda: sl.compare_models(fit(), sl.ols(X[:, :2], y)).p_value,
        {"sm": lambda: peer().compare_f_test(sm.OLS(y, A[:, :3]).fit())},
    )
    if n <= 10_000:
        yield (
            "VIF",
            lambda: sl.vif(X),
            {"sm": lambda: [variance_inflation_factor(A, j + 1) for j in range(p)]},
        )
        yield (
            "Shapiro-Wilk (up to 5,000 rows)",
            lambda: sl.shapiro_wilk(y[:5000]).p_value,
            {"scipy": lambda: stats.shapiro(y[:5000])},
        )
    yield (
        "Jarque-Bera",
        lambda: sl.jarque_bera(y).p_value,
        {"scipy": lambda: stats.jarque_bera(y), "sm": lambda: sm.stats.jarque_bera(y)},
    )
    yield (
        "Breusch-Pagan",
        lambda: sl.breusch_pagan(fit()).p_value,
        {"sm": lambda: sm.stats.het_breuschpagan(peer().resid, A)},
    )
    yield (
        "Breusch-Godfrey",
        lambda: sl.breusch_godfrey(fit(), 3).p_value,
        {"sm": lambda: sm.stats.acorr_breusch_godfrey(peer(), 3, result_object=True)},
    )
    yield (
        "Durbin-Watson",
        lambda: sl.durbin_watson(fit()).statistic,
        {"sm": lambda: sm.stats.durbin_watson(peer().resid)},
    )
    yield "Box-Cox", lambda: sl.box_cox(X[:, :0], w), {"scipy": lambda: stats.boxcox(w, alpha=0.05)}
    yield (
        "Ridge",
        lambda: sl.ridge(X, y, standardise=False).coef,
        {"skl": lambda: Ridge().fit(X, y)},
    )
    if n <= 10_000:
        Y = np.tile(y[:, None], len(PENALTIES))
        yield (
            "Ridge path",
            lambda: sl.ridge_path(X, y, PENALTIES, standardise=False).coef,
            {"skl": lambda: Ridge(PENALTIES, solver="svd").fit(X, Y)},
        )
    yield (
        "Ridge CV",
        lambda: sl.ridge_cv(X, y, PENALTIES[::5], standardise=False).coef,
        {"skl": lambda: RidgeCV(PENALTIES[::5]).fit(X, y)},
    )
    yield "Descent", lambda: sl.gradient_descent(X, y).coef, {"scipy CG": lambda: minimise(X, y)}
    if n <= 10_000:
        yield (
            "Recursive",
            lambda: sl.RecursiveLeastSquares().update(X, y).path,
            {"sm": lambda: sm.RecursiveLS(y, A).fit().recursive_coefficients},
        )


def minimise(X, y):
    """No peer returns a descent's trajectory; SciPy's conjugate gradients are the nearest."""
    Z = sm.add_constant(stats.zscore(X))

    def loss_and_gradient(b):
        e = Z @ b - y
        return e @ e / (2 * len(y)), e @ Z / len(y)

    options = {"gtol": 1e-8, "return_all": True}
    return optimize.minimize(loss_and_gradient, 0 * Z[0], jac=True, method="CG", options=options)


def cell(row):
    _, milliseconds, _, _, ratio = row
    return f"{milliseconds} ms ({ratio})"


def rows(words):
    """A row for each task, and a column for each size."""
    cells = defaultdict(lambda: [""] * len(SIZES))
    for column, (n, p) in enumerate(SIZES):
        for name, call, peers in tasks(n, p):
            if any(word in name for word in words) if words else n <= 10_000 or name in LARGE:
                cells[name][column] = cell(race(name, call, peers, rounds=1 if n > 10_000 else 3))
    return [[name, *row] for name, row in cells.items()]


def first_fit():
    data = "x, y = [[1, 1], [1, 2], [1, 3], [1, 4]], [1, 3, 2, 6]"
    statsmodels = "from statsmodels.regression.linear_model import OLS"
    row = race(
        "",
        fresh_python(f"import statlib as sl; {data}; sl.ols(x, y, intercept=False).p_value"),
        {
            "sm": fresh_python(f"{statsmodels}; {data}; OLS(y, x).fit().pvalues"),
            "scipy": fresh_python("import scipy.stats as s; s.linregress([1, 2, 3], [1, 3, 2])"),
        },
        rounds=1,
    )
    print(f"\nImport and first fit: {cell(row)}.")


def peak_memory():
    X, y, _ = sample(*SIZES[-1])
    tracemalloc.start()
    ours(sl.ols(X, y))
    extra = tracemalloc.get_traced_memory()[1]
    print(f"OLS on {X.nbytes + y.nbytes:,} bytes allocates at most {extra:,} more.")


if __name__ == "__main__":
    print_table(rows(sys.argv[1:]), ["Task", *(f"{n:,} × {p}" for n, p in SIZES)])
    if not sys.argv[1:]:
        first_fit()
        peak_memory()
