"""From a platform's download to one notebook for each student."""

import json
import os
import zipfile
from datetime import datetime

import pytest
from grading.classroom import POINTS, notebook, save, work, zipped
from hypothesis import given, settings
from hypothesis import strategies as st

from statlib_tools.grading import notebooks
from statlib_tools.grading.intake import archives
from statlib_tools.grading.intake.owners import choose, collect
from statlib_tools.grading.intake.roster import Person, Roster
from statlib_tools.grading.marks.store import file_name
from statlib_tools.grading.notebooks import read_cells

quick = settings(derandomize=True, deadline=None, max_examples=60)


def marked(label):
    return work(f"# {label}")


def chosen(tmp_path, content, people=()):
    """Each student's label or problem, from a zip's bytes or from a folder."""
    given = save(tmp_path / "download.zip", content) if isinstance(content, bytes) else content
    (tmp_path / "scratch").mkdir(exist_ok=True)
    found = archives.uploads(given, tmp_path / "scratch", set())
    result = {}
    for submission in collect(found, Roster(people), ["hw1"])[0]:
        _, cells, problem = choose(submission, "hw1", POINTS)
        result[submission.person.student] = tuple(problem) if problem else cells[-1]["source"][2:]
    return result


def in_gbk(files):
    """A zip as Chinese Windows writes it: names in GBK, and no flag that says so."""
    stand_ins = {f"{i}".ljust(len(name.encode("gbk")), "#"): name for i, name in enumerate(files)}
    content = zipped({stand_in: files[name] for stand_in, name in stand_ins.items()})
    for stand_in, name in stand_ins.items():
        content = content.replace(stand_in.encode(), name.encode("gbk"))
    return content


@pytest.mark.parametrize("padding", [0, 300_000])
@pytest.mark.parametrize(
    ("text", "encoding", "indent"),  # Jupyter indents by 1; some services write a single line
    [
        ("均值", "utf-8", None),
        ("é", "utf-8", None),
        ("均值", "utf-16", None),
        ("均值", "gbk", 1),
        ("café °C", "cp1252", 1),
    ],
)
def test_a_notebook_reads_alike_in_any_usual_encoding(text, encoding, indent, padding):
    content = json.dumps(notebook("#" * padding, f"# {text}"), ensure_ascii=False, indent=indent)
    assert read_cells(content.encode(encoding))[1]["source"] == f"# {text}"


def test_canvas(tmp_path):
    download = zipped(
        {
            "smithjohn_101_9002_hw1-1.ipynb": marked("second"),
            "smithjohn_101_9001_hw1.ipynb": marked("first"),
            "smithjohn_101_9003_hw1.pdf": "%PDF",
            "张三_LATE_102_9004_作业_1_2_3.ipynb": marked("late"),
            "o-neilann_103_9005_work.zip": zipped({"work/hw1.ipynb": marked("zipped")}),
            "anon_Ab3dE_9006_hw1.ipynb": marked("anonymous"),
        }
    )
    expected = {"101": "second", "102": "late", "103": "zipped", "anon_Ab3dE": "anonymous"}
    assert chosen(tmp_path, download) == expected
    people = [Person("0042", "John Smith"), Person("0043", "someone", platform_id="102")]
    assert chosen(tmp_path, download, people).items() >= {"0042": "second", "0043": "late"}.items()


def test_moodle(tmp_path):
    download = zipped(
        {
            "Ann Lee_71_assignsubmission_file_/hw1.ipynb": marked("folder"),
            "张伟_72_assignsubmission_file/smithjohn_101_9001_x.ipynb": marked("one"),
            "张伟_73_assignsubmission_file_hw1.ipynb": marked("flat"),
            "Bo Li_74_assignsubmission_onlinetext/onlinetext.html": "sorry",
        }
    )
    people = [Person("a", "Lee, Ann"), Person("z", "张伟")]
    # Two participants have the roster's one 张伟's name, so neither is taken to be him.
    expected = {"a": "folder", "72": "one", "73": "flat", "74": ("no-notebook", "")}
    assert chosen(tmp_path, download, people) == expected


@pytest.mark.parametrize("people", [[], [Person("j_smith"), Person("0042")]])
def test_blackboard(tmp_path, people):
    download = zipped(
        {
            "HW_1_j_smith_attempt_2026-10-02-09-00-00_hw1.ipynb": marked("second"),
            "HW_1_j_smith_attempt_2026-10-01-23-00-00_hw1.ipynb": marked("first"),
            "HW_1_j_smith_attempt_2026-10-02-09-00-00.txt": "receipt",
            "HW_1_0042_attempt_2026-10-01-10-00-00_my_hw1.ipynb": marked("only"),
        }
    )
    assert chosen(tmp_path, download, people) == {"j_smith": "second", "0042": "only"}


def test_chaoxing_with_names_in_gbk(tmp_path):
    inner = in_gbk({"作业.zip": in_gbk({"第一次作业.ipynb": marked("nested")})})
    download = in_gbk(
        {"02023001-张三.zip": inner, "02023002-买买提-艾力.zip": zipped({"a.ipynb": marked("b")})}
    )
    assert chosen(tmp_path, download) == {"02023001": "nested", "02023002": "b"}
    labels = [u.label for u in archives.uploads(tmp_path / "download.zip", tmp_path, set())]
    assert labels[0] == "02023001-张三.zip/作业.zip/第一次作业.ipynb"
    save(tmp_path / "in" / "班级1-作业1(附件).zip", download)
    assert chosen(tmp_path, tmp_path / "in") == {"02023001": "nested", "02023002": "b"}


@pytest.mark.parametrize(
    "names",
    [
        ["ann.ipynb", "bo.IPYNB"],
        ["class/ann.ipynb", "class/bo (1).ipynb", "__MACOSX/class/._ann.ipynb"],
        ["ann/hw1.ipynb", "bo/my answers.ipynb", "bo/.ipynb_checkpoints/x-checkpoint.ipynb"],
        ["submitted/ann/hw1/hw1.ipynb", "submitted/bo/hw1/hw1.ipynb"],
        ["ann.ipynb", "late/bo.ipynb"],
        ["ann.ipynb.json", "bo/Untitled1.ipynb"],
        ["..\\..\\ann.ipynb", "/bo.ipynb"],
    ],
)
def test_plain_layouts(tmp_path, names):
    download = zipped({name: marked(i) for i, name in enumerate(names)})
    assert chosen(tmp_path, download) == {"ann": "0", "bo": "1"}


@pytest.mark.parametrize(
    "name",
    [
        "0042.ipynb",
        "42.ipynb",
        "００４２.ipynb",
        "hw1_0042.ipynb",
        "0042张三.ipynb",
        "作业1-张三.ipynb",
        "0042_2026_10_hw1.ipynb",
        "0042/0043.ipynb",
    ],
)
def test_a_roster_finds_the_student_in_a_name(tmp_path, name):
    people = [Person("0042", "张三"), Person("0043", "李四"), Person("0044")]
    download = zipped({name: marked("x"), "0044.ipynb": marked("y")})
    assert chosen(tmp_path, download, people) == {"0042": "x", "0044": "y"}


@pytest.mark.parametrize("pattern", ["{}_2026_10_hw1", "20261001-{}"])
def test_a_date_in_everyones_file_name_is_not_taken_for_an_id(tmp_path, pattern):
    names = [pattern.format(student) for student in ("ann", "bo")]
    download = zipped({f"{name}.ipynb": marked(name) for name in names})
    assert chosen(tmp_path, download) == {name: name for name in names}


def test_the_latest_notebook_for_this_assignment_counts(tmp_path):
    files = [
        ("ann (1).ipynb", marked("old"), 1),
        ("ann.ipynb", marked("new"), 2),
        ("ann (2).ipynb", notebook("print('scratch')"), 3),
        ("bo.ipynb", marked("first"), 1),
        ("bo (1).ipynb", marked("second"), 1),
    ]
    for name, content, day in files:
        moment = datetime(2026, 10, day).timestamp()
        os.utime(save(tmp_path / "in" / name, content), (moment, moment))
    assert chosen(tmp_path, tmp_path / "in") == {"ann": "new", "bo": "second"}


def test_bad_archives_cost_only_their_sender(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MOST_NOTEBOOK", 2**20)
    monkeypatch.setattr(archives, "MOST_INNER_FILES", 50)
    deep, wide = zipped({"hw1.ipynb": work()}), zipped({"a.txt": ""})
    for _ in range(4):
        deep = zipped({"a.zip": deep})
    for _ in range(2):
        wide = zipped({f"{i}.zip": wide for i in range(20)})
    download = {
        "deep.zip": deep,
        "wide.zip": wide,
        "large.ipynb": b" " * 2**21,
        "broken.zip": deep[:40],
        "fine.ipynb": marked("fine"),
    }
    found = chosen(tmp_path, zipped(download))
    assert found.pop("fine") == "fine"
    reasons = {"deep": "nested", "wide": "too much", "large": "1 MB", "broken": "not a zip"}
    assert {s: why for s, why in reasons.items() if why in found[s][1]} == reasons


def test_a_link_is_not_followed_to_the_solution(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "ann.ipynb").symlink_to(save(tmp_path / "hw1.ipynb", work()))
    assert chosen(tmp_path, tmp_path / "in")["ann"][0] == "unreadable"


def test_a_download_that_was_cut_off_is_refused(tmp_path):
    with pytest.raises(ValueError, match="whole zip"):
        chosen(tmp_path, zipped({"a.ipynb": work()})[:-30])


JSON = st.recursive(
    st.none() | st.integers() | st.sampled_from(["code", "markdown", "x\ud800"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["cell_type", "source", "attachments", "image/png"]), inner
        )
    ),
)


@quick
@given(st.lists(JSON, max_size=3) | JSON)
def test_any_json_is_read_as_cells_or_called_unreadable(cells):
    try:
        read = notebooks.read_cells(json.dumps({"cells": cells}).encode())
    except notebooks.Unreadable:
        return
    assert all(cell["source"].encode().decode() == cell["source"] for cell in read)


@quick
@given(st.text(min_size=1), st.text(min_size=1))
def test_an_id_is_one_file_name_of_its_own(first, second):
    assert not set(file_name(first)) & set("/\\:\0") and not file_name(first).startswith(".")
    assert (file_name(first) == file_name(second)) == (first == second)


@quick
@given(st.text("ab_-/.( )1张", max_size=25))
def test_a_notebook_of_any_name_belongs_to_someone(name):
    parts = archives.member_parts(zipfile.ZipInfo(name + ".ipynb"))
    upload = archives.Upload(parts, datetime.min, problem="unread")
    (submission,), strays = collect([upload], Roster(), ["hw1"])
    assert submission.person.student and not strays
