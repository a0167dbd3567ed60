"""Normal theory and events: the t and F results of the book, from the model to the interval.

A rule raises unless its conclusion is proved, so a recipe that runs is a proof.
"""

# ruff: noqa: F403, F405

import pytest

from statlib.proof import *
from statlib.proof.laws import *

pytestmark = pytest.mark.slow

n, p, k = sizes("n p k")
I, one = eye(n), ones(n)
sigma, alpha, c = scalars(r"\sigma \alpha c", positive=True)
mu = scalar(r"\mu")


def sample(name, n):
    """A vector of readings, with its mean, its centring matrix and its sample variance."""
    y = vector(name, n, random=True)
    C = let(f"C_{name}", eye(n) - ones(n) * ones(n).T / n)
    return y, let(rf"\bar {name}", ones(n).T * y / n), C, let(f"S_{name}^2", norm2(C * y) / (n - 1))


def variance_law(y, mean, C, S2, model):
    n = y.shape[0]
    whole = assumed(follows(y, N(mean * ones(n), sigma**2 * eye(n))), model)
    return projection((n - 1) * S2 / sigma**2, chi2(n - 1), whole, C)


y, ybar, C, S2 = sample("y", n)
S = let("S", sqrt(S2))
one_sample = [follows(y, N(mu * one, sigma**2 * I)), n > 1]


def t_statistic(model):
    Z = linear_map((ybar - mu) / (sigma / sqrt(n)), N(0, 1), model)
    V = variance_law(y, mu, C, S2, model)
    T = let("T", (ybar - mu) / (S / sqrt(n)))
    return T, t_ratio(T, t(n - 1), Z, V, independent(ybar, C * y, model))


def test_the_mean_and_variance_of_a_normal_sample():
    """thm-02-sample-variance."""
    model = assume(*one_sample)
    linear_map(ybar, N(mu, sigma**2 / n), model)
    variance_law(y, mu, C, S2, model)
    functions_of(ybar, S2, independent(ybar, C * y, model))


def test_the_t_statistic_its_interval_and_its_test():
    """cor-02-t-statistic, thm-12-t and cor-12-t-interval; thm-13-paired, with y the differences."""
    model = assume(*one_sample, upper(c, t(n - 1), alpha / 2), alpha < 1)
    T, pivot = t_statistic(model)
    se = S / sqrt(n)
    inside = probability(abs(T) <= c, 1 - alpha, pivot)
    covers = equivalent(between(ybar - c * se, mu, ybar + c * se), inside, by=se)
    complement(alpha, covers)
    probability(c**2 < T**2, alpha, pivot)


def test_the_interval_for_a_variance():
    """thm-12-variance, with the level split in any way between the tails."""
    c1, c2, share = scalars(r"c_1 c_2 \alpha_1", positive=True)
    points = upper(c1, chi2(n - 1), 1 - share), upper(c2, chi2(n - 1), alpha - share)
    model = assume(*one_sample, *points, share < alpha, alpha < 1, share < 1)
    V = variance_law(y, mu, C, S2, model)
    inside = probability(between(c1, V.statement.value, c2, strict=True), 1 - alpha, V)
    interval = between((n - 1) * S2 / c2, sigma**2, (n - 1) * S2 / c1, strict=True)
    equivalent(interval, inside, by=[sigma**2 / c2, sigma**2 / c1])


def test_the_power_of_the_z_test():
    """thm-12-power."""
    mu0 = scalar(r"\mu_0")
    d, Z = let("d", (mu - mu0) / sigma), let("Z", (ybar - mu0) / (sigma / sqrt(n)))
    shifted = linear_map(Z, N(d * sqrt(n), 1), assume(one_sample[0]))
    probability(abs(Z) >= c, Phi(d * sqrt(n) - c) + Phi(-d * sqrt(n) - c), shifted)


def test_duality():
    """thm-12-duality, for an interval with any ends: nothing is assumed of their law."""
    (low, high), theta = scalars("L U", random=True), scalar(r"\theta_0")
    rejects = chance(~between(low, theta, high), "<=", alpha)
    covers = complement(1 - alpha, assumed(rejects, assume(rejects)))
    assert covers.statement == chance(between(low, theta, high), ">=", 1 - alpha)
    assert complement(alpha, covers).statement == rejects


def test_the_pooled_t_statistic():
    """lem-13-difference and thm-13-pooled."""
    (n1, n2), (mu1, mu2) = sizes("n_{1} n_{2}"), scalars(r"\mu_1 \mu_2")
    (x, xbar, Cx, Sx2), (y, ybar, Cy, Sy2) = sample("x", n1), sample("y", n2)
    model = assume(
        follows(x, N(mu1 * ones(n1), sigma**2 * eye(n1))),
        follows(y, N(mu2 * ones(n2), sigma**2 * eye(n2))),
        n1 > 1,
        n2 > 1,
    )
    m, D, root = let("m", n1 + n2 - 2), let("D", xbar - ybar), sqrt(1 / n1 + 1 / n2)
    Sp2 = let("S_p^2", ((n1 - 1) * Sx2 + (n2 - 1) * Sy2) / m)
    parts = variance_law(x, mu1, Cx, Sx2, model), variance_law(y, mu2, Cy, Sy2, model)
    V = chi_square_sum(m * Sp2 / sigma**2, chi2(m), *parts, independent(Cx * x, Cy * y, model))
    Z = linear_map((D - (mu1 - mu2)) / (sigma * root), N(0, 1), model)
    apart = independent(D, [Cx * x, Cy * y], model)
    t_ratio((D - (mu1 - mu2)) / (sqrt(Sp2) * root), t(m), Z, V, apart)


def test_the_bayes_error_of_two_normal_classes():
    """thm-11-error: a case of class 1 has a negative score with this probability."""
    x, Sigma = vector("x", p, random=True), matrix(r"\Sigma", p, p)
    mu0, gap = vector(r"\mu_0", p), vector("d", p)
    Delta = let(r"\Delta", sqrt(gap.T * Sigma.inv() * gap))
    model = assume(follows(x, N(mu0 + gap, Sigma)), positive_definite(Sigma), nonzero(gap))
    score = gap.T * Sigma.inv() * (x - mu0 - gap / 2)
    law = linear_map(score, N(Delta**2 / 2, Delta**2), model)
    probability(score < 0, Phi(-Delta / 2), law)


X, beta = matrix("X", n, p + 1), vector(r"\beta", p + 1)
eps = vector(r"\varepsilon", n, random=True)
G, m = let("G", (X.T * X).inv()), let("m", n - p - 1)
H, response = let("H", X * G * X.T), let("y", X * beta + eps)
b, e = let(r"\hat\beta", G * X.T * response), let("e", (I - H) * response)
s = let("s", sqrt(norm2(e) / m))
errors = follows(eps, N(0, sigma**2 * I))
regression = [errors, full_rank(X), n > p + 1]


def residual_law(model):
    return projection(norm2(e) / sigma**2, chi2(m), assumed(errors, model), I - H)


def test_the_laws_of_the_estimators():
    """thm-06-chi-square."""
    model = assume(*regression)
    linear_map(b, N(beta, sigma**2 * G), model)
    residual_law(model)
    functions_of(b, s**2, independent(b, e, model))


def test_the_t_pivot_and_the_interval_for_a_mean():
    """thm-06-t-pivot, and the first half of thm-06-intervals."""
    a = vector("a", p + 1)
    model = assume(*regression, nonzero(a), upper(c, t(m), alpha / 2), alpha < 1)
    gap, root = a.T * b - a.T * beta, sqrt(a.T * G * a)
    Z, T = linear_map(gap / (sigma * root), N(0, 1), model), gap / (s * root)
    pivot = t_ratio(T, t(m), Z, residual_law(model), independent(b, e, model))
    interval = between(a.T * b - c * s * root, a.T * beta, a.T * b + c * s * root)
    equivalent(interval, probability(abs(T) <= c, 1 - alpha, pivot), by=s * root)


def test_the_prediction_interval():
    """The second half of thm-06-intervals."""
    x0, eps0 = vector("x_0", p + 1), scalar(r"\varepsilon_0", random=True)
    model = assume(*regression, follows(eps0, N(0, sigma**2)), upper(c, t(m), alpha / 2), alpha < 1)
    y0, fit, root = x0.T * beta + eps0, x0.T * b, sqrt(1 + x0.T * G * x0)
    Z, T = linear_map((y0 - fit) / (sigma * root), N(0, 1), model), (y0 - fit) / (s * root)
    pivot = t_ratio(T, t(m), Z, residual_law(model), independent(y0 - fit, e, model))
    interval = between(fit - c * s * root, y0, fit + c * s * root)
    equivalent(interval, probability(abs(T) <= c, 1 - alpha, pivot), by=s * root)


def test_the_f_test_of_a_linear_hypothesis():
    """thm-06-f-test. The null hypothesis joins the model only where it is needed."""
    A, d = matrix("C", k, p + 1), vector("d", k)
    model = assume(*regression, full_rank(A.T))
    u, M = let("u", A * b - d), let("M", A * G * A.T)
    null = linear_map(u, N(0, sigma**2 * M), model.also(Eq(A * beta, d)))
    top = mahalanobis(u.T * M.inv() * u / sigma**2, chi2(k), null)
    ratio = u.T * M.inv() * u / (k * s**2)
    law = f_ratio(ratio, F(k, m), top, residual_law(model), independent(b, e, model))
    assert Eq(A * beta, d) in law.model.given


def test_the_studentised_residual():
    """thm-15-laws, with u the i-th column of the identity."""
    u = vector("u_i", n)
    h, w = let("h_{ii}", u.T * H * u), let("w", (I - H) * u)
    model = assume(errors, full_rank(X), Eq(u.T * u, 1), h < 1, n > p + 2)
    P, e_i = let("P", I - H - w * w.T / (1 - h)), let("e_i", w.T * response)
    s_i = let("s_{(i)}", sqrt(norm2(P * response) / (m - 1)))
    Z = linear_map(e_i / (sigma * sqrt(1 - h)), N(0, 1), model)
    V = projection(norm2(P * response) / sigma**2, chi2(m - 1), assumed(errors, model), P)
    t_ratio(e_i / (s_i * sqrt(1 - h)), t(m - 1), Z, V, independent(e_i, P * response, model))


# The one-way model. The columns of Z mark the groups, so the group means are (Z'Z)^-1 Z'y.
Z, levels = matrix("Z", n, k), vector(r"\mu", k)
means, cells = let(r"\bar y", (Z.T * Z).inv() * Z.T * y), let("H", Z * (Z.T * Z).inv() * Z.T)
SSW = let(r"\mathrm{SSW}", norm2((I - cells) * y))
pooled = let("s", sqrt(SSW / (n - k)))
readings = follows(y, N(Z * levels, sigma**2 * I))
one_way = [readings, full_rank(Z), n > k]


def within_law(model):
    return projection(SSW / sigma**2, chi2(n - k), assumed(readings, model), I - cells)


def test_the_f_test_of_equal_means():
    """thm-16-f."""
    u, common, J = vector("u", k), scalar(r"\mu_1"), let("J", one * one.T / n)
    model = assume(*one_way, Eq(Z * u, one), k > 1)
    SSB = let(r"\mathrm{SSB}", norm2((cells - J) * y))
    null = assumed(readings, model.also(Eq(levels, common * u)))
    top = projection(SSB / sigma**2, chi2(k - 1), null, cells - J)
    apart = independent([(cells - J) * y, means], (I - cells) * y, model)
    f_ratio((SSB / (k - 1)) / (SSW / (n - k)), F(k - 1, n - k), top, within_law(model), apart)


def test_the_t_pivot_of_a_contrast():
    """thm-16-contrast."""
    w, i, count = vector("c", k), index("i", k), sequence("n", positive=True, integer=True)
    model = assume(*one_way, nonzero(w))
    spread = w.T * (Z.T * Z).inv() * w
    derive(spread, [Eq(Z.T * Z, diag(count[i], i))]).eq(Sum(w[i] ** 2 / count[i], i))
    gap = w.T * means - w.T * levels
    top = linear_map(gap / (sigma * sqrt(spread)), N(0, 1), model)
    apart = independent(means, (I - cells) * y, model)
    t_ratio(gap / (pooled * sqrt(spread)), t(n - k), top, within_law(model), apart)


def test_bonferroni():
    """thm-16-bonferroni: m0 of the m hypotheses are true, and P_l are their p-values."""
    m, m0 = sizes("m m_0")
    l, P = index("l", m0), sequence("P", random=True)
    each = chance(P[l] <= alpha / m, "<=", alpha / m)
    some = union_bound(alpha, assumed(each, assume(each, m0 <= m)), over=l)
    complement(1 - alpha, some)


def test_tukeys_intervals():
    """thm-16-tukey, with r cases in each group."""
    r, (a, b) = size("r"), indices("a b", k)
    model = assume(
        *one_way, Eq(Z.T * Z, r * eye(k)), k > 1, upper(c, q(k, n - k), alpha), alpha < 1
    )
    z = linear_map(sqrt(r) * (means - levels) / sigma, N(0, eye(k)), model)
    seen, true, se = means[a] - means[b], levels[a] - levels[b], pooled / sqrt(r)
    apart = independent(means, (I - cells) * y, model)
    Q = abs(seen - true) / se
    largest = studentised_range(Q, q(k, n - k), z, within_law(model), apart, over=(a, b))
    equivalent(abs(seen - true) <= c * se, probability(c >= Q, 1 - alpha, largest), by=se)


def test_extra_sums_of_squares():
    """thm-17-extra."""
    H0, H1, H = (matrix(name, n, n) for name in ("H_0", "H_1", "H"))
    theta, D = vector(r"\theta", n), let("D", H1 - H0)
    top_df, d = let("q", tr(D)), let("d", n - tr(H))
    nested = [each(P) for P in (H0, H1, H) for each in (symmetric, idempotent)]
    nested += [Eq(H1 * H0, H0), Eq(H * H1, H1), top_df >= 1, d >= 1]
    law = follows(y, N(theta, sigma**2 * I))
    model = assume(law, *nested, Eq(H * theta, theta), Eq(D * theta, 0))
    RSS0, RSS1, RSS = (norm2((I - P) * y) for P in (H0, H1, H))
    top = projection(norm2(D * y) / sigma**2, chi2(top_df), assumed(law, model), D)
    bottom = projection(RSS / sigma**2, chi2(d), assumed(law, model), I - H)
    apart = independent(D * y, (I - H) * y, model)
    f_ratio(((RSS0 - RSS1) / top_df) / (RSS / d), F(top_df, d), top, bottom, apart)
