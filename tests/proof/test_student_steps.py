"""A student's chain, and its way out of the student's process."""

# ruff: noqa: F403, F405

import json

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from statlib.proof import *

n, p = sizes("n p")
X, y, b, I = matrix("X", n, p), vector("y", n), vector("b", p), eye(n)
Q, R = matrix("Q", n, p), matrix("R", p, p)
G = (X.T * X).inv()
H = let("H", X * G * X.T)
eps, sigma = vector("e", n, random=True), scalar("s", positive=True)
i, x, (a, c) = index("i", n), sequence("x"), scalars("a c")
mean = let("m", Sum(x[i], i) / n)
total = Sum(x[i], i)
rank = [full_rank(X)]

SOLUTIONS = {
    "hat": (rank, [H * H, X * G * X.T * X * G * X.T, X * G * X.T, H]),
    "symmetry": (rank, [H.T, (X * G * X.T).T, X * G * X.T, H]),
    "trace": (rank, [tr(H), tr(X * G * X.T), tr(G * X.T * X), tr(eye(p)), p]),
    "loss": (
        [],
        [
            norm2(y - X * b),
            (y - X * b).T * (y - X * b),
            (y.T - b.T * X.T) * (y - X * b),
            y.T * y - 2 * b.T * X.T * y + b.T * X.T * X * b,
        ],
    ),
    "qr": (
        [orthonormal(Q), invertible(R)],
        [
            Q * R * ((Q * R).T * Q * R).inv() * (Q * R).T,
            Q * R * (R.T * Q.T * Q * R).inv() * R.T * Q.T,
            Q * R * (R.T * R).inv() * R.T * Q.T,
            Q * R * R.inv() * R.inv().T * R.T * Q.T,
            Q * R.inv().T * R.T * Q.T,
            Q * Q.T,
        ],
    ),
    "covariance": (
        [*rank, Eq(Cov(eps), sigma**2 * I)],
        [Var(G * X.T * eps), G * X.T * Var(eps) * X * G, sigma**2 * G * X.T * X * G, sigma**2 * G],
    ),
    "sum": ([], [Sum(x[i] - mean, i), total - n * mean, total - n * total / n, 0]),
    "gradient": (
        rank,
        [grad(norm2(y - X * b), b, at=G * X.T * y), 2 * X.T * X * G * X.T * y - 2 * X.T * y, 0],
    ),
}


def model_of(name):
    hypotheses, steps = SOLUTIONS[name]
    return derive(steps[0], hypotheses).eq(steps[-1])


def sent(value):
    return from_json(json.loads(json.dumps(to_json(value))))


@pytest.mark.parametrize("name", SOLUTIONS)
def test_one_rule_at_a_time_passes_and_restating_does_not(name):
    steps, model = SOLUTIONS[name][1], sent(model_of(name).goal)
    assert check_chain(sent(steps), model).status == "proved"
    assert check_chain([steps[0], 1 * steps[0], steps[-1]], model).status == "restated"


def test_a_chain_may_run_backwards():
    assert check_chain(SOLUTIONS["hat"][1][::-1], model_of("hat")).status == "proved"


def test_the_first_false_step_gets_its_counterexample():
    marked = check_chain([H * H, X * G * X.T * H, X * X.T, 2 * H, H], model_of("hat"))
    assert (marked.status, marked.step) == ("refuted", 2)
    M = marked.counterexample["X"]
    assert M * (M.T * M).inv() * M.T != M * M.T


@pytest.mark.parametrize("answer", [[H * H], [H, H], [H * H, H * X * G * X.T], [H * H, y], H, []])
def test_a_chain_must_join_the_two_ends(answer):
    assert check_chain(answer, model_of("hat")).status == "incomplete"


def test_the_students_own_hypotheses_and_marks_count_for_nothing():
    answer = derive(H * H, [Eq(H * H, 2 * H)]).eq(2 * H, prose=True).eq(H, prose=True)
    assert check_chain(sent(answer), model_of("hat")).status == "refuted"


def test_another_thing_with_the_same_name_is_not_the_same():
    fake = let("m", 1)
    model = derive(Sum(x[i] - mean, i)).eq(0)
    answer = [Sum(x[i] - let("m", total / n + 0 * fake), i), 0]
    assert check_chain(answer, model).status != "proved"
    model = derive(mean * n).eq(total)
    assert check_chain([let("m", 0) * n, 0 * total], model).status == "incomplete"


def test_inequalities():
    model = derive(a**2 + c**2).ge(2 * a * c)
    good = chain(a**2 + c**2).eq((a - c) ** 2 + 2 * a * c).ge(2 * a * c)
    assert check_chain(good, model).status == "proved"
    assert check_chain(model.goal, model).status == "restated"
    assert check_chain(chain(a**2 + c**2).le(2 * a * c), model).status == "refuted"


def test_an_undecided_step_goes_to_the_teacher():
    t = sympy.Symbol("t")
    one = sympy.sin(t) ** 2 + sympy.cos(t) ** 2
    marked = check_chain([H * H, H * H * one, H], model_of("hat"))
    assert (marked.status, marked.step) == ("unproved", 1)


def test_sympy_expressions_come_back_equal():
    k, m = sympy.symbols("k m", integer=True, positive=True)
    t, z, M = sympy.Symbol("t"), sympy.IndexedBase("z"), sympy.MatrixSymbol("M", k, m)
    for value in [
        -t / (3 * (1 + t) ** 2) + sympy.sqrt(k) * sympy.exp(-t) * sympy.log(m) * sympy.pi,
        sympy.Sum(z[m] ** 2, (m, 1, k)) + sympy.binomial(k, m),
        sympy.Trace(M * (M.T * M).inv() * M.T),
        sympy.ImmutableMatrix([[t, 1], [0, t**-2]]),
    ]:
        assert to_sympy(sent(value)) == value


def test_limits():
    deep = wide = a
    for _ in range(70):
        deep = -deep
    for _ in range(20):
        wide = wide + wide
    for value in (deep, wide, [a] * 60, 10**70 * a):
        with pytest.raises(ValueError, match="too long"):
            sent(value)


@pytest.mark.parametrize("name", ["<b>", "$", "", "a" * 100])
def test_a_name_cannot_leave_its_formula(name):
    with pytest.raises(ValueError):
        from_json(["symbol", [name, []]])


JUNK = st.recursive(
    st.none()
    | st.integers(-1, 3)
    | st.sampled_from(["add", "value", "1", "0", "sum", "call", "="]),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.just("steps"), inner),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.data())
def test_damaged_data_is_read_or_refused(data):
    document = to_json(model_of("sum").goal)
    holder = data.draw(st.sampled_from([document["start"], document["steps"]]))
    at = data.draw(st.integers(0, len(holder) - 1))
    while isinstance(holder[at], list) and holder[at] and data.draw(st.integers(0, 4)):
        holder = holder[at]
        at = data.draw(st.integers(0, len(holder) - 1))
    holder[at] = data.draw(JUNK)
    try:
        result = from_json(document)
    except ValueError:
        return
    assert sent(result) == result
