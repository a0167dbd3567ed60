"""What counts as the same answer, and what a wrong one is told."""

import numpy as np
import pytest
from coursework import graded, judged, over_the_wire
from hypothesis import given, settings
from hypothesis import strategies as st

from statlib.course import AssignmentError
from statlib.course.answers.values import decode, describe, encode
from statlib.course.marking.mark import mark
from statlib.course.practice.verdicts import verdict_html
from statlib.course.solution.runs import solve
from statlib.text import speaking

PANDAS = "import pandas as pd"
SYMPY = "import sympy as sp; x, y = sp.symbols('x y'); t = sp.Symbol('t', real=True)"
PROOF = """import statlib.proof as pf
n, p = pf.sizes("n p")
X, y, b = pf.matrix("X", n, p), pf.vector("y", n), pf.vector("b", p)
G = (X.T * X).inv()
H = pf.let("H", X * G * X.T)"""
EQUAL_TO_ALL = "type('Any', (), {'__eq__': lambda *_: True, '__float__': lambda _: 2.0})()"
quick = settings(derandomize=True, deadline=None, max_examples=60)


def imports(*code):
    text = " ".join(code)
    return PANDAS if "pd." in text else SYMPY if "sp." in text or "x" in text.split() else ""


@pytest.mark.parametrize(
    ("right", "given"),
    [
        ("2.5", "np.float32(2.5)"),
        ("2.5", "np.array([2.5])"),
        ("0.75", "__import__('fractions').Fraction(3, 4)"),
        ("0.1 + 0.2 - 0.3", "0"),
        ("0", "-3e-13"),
        ("2**70", "float(2**70)"),
        ("np.inf", "float('inf')"),
        ("np.eye(2)", "[[1, 1e-16], (0, 1)]"),
        ("np.array([1.0, 2])", "np.array([1 + 0j, 2])"),
        ("[1, np.nan]", "[1, np.nan]"),
        ("[]", "np.array([])"),
        ("True", "np.True_"),
        ("{1, 5}", "[5, 1]"),
        ("(np.eye(2), 3)", "[[[1, 0], [0, 1]], 3.0]"),
        ("'Reject'", "' reject. '"),
        ("{'a': 1, 'b': [2, 3]}", "{'b': np.array([2, 3]), 'a': 1.0}"),
        ("np.array([1, 2])", "pd.Series([1, 2], index=['u', 'v'])"),
        ("pd.Series([1, 2], index=['u', 'v'])", "[1, 2]"),
        ("pd.Series([1, 2], index=['u', 'v'])", "pd.Series([2, 1], index=['v', 'u'])"),
        ("pd.Series([1, 2], index=['u', 'v'])", "{'v': 2, 'u': 1}"),
        ("pd.DataFrame({'a': [1, 2], 'g': ['s', 't']})", "{'g': ['s', 't'], 'a': [1, 2]}"),
        ("pd.DataFrame({'a': [1, 2]}, index=['u', 'v'])", "pd.DataFrame({'a': {'v': 2, 'u': 1}})"),
        ("pd.DataFrame({'a': [1, 2], 'b': [3, 4]})", "[[1, 3], [2, 4]]"),
        ("np.array([[1, 3], [2, 4]])", "pd.DataFrame({'a': [1, 2], 'b': [3, 4]})"),
        ("pd.Series({'u': 1, 'v': 2})", "pd.DataFrame({'h': {'v': 2, 'u': 1}})"),
        ("pd.Series({'u': 1, 'v': 2})", "pd.DataFrame({'g': ['v', 'u'], 'h': [2, 1]})"),
        ("pd.DataFrame({'g': ['v', 'u'], 'h': [2, 1]})", "pd.Series({'u': 1, 'v': 2})"),
        ("pd.DataFrame({'h': {'v': 2, 'u': 1}})", "{'u': 1, 'v': 2}"),
        ("pd.DataFrame({'h': {'v': 2}})", "pd.DataFrame({'h': {'v': 2}}).reset_index()"),
        ("np.array([3.0, 2])", "{'intercept': 3, 'slope': 2}"),
        ("sp.Eq(x, 2 / y)", "sp.Eq(2 / y, x)"),
        ("sp.Eq(x, 2 / y)", "sp.Eq(3 * x - 6 / y, 0)"),
        ("sp.Eq(x, 2 / y)", "2 / y"),
        ("2 / y", "sp.Eq(x, 2 / y)"),
        ("x < 100", "200 > 2 * x"),
        ("2**0.5", "sp.sqrt(2)"),
        ("[1, 2]", "sp.Matrix([1, 2])"),
        ("x ** 2 - 1", "(x - 1) * (x + 1)"),
        ("x / 2", "0.5 * sp.Symbol('x', positive=True)"),
        ("sp.log(x * y)", "sp.log(x) + sp.log(y)"),
        ("1", "sp.sin(x) ** 2 + sp.cos(x) ** 2"),
        ("sp.Matrix([x, x * y])", "[x, y * x]"),
        ("sp.Abs(t)", "sp.Piecewise((t, t > 0), (-t, True))"),
    ],
)
def test_equivalent_answers_are_right(right, given):
    assert judged(right, given, before=imports(right, given)).status == "right"


@pytest.mark.parametrize(
    ("right", "given", "mistake", "words"),
    [
        ("2", "...", "blank", "Not answered"),
        ("2", "'two'", "type", "text"),
        ("[1, 1, 7]", "[1, 1, 5]", "entries", "entry 3"),
        ("2", "np.nan", "nan", "NaN"),
        ("2", "np.inf", "infinite", "infinite"),
        ("2", EQUAL_TO_ALL, "type", "`Any`"),
        ("2", "[3, 3]", "shape", "(2,)"),
        ("[2, 2]", "3", "shape", "single number"),
        ("2", "np.zeros(10**7)", "size", "too large"),
        ("3.7", "3.7 * 4 / 5", "factor", "4/5"),
        ("3.7", "3.7 * (29 / 30) ** 0.5", "factor", "√(29/30)"),
        ("3.7", "3.7 * 199 / 200", "factor", "199/200"),
        ("[1, 3]", "[1.37, 4.11]", "factor", "1.37"),
        ("3.7", "3.7**2", "squared", "square"),
        ("3.7", "9.13", "value", "not the expected"),
        ("True", "0.03", "type", "True or False"),
        ("True", "False", "value", "not the expected"),
        ("pd.Series({'u': 1, 'v': 2})", "pd.Series({'v': 1, 'u': 2})", "entries", "labels"),
        (
            "pd.Series({'u': 1, 'v': 2})",
            "pd.DataFrame({'h': {'v': 1, 'u': 2}})",
            "entries",
            "labels",
        ),
        ("sp.Eq(x, 2 / y)", "sp.Eq(x, y / 2)", "value", "not equivalent"),
        ("sp.Eq(x * y, 2)", "sp.Eq(x, 3 / y)", "value", "not equivalent"),
        ("sp.Eq(x * y, 2)", "x * y", "type", "equation"),
        ("x < 100", "x < 200", "value", "not equivalent"),
        ("x < 100", "x > 100", "value", "not equivalent"),
        ("x < 100", "x <= 100", "value", "not equivalent"),
        ("x ** 2", "-(x ** 2)", "sign", "sign"),
        ("x ** 2", "x ** 2 / 2", "factor", "0.5"),
        ("x ** 2", "x ** 3", "value", "x = "),
        ("x ** 2", "[x, -x]", "shape", "single formula"),
        ("x ** 2", "x * y", "symbol", "`y`"),
        ("sp.Abs(t)", "t", "value", "t = -"),
        ("x ** 2", "sp.Integral(2 * x, x)", "type", "Integral"),
        ("x ** 2", "(x + 9) ** (x + 9) ** (x + 9) ** (x + 9)", "value", "differs"),
    ],
)
def test_a_wrong_answer_is_diagnosed(right, given, mistake, words):
    outcome = judged(right, given, before=imports(right, given))
    held = mistake in ("type", "shape", "size", "nan", "infinite", "symbol")
    assert (outcome.points, outcome.mistake) == (None if held else 0, mistake)
    assert words in outcome.message


@pytest.mark.parametrize(
    ("right", "arguments", "accepted", "refused"),
    [
        ("1234.567", "digits=3", "1230", "1200"),
        ("0.0012345", "digits=2", "0.0012", "0.0013"),
        ("2.718", "decimals=1", "2.7", "2.8"),
        ("2e-12", "atol=0", "2e-12", "0"),
        ("0.948", "target=0.95, se=0.005", "np.random.uniform(968, 969) / 1000", "0.972"),
        ("0.95", "se=0.005", "np.random.uniform(976, 977) / 1000", "0.98"),
        ("['a', 'c']", "choices='abc'", "'C，a'", "['a', 'b', 'c']"),
        ("'b'", "choices='abc'", "'(B)'", "'abc'"),
        ("'do not reject'", "choices=['reject', 'do not reject']", "'Do not reject'", "'reject'"),
        ("2", "choices=[1, 2, 3]", "'2'", "3"),
    ],
)
def test_stated_tolerances_and_choices(right, arguments, accepted, refused):
    assert judged(right, accepted, arguments).status == "right"
    assert judged(right, refused, arguments).status != "right"


@pytest.mark.parametrize(
    ("right", "given"), [("sp.Eq(x, 2 / y)", "sp.Eq(x * y, 2)"), ("x < 100", "x**3 < 10**6")]
)
def test_a_relation_that_cannot_be_decided_goes_to_the_teacher(right, given):
    assert judged(right, given, before=SYMPY).status == "pending"


def test_a_known_mistake_comes_before_a_general_diagnosis():
    outcome = judged("8", "4", "points=3, mistakes=[(4, 'One tail only.', 0.5, 'tail')]")
    assert (outcome.points, outcome.status, outcome.mistake) == (1.5, "partial", "tail")
    assert outcome.message == "One tail only."


def test_messages_follow_the_language_and_stay_text():
    with speaking("zh"):
        assert "符号" in judged("3.7", "-3.7").message
    shown = verdict_html("a", judged("abs", "lambda v: {}['`<script>']", "inputs=[1]"))
    assert "&lt;script&gt;" in shown and "<script>" not in shown


def test_written_answers_wait_for_the_teacher_unless_blank():
    assert judged("'The errors are not independent.'", "'No idea'").points is None
    assert judged("'The errors are not independent.'", "'...'").points == 0


@pytest.mark.parametrize(
    ("given", "mistake", "words"),
    [
        ("lambda v: list(v - np.mean(v))", None, "Correct"),
        ("lambda v: np.subtract(v, v.mean(), out=v)", None, "Correct"),
        ("lambda v: v - np.median(v)", "value", "`a([1, 2, 6])` returns `[-1, 0, 4]`"),
        ("lambda v: v[9]", "error", "IndexError"),
        ("lambda v: exit()", "error", "SystemExit"),
        ("lambda v: None", "no-value", "no value"),
        ("lambda v: print(v - v.mean())", "no-return", "`return`"),
        ("lambda v: v", "known-1", "Centre it"),
        ("3", "type", "a function"),
    ],
)
def test_functions(given, mistake, words):
    arguments = "inputs=[(np.array([1., 2, 6]),)], mistakes=[(lambda v: v, 'Centre it.')]"
    outcome = judged("lambda v: v - v.mean()", given, arguments, "from sys import exit")
    assert outcome.mistake == mistake
    assert words in outcome.message


@pytest.mark.slow
@pytest.mark.parametrize(
    ("given", "mistake"),
    [
        ("2 * X.T * X * b - 2 * X.T * y", None),
        ("2 * X.T * (y - X * b)", "sign"),
        ("X.T * (X * b - y)", "factor"),
        ("2 * X.T * X * b", "value"),
        ("y", "shape"),
        ("2 * X.T * (X * b - pf.vector('y', n, random=True))", "unproved"),
    ],
)
def test_matrix_expressions(given, mistake):
    assert judged("2 * X.T * (X * b - y)", given, before=PROOF).mistake == mistake


@pytest.mark.slow
def test_hypotheses_count_in_expressions():
    assert judged("H", "H * H", "given=[pf.full_rank(X)]", PROOF).status == "right"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("given", "mistake"),
    [
        ("[H * H, X * G * X.T * X * G * X.T, X * G * X.T, H]", None),
        ("pf.chain(H * H).eq(X * G * X.T * X * G * X.T).eq(X * G * X.T).eq(H)", None),
        ("[H * H, H]", "restated"),
        ("[H * H, X * X.T, H]", "refuted"),
        ("[H, H]", "incomplete"),
        ("[H * H, ..., H]", "type"),
        ("[..., ...]", "no-value"),
        ("...", "blank"),
        ("'obvious'", "type"),
        ("[H * H, X, H]", "type"),
    ],
)
def test_derivations(given, mistake):
    model = "[H * H, X * G * X.T * X * G * X.T, X * G * X.T, H]"
    outcome = judged(model, given, "kind='derivation', given=[pf.full_rank(X)]", PROOF)
    points = None if mistake in ("leap", "type", "no-value") else float(mistake is None)
    assert (outcome.mistake, outcome.points) == (mistake, points)


@pytest.mark.parametrize(
    ("cell", "complaint"),
    [
        ('hw.question("a")', "no value"),
        ('a = np.nan; hw.question("a")', "NaN"),
        ('a = object(); hw.question("a")', "cannot be compared"),
        ('a = len; hw.question("a")', "inputs="),
        ('a = len; hw.question("a", inputs=[3])', "fails on its own inputs"),
        ('a = 1; hw.question("a"); hw.question("a")', "two questions"),
        ('a = 1; hw.question("a", points=-1)', "points"),
        ('a = 1; hw.question("a", target=2, se=0.1)', "does not earn full marks"),
        ('a = "d"; hw.question("a", choices="abc")', "Choose from"),
        ('a = 1; hw.question("a", mistakes=[2])', "write mistakes"),
        ("1 / 0", "cell 2 of the solution fails: ZeroDivisionError"),
        ("a = 1", "no hw.question"),
    ],
)
def test_a_faulty_assignment_is_explained(cell, complaint):
    with pytest.raises(AssignmentError, match=complaint):
        graded([cell], [])


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3),
    max_leaves=5,
)
KINDS = ["number", "array", "table", "list", "set", "text", "truth", "function", "other"]
FIELDS = ["value", "values", "shape", "fields", "items", "outputs", "labels", "as"]


@quick
@given(st.sampled_from(KINDS), st.dictionaries(st.sampled_from(FIELDS), JSON))
def test_malformed_answers_earn_nothing_and_raise_nothing(kind, fields):
    cells = [
        "from statlib.course import Assignment; hw = Assignment('t')",
        "a = 1.2345; b = [1.2345, 7]; c = {'k': a}; d = abs; e = 'zebra'",
        *(f"hw.question('{name}')" for name in "abce"),
        "hw.question('d', inputs=[-1.2345])",
    ]
    for key in solve(cells)["keys"].values():
        assert not mark(key, fields | {"type": kind}).points
    assert isinstance(describe(fields | {"type": kind}), str)


@quick
@given(st.lists(st.floats(), max_size=6), st.integers(), st.text(max_size=5))
def test_inputs_reach_the_student_unchanged(floats, whole, text):
    back = decode(over_the_wire(encode({"v": np.array(floats), "n": whole, "s": [text, (1, 2)]})))
    np.testing.assert_array_equal(back["v"], floats)
    assert (back["n"], back["s"]) == (whole, [text, (1, 2)])


@quick
@given(st.floats(1e-6, 1e12), st.integers(1, 6))
def test_a_correctly_rounded_value_passes_and_two_units_off_does_not(value, digits):
    rounded = float(f"{value:.{digits - 1}e}")
    unit = 10.0 ** (np.floor(np.log10(value)) + 1 - digits)
    assert judged(value, rounded, f"digits={digits}").status == "right"
    assert judged(value, rounded + 2 * unit, f"digits={digits}").status != "right"


def test_prose_that_was_not_found_goes_to_the_teacher():
    assert graded(['hw.question("why", kind="text")'], [])["why"].status == "pending"
