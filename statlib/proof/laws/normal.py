"""The rules of normal theory. Each takes what is claimed first, and then its premises."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from statlib.proof import Cov, E, Eq, Expr, Var, eye, norm2, sqrt, tr
from statlib.proof.expr import ONE, as_expr
from statlib.proof.laws.dependence import is_affine, is_constant, is_function
from statlib.proof.laws.kernel import Conclusion, Inference
from statlib.proof.laws.model import Model
from statlib.proof.laws.statements import F, Follows, Independent, Law, N, chi2, follows, q, t


def linear_map(value: Expr, law: Law, model: Model) -> Conclusion:
    """An affine map of the normal symbols is normal, with its own mean and covariance."""
    step, claimed = Inference("linear_map", model), follows(value, law)
    step.family(law, "normal")
    _jointly_normal(step, value)
    step.need(Eq(E(value), law.parameters[0]), Eq(Var(value), law.parameters[1]), shown=False)
    return step.conclude(claimed)


def independent(
    first: Expr | Sequence[Expr], second: Expr | Sequence[Expr], model: Model
) -> Conclusion:
    """Two affine maps of the normal symbols, or two lists of them, with no covariance between.

    A symbol with some other law may stand on one side: it was assumed independent of the rest.
    """
    step, claimed = Inference("independent", model), Independent(_group(first), _group(second))
    others = {source.value for source in step.model.sources} - set(step.model.normals)
    apart = others - (set(claimed.first) & set(claimed.second))
    _jointly_normal(step, *(part for part in claimed.trees if part not in apart))
    for a, b in product(claimed.first, claimed.second):
        if a not in apart and b not in apart:
            step.need(Eq(Cov(a, b), 0))
    return step.conclude(claimed)


def functions_of(first: Expr, second: Expr, independence: Conclusion) -> Conclusion:
    """A function of one side of an independence is independent of a function of the other."""
    step = Inference("functions_of", independence)
    sides = step.premise(independence, Independent)
    orders = (sides.first, sides.second), (sides.second, sides.first)
    step.insist(
        any(is_function(first, a) and is_function(second, b) for a, b in orders),
        f"write ${first}$ and ${second}$ each in terms of one side of: {sides}.",
        f"${first}$ 和 ${second}$ 必须分别用“{sides}”中的一方写出。",
    )
    return step.conclude(Independent((first,), (second,)))


def projection(value: Expr, law: Law, normal: Conclusion, P: Expr) -> Conclusion:
    """If y ~ N(mu, sigma^2 I) and P is a projection with P mu = 0, y'Py/sigma^2 ~ chi2(tr P)."""
    step = Inference("projection", normal)
    y = step.law(normal, "normal")
    step.family(law, "chi2")
    (mean, covariance), (df,) = y.law.parameters, law.parameters
    step.insist(is_constant(P), f"${P}$ must be constant.", f"${P}$ 必须是常量。")
    variance = _scale(covariance)
    step.need(Eq(covariance, variance * eye(covariance.shape[0])), variance > 0, shown=False)
    step.need(Eq(P.T, P), Eq(P**2, P))
    step.need(Eq(P * mean, 0), shown=mean.op != "zeros")
    step.need(Eq(tr(P), df))
    step.need(df > 0, shown=False)
    step.need(Eq(value, _over(norm2(P * y.value), variance)))
    return step.conclude(follows(value, law))


def mahalanobis(value: Expr, law: Law, normal: Conclusion) -> Conclusion:
    """If y ~ N(mu, S) with S positive definite, (y - mu)' S^-1 (y - mu) ~ chi2(length of y)."""
    step = Inference("mahalanobis", normal)
    y = step.law(normal, "normal")
    mean, covariance = y.law.parameters
    gap = y.value if mean.op == "zeros" else y.value - mean
    step.same_law(law, chi2(mean.shape[0]))
    step.need(covariance > 0)
    step.need(Eq(value, gap.T * covariance.inv() * gap), shown=False)
    return step.conclude(follows(value, law))


def chi_square_sum(
    value: Expr, law: Law, first: Conclusion, second: Conclusion, independence: Conclusion
) -> Conclusion:
    """Independent chi-square variables add, and so do their degrees of freedom."""
    step, V1, V2 = _pair("chi_square_sum", first, "chi2", second, independence)
    step.same_law(law, chi2(_df(V1) + _df(V2)))
    step.need(Eq(value, V1.value + V2.value))
    return step.conclude(follows(value, law))


def t_ratio(
    value: Expr, law: Law, top: Conclusion, bottom: Conclusion, independence: Conclusion
) -> Conclusion:
    """Z / sqrt(V/d) ~ t(d), for independent Z ~ N(0, 1) and V ~ chi2(d)."""
    step, Z, V = _pair("t_ratio", top, "normal", bottom, independence)
    step.same_law(Z.law, N(0, 1))
    step.same_law(law, t(_df(V)))
    step.need(Eq(value, Z.value / sqrt(V.value / _df(V))), shown=False)
    return step.conclude(follows(value, law))


def f_ratio(
    value: Expr, law: Law, top: Conclusion, bottom: Conclusion, independence: Conclusion
) -> Conclusion:
    """(V1/d1) / (V2/d2) ~ F(d1, d2), for independent V1 ~ chi2(d1) and V2 ~ chi2(d2)."""
    step, V1, V2 = _pair("f_ratio", top, "chi2", bottom, independence)
    step.same_law(law, F(_df(V1), _df(V2)))
    step.need(Eq(value, (V1.value / _df(V1)) / (V2.value / _df(V2))), shown=False)
    return step.conclude(follows(value, law))


def studentised_range(
    value: Expr,
    law: Law,
    top: Conclusion,
    bottom: Conclusion,
    independence: Conclusion,
    over: tuple[Expr, Expr],
) -> Conclusion:
    """The range of z over sqrt(V/d) is q(k, d), for independent z ~ N(0, I_k) and V ~ chi2(d)."""
    step, z, V = _pair("studentised_range", top, "normal", bottom, independence)
    (a, b), k = over, as_expr(z.value.shape[0])
    taken = {leaf for tree in (*z.trees, *V.trees, *law.parameters) for leaf in tree.free}
    step.insist(
        a != b and all(i.op == "index" and i not in taken for i in over),
        "the largest is taken over two different indices that nothing else uses.",
        "最大值必须对两个不同且未作他用的下标来取。",
    )
    step.need(Eq(a.args[0], k), Eq(b.args[0], k), k > 1, shown=False)
    step.same_law(z.law, N(0, eye(k)))
    step.same_law(law, q(k, _df(V)))
    step.need(Eq(value, abs(z.value[a] - z.value[b]) / sqrt(V.value / _df(V))), shown=False)
    return step.conclude(replace(follows(value, law), over=over))


def _pair(
    rule: str, first: Conclusion, family: str, second: Conclusion, independence: Conclusion
) -> tuple[Inference, Follows, Follows]:
    """The premises of a rule about a variable and an independent chi-square."""
    step = Inference(rule, first, second)
    a, b = step.law(first, family), step.law(second, "chi2")
    return Inference(rule, first, second, functions_of(a.value, b.value, independence)), a, b


def _jointly_normal(step: Inference, *values: Expr) -> None:
    for value in values:
        step.insist(
            is_affine(value, step.model.normals) and not is_constant(value),
            f"${value}$ is not written as a constant linear map of the normal symbols.",
            f"${value}$ 没有写成正态符号的常系数线性变换。",
        )


def _group(parts: Expr | Sequence[Expr]) -> tuple[Expr, ...]:
    return (parts,) if isinstance(parts, Expr) else tuple(parts)


def _df(variable: Follows) -> Expr:
    return variable.law.parameters[0]


def _scale(covariance: Expr) -> Expr:
    """The sigma^2 of a covariance matrix that is written as sigma^2 I."""
    if covariance.op == "mul" and covariance.args[1].op == "eye" and covariance.args[0].is_scalar:
        return covariance.args[0]
    return ONE if covariance.op == "eye" else tr(covariance) / covariance.shape[0]


def _over(top: Expr, bottom: Expr) -> Expr:
    return top if bottom == ONE else top / bottom
