import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import statlib as sl


@settings(derandomize=True, deadline=None, max_examples=20)
@given(
    st.integers(0, 999), st.sampled_from([1, 0.99, 0.8, 0.4]), st.booleans(), st.integers(1, 150)
)
def test_every_estimate_is_the_weighted_batch_fit(seed, forgetting, intercept, cut):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(150, 3)) * [1, 1e4, 1e-3] + [1e5 * intercept, 0, 0]
    X[:40, 1] = 0  # a column that starts late
    y = rng.normal(size=150)
    model = sl.RecursiveLeastSquares(forgetting, intercept=intercept)
    path = model.update(X[:cut], y[:cut]).update(X[cut:], y[cut:]).path
    for n in (2, 5, 40, 41, 42, 97, 150):
        fit = sl.wls(X[:n], y[:n], forgetting ** np.arange(n)[::-1], intercept=intercept)
        assert_allclose(path[n - 1], fit.coef, rtol=1e-6)
    assert_allclose(model.P, fit.cov / fit.sigma**2, rtol=1e-6)


def test_it_is_the_sherman_morrison_recursion():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(100, 2)), rng.normal(size=100)
    whole = sl.RecursiveLeastSquares(0.95, penalty=0.1).update(X, y)
    single = sl.RecursiveLeastSquares(0.95, penalty=0.1)
    b, P = np.zeros(3), np.eye(3) / 0.1
    for i, x in enumerate(np.c_[np.ones(100), X]):
        gain, error = P @ x / (0.95 + x @ P @ x), y[i] - x @ b
        b, P = b + gain * error, (P - np.outer(gain, x @ P)) / 0.95
        assert_allclose([whole.path[i], single.update(X[i], y[i]).coef], [b, b], rtol=1e-8)
        assert whole.errors[i] == pytest.approx(error)
    assert_allclose(whole.P, P)


def test_recursive_residuals_add_up_to_rss_on_ill_conditioned_data():
    data = sl.datasets.load("longley")
    X, y = data.drop(columns="totemp"), data.totemp
    model, fit = sl.RecursiveLeastSquares(), sl.ols(X, y)
    for i in range(16):
        model.update(X.iloc[i].iloc[:: -1 if i else 1], y[i])
    assert_allclose(model.coef, fit.coef, rtol=1e-10)
    assert np.sum(model.recursive_residuals[7:] ** 2) == pytest.approx(fit.rss)


def test_a_forgotten_column_does_not_spoil_the_others():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 2))
    X[10:, 1] = 0
    model = sl.RecursiveLeastSquares(0.5).update(X, 1 + X @ [2, 3])
    assert_allclose(model.coef, [1, 2, np.nan])


def test_a_refused_update_changes_nothing():
    model = sl.RecursiveLeastSquares().update([[1, 2]], [3])
    with pytest.raises(ValueError, match="2 predictors"):
        model.update([1, 2, 3], 4)
    with pytest.raises(ValueError, match="do not determine: x1, x2"):
        model.predict([1, 2])
    assert model.n == 1


@pytest.mark.parametrize("forgetting", [0.9, 0.99, 1])
def test_a_long_run_keeps_its_digits(forgetting):
    rng = np.random.default_rng(0)
    x, other, e = rng.normal(size=(3, 10_000))
    other[3000:7000] /= 1e4  # for a long while, one direction is hardly excited
    X, y = np.c_[np.arange(10_000), x, x + other], 5 * x + e
    path = sl.RecursiveLeastSquares(forgetting).update(X, y).path
    for n in (2999, 6999, 7001, 7002, 7010, 10_000):
        fit = sl.wls(X[:n], y[:n], forgetting ** np.arange(n)[::-1])
        assert_allclose(path[n - 1], fit.coef, rtol=1e-8)
