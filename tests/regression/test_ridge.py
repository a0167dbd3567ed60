import numpy as np
import pytest
from numpy.testing import assert_allclose

import statlib as sl

PENALTIES = [0.01, 1, 100]


def sample(n, p):
    rng = np.random.default_rng(n)
    X = rng.normal(size=(n, p)) * rng.uniform(0.1, 10, p) + 5
    return X, X[:, 0] + rng.normal(size=n)


@pytest.mark.slow
@pytest.mark.parametrize("shape", [(30, 4), (10, 40), (5000, 3)])
@pytest.mark.parametrize("intercept", [True, False])
def test_agrees_with_scikit_learn(shape, intercept):
    from sklearn.linear_model import Ridge, RidgeCV

    X, y = sample(*shape)
    ours = sl.ridge_cv(X, y, PENALTIES, standardise=False, intercept=intercept)
    theirs = RidgeCV(PENALTIES, fit_intercept=intercept, store_cv_results=True).fit(X, y)
    assert_allclose(ours.cv_error, theirs.cv_results_.mean(axis=0), rtol=1e-6)
    assert ours.penalty == theirs.alpha_
    assert_allclose(ours.fitted, Ridge(ours.penalty, fit_intercept=intercept).fit(X, y).predict(X))


def test_folds_are_fitted_without_their_own_rows():
    X, y = sample(30, 4)
    fold = np.array(list("abc") * 10)
    errors = [
        y[fold == k] - sl.ridge(X[fold != k], y[fold != k], 5).predict(X[fold == k]) for k in "abc"
    ]
    assert_allclose(sl.ridge_cv(X, y, [5], folds=fold).cv_error, np.mean(np.square(errors)))
    shortcut, refitted = (
        sl.ridge_cv(X, y, PENALTIES, folds=k, standardise=False) for k in (None, 30)
    )
    assert_allclose([shortcut.cv_error, shortcut.cv_se], [refitted.cv_error, refitted.cv_se])


def test_the_default_does_not_depend_on_units():
    X, y = sample(30, 3)
    assert_allclose(sl.ridge(X * [1e-9, 1, 1e9], y, 7).fitted, sl.ridge(X, y, 7).fitted)


def test_no_penalty_is_least_squares():
    X, y = sample(30, 3)
    for standardise in (True, False):
        path = sl.ridge_path(X * [1e-4, 1, 1e4], y, [0, 3], standardise=standardise)
        assert_allclose(path.coef[0] * [1, 1e-4, 1, 1e4], sl.ols(X, y).coef)
        assert_allclose(
            path.rss, np.sum((y - path.coef * [1, 1e-4, 1, 1e4] @ np.c_[y * 0 + 1, X].T) ** 2, 1)
        )
        assert path.df[0] == 3


def test_copies_share_a_slope_and_a_constant_gets_none():
    X, y = sample(30, 1)
    fit = sl.ridge(np.c_[X, X, np.full(30, 0.1)], y, 0)
    assert_allclose(fit.coef[1:], sl.ols(X, y).coef[1] * np.array([0.5, 0.5, 0]), atol=1e-12)
    assert "given 0: x3" in str(fit)


@pytest.mark.parametrize("gap", [1, 0.1, 0.05, 1e-3])
def test_many_rows_keep_their_digits_however_alike_the_columns(gap):
    x, other, e = np.random.default_rng(0).normal(size=(3, 5000))
    X = np.c_[x, x + gap * other] + 1000
    y = X @ [1, 2] + e
    assert_allclose(sl.ridge(X, y, 0).coef[1:], sl.ols(X, y).coef[1:], rtol=1e-11)
