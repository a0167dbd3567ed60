"""Agreement with R, whose answers reference.R stores."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import statlib as sl

R = json.loads(Path(__file__).with_name("reference.json").read_text(encoding="utf-8"))
DATA, NEW = pd.DataFrame(R["data"]), pd.DataFrame(R["new"])


@pytest.mark.parametrize("case", R["fits"], ids=lambda case: case["formula"])
def test_lm(case):
    weights = "w" if case["weighted"] else None
    fit = sl.ols(case["formula"], DATA[: case["rows"]], weights=weights)
    for name, expected in case["attributes"].items():
        found = np.atleast_1d(getattr(fit, name))[: np.size(expected)]
        assert_allclose(found, expected, rtol=1e-8, atol=1e-14, err_msg=name)
    assert_allclose(fit.confint(0.9), case["confint"], rtol=1e-9)
    assert_allclose(fit.robust().se, case["hc3"], rtol=1e-9)
    for interval in ("confidence", "prediction"):
        assert_allclose(fit.predict(NEW, interval, weights=weights), case[interval], rtol=1e-9)


@pytest.mark.parametrize("case", R["checks"], ids=lambda case: case["rows"])
def test_tests(case):
    data = DATA[: case["rows"]]
    fit = sl.ols("y ~ x + z + g", data)
    closed = sl.ols("y ~ x + z + g", data[fit.design.used])  # R closes the gap of a dropped row
    results = {
        "shapiro_wilk": sl.shapiro_wilk(fit),
        "breusch_pagan": sl.breusch_pagan(fit),
        "durbin_watson": sl.durbin_watson(closed),
        "breusch_godfrey": sl.breusch_godfrey(closed, lags=3),
        "hypothesis": fit.f_test("x = 2, g[T.b] - 2*g[T.c] = 1"),
        "nested": sl.compare_models(sl.ols("y ~ z - 1", data), fit),
    }
    for name, result in results.items():
        assert_allclose([result.statistic, result.p_value], case[name], rtol=1e-6, err_msg=name)
        assert result.n_dropped == (name not in ("durbin_watson", "breusch_godfrey"))
    power = sl.box_cox(fit)
    assert_allclose([power.power, *power.interval], case["box_cox"], atol=1.1e-4)


@pytest.mark.parametrize(("n", "w", "p"), R["shapiro"])
def test_shapiro_wilk_at_each_change_of_formula(n, w, p):
    result = sl.shapiro_wilk(DATA.y[:n])
    assert_allclose([result.statistic, result.p_value], [w, p], rtol=1e-7)


def test_gls():
    lag = abs(np.subtract.outer(range(130), range(130)))
    fit = sl.gls("y ~ x + g", DATA, cov=0.6**lag)
    for name, expected in R["gls"].items():
        assert_allclose(getattr(fit, name), expected, rtol=1e-9)
    assert_allclose(fit.fitted, fit.X @ fit.coef)


def test_ridge():
    assert_allclose(sl.ridge_path("y ~ x + z + g", DATA, [0, 1, 50]).coef, R["ridge"], rtol=1e-9)
    assert_allclose(sl.ridge("y ~ x + z + g", DATA).coef, R["ridge"][1], rtol=1e-9)
