"""Labels are matched or refused, exact numbers stay exact, and no argument is ignored."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import statlib as sl

X, Y = np.array([5.1, 4.9, 6.2, 5.8, 6.0, 5.5]), np.array([4.1, 4.4, 5.0, 4.8, 5.6, 4.7])
LONG = pd.DataFrame({"y": [*Y, *X], "g": list("bbbbbbaaaaaa"), "h": list("uvw") * 4})
PAIRED = [lambda x, y: sl.t_test(x, y, paired=True), sl.sign_test, sl.signed_rank_test]
BIG = 1_700_000_000_000_000


@pytest.mark.parametrize("test", PAIRED)
def test_pairs_are_matched_by_label(test):
    x, y = pd.Series(X, list("abcdef")), pd.Series(Y + [2, 0, 0, 0, 0, 0], list("abcdef"))
    assert test(x, y[::-1]).statistic == test(x.to_numpy(), y.to_numpy()).statistic
    with pytest.raises(ValueError, match="labels differ"):
        test(x[1:], y[:-1])


def test_counts_are_matched_by_label():
    x, n = pd.Series({"a": 30, "b": 10}), pd.Series({"b": 50, "a": 100})
    expected = stats.chi2_contingency([[30, 70], [10, 40]], correction=False).pvalue
    assert sl.proportion_test(x, n).p_value == pytest.approx(expected)
    assert sl.proportion_test(x.to_frame().T, n.to_frame().T).p_value == pytest.approx([expected])
    assert_allclose(sl.proportion_test(x, n, pd.Series({"b": 0.2, "a": 0.3})).p_value, 1)


@pytest.mark.parametrize("formula", ["y ~ g", "log(y) ~ g", "y ~ g + h", "y ~ g + I(x)"])
def test_a_dict_of_series_is_matched_by_label(formula):
    data = LONG.assign(x=np.arange(12) ** 2).set_axis(list("abcdefghijkl"))
    shuffled = dict(data.items()) | {"y": data["y"][::-1]}
    assert_allclose(sl.anova(formula, shuffled).f, sl.anova(formula, data).f)


def test_options_for_each_group_go_by_name():
    z = sl.z_test("y ~ g", LONG, sigma=pd.Series({"b": 1, "a": 2}))
    assert z.se == pytest.approx((5 / 6) ** 0.5)
    shorter = sl.z_test("y ~ g", LONG[1:], sigma={"b": 1, "a": 2})
    assert shorter.se == pytest.approx((4 / 6 + 1 / 5) ** 0.5)
    for groups in pd.Series({2: Y, 1: X}), {2.0: Y, 1.0: X}:
        result = sl.contrast(groups, weights=pd.Series({1.0: 1, 2.0: -1}))
        assert result.estimate == pytest.approx(X.mean() - Y.mean())


@pytest.mark.parametrize(
    "call",
    [
        lambda a, b: sl.t_test(sl.Summary(9, a, b)),
        lambda a, b: sl.t_test(sl.Summary(9, a, 1), sl.Summary(9, b, 1)),
        lambda a, b: sl.t_test(sl.Summary(9, a, 1), mu=b),
        lambda a, b: sl.anova([sl.Summary(9, a, 1), sl.Summary(9, b, 1)]),
        lambda a, b: sl.proportion_test((a, b), (9, 9)),
        lambda a, b: sl.power(a, b),
    ],
)
def test_series_that_list_many_tests_must_agree(call):
    values = pd.Series({"p": 2, "q": 3, "r": 4})
    call(values, values)
    with pytest.raises(ValueError, match="different orders"):
        call(values, values[::-1])


@pytest.mark.parametrize("step", [1, 10])
def test_whole_numbers_are_not_rounding_error(step):
    d, e, base = step * np.array([1, 2, 3, 4, 5, 6, 7, 9]), np.arange(8) % 3, np.full(8, BIG)
    assert sl.sign_test(BIG + d, base).p_value == pytest.approx(2 / 2**8)
    data = {"g": [1, 2] * 4, "h": [1] * 4 + [2] * 4}
    for call in (
        lambda c: sl.sign_test(c + d, mu=c + 2.5),
        lambda c: sl.signed_rank_test(c + d, c + e),
        lambda c: sl.rank_sum_test(c + d, c + e, mu=1),
        lambda c: sl.t_test(c + d, c + e, paired=True),
        lambda c: sl.t_test(c + d, c + e),
        lambda c: sl.variance_test(c + d, c + e),
        lambda c: sl.anova([c + d, c + e]),
        lambda c: sl.levene_test([c + d, c + e]),
        lambda c: sl.anova("y ~ g + h", data | {"y": c + d}),
    ):
        assert_allclose(call(BIG).statistic, call(0).statistic, rtol=1e-12)


def test_ages_need_a_choice_between_factor_and_slope():
    data = {"age": np.tile(np.arange(20, 33), 2), "y": np.sin(np.arange(26)), "g": [0, 1] * 13}
    for formula in "y ~ age", "y ~ g + age":
        with pytest.raises(ValueError, match=r"C\(age\).*I\(age\)"):
            sl.anova(formula, data)
    assert [sl.anova(f"y ~ {f}(age)", data).df[0] for f in "CI"] == [12, 1]
    assert sl.anova("y ~ age", data | {"age": np.minimum(data["age"], 31)}).df[0] == 11
    assert sl.kruskal_wallis_test("y ~ age", data).df == 12  # here it can only be a factor


@pytest.mark.parametrize("runs", [1, 2, 3])
@pytest.mark.parametrize("p", [0.3, 0.5])
def test_a_simulation_of_any_length_tests_each_count(runs, p):
    x = np.array([4, 9, 12])[:runs]
    for n in 20, np.full(runs, 20):
        result = sl.proportion_test(x, n, p, exact=True)
        assert_allclose(result.p_value, [stats.binomtest(k, 20, p).pvalue for k in x])


@pytest.mark.parametrize(
    ("test", "options"),
    [(sl.t_test, {}), (sl.rank_sum_test, {}), (sl.variance_test, {}), (sl.z_test, {"sigma": 1})],
)
def test_two_samples_from_a_formula(test, options):
    data = pd.concat([LONG, pd.DataFrame({"y": [np.nan, 1], "g": ["a", None]})])
    expected = test(X, Y, **options)
    for result in test("y ~ g", data, **options), test("y ~ g", data=data, **options):
        assert_allclose([result.p_value, *result.interval], [expected.p_value, *expected.interval])
        assert result.n_dropped == 2 and "First group: a; second: b" in repr(result)


def test_two_proportions_from_a_formula():
    result = sl.proportion_test("y ~ g", LONG.assign(y=LONG["y"] > 5), exact=True)
    assert result.p_value == pytest.approx(stats.fisher_exact([[5, 1], [1, 5]]).pvalue)


def test_names_that_are_not_python():
    data = LONG.assign(x=np.arange(12) ** 0.5)
    odd = data.set_axis(["气温(℃)", "class", "wind speed", "PM2.5"], axis=1)
    result = sl.anova("log(气温(℃)) ～ C(class) * wind speed ＋ log(PM2.5 + 1)", odd, type=3)
    assert_allclose(result.f, sl.anova("log(y) ~ g * h + log(x + 1)", data, type=3).f)


@pytest.mark.parametrize(
    "call",
    [
        lambda x, counts, mu: sl.t_test(x, mu=mu),
        lambda x, counts, mu: sl.z_test(x, mu=mu, sigma=1),
        lambda x, counts, mu: sl.variance_test(x, variance=mu),
        lambda x, counts, mu: sl.t_test(sl.Summary(counts, mu, mu)),
        lambda x, counts, mu: sl.sign_test(x),
        lambda x, counts, mu: sl.signed_rank_test(x),
        lambda x, counts, mu: sl.rank_sum_test(x, Y),
        lambda x, counts, mu: sl.proportion_test(counts, 20, mu, exact=True),
        lambda x, counts, mu: sl.proportion_test((counts, counts + 1), 20, exact=True),
    ],
)
def test_no_field_follows_later_edits(call):
    given = np.array([X, Y, X - Y]), np.array([3.0, 5, 8]), np.array([0.2, 0.3, 0.4])
    expected, result = call(*map(np.copy, given)), call(*given)
    for array in given:
        array *= 2
    for field in "statistic", "p_value", "estimate", "interval", "effect_size", "null_value":
        np.testing.assert_array_equal(getattr(result, field), getattr(expected, field))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: sl.t_test(X, equal_var=True), "two independent"),
        (lambda: sl.t_test(X, Y, paired=True, equal_var=True), "two independent"),
        (lambda: sl.t_test(X, Y, equal_var=True, conservative=True), "one at a time"),
        (lambda: sl.t_test(X, Y, data=LONG), "goes with a formula"),
        (lambda: sl.t_test("y ~ g", 5, data=LONG), "once"),
        (lambda: sl.t_test("y ~ g"), "once"),
        (lambda: sl.anova("y ~ g * h", LONG[:0]), "No row"),
        (lambda: sl.t_test("y ~ h", LONG), "3 groups"),
        (lambda: sl.t_test("y ~ g", LONG, paired=True), "which rows are pairs"),
        (lambda: sl.sign_test("y ~ g", LONG), "which rows are pairs"),
        (lambda: sl.t_test([2**60, 2**60 + 1, 2**60 + 5]), "baseline"),
        (lambda: sl.t_test(X, np.array([1, 2, np.inf, 4, 5, 6]), paired=True), "infinite"),
        (lambda: sl.rank_sum_test(X), "both x and y"),
        (lambda: sl.rank_sum_test(X, Y, exact=True, correct=False), "cannot go with"),
        (lambda: sl.variance_test(X, Y, variance=1), "ratio="),
        (lambda: sl.proportion_test(np.array([4, 9]), 20), "simulation"),
        (lambda: sl.proportion_test((4, 9), (20, 20), p=0.5), "leave out p"),
        (lambda: sl.proportion_test(4), "n is missing"),
        (lambda: sl.proportion_test("y ~ g", LONG), "0 or 1"),
        (lambda: sl.anova(sl.ols("y ~ g", LONG).robust()), "robust"),
        (lambda: sl.regression_table(sl.ols("y ~ g", LONG).robust()), "robust"),
        (lambda: sl.anova("y ~ g * C(h == 'u')", LONG, type=3), "sum to zero"),
        (lambda: sl.contrast([X, Y], weights=pd.Series([1, -1])), "name"),
    ],
)
def test_what_cannot_be_honoured_is_refused(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
