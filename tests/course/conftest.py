import pytest


@pytest.fixture(autouse=True)
def own_progress(tmp_path, monkeypatch):
    monkeypatch.setenv("STATLIB_PROGRESS", str(tmp_path / "progress"))
