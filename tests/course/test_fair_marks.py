"""Right, wrong or held: the habits of real students against the marks that are fair."""

from decimal import ROUND_HALF_EVEN, ROUND_HALF_UP, Context, Decimal

import numpy as np
import pytest
from coursework import SETUP, graded, hidden, judged, notebook, over_the_wire, run
from hypothesis import given, settings
from hypothesis import strategies as st

from statlib.course import AssignmentError
from statlib.course.answers.capture import capture
from statlib.course.answers.records import Question
from statlib.course.answers.values import encode
from statlib.course.handout.copies import copy_for_marks
from statlib.course.marking.form import form_fault
from statlib.course.marking.held import title
from statlib.course.marking.mark import mark
from statlib.course.notebook.cells import code_cells
from statlib.course.solution.keys import make_key
from statlib.course.solution.runs import solve

quick = settings(derandomize=True, deadline=None, max_examples=80)
SCALES = st.builds(lambda m, e: m * 10.0**e, st.floats(1.001, 9.99), st.integers(-30, 9))
PRELUDES = {
    "pd.": "import pandas as pd; d = pd.Series([1, 1, 2, 2, 2, 3, 3, 3, 3])",
    "sp.": "import sympy as sp; t = sp.Symbol('t'); n, k = sp.symbols('n k', integer=True)",
    "normal.s": "from statlib.distributions import Normal; normal = Normal()",
    "normal.c": "from statlib.distributions import Normal; normal = Normal()",
    "math.": "import math",
    "stats.": "from scipy import stats",
    "sl.": "import statlib as sl",
    "z": "z = np.random.default_rng(0).normal(5e6, 1e6, 1000)",
    "X": "r = np.random.default_rng(1); X = np.c_[np.ones(500), r.normal(1000, 90, 500)]\n"
    "y = X @ [3, 2] + r.normal(0, 50, 500); e = y - X @ np.linalg.lstsq(X, y)[0]",
}
ANOVA = "{'SSB': 12, 'SSW': 30, 'F': 2.4}"
LONG = "pd.DataFrame({'fit': np.arange(40) * 1.37, 'leverage': np.arange(40) / 999})"
FRAME = "pd.DataFrame({'df': [2, 9], 'ss': [12.5, 30.5]}, index=['Between', 'Within'])"
YEARS = "pd.DataFrame({'year': [2020, 2021], 'mean': [3.5, 4.5]})"
COLUMN = "pd.DataFrame({'mean': [3.5, 4.25]}, index=['a', 'b'])"
CHI = "stats.chi2_contingency([[36, 12], [16, 16]])"
LINE = "stats.linregress([1, 2, 3, 5], [2, 3, 7, 8])"
DENSITY = "sp.exp(-(t - 170)**2 / 72) / sp.sqrt(72 * sp.pi)"


def marked(right, answer, arguments=""):
    before = "\n".join(code for sign, code in PRELUDES.items() if sign in right + answer)
    return judged(right, answer, arguments, before)


def direct(right, answer, **options):
    key = make_key(Question("a", **options), right, np.random.default_rng(0))
    return mark(key, encode(answer))


@quick
@given(SCALES, st.integers(3, 12), st.sampled_from([ROUND_HALF_EVEN, ROUND_HALF_UP]), st.booleans())
def test_every_correct_rounding_is_right(size, digits, rule, negative):
    value = (-size if negative else size) * np.pi / 3
    rounded = Context(digits, rule).create_decimal(Decimal(value))
    assert direct(value, float(rounded)).status == "right"
    assert direct(value, str(rounded)).status == "right"


@quick
@given(SCALES, st.floats(1e-5, 3), st.booleans())
def test_a_wrong_value_is_never_right_and_rounding_is_not_blamed(value, error, below):
    outcome = direct(value, value / (1 + error * np.e) if below else value * (1 + error * np.e))
    assert outcome.status != "right" or value < 1e-9 and error < 0.01  # as exact as 1 - cdf
    assert "round" not in outcome.message
    assert outcome.points == 0 or error < 0.01 or value < 1e-6


@quick
@given(SCALES.filter(lambda value: value > 1e-9), st.integers(3, 5), st.sampled_from([-1, 1]))
def test_a_wrong_last_digit_is_not_right(size, digits, step):
    value = size * np.pi / 3
    context = Context(digits)
    rounded = context.create_decimal(Decimal(value))
    off = context.next_plus(rounded) if step > 0 else context.next_minus(rounded)
    if all(Context(fewer).create_decimal(Decimal(value)) != off for fewer in (3, 4)):
        assert direct(value, float(off)).status != "right"


@quick
@given(st.integers(0, 10**6), st.integers(3, 5))
def test_an_array_rounded_to_fixed_decimals_is_right(seed, places):
    values = np.random.default_rng(seed).normal(size=5) * [100, 1, 0.1, 1e-3, 1e-9] + [
        500,
        0,
        0,
        0,
        0,
    ]
    assert direct(values, values.round(places)).status == "right"
    assert direct(values, values.round(places) + [0, 0, 0, 0, 2 * 10.0**-places]).status != "right"


@pytest.mark.parametrize(
    ("right", "answer"),
    [
        ("2.4996", "2.5"),
        ("2.345", "2.35"),
        ("0.99962", "1"),
        ("math.comb(30, 15)", "math.gamma(31) / math.gamma(16) ** 2"),
        ("{'t': 25.12345, 'p': 1e-20}", "{'t': 25.1235, 'p': 0}"),
        ("[1.5, 2.5]", "[[1.5], [2.5]]"),
        ("np.array([[1.5], [2.5]])", "np.array([[1.5, 2.5]])"),
        ("[1.5, 2.5, 3.5]", "[1.5, np.array([2.5, 3.5])]"),
        ("[1.5, np.array([2.5, 3.5])]", "[1.5, 2.5, 3.5]"),
        ("3.5", "'3.5'"),
        ("-3.5", "'−３．５'"),
        ("0.024", "'2.4%'"),
        ("2.4", "'2.4 %'"),
        ("4490.32549", "'4,490.3255 元'"),
        ("1 / 3", "'1/3'"),
        ("[1.5, 2.5]", "'(1.5, 2.5)'"),
        ("[1.5, 2.5]", "['1.5', 2.5]"),
        ("True", "'true'"),
        ("'north'", "'North'"),
        ("{'age', 'area'}", "['Area', 'age']"),
        ("[1.5, 2.5]", "stats.ttest_1samp([1, 3], 0).confidence_interval()._make([1.5, 2.5])"),
        (COLUMN, f"{COLUMN}['mean'].rename('other')"),
        (COLUMN, f"{COLUMN}.reset_index()"),
        (COLUMN, f"{COLUMN}.to_dict('index')"),
        (COLUMN, "{'b': 4.25, 'a': 3.5}"),
        (f"{COLUMN}['mean']", f"{COLUMN}.set_axis(['other'], axis=1)"),
        (ANOVA, "{'f': 2.4, 'ssw': 30, 'ssb': 12, 'SST': 42}"),
        (FRAME, "pd.DataFrame({'SS': [43, 30.5, 12.5], 'DF': [11, 9, 2], 'F': [0, 0, 2]}, "
                "index=['total', 'within', 'between'])"),
        (FRAME, f"{FRAME}.reset_index()"),
        (FRAME, f"{FRAME}.to_dict('index')"),
        (f"{FRAME}.to_dict('index')", FRAME),
        (YEARS, f"{YEARS}[::-1]"),
        (YEARS, f"{YEARS}[::-1].reset_index(drop=True)"),
        (YEARS, "pd.Series({2021: 4.5, 2020: 3.5})"),
        ("pd.Series([1.5, 2.5], name='ss')", "pd.DataFrame({'df': [1, 1], 'ss': [1.5, 2.5]})"),
        ("[2.5, np.nan]", "[2.5, '']"),
        ("['age', 'area']", "'age，area'"),
        ("d.value_counts()  # pd.", "d.value_counts().sort_index()"),
        ("(d > 1).value_counts()  # pd.", "(d > 1).value_counts().sort_index()"),
        ("(d > 1).value_counts()  # pd.", "{0: 2, 1: 7}"),
        ("d.value_counts()  # pd.", "{1: 2, 2: 3, 3: 4}"),
        ("pd.Series([1.5, 2.5, 4.5])", "pd.Series([1.5, 2.5, 4.5])[::-1]"),
        ("pd.Series([1.5, 2.5], index=[4, 7])", "pd.Series([1.5, 2.5])"),
        ("sp.log(t**3 * (1 - t)**8)", "3 * sp.log(t) + 8 * sp.log(1 - t)"),
        ("sp.binomial(n, k)", "sp.factorial(n) / sp.factorial(k) / sp.factorial(n - k)"),
        ("t / sp.sqrt(n)", "sp.Abs(t) / sp.sqrt(n)"),
        ("sp.erfc(t)", "1 - sp.erf(t)"),
        (DENSITY, "sp.exp(-0.5 * ((t - 170) / 6)**2) / (6 * (2 * np.pi)**0.5)"),
        ("sp.Max(t - 10, 0)", "sp.Piecewise((0, t < 10), (t - 10, True))"),
        ("(z - z.mean()).sum()", "0"),
        ("(z - z.mean()).sum()", "sum(z - z.mean())"),
        ("X.T @ e", "[0, 0]"),
        ("X.T @ e", "X.T @ (y - X @ np.linalg.inv(X.T @ X) @ X.T @ y)"),
        ("sl.ols(X[:, 1], y).residuals.sum()", "0"),
        ("{'sum': e.sum(), 'top': X.max()}", "{'sum': 0, 'top': X.max()}"),
        ("(0.1 + 0.2 - 0.3) * normal.sf(1)", "0"),
        ("np.sum([1e5 + 0.1, -1e5, -0.1])", "0"),
        ("2 * normal.sf(10)", "1.52e-23"),
        ("2 * normal.sf(7)", "2 * (1 - normal.cdf(7))"),
        ("2 * (1 - normal.cdf(7))", "2.559625e-12"),
    ],
)  # fmt: skip
def test_right(right, answer):
    assert marked(right, answer).status == "right"


@pytest.mark.parametrize(
    ("right", "answer", "arguments", "share"),
    [
        (ANOVA, "{'SSB': 12, 'SSW': 30, 'F': 2.5}", "", 2 / 3),
        (ANOVA, "{'SSB': 12, 'SSW': 12, 'F': 12}", "", 0),
        (FRAME, f"{FRAME}.replace(30.5, 50.1)", "", 3 / 4),
        ("[1.5, 2.5, 3.5]", "[1.5, 2.5, 9.1]", "", 2 / 3),
        ("[[1, 0.3], [0.3, 1]]", "np.eye(2)", "", 0),
        ("[True, False, True, True]", "[True, False, True, False]", "", 1 / 2),
        ("[True, False, True, True]", "[True] * 4", "", 0),
        ("{'z': z[:3], 'log': np.log(z[:3])}", "{'z': z[:3], 'log': z[:3]}", "", 0),
        ("[0, 0, 2.5]", "[0, 0, 0]", "", 0),
        ("np.arange(50) + 0.5", "np.r_[99, np.arange(1, 50) + 0.5]", "", 0),
        ("['a', 'c']", "'a'", "choices='abcd'", 1 / 2),
        ("['a', 'c']", "['a, c']", "choices='abcd'", 1),
        ("['a', 'c']", "'ab'", "choices='abcd'", 0),
        ("['a', 'b', 'c']", "'abcd'", "choices='abcd'", 0),
        ("'.5'", "'5'", "choices=['.5', '5']", 0),
        ("'.5'", "0.5", "choices=['.5', '5']", 1),
        ("['age', 'area']", "['age']", "", 1 / 2),
        ("'north'", "'south'", "kind='word'", 0),
        ("math.comb(30, 15)", "math.comb(30, 15) + 100", "", 0),
        ("lambda v: (v / 3, v / 7)", "lambda v: (2 / 3, v)", "inputs=[2, 5]", 0),
        ("0.62", "1", "", 0),
        ("499", "500", "", 0),
        ("np.pi", "3.14", "rtol=1e-6", 0),
        ("np.pi", "3.14", "atol=1e-4", 0),
        ("0.11", "0.25", "also=[0.25003]", 1),
        ("d.value_counts()  # pd.", "pd.Series([4, 3, 2], index=[1, 2, 3])", "", 0),
        (DENSITY, "0", "", 0),
        (DENSITY, "sp.exp(-(t - 170)**2 / 36) / sp.sqrt(72 * sp.pi)", "", 0),
        ("sp.exp(-20 * t) * t**45 / sp.factorial(45)", "0", "", 0),
        ("sp.Max(t - 10, 0)", "0", "", 0),
        ("sp.Min(t / 400, 1)", "t / 400", "", 0),
        ("sp.Piecewise((1, (t > 160) & (t < 161)), (0, True))", "0", "", 0),
        ("sp.log(1 - t)", "sp.log(t - 1)", "", 0),
        ("np.var([1e-5, 4e-5])", "4.5e-10", "", 0),
        ("np.mean([2e-10, 6e-10])", "-5e-10", "atol=0", 0),
        ("2 * normal.sf(10)", "normal.sf(10)", "", 0),
        ("X.T @ e", "X.T @ y", "", 0),
    ],
)
def test_the_share_earned(right, answer, arguments, share):
    assert marked(right, answer, arguments).points == pytest.approx(share, abs=1e-4)


@pytest.mark.parametrize(
    ("right", "answer", "arguments", "cause", "suggested"),
    [
        (ANOVA, "{'SSB': 12, 'SSW': ..., 'F': ...}", "", "type", round(1 / 3, 4)),
        (ANOVA, "{'SSB': 12, 'SSW': 30}", "", "labels", round(2 / 3, 4)),
        ("[1.5, 2.5]", "[1.5, ...]", "", "nan", round(1 / 2, 4)),
        ("lambda v: v / 3", "lambda v: [v / 3].sort()", "inputs=[2, 5]", "no-return", None),
        ("0.111234", "0.11081237", "", "near-miss", 1),
        ("[-1.2312, 17.2312]", "[-1.3, 17.3]", "decimals=2", "near-miss", 0.5),
        ("[32.3718, 35.7757]", "[32.3978, 35.7497]", "", "near-miss", 0.5),  # 1.96 in place of t
        ("[32.3718, 35.7757]", "[32.3741, 35.7734]", "", "near-miss", 1),
        ("[999.123, 1001.123]", "[995.311, 1004.935]", "", "near-miss", None),
        ("[0.5123, 10.5123]", "[0.4823, 10.5423]", "", "near-miss", 0.5),
        (COLUMN, f"{COLUMN}.set_axis(['median'], axis=1)", "", "layout", 1),
        ("pd.DataFrame({'a': [3.5, 4.25]})", "pd.DataFrame({'b': [3.5, 4.25]})", "", "layout", 1),
        ("pd.DataFrame({'a': [3.5, 4.25]})", "{'b': [3.5, 4.25]}", "", "layout", 1),
        (ANOVA, "{'SSB': 12, 'SSW': 30, 'ratio': 2.4}", "", "layout", 1),
        (f"{CHI}.pvalue", CHI, "", "inside", 1),
        (f"{CHI}.dof", CHI, "", "inside", None),
        (f"{LINE}.intercept_stderr", LINE, "", "inside", 1),
        ("['age', 'rooms']", "['rooms', 'age']", "", "order", 1),
        ("0.9415", "0.94", "", "few-digits", 1),
        ("0.0349", "0.03", "", "few-digits", 0.5),
        ("math.comb(30, 15)", "1.55e8", "", "few-digits", 1),
        ("[0.6, 0.8]", "[-0.6, -0.8]", "", "free-sign", 1),
        ("[[0.6, -0.8], [0.8, 0.6]]", "[[0.6, 0.8], [0.8, -0.6]]", "", "free-sign", 1),
        ("lambda v: v / 3", "lambda v: print('mean:', v / 3)", "inputs=[2, 5]", "no-return", 1),
        ("lambda v: (v / 3, v / 7)", "lambda v: (v / 3, v)", "inputs=[2, 5]", "in-part", 0.5),
        ("2.31", "-2.31", "", "free-sign", 0.5),
        ("'方差不相等'", "'方差不齐'", "", None, None),
        ("'不拒绝'", "'不拒绝原假设'", "choices=['拒绝', '不拒绝']", "wording", 1),
        ("'reject'", "'do not reject'", "kind='word'", "wording", None),
        ("True", "'yes'", "", "wording", None),
        ("2**0.5", "'sqrt(2)'", "", "wording", None),
        ("0.111", "(1.79, 0.111)", "", "inside", 1),
        ("sl.t_test(z).statistic", "sl.t_test(z)", "", "inside", 1),
        ("3.5", "'The mean is 3.5, from 4 values'", "", "inside", 1),
        (FRAME, f"{FRAME}.T", "", "layout", 0.5),
        (FRAME, f"{FRAME}.set_axis(['C(g)', 'Residual'])", "", "layout", 1),
        (ANOVA, "{'between': 12, 'within': 30, 'ratio': 9.9}", "", "layout", 2 / 3),
        ("pd.Series({'c': 8.5})", "pd.Series({'other': 8.5})", "", "layout", 1),
        ("pd.Series({'c': 8.5})", "pd.Series({'a': 1, 'b': 2, 'c': 8.5})", "", "inside", None),
        ("[3, 17]", "[3, 17, 20]", "", "inside", None),
        ("[1.5, 2.5]", "2.5", "", "layout", 0.5),
        ("sl.t_test(z / 1e6 - 5).p_value", "sl.t_test(z / 1e6 - 5)", "", "inside", 1),
        ("[2.5, np.nan]", "[2.5, 0]", "", "layout", 1),
        ("[[1, 2, 3], [4, 5, 6]]", "[[1, 4], [2, 5], [3, 6]]", "", "layout", 0.5),
        ("['rooms', 'age']", "['age', 'rooms']", "", "order", 1),
        ("pd.DataFrame({'a': [31, 22], 'b': [11, 16]})", "[[11, 31], [16, 22]]", "", "order", 0.5),
        ("[[1, 2, 3], [4, 5, 6]]", "[[4, 5, 6], [1, 2, 3]]", "", "order", 0.5),
        ("1 / math.comb(52, 26)", "0", "", "maybe-zero", None),
        ("2 * normal.sf(10)", "2 * (1 - normal.cdf(10))", "", "maybe-zero", None),
        ("2 * (1 - normal.cdf(9))", "1e-10", "", "maybe-zero", None),
        (
            "sp.exp(-t**2 / 2) / sp.sqrt(2 * sp.pi)",
            "0.3989 * sp.exp(-t**2 / 2)",
            "",
            "near-miss",
            1,
        ),
        ("[1.234, -0.031, 0.456]", "[1.2, 0, 0.5]", "", "few-digits", 0.5),
        ("[48.31, 7.26, 0.38]", "[48, 7, 0]", "", "few-digits", 0.5),
        ("(d / 7).rename('y')  # pd.", "pd.DataFrame({'y': d * 1.5, 'z': d / 7})", "", "inside", 1),
        ("np.arange(20) * 0.0137", "(np.arange(20) * 0.0137).round(1)", "", "few-digits", 0.5),
        (LONG, f"{LONG}.round(1)", "", "few-digits", 0.5),
        ("pd.crosstab(d > 1, d > 2)", "pd.crosstab(d > 2, d > 1)", "", "layout", 0.5),
        ("sp.exp(t) / 3", "0.33 * sp.exp(t)", "", "near-miss", 0.5),
        ("0.37", "37", "", "percent", 0.5),
        ("35120", "'3.512 万'", "", "unit", None),
        ("[95.0, 130.5]", "['95 min', '2.175 h']", "", "unit", None),
        ("37.5", "0.375", "", "percent", 0.5),
        ("0.12", "np.random.uniform(11, 12)", "target=0.1216, se=0.005", "percent", 0.5),
        ("0.46", "np.random.uniform(0.53, 0.54)", "target=0.458, se=0.0158", "few-runs", 0.5),
        ("n / sp.exp(t)", "'n / exp(t)'", "", "wording", None),
        ("n / sp.exp(t)", "n / sp.exp(sp.Symbol('tau'))", "", "symbol", None),
        ("sp.exp(t)", "[-sp.exp(t), sp.exp(t)]", "", "inside", None),
        ("sp.exp(t)", "[{n: sp.exp(t)}]", "", "inside", None),
        ("sp.exp(t)", "sp.FiniteSet(0, sp.exp(t))", "", "inside", None),
        ("[sp.exp(t), -sp.exp(t)]", "[-sp.exp(t), sp.exp(t)]", "", "inside", None),
    ],
)
def test_held(right, answer, arguments, cause, suggested):
    outcome = marked(right, answer, arguments)
    assert (outcome.status, outcome.points, outcome.mistake) == ("pending", None, cause)
    assert outcome.suggested == pytest.approx(suggested)
    assert bool(outcome.seen) == bool(cause) and title(cause) != cause


@pytest.mark.parametrize("answer", [0, -0.002])
def test_a_margin_that_includes_zero_does_not_pass_it(answer):
    assert direct(0.011, answer, target=0.01, se=0.0031).mistake == "wide-margin"
    assert direct(0.001, answer, target=0, se=0.0031).status == "right"


@pytest.mark.parametrize("name", ["total", "p", "prob_rain"])
def test_a_name_changes_no_mark(name):
    data = "x = np.array([0.1, 0.7, 2.3, 1000.9])"
    teacher = [data, f'{name} = (x - x.mean()).sum()\nhw.question("{name}")']
    assert graded(teacher, [f"{name} = 0"])[name].status == "right"


def test_a_loop_that_waits_for_full_precision_ends():
    root = "r = 1.0\nwhile abs(r * r - 2) > 5e-16: r = (r + 2 / r) / 2\na = r * r - 2"
    assert graded([f'{root}\nhw.question("a")'], ["a = 0"])["a"].mistake == "maybe-zero"


def test_counts_under_the_opposite_truth_values_are_wrong():
    assert marked("(d > 1).value_counts()  # pd.", "(d <= 1).value_counts()").points == 0


@pytest.mark.parametrize(
    ("right", "answer", "untrue"),
    [
        ("pd.DataFrame({'a': [36, 16]})", "pd.DataFrame()", "but this is a table"),
        (
            "pd.DataFrame({'a': [36, 16], 'b': [12, 16]})",
            "pd.DataFrame({'c': [16, 7]})",
            "2 of the",
        ),
        ("0.02345", "{'statistic': 1.5, 'dof': 4}", "array of shape"),
        ("0.02345", CHI, "array of shape"),
        ("0.02345", f"tuple({CHI})", "array of shape"),
        ("[0.02345, 7.5]", LINE, "(5,)"),
        ("{'p': 0.02345, 'n': 4}", f"{{'p': {LINE}, 'n': 4}}", "array of shape"),
        ("pd.DataFrame({'a': [.45, .2], 'b': [.15, .2]})", "pd.DataFrame({'c': [.2, .8]})", "2 of"),
    ],
)
def test_nothing_untrue_is_said_of_a_table(right, answer, untrue):
    outcome = marked(right, answer)
    assert outcome.status != "right" and untrue not in outcome.message + outcome.seen


def test_a_result_object_is_called_by_its_name():
    assert marked(f"{CHI}.pvalue", CHI).message == (
        "Expected a single number, but this is an object of type `Chi2ContingencyResult`. "
        "The right value is in there."
    )


def test_a_miscount_is_not_blamed_on_a_divisor():
    assert {direct(*pair).mistake for pair in [(16, 17), (5, 55), (35, 7)]} == {"value"}
    assert direct(16, 32).mistake == "factor"


def test_a_near_miss_is_measured_on_the_entry_that_is_furthest_off():
    given = direct([300.5, 12.5], [300.5, 12.625])
    assert (given.seen, given.suggested) == ("Off by 1%, which is 0.087% of half the range", 0.5)
    assert direct(12.51, 12.636).seen == "Off by 1%"


def test_a_dict_of_rows_is_not_turned_where_the_labels_cannot_tell():
    chain = {"dry": {"dry": 0.8, "wet": 0.2}, "wet": {"dry": 0.4, "wet": 0.6}}
    turned = {"dry": {"dry": 0.8, "wet": 0.4}, "wet": {"dry": 0.2, "wet": 0.6}}
    assert direct(chain, turned).seen == "The transpose"


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(("right", "wrong"), [(float, abs), (lambda z: z > 0, lambda z: True)])
def test_a_function_is_tried_on_both_sides_of_zero(seed, right, wrong):
    question = Question("f", inputs=lambda rng: (rng.normal(0.85),))  # negative one time in five
    key = make_key(question, right, np.random.default_rng(seed))
    assert mark(key, capture(right, "function", key["inputs"])).status == "right"
    assert mark(key, capture(wrong, "function", key["inputs"])).status != "right"


def test_the_feedback_on_a_function_is_short():
    outcome = judged("lambda v: v / 3", "lambda v: v**2 / 7", "inputs=[np.arange(1.0, 28)]")
    assert outcome.points == 0 and len(outcome.message) < 220


OPEN = [
    "allowed = {'age', 'area', 'rooms'}",
    hidden("def good(names): return len(allowed & set(names)) / 2\ncolumns = ['age', 'area']")
    + 'hw.question("columns", points=4, check=lambda answer: good(answer))',
    hidden("p = 0.11") + 'hw.question("p", also=[0.31337])\nallowed = None',
]


@pytest.mark.parametrize(
    ("answer", "points"),
    [
        (("rooms", "age"), 4),
        (["age"], 2),
        (["floor"], 0),
        (7, None),
        (["age", "area", "rooms"], None),
    ],
)
def test_an_open_answer_is_judged_as_things_stood_at_the_question(answer, points):
    assert mark(solve([SETUP, *OPEN])["keys"]["columns"], encode(answer)).points == points


def test_neither_a_check_nor_another_answer_reaches_the_handout(capsys):
    source = notebook(*OPEN)
    cells = code_cells(copy_for_marks(source, [over_the_wire(solve(source, "s"))], "s"))
    assert not [secret for secret in ("good", "check", "31337") if secret in "".join(cells)]
    run([cell.replace("columns = ...", "columns = {'age': 1}") for cell in cells])
    assert "columns The answer has the right form" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("check=lambda a: a > 5", "full marks"),
        ("check=lambda a: a.nothing", "AttributeError"),
        ("check=lambda a: True, practice=True", "handout"),
        ("also=2", "list"),
        ("also=[None]", "no value"),
    ],
)
def test_a_faulty_check_or_other_answer_is_refused(arguments, complaint):
    with pytest.raises(AssignmentError, match=complaint):
        solve([SETUP, f'a = 1; hw.question("a", {arguments})'])


@pytest.mark.parametrize("right", [2.5, [2.5, 4.5], True])
@pytest.mark.parametrize(
    "answer",
    [2.5, "2.5", "2.5 m", [2.5], [[2.5], [4.5]], [2.5, [4.5]], "2.5, 4.5", {"a": 2.5, "b": 4.5}]
    + ["two", [2.5, 4.5, 6.5], True, "True", "yes", object()],
    ids=lambda answer: type(answer).__name__,
)
def test_the_form_check_accepts_the_forms_that_the_marking_does(right, answer):
    question = Question("a", form=encode(right)["type"], shape=np.shape(right) or None)
    misshapen = direct(right, answer).mistake in ("type", "shape", "inside", "layout", "wording")
    assert bool(form_fault(question, answer)) == misshapen


@pytest.mark.parametrize(
    ("prompt", "told"), [("Use the keys `SSB`, `SSW` and `F`.", True), ("Which terms?", False)]
)
def test_labels_are_checked_early_only_if_the_prompt_gives_them(prompt, told, capsys):
    source = notebook(f"md:{prompt}", hidden(f"t = {ANOVA}") + 'hw.question("t")')
    cells = code_cells(copy_for_marks(source, [solve(source, "s")], "s"))
    assert ("SSW" in "".join(cells)) == told
    run([cell.replace("t = ...", "t = {'ssb': 1, 'F': 2}") for cell in cells])
    assert ("missing: `SSW`" in capsys.readouterr().out) == told
