"""Every method against R's stored answers (from_r/methods.R)."""

import json
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import statlib as sl
from statlib import inference

R = json.loads((Path(__file__).parent / "from_r/methods.json").read_text("utf-8"))


@pytest.mark.parametrize("case", R["cases"], ids=lambda case: case["call"])
def test_matches_r(case):
    expected = dict(case)
    result = eval(expected.pop("call"), {**vars(inference), **R["data"], **R, "ols": sl.ols})
    rtol = expected.pop("rtol", 1e-9)
    found = {name: result.table[name] for name in expected.get("table", [])} | {"value": result}
    for name, value in expected.get("table", expected).items():
        ours = found[name] if name in found else getattr(result, name)
        assert_allclose(ours, np.array(value, float), rtol=rtol, atol=1e-14, err_msg=name)


@pytest.mark.slow
@pytest.mark.parametrize(
    "case",
    [case for case in R["cases"] if "value" in case or "level=0.9" in case["call"]][-30:],
    ids=lambda case: case["call"],
)
def test_matches_r_without_scipy(case, monkeypatch):
    for name in "distributions", "inference._laws":
        monkeypatch.setattr(
            f"statlib.{name}.special", lambda: import_module("statlib._base.special")
        )
    test_matches_r(case)
