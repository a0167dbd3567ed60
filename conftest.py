"""Settings for every test, the chapters under nbval included."""

import os

import pytest

# The tests run side by side, and the stored outputs are English.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ["STATLIB_LANG"] = "en"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.suffix == ".ipynb":
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def english_afterwards():
    yield
    from statlib import set_language

    set_language("en")
