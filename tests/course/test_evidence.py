"""Where an answer is found, and what work lies behind it."""

import numpy as np
import pytest
from coursework import SETUP, graded, hidden, judged, run
from hypothesis import given, settings
from hypothesis import strategies as st

from statlib.course.handout.seal import seal
from statlib.course.practice.browser import attempt
from statlib.course.practice.progress import load
from statlib.course.solution.review import mark_all
from statlib.course.solution.runs import solve

DATA = "x = np.array([1., 2, 4, 9, 13, 2.2])"  # mean 5.2, variance 22.72, sd 4.766550
SD = [DATA, hidden("sd = x.std(ddof=1)") + 'hw.question("sd", points=2)']


def outcome(mark):
    """The points or, for a held answer, its cause and the points suggested."""
    return (mark.mistake, mark.suggested) if mark.points is None else mark.points


NO_VALUE, UNWORKED = ("no-value", None), ("odd-start", None)
UNFOLLOWED = ("not-carried", None)


def asking(name, *lines):
    return "\n".join([*lines, f'hw.question("{name}")'])


@pytest.mark.parametrize(
    ("work", "expected"),
    [
        ("SD = x.std(ddof=1)", ("other-name", 2)),
        ("sd = ...\nspread = 4.77", ("other-name", 2)),
        ("sd = print(x.std(ddof=1))", ("printed", 2)),
        ("sd = 'see below'\nprint(f's = {x.std(ddof=1):.3f} kg')", ("printed", 2)),
        ("sd = x.std\nresult = x.std(ddof=1)", ("other-name", 2)),
        ("SD = x.std()", NO_VALUE),
        ("print(x.std())", NO_VALUE),
        ("right = x.std(ddof=1)\nprint(right)\nsd = 3", ("replaced", None)),
        ("print(x.std())\nsd = 3", 0),
        ("print(np.arange(300) / 100 + 3)", NO_VALUE),
        ("sd = ...", 0),
    ],
)
def test_the_right_value_in_the_wrong_place_is_held(work, expected):
    assert outcome(graded(SD, [DATA, asking("sd", work)])["sd"]) == expected


def test_a_reading_that_happens_to_equal_the_answer_is_not_the_answer():
    teacher = [*SD, hidden("top = x.max()") + 'hw.question("top")']
    later = asking("top", "y = (np.arange(30) / 7 + 1.77).round(2)", "top = x.max()")  # y has 4.77
    assert graded(teacher, [DATA, asking("sd", "sd = x.std"), later])["sd"].mistake == "type"


@pytest.mark.parametrize(("typed", "expected"), [("0", 0), ("1.5", UNFOLLOWED)])
def test_a_placeholder_is_not_put_down_to_an_earlier_answer(typed, expected):
    assert outcome(graded(CHAIN, [DATA, "sd = x.std", f"se = {typed}"])["se"]) == expected


def test_the_finding_names_both_variables():
    mark = graded(SD, [DATA, "S = x.std(ddof=1)"])["sd"]
    assert mark.message == "`S` holds the right value, but the question asks for `sd`."
    assert mark.seen == "`S` holds the right value"


@pytest.mark.parametrize(
    ("right", "more", "work", "expected"),
    [
        ("x - x.mean()", "", "x - x.mean()", ("printed", 1)),
        ("x - x.mean()", "", "print(x - 5.2)", ("printed", 1)),
        ("{'lo': 1.25, 'hi': 7.5}", "", "print('from 1.25 to 7.50')", ("printed", 1)),
        ("0.024", "", "print('2.4%')", ("printed", 1)),
        ("len(x) - 1", "", "A = 5", ("other-name", 1)),
        ("'b'", "choices='abc'", "answer = 'B'", ("other-name", 1)),
        ("'b'", "choices='abc'", "print('c')", NO_VALUE),
        ("True", "", "print(3 > 2)", ("printed", 1)),
        ("lambda v: v / 3", "inputs=[1, 2]", "def third(v): return v / 3", ("other-name", 1)),
        ("lambda v: v / 3", "inputs=[1, 2]", "def half(v): return v / 2", NO_VALUE),
    ],
)
def test_each_kind_of_answer_is_looked_for(right, more, work, expected):
    teacher = [DATA, hidden(f"a = {right}") + f'hw.question("a", {more})']
    assert outcome(graded(teacher, [DATA, 'hw.question("a")\n' + work])["a"]) == expected


@pytest.mark.parametrize(
    ("cell", "below", "expected"),
    [
        ("# Your answer\nsd = ...", {}, 0),
        ("# 在此作答\nsd = ...\n\n", {"code": ""}, 0),
        ("sd = ...", {"code": "print('top:', round(top, 2))"}, 0),
        ("sd = ...", {"code": "print(top / 2)"}, NO_VALUE),
        ("sd = [b, c]", {}, NO_VALUE),
        ("sd = 35.4%", {}, NO_VALUE),
        ("sd = 1.23*10^-6", {}, NO_VALUE),
        ("sd = ...  # about 5", {}, NO_VALUE),
        ("sd = ...\n# sd = x.std()", {}, NO_VALUE),
        ("sd = ...\nsquares = (x - top) ** 2", {}, NO_VALUE),
        ("sd = ...", {"prose": "I take the root of the variance."}, NO_VALUE),
    ],
)
def test_no_value_earns_zero_only_if_nothing_was_added(cell, below, expected):
    cells = [SETUP, DATA, hidden("top = x.max()") + 'hw.question("top")', SD[1]]
    first = asking("top", "# the largest\ntop = max(x)")
    pages = [{"code": c} for c in (SETUP, DATA, first)]
    pages += [{"prompt": True}, {"code": asking("sd", cell)}, below]
    answers = {"top": {"type": "number", "value": 13}}
    marks = mark_all(solve(cells, "ann")["keys"], answers, cells, pages, rerun=None)
    assert outcome(marks["sd"]) == expected


def test_a_function_that_is_left_as_it_was_handed_out_is_no_attempt():
    body = "def f(v):\n    n = len(v)\n{}\n    return total / n\n"
    solution = body.format("    ### BEGIN SOLUTION\n    total = sum(v)\n    ### END SOLUTION")
    teacher = [solution + 'hw.question("f", inputs=[[1, 2]])']
    for line, expected in (("total = ...", 0), ("total = v.add()", ("error", None))):
        assert outcome(graded(teacher, [asking("f", body.format("    " + line))])["f"]) == expected


def test_the_handouts_values_and_those_of_other_answers_are_no_attempt():
    given = "n = 6\nprint(n)\n"
    teacher = [DATA, given + hidden("a = 6; b = 12") + 'hw.question("a")\nhw.question("b")']
    work = given + 'k = 6\nb = 2 * k\nhw.question("a")\nhw.question("b")'
    assert [outcome(m) for m in graded(teacher, [DATA, work]).values()] == [0, 1]


@pytest.mark.parametrize(
    ("later", "cause"),
    [("sd = 4.0", "blank"), ("sd = x.std(ddof=1)", None)],
)
@pytest.mark.parametrize("blank", ["sd = ...", ""])
def test_a_blank_is_not_marked_on_a_later_reuse_of_its_name(blank, later, cause):
    teacher = [*SD, hidden("top = x.max()") + 'hw.question("top")']
    marks = graded(teacher, [DATA, asking("sd", blank), asking("top", later, "top = 13")])
    assert marks["sd"].mistake == cause


MATRIX = "A = np.linalg.inv(np.eye(2) / 2); y = np.array([1., 3])"
FORBIDDING = [
    MATRIX,
    hidden("c = np.linalg.inv(A).sum()") + 'hw.question("c")',
    hidden("b = y / A[0, 0]") + 'hw.question("b", forbid=["np.linalg.inv", "var", "ols"])',
]
TOOL = "class Tool:\n    OLS = agg = staticmethod(lambda *_: y / 2)"


@pytest.mark.parametrize(
    ("above", "work", "expected"),
    [
        ("", "b = y / 2  # without inv", 1),
        ("", "b = y / 2; var = 3; print('var', var, {'inv': 1})", 1),
        ("", "def f():\n    def inv(A): return A / 4\n    return inv(A) @ y\nb = f()", 1),
        ("B = np.linalg.inv(A)", "B = A / 4; b = B @ y", 1),
        ("from numpy.linalg import inv", "b = y / 2 * c", 1),
        ("d = {'y': y}; d['v'] = y.var()", "b = d['y'] / 2", 1),
        ("", MATRIX + "\nb = y / 2", 1),
        ("", "b = np.linalg.inv(A) @ y + 1", 0),
        ("", "b = np.linalg.inv(A) @ y", ("forbidden", 0)),
        ("from numpy.linalg import inv as f", "b = f(A) @ y", ("forbidden", 0)),
        ("f = np.linalg.inv", "b = f(A) @ y", ("forbidden", None)),
        ("def f(): return g() @ y\ndef g(): return np.linalg.inv(A)", "b = f()", ("forbidden", 0)),
        ("B = np.linalg.inv(A)", "b = B @ y", ("forbidden", None)),
        ("d = {}", "d.setdefault(1, np.linalg.inv(A)); b = d[1] @ y", ("forbidden", None)),
        ("", "Tool.b = np.linalg.inv(A) @ y; b = Tool.b", ("forbidden", None)),
        ("", "b = getattr(np.linalg, 'inv')(A) @ y", ("forbidden", 0)),
        ("", "b = Tool.agg(['var'])", ("forbidden", 0)),
        ("", "b = Tool.OLS(y)", ("forbidden", 0)),
        ("", "b = y / 2\nassert np.allclose(b, np.linalg.inv(A) @ y)", 1),
        ("", "print(np.linalg.inv(A) @ y)\nb = [0.5, 1.5]", ("forbidden", None)),
    ],
)
def test_a_possibly_forbidden_call_is_held(above, work, expected):
    first = asking("c", above, "c = np.linalg.inv(A).sum()")
    marks = graded(FORBIDDING, [MATRIX, TOOL, first, asking("b", work)])
    assert (outcome(marks["c"]), outcome(marks["b"])) == (1, expected)


def test_a_call_that_another_question_of_the_same_cell_needs_is_not_held():
    work = 'B = np.linalg.inv(A)\nc = B.sum()\nb = y / 2\nhw.question("c")\nhw.question("b")'
    assert [outcome(m) for m in graded(FORBIDDING, [MATRIX, work]).values()] == [1, 1]


DRAWS = 'rng = hw.rng("s"); n = rng.integers(4000, 4001)\n'
SIMULATING = [
    DRAWS + hidden("p = np.mean(rng.random(n) < 0.95)") + 'hw.question("p", target=0.95, se=0.0034)'
]
HITS = "np.mean({}(4000) * 0 + np.arange(4000) >= 200)"  # draws, and gives exactly 0.95


@pytest.mark.parametrize(
    ("work", "expected"),
    [
        ("p = 0.95", ("not-simulated", 0)),
        ("p = 0.948", ("not-simulated", 0)),
        ("p = 1 - 200 / n", ("not-simulated", 0)),
        ("u = rng.random(n)\np = 0.95", ("not-simulated", None)),
        ("print(np.mean(rng.random(n) < 0.95))\np = 0.948", ("not-simulated", None)),
        ("p = 0.5", 0),
        ("p = ...\nother = 0.9512 + 0 * n", ("other-name", None)),
        ("P = " + HITS.format("rng.random"), ("other-name", None)),
        ("p = " + HITS.format("rng.random"), 1),
        ("p = " + HITS.format("np.random.rand"), 1),
        (f"def f(): return {HITS.format('np.random.default_rng(1).random')}\np = f()", 1),
        ("k = 0\nfor i in range(20):\n    if rng.random() < 2 and i: k += 1\np = k / 20", 1),
        ("def f(g): return g.random() * 0 + 0.95\nu = []\nu.append(f(rng))\np = u[0]", 1),
    ],
)
def test_a_simulations_target_must_be_simulated(work, expected):
    assert outcome(graded(SIMULATING, [asking("p", DRAWS, work)])["p"]) == expected


@pytest.mark.parametrize(
    ("work", "expected"),
    [
        ("p = 0.16 + rng.normal() / 1000", ("not-simulated", None)),
        ("q = 0.16\np = np.mean(rng.random(4000) < q)", ("not-simulated", None)),
        ("p = np.mean(rng.normal(size=4000) < -1.0)", 1),
        ("p = 635 / n", ("not-simulated", 0)),
    ],
)
def test_a_result_typed_into_a_simulation_is_held(work, expected):
    solution = hidden("p = np.mean(rng.normal(size=4000) > 1)")
    teacher = [DRAWS + solution + 'hw.question("p", target=0.1587, se=0.0058)']
    assert outcome(graded(teacher, [asking("p", DRAWS, work)])["p"]) == expected


def test_the_closed_form_is_held_whatever_is_drawn_beside_it():
    solution = hidden("p = np.mean(rng.exponential(size=4000) > 1)")
    teacher = [DRAWS + solution + 'hw.question("p", target=np.exp(-1), se=0.008)']
    work = "u = rng.random(n)\np = np.mean(u * 0 + 1 / np.e)"
    assert graded(teacher, [asking("p", DRAWS, work)])["p"].mistake == "not-simulated"


@pytest.mark.parametrize(
    ("right", "more", "typed", "expected"),
    [
        ("'reject'", "choices=['keep', 'reject']", "'Reject H0.'", ("wording", 1)),
        ("'keep'", "choices=['keep', 'reject']", "'Reject H0.'", ("wording", 0)),
        ("'reject'", "choices=['keep', 'reject']", "'Do not reject H0'", ("wording", None)),
        ("'reject'", "choices=['keep', 'reject']", "'reject or keep'", ("wording", None)),
        ("'拒绝'", "choices=['拒绝', '不拒绝']", "'拒绝原假设'", ("wording", 1)),
        ("'拒绝'", "choices=['拒绝', '不拒绝']", "'不拒绝原假设'", ("wording", 0)),
        ("'reject'", "kind='word'", "'Reject H0.'", ("wording", 1)),
        ("np.exp(-10)", "", "0", ("few-digits", 0.5)),
        ("np.exp(-20 / 1.1)", "", "round(np.exp(-20 / 1.1), 4)", ("few-digits", 0.5)),
    ],
)
def test_what_is_suggested_for_a_held_answer(right, more, typed, expected):
    assert outcome(judged(right, typed, more)) == expected


def test_a_level_is_no_typed_result():
    solution = hidden("p = np.mean(abs(rng.normal(size=4000)) < 1.96)")
    teacher = [DRAWS + solution + 'hw.question("p", target=0.95, se=0.0034)']
    assert graded(teacher, [DRAWS + "p = np.mean(rng.random(4000) < 0.95)"])["p"].points == 1


def test_the_handouts_draws_serve_where_the_solution_makes_no_others():
    drawn = "u = hw.rng('u').permutation(4000)\n"
    teacher = [drawn + hidden("p = np.mean(u >= 200)") + 'hw.question("p", target=0.95, se=0.01)']
    assert graded(teacher, [drawn + "p = np.mean(u > 199)"])["p"].points == 1
    assert graded(teacher, [drawn + "p = 0.95"])["p"].mistake == "not-simulated"


def test_the_closed_form_is_right_where_the_solution_uses_it():
    teacher = [hidden("p = np.exp(-1)") + 'hw.question("p", target=np.exp(-1), se=0.01)']
    assert graded(teacher, ["p = 1 / np.e"])["p"].points == 1


CHAIN = [
    DATA,
    hidden("v = x.var(ddof=1); sd = np.sqrt(v)") + 'hw.question("v")\nhw.question("sd")',
    hidden("se = sd / np.sqrt(len(x))") + 'hw.question("se")',
]


@pytest.mark.parametrize(
    ("work", "expected"),
    [
        ("v = x.var(); sd = v**0.5; se = sd / 6**0.5", [0, 1, 1]),
        ("v = 18.93; sd = 4.35; se = 1.78", [0, UNWORKED, UNWORKED]),
        ("v = 18.93; sd = v**0.5; se = sd / 6**0.5", [0, 1, 1]),
        ("v = 22.72 * 5 / 6; sd = v**0.5; se = sd / 6**0.5", [0, 1, 1]),
        ("v = '18.93'; sd = [4.35]; se = 1.78", [0, UNWORKED, UNWORKED]),
        ("V = x.var(); sd = V**0.5; se = sd / 6**0.5", [NO_VALUE, UNFOLLOWED, 1]),
        ("v = x.var(); sd = (lambda v: v**0.5)(v); se = [sd / 6**0.5 for sd in [sd]]", [0, 1, 1]),
        ("v = 18.93; sd = (lambda v: v**0.5)(v); se = sd / 6**0.5", [0, 1, 1]),
        ("v = sd = se = 0", [0, 0, 0]),
        ("v = 0; sd = np.sqrt(v); se = sd / np.sqrt(len(x))", [0, 0, 0]),
        ("v = sd = se = 1", [0, 0, 0]),
        ("v = 9999; sd = np.sqrt(v)", [0, ("odd-start", None), 0]),
        ("v = 22.72; sd = 4.77; se = sd / np.sqrt(len(x))", [1, 1, 1]),
        ("V = x.var(ddof=1); sd = np.sqrt(V); se = sd / 6", [("other-name", 1), 1, 0]),
        ("v = -x.var(); sd = abs(v) ** 0.5", [0, ("not-carried", None), 0]),
    ],
)
def test_follow_through_needs_the_students_own_earlier_value(work, expected):
    assert [outcome(m) for m in graded(CHAIN, [DATA, work]).values()] == expected


@pytest.mark.parametrize(
    ("work", "expected"),
    [("top = b[0] * 20", ("not-carried", None)), ("top = x.max()", UNFOLLOWED), ("top = ...", 0)],
)
def test_work_on_an_answer_of_another_shape_is_held(work, expected):
    solution = hidden("b = np.polyfit(range(6), x, 1); top = b @ [20, 1]")
    teacher = [DATA, solution + 'hw.question("b")\nhw.question("top")']
    assert outcome(graded(teacher, [DATA, "b = [x.mean() / 2.5]", work])["top"]) == expected


def test_work_on_a_rounded_answer_is_plainly_right():
    assert graded(CHAIN, [DATA, "sd = 4.77; se = sd / np.sqrt(6)"])["se"].mistake is None


@pytest.mark.parametrize(
    ("means", "later", "expected"),
    [
        ("{'a': 1.23, 'b': 1.24}", "m.iloc[1] - m.iloc[0]", 1),
        ("{'b': 1.2449, 'a': 1.2251}", "m['b'] - m['a']", 1),
        ("{'b': 1.2449, 'a': 1.2251}", "m.iloc[1] - m.iloc[0]", ("relaid", None)),
        ("{'a': 1.2251, 'b': 1.2449, 'All': 1.2351}", "m.iloc[-1] - m.iloc[0]", ("relaid", None)),
    ],
)
def test_an_accepted_layout_does_not_excuse_its_misuse(means, later, expected):
    solution = hidden("m = pd.Series({'a': 1.2251, 'b': 1.2449})\ngap = m.iloc[-1] - m.iloc[0]")
    teacher = ["import pandas as pd", solution + 'hw.question("m")\nhw.question("gap")']
    marks = graded(teacher, ["import pandas as pd", f"m = pd.Series({means})", f"gap = {later}"])
    assert marks["m"].points == 1 and outcome(marks["gap"]) == expected


def test_a_value_that_stops_the_solution_spares_the_other_chains():
    other = hidden("m = x.mean(); twice = 2 * m") + 'hw.question("m")\nhw.question("twice")'
    work = "v = -x.var(); sd = abs(v) ** 0.5; m = np.median(x); twice = 2 * m"
    assert graded([DATA, other, *CHAIN[1:]], [DATA, work])["twice"].points == 1


def test_a_reused_name_is_no_slip_to_build_on():
    teacher = [*SD, hidden("top = x.max()") + 'hw.question("top")']
    work = [DATA, asking("sd", "sd = x.std()"), asking("top", "sd = x.min()", "top = sd")]
    assert graded(teacher, work)["top"].points == 0


def test_a_change_to_the_data_is_not_charged_again():
    spread = hidden("m = x.mean(); top = (x - m).max()") + 'hw.question("m")\nhw.question("top")'
    work = [DATA, "x = x[x < 13]", "m = x.mean()", "top = (x - m).max()"]
    assert outcome(graded([DATA, spread], work)["top"]) == UNFOLLOWED


@pytest.mark.parametrize(
    ("first", "second", "expected", "named"),
    [
        ("m = 7", "top = x.min() / 7", 0, []),  # the solution divides by 7 too
        ("m = np.median(x)", "top = x.max() / 3.1", UNFOLLOWED, []),
        ("m = np.median(x)", "top = x.max() / m", UNFOLLOWED, ["m"]),
        ("y = x[1:]; m = y.mean()", "top = y.min() / 7", UNFOLLOWED, []),
        ("y = x[1:]; m = y.mean()", "for i in (3, 4):\n    y = x[:i]\n    top = y.sum()", 0, []),
        ("y = x[1:]; m = y.mean()", "for i in (3, 4):\n    top = y[:i].sum()", UNFOLLOWED, []),
        ("", "m, top = np.sort(x)[:2]", UNFOLLOWED, []),
        ("m = everyone.mean()", "top = everyone.max() / 7", UNFOLLOWED, []),
        ("k = 7; m = x.sum() / k", "top = x.min() / k", UNFOLLOWED, []),  # `k` is right for `top`
        ("m = -x.mean()", "top = x.max() / m", UNFOLLOWED, []),  # `m` is held, and may be right
        ("m = np.median(x)", "top = everyone.max() / 7", 0, []),
    ],
)
def test_only_a_wrong_answer_that_the_code_uses_is_named_as_a_cause(first, second, expected, named):
    data = DATA + "\neveryone = np.r_[x, 40]"
    solution = hidden("m = x.mean(); top = x.max() / 7") + 'hw.question("m")\nhw.question("top")'
    top = graded([data, solution], [data, first, second])["top"]
    assert (outcome(top), top.message.split("`")[1::2]) == (expected, named)


def test_a_near_miss_is_measured_from_the_students_own_rounded_value():
    solution = hidden("m = 32.8725; ci = [m - 1.4924, m + 1.4924]")
    teacher = [solution + 'hw.question("m")\nhw.question("ci")']
    marks = graded(teacher, ["m = 32.9; ci = [m - 1.4929, m + 1.4929]"])
    assert outcome(marks["ci"]) == ("near-miss", 1)


def test_a_column_earns_its_share_though_the_data_hold_its_numbers():
    data = "import pandas as pd\nseats = np.arange(60)"
    table = "t = pd.DataFrame({{'df': [2, 45], 'SS': {}}})"
    teacher = [data, hidden(table.format([12.5, 56.75])) + 'hw.question("t", points=2)']
    assert graded(teacher, [data, table.format([3.5, 4.5])])["t"].points == 1


@pytest.mark.parametrize(
    ("first", "row", "expected"),
    [
        ("x = x[1:]; m = x.mean()", "[2 * m, x.var()]", UNFOLLOWED),
        ("x = x[1:]; m = x.mean()", "[2 * m, 1.01 * 568 / 30]", ("near-miss", 0.5)),
        ("m = np.median(x)", "[2 * m, x.std()]", 0.5),
    ],
)
def test_a_slip_that_explains_one_part_may_reach_the_rest(first, row, expected):
    solution = hidden("m = x.mean(); row = [2 * m, x.var()]")
    teacher = [DATA, solution + 'hw.question("m")\nhw.question("row")']
    assert outcome(graded(teacher, [DATA, first, f"row = {row}"])["row"]) == expected


def test_a_named_slip_is_not_stated_where_an_earlier_one_may_be_the_cause():
    solution = hidden("m = x.mean(); t = {'twice': 2 * m, 'size': len(x) / 7}")
    teacher = [DATA, solution + 'hw.question("m")\nhw.question("t")']
    work = ["x = x[1:]; m = x.mean()", "t = {'twice': 2 * m, 'size': len(x) / 7}"]
    mark = graded(teacher, [DATA, *work])["t"]
    assert outcome(mark) == UNFOLLOWED and "divisor" not in mark.message


@pytest.mark.parametrize(("count", "cause"), [("40", "value"), ("44", "value"), ("90", "factor")])
def test_a_miscount_is_not_put_down_to_a_divisor(count, cause):
    assert judged("45", count).mistake == cause


PER_RUN = ("per-run", None)


@pytest.mark.parametrize(
    ("target", "se", "work", "expected"),
    [
        (0.95, 0.0034, "p = np.sum(rng.random(4000) < 0.95)", PER_RUN),
        (0.95, 0.0034, "p = np.sum(rng.random(n) < 0.95)", PER_RUN),
        (0.95, 0.0034, "p = np.sum(rng.random(4 * 10**3) < 0.95)", PER_RUN),
        (0.95, 0.0034, "p = 0\nfor _ in range(4000):\n    p += rng.random() < 0.95", PER_RUN),
        (0.95, 0.0034, "p = np.sum(rng.random(4000) < 0.5)", 0),
        (0.95, 0.0034, "p = 2 * np.mean(rng.random(4000) < 0.95)", 0),
        (0.95, 0.0034, "p = 3800", 0),
        (0.99, 0.0034, "hits = np.sum(rng.random(4000) < 0.5); p = hits", 0),
        (0.99, 0.0034, "p = np.sum(rng.random(4000) < 1)", PER_RUN),
        (3800, 14, "p = np.mean(rng.random(4000) < 0.95)", PER_RUN),
        (0, 0.016, "p = np.mean(rng.random(4000))", 0),
    ],
)
def test_a_total_over_the_runs_is_held(target, se, work, expected):
    teacher = [DRAWS + hidden(f"p = {target}") + f'hw.question("p", target={target}, se={se})']
    mark = graded(teacher, [asking("p", DRAWS, work)])["p"]
    assert outcome(mark) == expected and ("by 4000" in mark.message) == (expected == PER_RUN)


@pytest.mark.parametrize(
    ("asked", "other", "expected"),
    [
        ("", "k = 4.79123", 0),
        ("", "k = 4.79123; print(k)", 0),
        ("", "k = 4.76712", ("other-name", 1)),
        ("", "k = x.std(ddof=1)", ("other-name", 1)),
        (", target=4.77, se=0.1", "k = 4.79123", 0),
    ],
)
def test_other_work_that_is_near_a_blank_answer_is_no_attempt(asked, other, expected):
    teacher = [DATA, hidden("top = x.max()") + 'hw.question("top")']
    teacher.append(hidden("sd = x.std(ddof=1)") + f'hw.question("sd"{asked})')
    work = [DATA, asking("top", other, "top = x.max() + 0 * k"), asking("sd", "sd = ...")]
    assert outcome(graded(teacher, work)["sd"]) == expected


@pytest.mark.parametrize("form", ["pd.Series({})", "{}"])
def test_labels_that_the_solution_lacks_are_shown_to_the_teacher(form):
    answer, before = form.format("{'c': 3.5, 'b': 0.25, 'a': 1.5}"), "import pandas as pd"
    mark = judged("np.array([3.5, 1.5, 0.25])", answer, before=before)
    assert (outcome(mark), mark.seen) == (("order", None), "Another order, labelled `c`, `b`, `a`")
    assert judged("pd.Series({'c': 3.5, 'a': 1.5, 'b': 0.25})", answer, before=before).points == 1


def test_a_slip_that_only_the_student_builds_on_is_held():
    teacher = [*SD, hidden("se = x.std(ddof=1) / 6**0.5") + 'hw.question("se")']
    marks = graded(teacher, [DATA, "sd = x.std(); se = sd / 6**0.5"])
    assert outcome(marks["se"]) == ("not-carried", None)


@pytest.mark.parametrize(
    ("work", "expected"),
    [
        ("row = [ss, 6]; v = ss / 6; se = (v / (6 + 1)) ** 0.5", UNFOLLOWED),
        ("row = [ss, n]; v = ss / n; se = (v / (row[1] + 1)) ** 0.5", UNFOLLOWED),
        ("df = n; row = [ss, df]; v = ss / df; se = (v / (df + 1)) ** 0.5", UNFOLLOWED),
        ("row = [ss, n]; v = ss / n; se = v / n", 0),
    ],
)
def test_a_slip_that_goes_round_the_solutions_variables_is_held(work, expected):
    solution = "n = 6; row = [5 * x.var(ddof=1), 5]; v = row[0] / row[1]; se = (v / 6) ** 0.5"
    calls = "\n".join(f'hw.question("{name}")' for name in ("n", "row", "v", "se"))
    work = "n = len(x); ss = n * x.var()\n" + work
    assert outcome(graded([DATA, hidden(solution) + calls], [DATA, work])["se"]) == expected


def test_the_right_value_under_an_earlier_questions_name_is_held():
    teacher = [*SD, hidden("se = sd / 6**0.5") + 'hw.question("se")']
    work = [DATA, asking("sd", "sd = x.std(ddof=1)"), asking("se", "sd = sd / 6**0.5")]
    assert outcome(graded(teacher, work)["se"]) == ("other-name", 1)


@pytest.mark.parametrize(
    ("work", "expected"),
    [
        ("p = 77; verdict = 'keep'", UNWORKED),
        ("p = x[1] / 7; verdict = 'keep'", ("consistent", 1)),
        ("p = x[1] / 7; verdict = 'keep' if p > 0.05 else 'reject'", 1),
        ("p = 0.002; verdict = 'keep'", 0),
    ],
)
def test_a_choice_is_carried_only_on_evidence(work, expected):
    solution = hidden("p = x[0] / 77\nverdict = 'keep' if p > 0.05 else 'reject'")
    teacher = [
        DATA,
        solution + 'hw.question("p")\nhw.question("verdict", choices=["keep", "reject"])',
    ]
    assert outcome(graded(teacher, [DATA, work])["verdict"]) == expected


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.floats(3, 200))
def test_any_plausible_slip_is_carried(v):
    marks = graded(CHAIN, [DATA, f"v = {v}; sd = v**0.5; se = sd / np.sqrt(len(x))"])
    assert [marks["sd"].points, marks["se"].points] == [1, 1] or np.isclose(v, 22.72, 0.05)


@pytest.mark.parametrize(
    ("work", "words", "solved"),
    [
        ("B = y / 2", "holds the right value, but the question asks for", False),
        ("b = np.linalg.inv(A) @ y", "must be done without", False),
        ("b = y / 2\nprint(np.linalg.inv(A) @ y)", "Correct.", True),
    ],
)
def test_practice_tells_the_same_finding(work, words, solved, capsys):
    cells, code = [SETUP, MATRIX + "\n" + FORBIDDING[2]], asking("b", MATRIX, work)
    in_browser = attempt(seal({"cells": cells}), code)
    assert words in in_browser["marks"][0]["html"]
    assert in_browser["solved"] == solved
    sealed = seal({"b": {"cells": cells, "questions": ["b"]}})
    run([SETUP.replace("True", "True, practice=True") + f'\nhw.unseal("{sealed}")', code])
    assert words in capsys.readouterr().out
    assert (load("hw1").solved == ["b"]) == solved


GROUPS = """import pandas as pd
df = pd.DataFrame({"y": [1., 2, 4, 9, 13, 2.2], "h": [1, 3, None, 2, 8, 5]})
"""
TAKEN = "a = df['y']"


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ("df = df.dropna()\n" + TAKEN, UNFOLLOWED),
        ("df.dropna(inplace=True)\n" + TAKEN, UNFOLLOWED),
        ("df.loc[2, 'y'] = 12\n" + TAKEN, UNFOLLOWED),
        ("kept = df.dropna(); a = kept['y']", UNFOLLOWED),
        ("a = a[a != 4]", UNFOLLOWED),
    ],
)
def test_a_right_answer_that_does_not_feel_changed_data_does_not_clear_them(change, expected):
    lines = {"top": "top = a.max()", "m": "m = a.mean()", "sd": "sd = a.std()"}
    teacher = [GROUPS + TAKEN, *(hidden(x) + asking(name) for name, x in lines.items())]
    marks = graded(teacher, [GROUPS + TAKEN, change, *(asking(*pair) for pair in lines.items())])
    assert [outcome(m) for m in marks.values()] == [1, 0, expected]


@pytest.mark.parametrize("shared", ["a = df['y']", "df.head()", "n = len(a)"])
def test_two_slips_on_the_solutions_own_steps_are_both_paid_for(shared):
    solution = hidden("n = len(a); m = a.sum() / n; top = a.max() / n") + asking("m", asking("top"))
    work = [GROUPS + TAKEN, "n = len(a)", shared, "m = a.median() / n", "top = a.min() / n"]
    assert [m.points for m in graded([GROUPS + TAKEN, solution], work).values()] == [0, 0]


def interval(quantile, more=""):
    ends = "[5 - {0} * se, 5 + {0} * se]".format
    more = more and f", mistakes=[({ends(more)}, 'Use t.', 0.5)]"
    solution = hidden(f"se = x.std(ddof=1) / 6**0.5\nci = {ends(quantile)}")
    return [
        DATA + "\nfrom scipy import stats",
        solution + f'{asking("se")}\nhw.question("ci"{more})',
    ]


Z, SE = "stats.norm.ppf(0.975)", "x.std(ddof=1) / 6**0.5"


@pytest.mark.parametrize(
    ("quantile", "listed", "se", "typed", "expected"),
    [
        (Z, "", SE, "1.96", 1),
        (Z, "", "1.95", "1.96", 1),
        (Z, "", "x.std() / 6**0.5", "1.96", 1),
        ("-stats.norm.ppf([0.025, 0.975])[0]", "", SE, "1.960", 1),
        ("stats.t.ppf(0.975, 18)", "", SE, "2.10", 1),
        ("stats.t.ppf(0.975, 18)", "", SE, "2.1", ("near-miss", 1)),
        (Z, "", SE, "1.959", ("near-miss", 1)),
        (Z, "", SE, "1.96 * (1 + 1 / 5000)", ("near-miss", 1)),
        ("stats.t.ppf(0.975, 200)", "", SE, "1.96", ("near-miss", 0.5)),
        ("stats.t.ppf(0.975, 5)", "", SE, "1.96", 0),
        ("stats.t.ppf(0.975, 5)", Z, SE, "1.96", 0.5),
        ("stats.t.ppf(0.975, 5)", Z, "x.std() / 3", "1.96", 0.5),
        ("stats.t.ppf(0.975, 2000)", Z, SE, "1.96", ("near-miss", 1)),
    ],
)
def test_a_correctly_rounded_constant_is_no_error(quantile, listed, se, typed, expected):
    work = [DATA, f"se = {se}", f"q = {typed}", "ci = [5 - q * se, 5 + q * se]"]
    assert outcome(graded(interval(quantile, listed), work)["ci"]) == expected


def test_a_function_may_hold_a_rounded_constant():
    assert judged("lambda r: np.pi * r**2", "lambda r: 3.14 * r**2", "inputs=[1, 2]").points == 1


def test_rounding_that_moves_the_result_far_is_held():
    mark = judged("np.sqrt(102) - np.sqrt(101)", "10.1 - 10.0")
    assert outcome(mark) == ("near-miss", 0.5)


def test_a_rounded_constant_does_not_widen_a_stated_tolerance():
    assert judged("np.pi * 7", "3.14 * 7", "digits=5").status != "right"


@pytest.mark.parametrize("work", ["sd = None", "sd = ...  # 不会", "pass"])
def test_a_placeholder_is_not_called_work(work):
    assert "work" not in graded(SD, [DATA, asking("sd", work)])["sd"].message


@pytest.mark.parametrize(("again", "data"), [("", "everyone"), ("x = x[1:]", "x")])
def test_the_wrong_given_data_are_paid_for_once(again, data):
    given = DATA + "\neveryone = np.r_[40, 30, x]\nx = everyone[1:]\nx = x[1:]"
    solution = hidden("m = x.mean(); total = x.sum()") + asking("total", asking("m"))
    marks = graded([given, solution], [given, again, f"m = {data}.mean()", f"total = {data}.sum()"])
    assert [outcome(m) for m in marks.values()] == [0, UNFOLLOWED]


@pytest.mark.parametrize(("first", "status"), [("1.645", "pending"), ("2.576", "wrong")])
def test_one_wrong_constant_in_two_answers_is_paid_for_once(first, status):
    half, size = "half = {} * 0.031\n", "size = ({} / 0.08) ** 2\n"
    asked = ['hw.question("half")', 'hw.question("size")']
    teacher = [
        hidden("z = 1.959964\n" + half.format("z")) + asked[0],
        hidden(size.format("z")) + asked[1],
    ]
    marks = graded(teacher, [half.format(first) + asked[0], size.format(1.645) + asked[1]])
    assert [marks["half"].status, marks["size"].status] == ["wrong", status]
