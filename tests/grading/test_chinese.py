"""A Chinese run stays Chinese in the threads and processes that do its work."""

import json
import threading
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest
from grading.classroom import Markdown, assignment, grade, hand_in, solved, statlib, work

from statlib.text import language
from statlib_tools.grading.reports.marking_server import MarkingServer

pytestmark = pytest.mark.slow

PROSE = Markdown("计算下列各个统计量。")  # it alone makes the run Chinese


def test_grading_and_marking(tmp_path):
    handed = hand_in(tmp_path / "in", {"ann": work(sd="sd = 1 / 0"), "bo": "{"})
    graded = grade(assignment(tmp_path, PROSE), handed, tmp_path / "out")
    assert "已隔离" in graded.printed and "被截断" in graded.rows["bo"]["notes"]
    assert "正确" in graded.feedback("ann") and "班级报告" in graded.report
    assert language() == "en"

    fetch = build_opener(ProxyHandler({})).open
    with MarkingServer(graded.folder) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            assert "保存" in fetch(server.url).read().decode()
            mark = {"student": "bo", "question": "sd", "points": "1", "comment": "", "answer": ""}
            fetch(server.url + "mark", json.dumps([mark | {"version": ""}]).encode())
            mark |= {"points": "9", "version": server.book.rows["bo"].version("sd")}
            with pytest.raises(HTTPError) as refusal:
                fetch(server.url + "mark", json.dumps([mark]).encode())
        finally:
            server.shutdown()
    assert "分数须在" in json.load(refusal.value)["error"]
    assert graded.rows["bo"]["sd"] == "1" and "班级报告" in graded.report


def test_a_fault_that_a_worker_words(tmp_path):
    source = assignment(tmp_path, PROSE, solved("y", "import os; y = os._exit(1)"))
    assert "Python 崩溃" in statlib("release", source, "--out", tmp_path / "out", fails=True)
