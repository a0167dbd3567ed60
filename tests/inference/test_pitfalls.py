"""Inputs on which libraries have misled their users, and the others of each kind."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import statlib as sl

PITFALLS = json.loads((Path(__file__).parent / "from_r/pitfalls.json").read_text("utf-8"))
CODES = PITFALLS["anova_one_way"]["input"]
X, Y = [5.1, 4.9, 6.2, 5.8, 6.0, 5.5], [4.1, 4.4, 5.0, 4.8, 5.3, 4.7]


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("anova_two_way_type1", "y ~ a * b"),
        ("anova_two_way_additive", "y ~ a + b"),
        ("anova_one_way", "y ~ g"),
        ("anova_one_way", "y ~ C(g)"),
    ],
)
@pytest.mark.parametrize("kind", [dict, pd.DataFrame])
def test_anova_tables(name, formula, kind):
    data, expected = PITFALLS[name]["input"], PITFALLS[name]["expected"]
    table = sl.anova(formula, kind(data), type=1).table
    for ours, theirs in {"df": "df", "sum_sq": "ss", "f": "F", "p_value": "p"}.items():
        assert_allclose(table[ours], np.array(expected[theirs], float), rtol=1e-10)
    assert table["sum_sq"].sum() == pytest.approx(len(data["y"]) * np.var(data["y"]))


def test_empty_cells_are_named_and_type_3_is_refused():
    data = PITFALLS["anova_two_way_type1"]["input"]
    assert "degrees of freedom from a:b" in repr(sl.anova("y ~ a * b", data))
    with pytest.raises(ValueError, match="Empty cells.*a:b"):
        sl.anova("y ~ a * b", data, type=3)


def test_a_copied_factor_is_aliased():
    result = sl.anova("y ~ g + h", CODES | {"h": CODES["g"]}, type=1)
    assert result.table["df"].tolist() == [2, 0, 6]
    assert np.isnan(result.p_value["h"]) and "from h" in repr(result)


def test_one_value_per_cell_points_to_the_additive_model():
    with pytest.raises(ValueError, match=r"y ~ a \+ b"):
        sl.anova("y ~ a * b", PITFALLS["anova_two_way_additive"]["input"])


@pytest.mark.parametrize("kind", [float, "Int64", "category", object, str, "string"])
@pytest.mark.parametrize("scale", [1, 2])
def test_codes_of_any_type_are_factors(kind, scale):
    data = pd.DataFrame(CODES)
    data["g"] = (data["g"] * scale).astype(kind)
    assert sl.anova("y ~ g", data).f == pytest.approx(60.98406374501975)
    assert len(sl.pairwise(data.groupby("g")["y"]).table) == 3
    assert sl.kruskal_wallis_test("y ~ g", data).df == 2


def test_doses_are_factors_and_a_slope_can_be_asked_for():
    data = CODES | {"dose": np.array(CODES["g"]) / 2}
    assert sl.anova("y ~ dose", data).table["df"]["dose"] == 2
    assert "I(dose)" in repr(sl.anova("y ~ dose", data))
    assert sl.anova("y ~ I(dose)", data).f == pytest.approx(sl.ols("y ~ dose", data).f)


def test_levels_keep_their_order_and_unused_ones_go():
    dose = pd.Categorical(np.repeat(["low", "mid", "high"], 3), ["none", "low", "mid", "high"])
    pairs = sl.pairwise("体重 (kg) ~ dose", {"体重 (kg)": CODES["y"], "dose": dose}).pairs
    assert pairs == ["mid - low", "high - low", "high - mid"]


@pytest.mark.parametrize("value", [0, 0.1, 1e9 + 0.1])
@pytest.mark.parametrize(
    "test",
    [
        lambda x, y: sl.t_test(x),
        lambda x, y: sl.t_test(x, y),
        lambda x, y: sl.t_test(x, y, equal_var=True),
        lambda x, y: sl.variance_test(x),
        lambda x, y: sl.variance_test(X, y),
        lambda x, y: sl.sign_test(x, x),
        lambda x, y: sl.signed_rank_test(x, mu=y[0]),
        lambda x, y: sl.rank_sum_test(x, y),
        lambda x, y: sl.kruskal_wallis_test([x, y]),
        lambda x, y: sl.anova([x, y]),
        lambda x, y: sl.welch_anova([X, y]),
        lambda x, y: sl.levene_test([x, y]),
        lambda x, y: sl.pairwise([x, y]),
        lambda x, y: sl.anova("y ~ a * b", {"y": x + y, "a": [1, 2] * 5, "b": [1] * 5 + [2] * 5}),
        lambda x, y: sl.anova("y ~ a + I(b)", {"y": x + y, "a": [1, 2] * 5, "b": range(10)}),
        lambda x, y: sl.proportion_test((0, 0), (7, 3)),
    ],
)
def test_constant_data_are_refused(test, value):
    with pytest.raises(ValueError, match="constant"):
        test([value] * 7, [value] * 3)


def test_variation_made_of_rounding_error_is_constant():
    with pytest.raises(ValueError, match="constant"):
        sl.t_test([0.1 + 0.2, 0.3, 0.3])
    with pytest.raises(ValueError, match="constant"):
        sl.t_test([1.1, 20.1, 3000.1], [1, 20, 3000], paired=True)


def test_one_constant_row_does_not_stop_a_simulation():
    x, y = np.array([X, [1.0] * 6]), np.array([Y, [1.0] * 6])
    for result in (
        sl.t_test(x, y),
        sl.rank_sum_test(x, y),
        sl.signed_rank_test(x, y),
        sl.sign_test(x, y),
        sl.welch_anova([x, y]),
        sl.rank_sum_test(x, y, exact=True),
    ):
        assert np.isnan(result.p_value).tolist() == [False, True]
        assert "1 of them" in repr(result)


def test_ties_enter_the_rank_sum_variance():
    case = PITFALLS["rank_sum"]
    r = sl.rank_sum_test(**case["input"])
    assert_allclose([r.statistic, r.p_value], list(case["expected"].values()))


def test_rounding_error_breaks_no_tie_even_beside_an_outlier():
    before, after = np.array([3, 4, 1003, 11, 7, 9, 1e15]), np.array([1, 6, 1001, 8, 4, 8, 0])
    for test in sl.signed_rank_test, sl.sign_test:
        whole, tenths = test(before, after, mu=1), test(before / 10, after / 10, mu=0.1)
        assert (tenths.statistic, tenths.p_value) == (whole.statistic, whole.p_value)
    assert sl.signed_rank_test(before, after, mu=1).statistic == 1.5 * 2 + 3.5 * 2 + 6


def test_a_proportion_is_tested_with_its_null_variance():
    r = sl.proportion_test(9, 40, 0.4)
    z, p, interval = PITFALLS["proportion_test"]["expected"].values()
    assert_allclose([r.statistic, r.p_value, *r.interval], [z, p, *interval])


def test_small_integer_types_do_not_overflow():
    x, n = np.array([100, 120], np.uint8), np.array([200, 250], np.uint8)
    assert sl.proportion_test(x, n).p_value == sl.proportion_test((100, 120), (200, 250)).p_value


def test_a_large_offset_costs_no_digits():
    groups = np.array([[1, 2, 3, 5], [2, 4, 6, 9], [7, 8, 8, 11.0]])
    data = {"a": np.repeat([1, 2, 3], 4), "b": [1, 2] * 6}
    for method in sl.anova, sl.welch_anova:
        assert method(groups + 2**40).statistic == pytest.approx(method(groups).statistic, 1e-13)
    for formula in "y ~ a", "y ~ a * b":
        far, near = (sl.anova(formula, data | {"y": groups.ravel() + c}).f for c in (2**40, 0))
        assert_allclose(far, near, rtol=1e-13)


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA])
def test_missing_values_are_dropped_and_counted(gap):
    for test in (
        sl.t_test,
        sl.variance_test,
        sl.rank_sum_test,
        sl.sign_test,
        sl.signed_rank_test,
        lambda x, y: sl.t_test(x, y, paired=True),
        lambda x, y: sl.z_test(x, y, sigma=1),
        lambda x, y: sl.anova([x, y]),
        lambda x, y: sl.levene_test([x, y]),
        lambda x, y: sl.kruskal_wallis_test([x, y]),
    ):
        result = test([gap, *X], [gap, *Y])
        assert result.p_value == pytest.approx(test(X, Y).p_value)
        assert result.n_dropped in (1, 2) and "dropped" in repr(result)
    data = {"y": [*CODES["y"], gap, 5], "g": [*CODES["g"], 1, gap]}
    assert sl.anova("y ~ g", data).f == pytest.approx(60.98406374501975)
    assert sl.pairwise("y ~ g", data).n_dropped == 2
    assert sl.pairwise("y ~ g", data).pairs[0] == "2 - 1"


@pytest.mark.parametrize("kind", [list, np.array, pd.Series, pd.Categorical])
def test_a_blank_label_is_missing(kind):
    result = sl.anova("y ~ g", {"y": [*CODES["y"], 5], "g": kind([*"aaabbbccc", ""])})
    assert (result.f, result.n_dropped) == (pytest.approx(60.98406374501975), 1)


def test_long_sums_keep_their_digits():
    y = np.add.outer([0.25, 0.5, 0.75], np.tile([-0.1, 0.1], 10_000))
    data = {"y": y.ravel(), "g": np.repeat([1, 2, 3], 20_000)}
    assert sl.anova("y ~ g", data).rss == pytest.approx(600, rel=1e-13, abs=0)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: sl.t_test([]), "empty"),
        (lambda: sl.t_test([1]), "at least 2"),
        (lambda: sl.t_test(np.array([np.nan] * 3)), "at least 2"),
        (lambda: sl.t_test(np.array([1, np.inf, 2])), "infinite"),
        (lambda: sl.t_test(np.array([np.inf, 1, 2])), "infinite"),
        (lambda: sl.t_test(["a", "b"]), "real numbers"),
        (lambda: sl.t_test(X, 5), "mu="),
        (lambda: sl.t_test(X, Y[1:], paired=True), "same length"),
        (lambda: sl.t_test(X, paired=True), "both x and y"),
        (lambda: sl.t_test(pd.Series(X), pd.Series(Y)[::-1], paired=True), "order"),
        (lambda: sl.t_test(pd.DataFrame({"x": X, "y": Y})), "one column"),
        (lambda: sl.t_test([X] * 2, [Y] * 3), "numbers of rows"),
        (lambda: sl.t_test(X, level=95), "0.95"),
        (lambda: sl.t_test(X, alternative="larger"), "'greater'"),
        (lambda: sl.t_test(sl.Summary(n=5, mean=1)), "sd is missing"),
        (lambda: sl.Summary(6.5, 0.8, 19), "order"),
        (lambda: sl.z_test(X, sigma=0), "positive"),
        (lambda: sl.variance_test(X, Y, variance=2), "ratio="),
        (lambda: sl.proportion_test(0.12, 200), "counts"),
        (lambda: sl.proportion_test(200, 24), "counts"),
        (lambda: sl.proportion_test((1, 2), (9, 9), p=0.3), "leave out p"),
        (lambda: sl.sign_test(sl.Summary(5, 1, 1)), "observations themselves"),
        (lambda: sl.rank_sum_test(range(200), range(200), exact=True), "10,000"),
        (lambda: sl.anova({"a": X, "b": []}), "'b' is empty"),
        (lambda: sl.anova(X, Y), "one list"),
        (lambda: sl.anova("y ~ g", CODES | {"y": [None] * 3 + X}), "'1'.*empty"),
        (lambda: sl.anova("y ~ g", CODES | {"g": [1] * 9}), "one level"),
        (lambda: sl.anova("y ~ g", CODES | {"g": range(9)}), "one value"),
        (lambda: sl.anova("y ~ group", CODES), "columns are"),
        (lambda: sl.anova("y ~ g - 1", CODES), "intercept"),
        (lambda: sl.anova("y ~ y", CODES), "both sides"),
        (lambda: sl.pairwise("y ~ I(g)", CODES), "needs groups"),
        (lambda: sl.contrast("y ~ g", CODES, weights=[1, 1, -1]), "sum to zero"),
        (lambda: sl.anova("y ~ C(a) + C(b)", dict.fromkeys("yab", np.arange(2500))), "limits"),
        (lambda: sl.sign_test(X, mu=Y), "one number"),
        (lambda: sl.sample_size(0), "large enough"),
        (lambda: sl.sample_size(0.5, alternative="less"), "against the alternative"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        call()
