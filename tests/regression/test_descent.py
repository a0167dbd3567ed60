import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import statlib as sl

X = np.array([[1, 12], [2, 7], [3, 15], [4, 9], [5, 14], [6, 20.0]])
Y = np.array([3.1, 4.8, 4.2, 7.9, 8.4, 8.1])
ONES = np.c_[np.ones(6), X]
METHODS = [None, "batch", "coordinate", "momentum", "stochastic"]


def gradient(b):
    return ONES.T @ (ONES @ b - Y) / 6


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("air", "pm25 ~ pm10 + so2 + co + no2 + o3"),
        ("concrete", "compressive_strength ~ ."),
        ("stackloss", "stackloss ~ . - 1"),
        pytest.param("longley", "totemp ~ .", marks=pytest.mark.slow),
    ],
)
def test_by_default_it_converges_on_unscaled_real_data(method, name, formula):
    data = sl.datasets.load(name)
    run, fit = sl.gradient_descent(formula, data, method), sl.ols(formula, data)
    assert_allclose(run.coef, fit.coef, rtol=1e-6)
    assert run.losses[-1] == pytest.approx(fit.rss / (2 * fit.n))


@pytest.mark.slow
def test_momentum_takes_over_where_batch_would_crawl():
    arguments = "volume ~ year + I(year**2)", sl.datasets.load("nile")
    run = sl.gradient_descent(*arguments)
    assert run.method == "momentum"
    assert_allclose(run.coef, sl.ols(*arguments).coef, rtol=1e-6)


@pytest.mark.parametrize("method", METHODS[1:])
def test_a_given_step_follows_the_textbook_rule_on_the_raw_data(method):
    b, velocity, path, rng = np.ones(3), 0, [np.ones(3)], np.random.default_rng(0)
    for k in range(40):
        if method == "coordinate":
            for j in range(3):
                b = b - 0.002 * gradient(b) * np.eye(3)[j]
        elif method == "stochastic":
            (i,) = rng.integers(6, size=1)
            b = b - 0.002 / (1 + 0.1 * k) * (ONES[i] @ b - Y[i]) * ONES[i]
        else:
            velocity = 0.8 * (method == "momentum") * velocity - 0.002 * gradient(b)
            b = b + velocity
        path.append(b)
    extra = {"momentum": {"momentum": 0.8}, "stochastic": {"decay": 0.1}}.get(method, {})
    run = sl.gradient_descent(X, Y, method, step=0.002, steps=40, start=[1, 1, 1], **extra)
    assert_allclose(run.path, path, rtol=1e-9)
    assert_allclose(run.losses, np.mean((Y - path @ ONES.T) ** 2, axis=1) / 2)


def test_the_start_is_in_the_datas_units_even_when_standardised():
    run = sl.gradient_descent(X, Y, start=[3, -1, 2])
    assert_allclose(run.path[0], [3, -1, 2])
    assert run.losses[0] == pytest.approx(np.mean((Y - ONES @ [3, -1, 2]) ** 2) / 2)


@pytest.mark.parametrize(
    ("settings", "status"),
    [
        ({"step": 1e-12, "steps": 500}, "unfinished"),  # the loss hardly moves
        ({"step": 1}, "diverged"),
        ({"step": 1e300}, "diverged"),
        ({"step": 1, "method": "stochastic"}, "diverged"),
        ({"step": 1, "method": "coordinate"}, "diverged"),
        ({"step": 1e-3, "method": "stochastic"}, "unfinished"),
        ({"step": 2.001 / np.linalg.eigvalsh(ONES.T @ ONES / 6)[-1], "steps": 3}, "diverged"),
    ],
)
def test_a_failed_run_is_never_a_fit(settings, status):
    run = sl.gradient_descent(X, Y, **settings)
    assert (run.status, run.converged) == (status, False)
    assert "Not a fit" in str(run) and "Intercept" not in str(run)
    for ask in (lambda: run.coef, lambda: run.predict(X), lambda: run.residuals):
        with pytest.raises(ValueError, match="Not a fit"):
            ask()


@pytest.mark.parametrize(("step", "status"), [(0.0105, "unfinished"), (0.03, "diverged")])
def test_coordinate_descent_is_judged_by_whole_sweeps(step, status):
    twins = np.c_[X[:, 1] * 0.7, X[:, 1] + X[:, 0]]
    assert step > 2 / np.mean(twins[:, 1] ** 2)  # the second coordinate overshoots
    short, long = (
        sl.gradient_descent(twins, Y, "coordinate", step=step, steps=k) for k in (2, 300)
    )
    assert short.status == long.status == status
    assert (long.losses[-1] < long.losses[2]) == (status == "unfinished")


def test_a_tiny_gradient_is_not_taken_for_convergence():
    run = sl.gradient_descent(X[:, 0] * 1e-12, Y, step=1, steps=100)
    assert run.losses[-1] == run.losses[-2] and not run.converged


@pytest.mark.parametrize(
    "bad", [{"method": "adam"}, {"step": -1}, {"steps": 10**9}, {"start": [1, 2]}, {"momentum": 1}]
)
def test_a_bad_setting_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        sl.gradient_descent(X, Y, **bad)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.integers(0, 999), st.integers(0, 8), st.sampled_from(METHODS[1:4]), st.booleans())
def test_the_error_is_within_its_bound_however_flat_the_valley(seed, flatness, method, standardise):
    x, other, e = np.random.default_rng(seed).normal(size=(3, 20))
    twins, y = np.c_[x, x + other / 10**flatness] + 5, x + e
    run = sl.gradient_descent(twins, y, method, steps=300, standardise=standardise)
    found, exact = (
        np.r_[b[0] + twins.mean(0) @ b[1:] - y.mean(), b[1:] * twins.std(0)]
        for b in (run.path[-1], sl.ols(twins, y).coef)
    )
    error = np.linalg.norm(found - exact) / max(np.linalg.norm(found), y.std())
    assert error <= run.error_bound + 1e-14
    assert not run.converged or error <= 1e-9


def test_a_gradient_lost_in_rounding_proves_nothing():
    twins = np.c_[X[:, 0], X[:, 0] + 1e-4 * X[:, 1]]
    start = sl.ols(twins, Y).coef
    run = sl.gradient_descent(twins, Y, start=start)
    assert (run.status, run.steps) == ("unfinished", 0)
    with pytest.raises(ValueError, match="raise tolerance"):
        run.predict(twins)
    assert sl.gradient_descent(twins, Y, start=start, tolerance=1e-5).converged
