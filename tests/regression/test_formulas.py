"""Formulas as people type them, and what their terms mean for new rows."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import statlib as sl

D = pd.DataFrame(
    {
        "y": [3.1, 4.8, 4.2, 7.9, 8.4, 8.1, 11.7, 12.2],
        "x": [3, 2, 1, 4, 9, 6, 7, 5],
        "z": [12, 7, 15, 9, 14, 20, 11, 16],
        "g": list("abbaabab"),
        "day": pd.date_range("2020", periods=8),
    }
)
NAMES = [
    "wind speed",
    "气温(℃)",
    "气温（℃）",
    "PM2.5",
    "class",
    "scale",
    "C",
    "µg/m³",
    "3rd",
    "x 2",
]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("quote", ["", "`"])
def test_a_column_may_have_any_name(name, quote):
    data, typed = D.rename(columns={"z": name}), quote + name + quote
    fit = sl.ols(f"y ~ {typed} + x:center(log({typed}))", data)
    expected = sl.ols(np.c_[D.z, D.x * (np.log(D.z) - np.log(D.z).mean())], D.y)
    assert_allclose(fit.coef, expected.coef)
    assert_allclose(fit.predict(data[:2]), expected.fitted[:2])
    assert fit.names[1] == name and name in fit.names[2]
    assert fit.f_test(f"{typed} = 0").p_value == pytest.approx(expected.p_value[1])
    assert sl.ols(f"log({typed}) ~ .", data[[name, "x"]]).names == ["Intercept", "x"]


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.text("ab1 .+-*:()~（℃温_'", min_size=1, max_size=6))
def test_backticks_reach_every_column(name):
    fit = sl.ols(f"y ~ `{name}` + I(`{name}`^2)", {"y": D.y, name: D.x})
    assert_allclose(fit.coef, sl.ols(np.c_[D.x, D.x**2], D.y).coef)


def test_a_name_that_is_also_an_expression_needs_backticks():
    data = D.assign(**{"x+z": D.x + D.z, "1": D.x})
    assert sl.ols("y ~ 1 + x+z", data).names == ["Intercept", "x", "z"]
    for quoted in ("`x+z`", "Q('x+z')"):
        assert sl.ols(f"y ~ {quoted}", data).names == ["Intercept", "x+z"]
    with pytest.raises(ValueError, match="backticks"):
        sl.ols("y ~ x z", data)


def test_keywords_and_full_width_signs():
    fit = sl.ols("y ～ x ＋ C（class）　－ １", D.rename(columns={"g": "class"}))
    assert fit.names == ["x", "C(class)[a]", "C(class)[b]"]
    assert_allclose(fit.coef, sl.ols(np.c_[D.x, D.g == "a", D.g == "b"], D.y, intercept=False).coef)


def test_a_formula_with_one_variable_predicts_from_its_values():
    fit = sl.ols("y ~ x + I(x**2)", D)
    for new in (60, [60], [[60]], pd.Series([60]), pd.Series([60], name="x"), pd.Series({"x": 60})):
        assert_allclose(fit.predict(new), [fit.coef @ [1, 60, 3600]])
    with pytest.raises(ValueError, match="no column 'x'"):
        fit.predict(D.z)


@pytest.mark.parametrize(
    "term",
    [
        "I(x - np.mean(x))",
        "I((x - np.min(x)) / np.std(x, ddof=1))",
        "I(x > np.median(x))",
        "np.minimum(x, np.quantile(x, 0.7))",
        "scale(x):g",
        "poly(x, 2)",
        "bs(x, df=4)",
        "I((x - 5).abs())",
        "I(day.dt.day)",
        "np.where(g == 'a', x, 0)",
        "np.mean([x, z], axis=0)",
        "C(x > 4) + C(g, contr.sum)",
    ],
)
def test_a_fitted_row_is_predicted_as_it_was_fitted(term):
    fit = pickle.loads(pickle.dumps(sl.ols(f"y ~ {term}", D)))
    assert_allclose(fit.predict(D[3:5]), fit.fitted[3:5])


@pytest.mark.parametrize(
    "term",
    [
        "I(x - x.mean())",
        "I(x / x.std())",
        "I(x > x.median())",
        "np.cumsum(x)",
        "I(x.rank())",
        "I(x.diff())",
        "I(x - x.groupby(g).transform('mean'))",
        "I((day - day.min()).dt.days)",
    ],
)
def test_a_term_that_depends_on_other_rows_is_fitted_but_not_predicted(term):
    fit = sl.ols(f"y ~ {term}", D)
    assert_allclose(fit.predict(), fit.fitted)
    with pytest.raises(ValueError, match="depends on other rows"):
        fit.predict(D[3:5])


def test_a_lag_looks_back_among_the_new_rows():
    fit = sl.ols("y ~ lag(x)", D)
    assert_allclose(fit.predict(D[3:6]), [np.nan, *fit.fitted[3:5]])


GAPPY = D.assign(x=D.x.mask(D.index == 4), g=D.g.mask(D.index == 2))


@pytest.mark.parametrize(
    ("term", "dropped"),
    [
        ("I(x > 3)", [4]),
        ("C(x > 3)", [4]),
        ("np.where(g == 'a', z, 0)", [2]),
        ("I(1 * (x > 3) + (z > 11))", [4]),
        ("I(x.isin([1, 2]))", [4]),
        ("lag(x)", [0, 5]),
        ("I(lag(x) > 3)", [0, 5]),
        ("I(x.fillna(0) > 3)", []),
        ("np.where(np.isnan(x), 0, x)", []),
        ("I(x.isna())", []),
    ],
)
def test_a_condition_on_a_missing_value_is_missing(term, dropped):
    fit = sl.ols(f"y ~ {term}", GAPPY)
    assert np.flatnonzero(~fit.design.used).tolist() == dropped
    assert np.flatnonzero(np.isnan(fit.predict(GAPPY))).tolist() == dropped


def test_the_second_argument_of_log_is_its_base():
    slope = np.polyfit(np.log10(D.z), D.y, 1)[0]
    assert_allclose(sl.ols("y ~ log(z, 10)", D).coef[1], slope)
    assert_allclose(sl.ols("y ~ log(z, b)", D.assign(b=10.0)).coef[1], slope)
