import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import statlib as sl
from statlib._base import inputs
from statlib._base.display import Table, named, number


@pytest.mark.parametrize(
    "values",
    [
        [1, None, 3],
        (1, pd.NA, 3),
        pd.Series([1, None, 3], dtype="Int64"),
        pd.DataFrame({"a": [1, None, 3]}),
        np.ma.array([1, 99, 3], mask=[0, 1, 0]),
        [[1], [np.nan], [3]],
    ],
)
def test_every_spelling_of_missing_is_nan(values):
    assert_array_equal(inputs.vector(values), [1, np.nan, 3])


@pytest.mark.parametrize(
    "values", [["a"], [1j], [[1, 2], [3]], [np.inf], np.array(["2020-01-01"], "M8[D]"), np.eye(2)]
)
def test_what_is_not_a_column_of_numbers_is_refused_by_name(values):
    with pytest.raises(ValueError, match="height"):
        inputs.vector(values, "height")


def test_two_columns_of_one_name_are_refused():
    with pytest.raises(ValueError, match="Two columns"):
        inputs.matrix(pd.DataFrame([[1.0, 2.0]], columns=["a", "a"]))


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.floats(-1e300, 1e300))
def test_a_printed_number_keeps_four_digits(value):
    assert float(number(value)) == pytest.approx(value, rel=5.1e-4, abs=0)


def test_the_last_bit_does_not_change_what_is_printed():
    assert number(np.nextafter(1.0625, 2)) == number(np.nextafter(1.0625, 0))
    assert "e-1" not in str(sl.ols([-0.3, -0.1, 0.1, 0.3], [0.7, 0.1, 0.1, 0.7]))


def test_chinese_labels_line_up():
    assert Table(["风速", "a"], {"值": [1, 22]}).text() == "      值\n风速   1\na     22"


def test_a_column_name_stays_text_in_html():
    page = sl.ols({"<b>x</b>": [1, 2, 3]}, [1, 3, 2])._repr_html_()
    assert "<b>" not in page and page.count("&lt;b&gt;x") == 2


def test_names_never_follow_values_to_the_wrong_place():
    vector = named([2.0, 1.0], ["a", "b"])
    assert type(vector[::-1]) is type(vector + 1) is np.ndarray
    with pytest.raises(KeyError):
        np.sort(vector)["a"]
