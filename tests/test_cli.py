import sys

import pytest
from click.testing import CliRunner

from statlib_tools.cli import main


@pytest.mark.parametrize("command", [["init", "mine"], ["serve"], ["build"]])
def test_a_missing_extra_is_named(command, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "statlib_tools.publish.book.contents", None)
    result = CliRunner().invoke(main, command)
    assert result.exit_code == 1 and 'pip install ".[book]"' in result.output
