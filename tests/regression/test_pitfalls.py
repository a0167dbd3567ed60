"""Inputs on which regression software often goes silently wrong. Figures are R's."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import statlib as sl
from statlib.text import speaking

D = pd.DataFrame(
    {
        "y": [3.1, 4.8, 4.2, 7.9, 8.4, 8.1, 11.7, 12.2],
        "x": [1, 2, 3, 4, 5, 6, 7, 8],
        "z": [12, 7, 15, 9, 14, 20, 11, 16],
        "w": [101, 99, 104, 98, 103, 100, 97, 102],
        "d1": [1, 0, 0, 1, 1, 0, 1, 0],
        "d2": [0, 1, 1, 0, 0, 1, 0, 1],
        "g": list("abbaabab"),
    }
)
FITTERS = [
    sl.ols,
    sl.ridge,
    sl.ridge_cv,
    sl.gradient_descent,
    lambda X, y: sl.RecursiveLeastSquares().update(X, y),
]


def test_dummies_that_add_up_to_the_intercept_are_aliased():
    fit = sl.ols("y ~ x + d1 + d2", D)
    assert_allclose(fit.coef, [0.9554216867469875, 1.3409638554216867, 1.1204819277108444, np.nan])
    assert_allclose(fit.se, [0.7507106035078958, 0.13080587006066785, 0.5994278008975684, np.nan])
    assert (fit.aliased, fit.df_resid) == (["d2"], 5)
    assert fit.sigma == pytest.approx(0.8426578719484116)
    assert "not estimated: d2" in str(fit)
    assert_allclose(fit.predict(D), fit.fitted)
    for ask in (lambda: fit.predict({"x": 1, "d1": 1, "d2": 1}), lambda: fit.f_test("d1 = 0")):
        with pytest.raises(ValueError, match="aliased"):
            ask()
    assert np.isinf(fit.vif[["d1", "d2"]]).all() and fit.vif["x"] < 2
    for other in FITTERS[3:]:
        result = other(D[["x", "d1", "d2"]], D.y)
        assert_allclose(result.coef, fit.coef, rtol=1e-6)
        assert "d2." in str(result)


def test_without_an_intercept_r2_is_uncentred_and_says_so():
    fit = sl.ols("y ~ x - 1", {"y": [10.4, 11.1, 10.7, 12.3, 12.0, 13.2], "x": range(1, 7)})
    assert_allclose([*fit.coef, *fit.se], [2.781318681318682, 0.4948931325604312])
    assert_allclose([fit.r2, fit.adj_r2, fit.f], [0.86333136075, 0.83599763290, 31.584837805])
    assert "No intercept" in str(fit) and "F(1, 5)" in str(fit)


@pytest.mark.parametrize("arguments", [("y ~ x + z", D), (D[["x", "z"]], D.y)])
def test_prediction_matches_columns_by_name(arguments):
    found = sl.ols(*arguments).predict({"z": [10, 18], "x": [2.5, 9]}, interval="prediction")
    assert_allclose(found["fit"], [5.242276004119463, 13.148970133882596])
    assert_allclose(found["lower"], [3.936655561876764, 11.653914657814967])
    assert_allclose(found["upper"], [6.547896446362163, 14.644025609950225])


@pytest.mark.parametrize("fitter", FITTERS)
def test_every_method_reads_tables_alike(fitter):
    fit = fitter(D[["x", "z"]], D.y)
    expected = fit.predict(D[["x", "z"]].to_numpy())
    assert_allclose(fit.predict(D[["z", "w", "x"]]), expected)
    assert_allclose(fit.predict(D[["z", "x"]].iloc[2]), expected[2])
    assert_allclose(pickle.loads(pickle.dumps(fit)).coef["z"], fit.coef[2])
    with pytest.raises(ValueError, match="no column 'z'"):
        fit.predict(D[["x", "w"]])
    with pytest.raises(ValueError, match="different orders"):
        fitter(D[["x", "z"]], D.y[::-1])
    gappy = fitter({"x": [*D.x, None, 3], "z": [*D.z, 1, 2]}, [*D.y, 5, pd.NA])
    assert_allclose(gappy.coef, fit.coef)
    assert gappy.n_dropped == 2 and "2 rows" in str(gappy)
    with speaking("zh"):
        assert "已删去 2 行" in gappy._repr_html_()


def test_vif_needs_no_constant_column():
    for source in (D[["x", "z", "w"]], sl.ols("y ~ x + z + w", D), sl.ols("y ~ x + z + w - 1", D)):
        assert_allclose(sl.vif(source), [1.68258859784, 2.23292244479, 1.74550590652])
    assert_allclose(sl.vif(D[["x"]].assign(one=1)), [1, np.nan])


def test_models_are_compared_in_either_order_and_only_if_nested():
    large, small = sl.ols("y ~ x + z", D), sl.ols("y ~ x", D)
    for result in (sl.compare_models(large, small), sl.compare_models(small, large)):
        assert_allclose([result.statistic, result.p_value], [24.0116172095, 0.00447382197378])
    for other, cause in [
        (sl.ols("y ~ w", D), "not nested"),
        (large, "not nested"),
        (sl.ols("y ~ x", D[1:]), "different rows"),
        (sl.ols("log(y) ~ x", D), "response"),
        (sl.wls("y ~ x", D, "w"), "weights"),
    ]:
        with pytest.raises(ValueError, match=cause):
            sl.compare_models(large, other)


@pytest.mark.parametrize(
    ("formula", "change", "cause"),
    [
        ("y ~ x + x^2", {}, r"I\(x\*\*2\)"),
        ("y ~ log(x - 3)", {}, "in log"),
        ("y ~ nope", {}, "nope.*columns are"),
        ("g ~ x", {}, "one column of numbers"),
        ("y + z ~ x", {}, r"left side as I\(y \+ z\)"),
        ("y - z ~ x", {}, r"left side as I\(y - z\)"),
        ("y ~ x + z - zz", {}, "no column 'zz'"),
        ("y ~ I((x > 3) + (z > 1))", {}, r"1 \* \(a > b\)"),
        ("y x", {}, "y ~ x1"),
        ("y ~ 0", {}, "no terms"),
        ("y ~ x", {"x": list("123-5678")}, "stored as text"),
        ("y ~ x", {"x": pd.date_range("2020", periods=8)}, "dates"),
        ("y ~ x", {"x": pd.date_range("2020", periods=8).date}, "dates"),
        ("y ~ x", {"x": np.inf}, "infinite"),
        ("y ~ x", {"x": np.nan}, "No rows"),
        ("y ~ x + g", {"x": None}, "No rows"),
        ("y ~ x + g", {"g": "a"}, "one level"),
        ("y ~ x", {"y": 0.1}, "constant"),
    ],
)
def test_a_bad_formula_or_column_is_named(formula, change, cause):
    with pytest.raises(ValueError, match=cause):
        sl.ols(formula, D.assign(**change))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda fit: sl.ols([1, 2, 3], [1, 2]), "same number of rows"),
        (lambda fit: sl.ols(D[["x", "g"]], D.y), "'g' must hold real numbers"),
        (lambda fit: sl.ols(D.x * 1e200, D.y), "too large or too small"),
        (lambda fit: sl.ols(D.x, D.y * 1e-200), "too large or too small"),
        (lambda fit: sl.gradient_descent(D.x, D.y * 1e-200), "too large or too small"),
        (lambda fit: sl.wls(D.x, D.y, -D.w), "negative"),
        (lambda fit: sl.wls("y ~ x", D, "w").predict(D, "prediction"), "weights"),
        (lambda fit: sl.gls(D.x, D.y, np.ones((8, 8))), "singular"),
        (lambda fit: sl.gls(D.x, D.y, np.tri(8)), "symmetric"),
        (lambda fit: sl.ridge(D.x, D.y, -1), "0 or more"),
        (lambda fit: sl.box_cox(D.x, D.y - 5), "positive"),
        (lambda fit: sl.shapiro_wilk([0.1] * 7), "constant"),
        (lambda fit: fit.confint(95), "0.95"),
        (lambda fit: fit.predict({"x": [1], "g": ["c"]}), "no level.*c"),
        (lambda fit: fit.predict({"x": ["1"], "g": ["a"]}), "x"),
        (lambda fit: fit.f_test("x = 0, 2*x = 0"), "follows from"),
        (lambda fit: fit.f_test("x*x = 1"), "linear equations"),
        (lambda fit: fit.f_test("nope = 0"), "linear equations"),
        (lambda fit: fit.f_test([0, 1]), "a column for each"),
        (lambda fit: fit.f_test(np.eye(3), [1, 2]), "an entry for each"),
    ],
)
def test_a_bad_argument_is_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call(sl.ols("y ~ x + g", D))


def test_formulas_mean_what_they_mean_in_r():
    big = D.assign(x=D.x * 1000)  # whose sixth power overflows a 64-bit integer
    assert_allclose(sl.ols("y ~ I(x^6)", big).coef, sl.ols(big.x**6.0, D.y).coef)
    named = D.rename(columns={"y": "PM2.5", "x": "风速"}).set_axis([0] * 8)
    assert_allclose(sl.ols("log(PM2.5) ~ 风速", named).coef, sl.ols(D.x, np.log(D.y)).coef)
    unused = D.assign(g=pd.Categorical(D.g, ["none", "b", "a"]))
    assert sl.ols("y ~ g", unused).names == ["Intercept", "g[T.a]"]
    assert sl.ols("y ~ factor(d1)", D).names == ["Intercept", "factor(d1)[T.1]"]
    assert sl.ols("y ~ . - g", D[["y", "x", "g"]]).names == ["Intercept", "x"]
    nullable = D.convert_dtypes()
    nullable.loc[0, "x"] = nullable.loc[1, "g"] = pd.NA
    assert_allclose(sl.ols("y ~ scale(x) + g", nullable).fitted, sl.ols("y ~ x + g", D[2:]).fitted)


def test_an_empty_label_is_missing_and_an_id_is_not_a_factor():
    fit = sl.ols("y ~ g", {"y": D.y, "g": np.array(["", *D.g[1:]])})
    assert (fit.names, fit.n_dropped) == (["Intercept", "g[T.b]"], 1)
    many = {"y": range(3000), "code": range(3000), "name": [f"s{i}" for i in range(3000)]}
    for formula in ("y ~ C(code)", "y ~ name"):
        with pytest.raises(ValueError, match="3000 levels"):
            sl.ols(formula, many)


def test_hypotheses_are_read_as_people_write_them():
    fit = sl.ols("y ~ x + I(x**2) + g", D)
    expected = fit.f_test([[0, 1, 0, 0], [0, 0, 1, 0]]).statistic
    for text in ("x = I(x**2) = 0", ["x", "I(x ** 2)"], "x == 0，x + I(x**2) = 0"):
        assert fit.f_test(text).statistic == pytest.approx(expected)


def test_an_exact_fit_has_no_p_values_made_of_rounding_error():
    for fit in (sl.ols(D.x, 0.1 * D.x), sl.ols(np.random.default_rng(0).random((8, 20)), D.y)):
        assert np.isnan(fit.p_value).all() and fit.r2 == 1 and "exact" in str(fit)
        with pytest.raises(ValueError, match="exact"):
            sl.shapiro_wilk(fit)


def test_a_row_of_leverage_one_has_no_scaled_residual():
    fit = sl.ols(np.c_[D.x, D.x == 8], D.y)
    assert fit.leverage[-1] == 1
    assert np.isnan([fit.external_residuals[-1], fit.cooks_distance[-1]]).all()


def test_rows_of_weight_zero_add_no_degrees_of_freedom():
    fit = sl.wls(D.x, D.y, [0] + [2] * 7)
    assert_allclose(fit.p_value, sl.ols(D.x[1:], D.y[1:]).p_value)
    assert "weight 0" in str(fit)


@pytest.mark.parametrize("fitter", FITTERS)
def test_editing_the_data_afterwards_cannot_change_a_fit(fitter):
    X, y = D[["x", "z"]].to_numpy(float, copy=True), D.y.to_numpy(copy=True)
    fit, untouched = fitter(X, y), fitter(X.copy(), y.copy())
    X[:, 0], y[:] = 0, 0
    for name in {"X", "y"} & set(dir(fit)):
        getattr(fit, name)[:] = 0
    for name in {"coef", "residuals", "fitted", "leverage", "minimum"} & set(dir(fit)):
        assert_allclose(getattr(fit, name), getattr(untouched, name), err_msg=name)


def test_nor_can_editing_a_large_array_or_a_formulas_columns():
    X = np.random.default_rng(0).random((210_000, 20))
    fit = sl.ols(X, X[:, 0] ** 2)
    X[1:2000] = 9
    assert fit.residuals @ fit.residuals == pytest.approx(fit.rss)
    data = {name: D[name].to_numpy(float, copy=True) for name in "yxw"}
    fit, untouched = sl.wls("y ~ x - 1", data, "w"), sl.wls("y ~ x - 1", D, "w")
    for values in data.values():
        values[0] = 50
    assert_allclose(fit.residuals, untouched.residuals)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda fit: sl.ridge("y ~ x", 50.0, data=D), "by name"),
        (lambda fit: sl.ridge_path("y ~ x", [1, 2], data=D), "by name"),
        (lambda fit: sl.ridge_cv("y ~ x", [1, 2], data=D), "by name"),
        (lambda fit: sl.gradient_descent("y ~ x", "momentum", data=D), "by name"),
        (lambda fit: sl.ols(D.x, D.y, data=D), "with a formula"),
        (lambda fit: sl.ridge_cv(D.x, D.y, rng=1), "rng has no effect"),
        (lambda fit: sl.gradient_descent(D.x, D.y, rng=1), "rng has no effect"),
        (lambda fit: sl.gradient_descent(D.x, D.y, "batch", decay=1), "decay has no effect"),
        (lambda fit: sl.box_cox(fit, D.z), "y has no effect"),
        (lambda fit: sl.box_cox(fit, data=D), "data has no effect"),
        (lambda fit: fit.predict(D, level=0.9), "level has no effect"),
        (lambda fit: fit.predict(D, weights=D.w), "weights has no effect"),
        (lambda fit: fit.robust(lags=2), "lags has no effect"),
        (lambda fit: fit.f_test("x = 1", 2), "not both"),
    ],
)
def test_no_argument_is_ignored(call, cause):
    with pytest.raises(ValueError, match=cause):
        call(sl.ols("y ~ x", D))


@pytest.mark.parametrize("scale", [1e-70, 1e70])
def test_checks_of_a_fit_do_not_depend_on_units(scale):
    fit, scaled = sl.ols(D.x, D.y), sl.ols(D.x, D.y * scale)
    for test in (sl.jarque_bera, sl.shapiro_wilk, sl.breusch_pagan, sl.breusch_godfrey):
        assert test(scaled).statistic == pytest.approx(test(fit).statistic)
    for test in (sl.jarque_bera, sl.shapiro_wilk):
        assert test(D.y * scale**4).statistic == pytest.approx(test(D.y).statistic)


def test_the_response_is_no_predictor():
    with pytest.raises(ValueError, match="y is on both sides"):
        sl.ols("y ~ x + y", {"x": [1, 2, 3, 4], "y": [1, 3, 2, 6]})
