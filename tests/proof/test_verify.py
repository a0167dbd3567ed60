"""Verdicts on SymPy's expressions and ours, and the traps on the way."""

# ruff: noqa: F403, F405

import pytest
import sympy

from statlib.proof import *
from statlib.text import speaking


class TestSymPyInput:
    n, p = sympy.symbols("n p", integer=True, positive=True)
    X, D = sympy.MatrixSymbol("X", n, p), sympy.MatrixSymbol("D", p, n)
    A, B = sympy.MatrixSymbol("A", n, n), sympy.MatrixSymbol("B", n, n)
    G = (X.T * X).inv()
    H = X * G * X.T

    def test_the_trace_keeps_track_of_sizes(self):
        assert verify(sympy.Trace(self.H), self.p, [full_rank(self.X)]).status == "proved"
        wrong = verify(sympy.Trace(self.H), self.n, [full_rank(self.X)])
        assert wrong.counterexample["n"] > wrong.counterexample["p"]

    def test_the_hat_matrix_is_not_the_identity(self):
        found = verify(self.H, sympy.Identity(self.n), [full_rank(self.X)]).counterexample
        X = found["X"]
        assert X.rank() == X.cols and X * (X.T * X).inv() * X.T != sympy.eye(X.rows)

    def test_gauss_markov_needs_its_equation(self):
        X, D, C = self.X, self.D, self.G * self.X.T + self.D
        unbiased = sympy.Eq(D * X, sympy.ZeroMatrix(self.p, self.p))
        assert verify(C * C.T, self.G + D * D.T, [full_rank(X), unbiased])
        assert verify(C * C.T, self.G + D * D.T, [full_rank(X)]).status == "refuted"
        found = verify(C * C.T, self.G, [full_rank(X), unbiased]).counterexample
        assert (found["D"] * found["X"]).is_zero_matrix and not found["D"].is_zero_matrix

    def test_sherman_morrison(self):
        A, (u, v) = self.A, (sympy.MatrixSymbol(name, self.n, 1) for name in "uv")
        for gain in (1 + (v.T * A.I * u)[0, 0], 1 + sympy.Trace(v.T * A.I * u)):
            formula = A.I - A.I * u * v.T * A.I / gain
            assert verify((A + u * v.T).I, formula, [invertible(A), sympy.Ne(gain, 0)])

    def test_predicates(self):
        assert verify(self.A.T * self.B, self.A * self.B, [sympy.Q.symmetric(self.A)])

    def test_sums_with_a_plain_index(self):
        i, n, x = sympy.Symbol("i"), self.n, sympy.IndexedBase("x")
        mean = sympy.Sum(x[i], (i, 1, n)) / n
        assert verify(sympy.Sum(x[i] - mean, (i, 1, n)), 0)
        assert verify(sympy.Sum(i, (i, 0, n - 1)), n * (n - 1) / 2)
        assert verify(sympy.Sum(x[i] ** 2, (i, 1, n)), n * mean**2).status == "refuted"

    def test_written_out_matrices(self):
        a, b = sympy.symbols("a b")
        M = sympy.Matrix([[a, b], [b, a]])
        assert verify(sympy.Determinant(M), (a - b) * (a + b))
        assert verify(M, a * sympy.eye(2)).status == "refuted"

    def test_decimals_are_exact(self):
        x = sympy.Symbol("x")
        assert verify(0.1 * x, x / 10)
        assert verify(0.333 * x, x / 3).status == "refuted"

    @pytest.mark.parametrize(
        "value",
        ["x", None, True, sympy.oo, sympy.nan, sympy.I, sympy.Symbol("q", commutative=False)],
    )
    def test_what_is_not_a_real_expression_is_refused(self, value):
        with pytest.raises(ValueError, match="cannot use"):
            verify(value, 0)


n, m = sizes("n m")
a, b, c = scalars("a b c")
A, B, X, Q = matrix("A", n, n), matrix("B", n, n), matrix("X", n, m), matrix("Q", n, m)
u, v, I = vector("u", n), vector("v", n), eye(n)
(i, j), x, w = indices("i j", n), sequence("x"), sequence("w")
y, z = sequence("y", random=True), vector("z", n, random=True)
k = scalar("k", integer=True, nonnegative=True)

FALSE = [
    (A * B, "=", B * A, []),
    (A * B, "=", B * A, [symmetric(A), symmetric(B)]),
    (tr(A * B.T), "=", tr(A * B), []),
    (tr(A * B), "=", tr(A) * tr(B), []),
    (u.T * A * v, "=", v.T * A * u, []),
    (Q * Q.T, "=", I, [orthonormal(Q)]),
    ((A + B).inv(), "=", A.inv() + B.inv(), [positive_definite(A), positive_definite(B)]),
    (det(A + B), "=", det(A) + det(B), []),
    (det(2 * A), "=", 2 * det(A), []),
    (det(A), "=", 1, [orthonormal(A)]),
    (A, ">=", 0, [idempotent(A)]),
    (A * A, ">=", 0, []),
    (A * B, ">=", 0, [positive_definite(A), positive_definite(B)]),
    (X * X.T, ">", 0, [full_rank(X)]),
    (X.T * X, ">", 0, []),
    (u.T * u, ">", 0, []),
    (A * u, "=", 0, [Eq(a * A * u, 0)]),
    (u, "=", 0, [Eq(A * u, 0)]),
    (sqrt(a**2), "=", a, []),
    (sqrt(a * b), "=", a * b, [a > 0, b > 0]),
    (log(a + b), "=", log(a) + log(b), [a > 0, b > 0]),
    (log(a**2), "=", 2 * log(abs(a) + 1), [nonzero(a)]),
    (a * c, "<=", b * c, [a <= b]),
    (a**2, "<=", b**2, [a <= b]),
    (1 / a, ">=", 1 / b, [a <= b, nonzero(a), nonzero(b)]),
    (a**k, ">=", 0, []),
    (a**k, "=", 0, [Eq(a, 0)]),
    (a, "<", 100, []),
    (a, "=", b, [Eq(a**2, b**2)]),
    (Sum(x[i] * w[i], i), "=", Sum(x[i], i) * Sum(w[i], i), []),
    (Sum(x[i, j] * w[i], i, j), "=", Sum(x[i, j] * w[j], i, j), []),
    (Sum(x[i], (i, 1, n - 1)), ">", 0, [x[i] > 0]),
    (Sum(x[i], (i, 1, n + 1)), ">", 0, [x[i] > 0]),
    (x[i], "=", x[j], []),
    (Sum(A[i, j] ** 2, i, j), "=", tr(A * A), []),
    (let("f", Sum(x[i] * x[j], j), i)[j], "=", Sum(x[j] ** 2, j), []),
    (E(y[i] ** 2), "=", E(y[i]) ** 2, []),
    (Var(Sum(y[i], i)), "=", Sum(Var(y[i]), i), []),
    (Cov(y[i], y[j]), "=", 0, [uncorrelated(y)]),
    (Cov(A * z), "=", A.T * Cov(z) * A, []),
    (E(z), "=", z, []),
    (grad(u.T * A * u, u), "=", 2 * A * u, []),
    (diff(a**3, a, at=b), "=", 3 * a**2, []),
    (I[i, j], "=", 0, []),
]


@pytest.mark.parametrize("left, kind, right, given", FALSE, ids=range(len(FALSE)))
def test_false_statements_are_refuted(left, kind, right, given):
    assert verify(left, right, given, kind).status == "refuted"


@pytest.mark.parametrize(
    "left, kind, right, given, missing",
    [
        (A * A.inv(), "=", I, [], invertible(A)),
        (X * (X.T * X).inv() * X.T * X, "=", X, [], invertible(X.T * X)),
        ((A + B) * (A + B).inv(), "=", I, [invertible(A), invertible(B)], invertible(A + B)),
        (a / a, "=", 1, [], nonzero(a)),
        (1 / a**2, ">=", 0, [], nonzero(a**2)),
        (sqrt(a) ** 2, ">=", 0, [], a >= 0),
        (exp(log(a)), "=", a, [], a > 0),
        (Sum(x[i] / x[i], i), "=", n, [], nonzero(x[i])),
        (sqrt(A) * sqrt(A), "=", A, [], positive_semidefinite(A)),
        (grad(u.T * A * u, u), "=", 2 * A * u, [], symmetric(A)),
        (abs(a), "=", a, [], a >= 0),
        (Var(Sum(y[i], i)), "=", Sum(Var(y[i]), i), [], uncorrelated(y)),
    ],
)
def test_a_missing_hypothesis_is_named(left, kind, right, given, missing):
    verdict = verify(left, right, given, kind)
    assert not verdict and verdict.missing == (missing,)
    assert verify(left, right, [*given, missing], kind)


def test_a_geometric_series_needs_a_ratio_other_than_one():
    series, closed = Sum(a**k, (k, 0, n - 1)), (1 - a**n) / (1 - a)
    assert verify(series, closed, [a < 1]) and not verify(series, closed)


def test_what_holds_only_for_small_sizes_is_not_proved():
    assert verify(sympy.prod(n - size for size in range(1, 9)), 0).status == "unproved"


def test_division_by_zero_proves_nothing():
    assert not verify(1 / (a - a), 1 / (a - a))
    assert not verify(1 / (a - b), 2 / (a - b), [Eq(a, b)])
    assert not verify((A - A).inv(), (A - A).inv())


def test_a_symbol_given_by_an_equation_is_not_a_constant_to_differentiate():
    assert not verify(diff(c**2, a), 0, [Eq(b, a), Eq(c, 2 * b)])


@pytest.mark.parametrize("given", [[Eq(a, 1), Eq(a, 2)], [a > 0, a < 0], [Eq(I, 0)]])
def test_contradictory_hypotheses_are_refused(given):
    with pytest.raises(ValueError, match="contradict"):
        verify(1, 2, given)


def test_slips_in_hypotheses_are_refused():
    with pytest.raises(ValueError, match="random=True"):
        verify(1, 2, [Eq(Cov(u), I)])
    with pytest.raises(ValueError, match="not a == b"):
        verify(a, b, [a == b])
    with pytest.raises(TypeError, match="0 < a, a < 1"):
        verify(a, b, [0 < a < 1])


def test_shapes_that_do_not_fit_are_named():
    with pytest.raises(ValueError, match=r"X is n × m and A is n × n"):
        X * A
    with pytest.raises(ValueError, match="‖β̂‖² is 1 × 1 and \\(Xᵀ X\\)⁻¹ is m × m") as raised:
        norm2(vector(r"\hat\beta", n)) + (X.T * X).inv()
    assert r"$(X^{\top} X)^{-1}$ is $m \times m$" in raised.value.markdown


def test_a_bad_step_raises_in_the_readers_language():
    with speaking("zh"), pytest.raises(ProofError, match=r"(?s)第 2 步.*反例"):
        derive((a + b) ** 2).eq((b + a) ** 2).eq(a**2 + b**2)
    with pytest.raises(ProofError, match="missing: .A. is invertible"):
        derive(A * A.inv()).eq(I)
    with pytest.raises(ValueError, match="up and down"):
        derive(a).le(a + 1).ge(a - 1)


@pytest.mark.parametrize(
    "huge", [(a + b + c + 1) ** 150, ((frac(7, 3) ** 199) ** 199) ** 199, (A + B) ** 60]
)
def test_a_huge_expansion_is_given_up(huge):
    assert not verify(huge, huge + huge)
