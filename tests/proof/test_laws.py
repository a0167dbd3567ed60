"""Each rule against a seeded simulation: what it accepts is true, and false variants are refused.

A case gives the checker's attempt and, written separately in NumPy and SciPy, a test of the claim.
"""

# ruff: noqa: F403, F405

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from statlib.proof import *
from statlib.proof.laws import *
from statlib.text import speaking

pytestmark = pytest.mark.slow

n, (mu, theta), (alpha, c) = size("n"), scalars(r"\mu \theta"), scalars(r"\alpha c", positive=True)
y, (u, w) = vector("y", n, random=True), scalars("u w", random=True)
I, one, (a, b) = eye(n), ones(n), indices("a b", n)
C, ybar = let("C", I - one * one.T / n), let(r"\bar y", one.T * y / n)
sample = follows(y, N(mu * one, I))
model = assume(sample, follows(u, N(0, 1)), follows(w, chi2(3)), n > 1, alpha < 1)
whole, U, W = (assumed(source, model) for source in model.sources)
SS, T = norm2(C * y), let("T", u / sqrt(w / 3))

# The same model in numbers, with n = 4, mu = 1, alpha = 0.2.
rng, DRAWS = np.random.default_rng(0), 20_000
ys, us, ws = 1 + rng.normal(size=(DRAWS, 4)), rng.normal(size=DRAWS), rng.chisquare(3, DRAWS)
means, ts = ys.mean(1), us / np.sqrt(ws / 3)
squares, cut = 3 * ys.var(1, ddof=1), stats.t(3).isf(0.1)
ranges = np.ptp(ys, axis=1) / np.sqrt(ws / 3)


def fits(draws, law):
    return stats.kstest(draws, law.cdf).pvalue > 1e-3


def unrelated(first, second):
    quartile = [np.searchsorted(np.quantile(x, [0.25, 0.5, 0.75]), x) for x in (first, second)]
    return stats.chi2_contingency(stats.contingency.crosstab(*quartile).count).pvalue > 1e-3


def often(happened, rate, alternative="two-sided"):
    return stats.binomtest(int(happened.sum()), DRAWS, rate, alternative).pvalue > 1e-3


def spread():
    return projection(SS, chi2(n - 1), whole, C)


def apart():
    return independent(C * y, w, model)


def inside():
    pivot = t_ratio(T, t(3), U, W, independent(u, w, model.also(upper(c, t(3), alpha / 2))))
    return probability(abs(T) <= c, 1 - alpha, pivot)


def tukey(law):
    z = linear_map(y - mu * one, N(0, I), model)
    value = abs(y[a] - y[b]) / sqrt(w / 3)
    return studentised_range(value, law, z, W, independent(y, w, model), (a, b))


def any_large(bound):
    each = linear_map(y[a] - mu, N(0, 1), model.also(upper(c, N(0, 1), alpha / 4)))
    return union_bound(bound, probability(y[a] - mu > c, alpha / 4, each), a)


large = (ys - 1 > stats.norm.isf(0.05)).any(1)
square = lambda: mahalanobis(u**2, chi2(1), U)  # noqa: E731
coin = scalar("k", random=True, integer=True)
at_most = chance(coin <= 0, "=", frac(1, 2))
fair = lambda: assumed(at_most, assume(at_most))  # noqa: E731
flips = rng.integers(2, size=DRAWS)

TRUE = {
    "linear map": (
        lambda: linear_map(ybar + u, N(mu, 1 + 1 / n), model),
        lambda: fits(means + us, stats.norm(1, 1.25**0.5)),
    ),
    "independent": (
        lambda: functions_of(ybar, SS, independent(ybar, C * y, model)),
        lambda: unrelated(means, squares),
    ),
    "projection": (spread, lambda: fits(squares, stats.chi2(3))),
    "mahalanobis": (
        lambda: mahalanobis(norm2(y - mu * one), chi2(n), whole),
        lambda: fits(((ys - 1) ** 2).sum(1), stats.chi2(4)),
    ),
    "sum": (
        lambda: chi_square_sum(SS + w, chi2(n + 2), spread(), W, apart()),
        lambda: fits(squares + ws, stats.chi2(6)),
    ),
    "t": (lambda: t_ratio(T, t(3), U, W, independent(u, w, model)), lambda: fits(ts, stats.t(3))),
    "F": (
        lambda: f_ratio(u**2 / (w / 3), F(1, 3), square(), W, independent(u, w, model)),
        lambda: fits(ts**2, stats.f(1, 3)),
    ),
    "range": (
        lambda: tukey(q(n, 3)),
        lambda: often(ranges > 4, stats.studentized_range.sf(4, 4, 3)),
    ),
    "quantile": (inside, lambda: often(abs(ts) <= cut, 0.8)),
    "Phi on both sides": (
        lambda: probability(between(-1, u, 2), Phi(2) - Phi(-1), U),
        lambda: often(abs(us - 0.5) < 1.5, stats.norm.cdf(2) - stats.norm.cdf(-1)),
    ),
    "Phi": (lambda: probability(u > 1, Phi(-1), U), lambda: often(us > 1, stats.norm.cdf(-1))),
    "equivalent": (
        lambda: equivalent(u**2 <= (c * sqrt(w / 3)) ** 2, inside(), by=sqrt(w / 3)),
        lambda: often(us**2 <= cut**2 * ws / 3, 0.8),
    ),
    "complement": (lambda: complement(alpha, inside()), lambda: often(abs(ts) > cut, 0.2)),
    "union": (lambda: any_large(n * alpha / 4), lambda: often(large, 0.2, "greater")),
}
FALSE = {
    "wrong mean": (
        lambda: linear_map(ybar, N(0, 1 / n), model),
        lambda: fits(means, stats.norm(0, 0.5)),
    ),
    "wrong variance": (
        lambda: linear_map(ybar, N(mu, 1), model),
        lambda: fits(means, stats.norm(1, 1)),
    ),
    "random multiplier": (
        lambda: linear_map(u * (y[1] - mu), N(0, 1), model),
        lambda: fits(us * (ys[:, 0] - 1), stats.norm()),
    ),
    "not normal": (lambda: linear_map(w, N(3, 6), model), lambda: fits(ws, stats.norm(3, 6**0.5))),
    "correlated": (lambda: independent(ybar, y[1], model), lambda: unrelated(means, ys[:, 0])),
    "only uncorrelated": (lambda: independent(u, u**2, model), lambda: unrelated(us, us**2)),
    "itself": (lambda: independent(w, [u, w], model), lambda: unrelated(ws, ws)),
    "not a function": (
        lambda: functions_of(ybar, norm2(y), independent(ybar, C * y, model)),
        lambda: unrelated(means, (ys**2).sum(1)),
    ),
    "wrong trace": (
        lambda: projection(SS, chi2(n), whole, C),
        lambda: fits(squares, stats.chi2(4)),
    ),
    "no projection": (
        lambda: projection(4 * SS, chi2(2 * n - 2), whole, 2 * C),
        lambda: fits(4 * squares, stats.chi2(6)),
    ),
    "mean left in": (
        lambda: projection(norm2(y), chi2(n), whole, I),
        lambda: fits((ys**2).sum(1), stats.chi2(4)),
    ),
    "not round": (
        lambda: projection(n * SS / (n - 1), chi2(n), linear_map(C * y, N(0, C), model), I),
        lambda: fits(squares * 4 / 3, stats.chi2(4)),
    ),
    "singular": (
        lambda: mahalanobis(SS, chi2(n), linear_map(C * y, N(0, C), model)),
        lambda: fits(squares, stats.chi2(4)),
    ),
    "sum with itself": (
        lambda: chi_square_sum(w + w, chi2(6), W, W, apart()),
        lambda: fits(2 * ws, stats.chi2(6)),
    ),
    "sum, wrong df": (
        lambda: chi_square_sum(SS + w, chi2(n + 3), spread(), W, apart()),
        lambda: fits(squares + ws, stats.chi2(7)),
    ),
    "t, wrong df": (
        lambda: t_ratio(T, t(9), U, W, independent(u, w, model)),
        lambda: fits(ts, stats.t(9)),
    ),
    "t, dependent": (
        lambda: t_ratio(u / sqrt(u**2), t(1), U, square(), apart()),
        lambda: fits(np.sign(us), stats.t(1)),
    ),
    "t, off centre": (
        lambda: t_ratio(
            (u + 1) / sqrt(w / 3),
            t(3),
            linear_map(u + 1, N(1, 1), model),
            W,
            independent(u, w, model),
        ),
        lambda: fits((us + 1) / np.sqrt(ws / 3), stats.t(3)),
    ),
    "F, swapped": (
        lambda: f_ratio(u**2 / (w / 3), F(3, 1), square(), W, independent(u, w, model)),
        lambda: fits(ts**2, stats.f(3, 1)),
    ),
    "range, wrong k": (
        lambda: tukey(q(n + 1, 3)),
        lambda: often(ranges > 4, stats.studentized_range.sf(4, 5, 3)),
    ),
    "other law's quantile": (
        lambda: probability(u > c, alpha / 2, assumed(U.statement, inside().model)),
        lambda: often(us > cut, 0.1),
    ),
    "other tail": (
        lambda: probability(u < 1, Phi(-1), U),
        lambda: often(us < 1, stats.norm.cdf(-1)),
    ),
    "empty interval": (
        lambda: probability(between(1, u, -1), 1 - 2 * Phi(1), U),
        lambda: 1 - 2 * stats.norm.cdf(1) >= 0,
    ),
    "flipped": (lambda: equivalent(abs(T) >= c, inside()), lambda: often(abs(ts) >= cut, 0.8)),
    "negative factor": (
        lambda: equivalent(-u > -1, probability(u > 1, Phi(-1), U), by=-1),
        lambda: often(-us > -1, stats.norm.cdf(-1)),
    ),
    "strict, discrete": (lambda: equivalent(coin < 0, fair()), lambda: often(flips < 0, 0.5)),
    "wrong complement": (
        lambda: complement(alpha / 2, inside()),
        lambda: often(abs(ts) > cut, 0.1),
    ),
    "uncorrected": (lambda: any_large(alpha / 4), lambda: often(large, 0.05, "greater")),
}


@pytest.mark.parametrize("case", TRUE)
def test_a_true_conclusion_is_drawn_and_survives_simulation(case):
    attempt, simulation = TRUE[case]
    assert isinstance(attempt(), Conclusion) and simulation()


@pytest.mark.parametrize("case", FALSE)
def test_a_false_variant_is_refused_and_fails_simulation(case):
    attempt, simulation = FALSE[case]
    with pytest.raises(RuleError):
        attempt()
    assert not simulation()


UNUSABLE = {
    "a second mean": lambda: model.also(Eq(E(u), 1)),
    "a second law": lambda: model.also(follows(u, N(1, 1))),
    "a probability beside a law": lambda: model.also(chance(u > 0, "=", 1)),
    "a positive normal": lambda: assume(follows(scalar("v", random=True, positive=True), N(0, 1))),
    "a law for a constant": lambda: assume(follows(mu, N(0, 1))),
    "a law for a sequence": lambda: assume(follows(sequence("x", random=True)[a], N(0, 1))),
    "a random parameter": lambda: assume(follows(u, N(w, 1))),
    "a variance of any sign": lambda: assume(follows(u, N(0, theta))),
    "a negative quantile": lambda: model.also(upper(c, t(3), alpha)),
    "no degrees of freedom": lambda: projection(
        SS, chi2(n - 1), assumed(sample, assume(sample)), C
    ),
    "a random projection": lambda: projection(SS, chi2(1), whole, y * y.T / norm2(y)),
    "an atom": lambda: probability(u - u < 0, frac(1, 2), linear_map(u - u, N(0, 0), model)),
    "laws from two models": lambda: show(U, assumed(sample, assume(sample))),
    "a statement as a premise": lambda: projection(SS, chi2(n - 1), sample, C),
    "what was not assumed": lambda: assumed(follows(u, N(1, 1)), model),
    "a forgery": lambda: replace(U, statement=follows(u, N(1, 1)), seal=None),
}


@pytest.mark.parametrize("case", UNUSABLE)
def test_what_cannot_be_used_is_refused_in_the_readers_language(case):
    with speaking("zh"), pytest.raises(RuleError, match="[一-鿿]"):
        UNUSABLE[case]()


def test_a_display_shows_the_assumptions_and_records_the_rules_of_its_premises():
    data, metadata = show(U, complement(alpha, inside()))._repr_mimebundle_()
    assert metadata["statlib_proof"] == {"steps": 1, "checked": 1}
    assert {"complement", "t_ratio", "independent"} <= set(metadata["statlib_rules"])
    for shown in data.values():
        assert "are independent" in shown and "is the upper" in shown and r"\chi^2(3)" in shown
