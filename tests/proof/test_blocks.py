"""Partitioned matrices, with sizes that are symbols."""

# ruff: noqa: F403, F405

import json

import pytest

from statlib.proof import *

n, m, p, q = sizes("n m p q")
A, B, C, D = matrix("A", p, p), matrix("B", p, q), matrix("C", q, p), matrix("D", q, q)
X, Z, X2 = matrix("X", n, p), matrix("Z", n, q), matrix("X_2", m, p)
y, z, x, b, c = vector("y", n), vector("z", n), vector("x", p), vector("b", p), vector("c", q)
u, v = vector("u", p, random=True), vector("v", q, random=True)
t, i = scalar("t"), index("i", p)

M, S = blocks([[A, B], [C, D]]), D - C * A.inv() * B
pivots = [invertible(A), invertible(S)]
corner = A.inv() + A.inv() * B * S.inv() * C * A.inv()
M_inv = blocks([[corner, -A.inv() * B * S.inv()], [-S.inv() * C * A.inv(), S.inv()]])
W, V, taller = blocks([[X, Z]]), blocks([[z, X]]), stack(X, x.T)
G = (X.T * X).inv()
R, R_Z = eye(n) - X * G * X.T, eye(n) - Z * (Z.T * Z).inv() * Z.T
fit, last, first = (W.T * W).inv() * W.T * y, blocks([[zeros(q, p), eye(q)]]), stack(eye(p), 0 * C)
update = G * X.T * y + G * x * (t - x.T * G * X.T * y) / (1 + x.T * G * x)

# Each has a true right side, and then one that is nearly right.
EQUATIONS = {
    "product": (M * stack(b, c), stack(A * b + B * c, C * b + D * c), stack(A * b, D * c), []),
    "transpose": (M.T, blocks([[A.T, C.T], [B.T, D.T]]), blocks([[A.T, B], [C, D.T]]), []),
    "trace": (tr(M), tr(A) + tr(D), tr(A), []),
    "identity": (eye(p + q), blocks([[eye(p), 0], [0, eye(q)]]), blocks([[A, 0], [0, D]]), []),
    "ones": (ones(p + q), stack(ones(p), ones(q)), stack(ones(p), 0 * c), []),
    "nested": (stack(b, stack(c, t)), stack(stack(b, c), t), stack(c, b, t), []),
    "entry": (stack(b, t)[i] + stack(b, t)[p + 1], b[i] + t, 2 * b[i], []),
    "gram": (W.T * W, blocks([[X.T * X, X.T * Z], [Z.T * X, Z.T * Z]]), eye(p + q), []),
    "rows": (stack(X, X2).T * stack(X, X2), X.T * X + X2.T * X2, X.T * X, []),
    "intercept": (blocks([[ones(n), X]]).T * ones(n), stack(n, X.T * ones(n)), stack(1, b), []),
    "inverse": (M.inv(), M_inv, blocks([[A.inv(), 0], [0, S.inv()]]), pivots),
    "multiplied out": (M * M_inv, eye(p + q), M, pivots),
    "determinant": (det(M), det(A) * det(S), det(A) * det(D), [invertible(A)]),
    "Frisch-Waugh": (
        last * fit,
        (Z.T * R * Z).inv() * Z.T * R * y,
        (Z.T * Z).inv() * Z.T * R * y,
        [full_rank(W)],
    ),
    "Frisch-Waugh, first block": (
        first.T * fit,
        (X.T * R_Z * X).inv() * X.T * R_Z * y,
        G * X.T * y,
        [full_rank(W)],
    ),
    "variance inflation": ((V.T * V).inv()[1, 1], 1 / (z.T * R * z), 1 / norm2(z), [full_rank(V)]),
    "one more row": (
        (taller.T * taller).inv() * taller.T * stack(y, t),
        update,
        G * X.T * y + G * x * (t - x.T * G * X.T * y),
        [full_rank(X)],
    ),
    "mean": (E(stack(u, v)), stack(E(u), E(v)), stack(E(u), 0 * c), []),
    "covariance": (
        Cov(stack(u, v)),
        blocks([[Cov(u), Cov(u, v)], [Cov(v, u), Cov(v)]]),
        blocks([[Cov(u), 0], [0, Cov(v)]]),
        [],
    ),
    "given in blocks": (Cov(u, v), B, 0, [Eq(Cov(stack(u, v)), blocks([[A, B], [B.T, D]]))]),
    "gradient": (grad(norm2(y - W * stack(b, c)), b), -2 * X.T * (y - X * b - Z * c), 0, []),
}


@pytest.mark.parametrize("name", EQUATIONS)
def test_the_right_formula_is_proved_and_a_near_one_is_not(name):
    left, right, near, given = EQUATIONS[name]
    assert verify(left, right, given).status == "proved"
    assert not verify(left, near, given)


def test_a_wrong_formula_gets_a_counterexample():
    found = verify(det(M), det(A) * det(D)).counterexample
    whole = found["A"].row_join(found["B"]).col_join(found["C"].row_join(found["D"]))
    assert whole.det() != found["A"].det() * found["D"].det()


def test_definiteness_passes_between_a_matrix_and_its_blocks():
    whole, rest = blocks([[A, B], [B.T, D]]), D - B.T * A.inv() * B
    assert verify(rest, 0, [positive_definite(whole)], ">")
    assert verify(whole, 0, [positive_definite(A), positive_definite(rest)], ">")
    assert not verify(whole, 0, [positive_definite(A), positive_definite(D)], ">=")
    assert not verify(W.T * W, 0, [full_rank(X), full_rank(Z)], ">")


def test_blocks_must_line_up():
    with pytest.raises(ValueError, match="do not fit"):
        blocks([[A, C], [B, D]])


def test_blocks_survive_json():
    assert from_json(json.loads(json.dumps(to_json(M_inv)))) == M_inv


def test_blocks_go_to_sympy():
    assert to_sympy(M).blocks.tolist() == [[to_sympy(A), to_sympy(B)], [to_sympy(C), to_sympy(D)]]
    assert to_sympy(stack(b, t)).shape == (to_sympy(p) + 1, 1)


def test_a_zero_block_keeps_the_names_of_its_sizes():
    first, second = (vector(name, size(f"n_{k}")) for k, name in enumerate("uv", 1))
    assert verify(blocks([[first, 0], [0, second]]) * stack(1, 1), stack(first, second))
    assert verify(0 * first * second.T, 0)
