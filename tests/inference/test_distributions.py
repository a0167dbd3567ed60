"""Both sources of tail areas, SciPy and mpmath, against R."""

import json
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from statlib import distributions
from statlib.distributions import Binomial, ChiSquare, F, Normal, T

LAWS = json.loads((Path(__file__).parent / "from_r/distributions.json").read_text("utf-8"))


@pytest.fixture(
    params=["scipy.special", pytest.param("statlib._base.special", marks=pytest.mark.slow)]
)
def source(request, monkeypatch):
    monkeypatch.setattr(distributions, "special", lambda: import_module(request.param))


@pytest.mark.parametrize("case", LAWS, ids=lambda case: f"{case['name']}{case['parameters']}")
def test_matches_r(case, source):
    law = getattr(distributions, case["name"])(*case["parameters"])
    for method in "pdf", "cdf", "sf":
        assert_allclose(getattr(law, method)(case["x"]), np.array(case[method], float), rtol=1e-9)
        assert isinstance(getattr(law, method)(case["x"][1]), float)
    for method in "quantile", "critical":
        # R finds a tiny F quantile by a subtraction that loses it.
        slack = 1e-14 if case["name"] == "F" else 0
        expected = np.array(case[method], float)
        assert_allclose(getattr(law, method)(case["p"]), expected, rtol=1e-8, atol=slack)


@pytest.mark.slow
@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.floats(0, 5), st.floats(0, 3), st.sampled_from([1e-9, 0.001, 0.025, 0.3, 0.51, 0.999]))
def test_the_two_sources_agree(log_m, log_n, p):
    for law in Normal(), T(10**log_m), ChiSquare(10**log_m), F(10**log_n, 10**log_m):
        expected = law.quantile(p), law.critical(p), p
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(distributions, "special", lambda: import_module("statlib._base.special"))
            found = law.quantile(p), law.critical(p), law.sf(expected[1])
        assert_allclose(found, expected, rtol=1e-7)


def test_parameters_broadcast(source):
    assert_allclose(T([1, 2]).cdf([[0], [1]]), [[0.5, 0.5], [0.75, 0.5 + 0.5 / 3**0.5]])
    assert_allclose(Binomial([2, 3], 0.5).cdf(1), [0.75, 0.5])
    assert np.isnan(T(3).cdf(np.nan))


@pytest.mark.parametrize(
    "call",
    [
        lambda: T(0),
        lambda: ChiSquare([3, -1]),
        lambda: F(2, np.nan),
        lambda: Normal(0, 0),
        lambda: Binomial(2.5, 0.5),
        lambda: Binomial(3, 50),
        lambda: T(3).quantile(95),
    ],
)
def test_impossible_arguments_are_refused(call):
    with pytest.raises(ValueError):
        call()
