"""From a new assignment to the students' copies, and back."""

import json
import re
import subprocess
import sys
import zipfile
from importlib.metadata import distributions, packages_distributions

import pytest
from grading.classroom import (
    FULL,
    Markdown,
    assignment,
    grade,
    notebook,
    save,
    solved,
    statlib,
    work,
)
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from statlib.course.notebook.cells import code_cells
from statlib.course.notebook.editions import one_literal
from statlib_tools.grading import gradescope
from statlib_tools.grading.book_exercises import EXERCISES
from statlib_tools.packing import FOR_TOOLS, wheel_name

pytestmark = pytest.mark.slow

START = "import numpy as np\nfrom statlib.course import Assignment\nhw = Assignment('hw', {})"
AT_HOME = "import matplotlib; matplotlib.use('TkAgg'); plt.title('读数', font='SimHei'); ax.hist(x)"


def load(path):
    return json.loads(path.read_bytes())


def filled_in(copy, source, language="zh"):
    """The released copy, with the teacher's solution typed into each cell that has a blank."""
    blanks = [cell for cell in copy["cells"] if cell["cell_type"] == "code"]
    for cell, full in zip(blanks, code_cells(source), strict=True):
        if "BEGIN SOLUTION" in full:
            cell["source"] = one_literal(full, language)
    for cell in copy["cells"]:
        if cell["cell_type"] == "markdown" and "".join(cell["source"]).endswith("\n\n..."):
            cell["source"] = "".join(cell["source"]).removesuffix("...") + "A written answer."
    return copy


def test_copies_hold_the_id_the_data_and_a_wheel_but_no_solution(tmp_path):
    source, roster = assignment(tmp_path), save(tmp_path / "r.csv", "student\n0042\n../up\n")
    for out in "ab":
        statlib("release", source, "--out", tmp_path / out, "--roster", roster)
    (wheel,) = (tmp_path / "a").glob("statlib-*.whl")
    names = {path.name for path in (tmp_path / "a").iterdir()}
    assert names == {"0042.ipynb", "%2E.%2Fup.ipynb", "air.csv", wheel.name}
    text = (tmp_path / "a" / "0042.ipynb").read_text(encoding="utf-8")
    assert text == (tmp_path / "b" / "0042.ipynb").read_text(encoding="utf-8")
    assert 'student=\\"0042\\"' in text and f"pip install ./{wheel.name}" in text
    assert "ddof" not in text and "SOLUTION" not in text
    packed = zipfile.ZipFile(wheel).namelist()
    assert "statlib/course/assignment.py" in packed
    assert not [name for name in packed if name.endswith(".ipynb")]


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        ("variants=True", "y = 1 / int(hw.rng('x').integers(2))", "of 20 variants"),
        ("", "y = np.random.default_rng().random()", "changes from run to run"),
        ("", "y = len(open('private.csv').read())", "files=[...]"),
        ("files=['gone.csv']", "y = 1", "gone.csv is missing"),
        ("files=['../private.csv']", "y = 1", "below the notebook's folder"),
        ("files=['.']", "y = 1", "hand out the solution"),
    ],
)
def test_release_says_what_is_wrong_and_writes_nothing(tmp_path, arguments, code, cause):
    save(tmp_path / "private.csv", "1")
    source = save(tmp_path / "hw.ipynb", notebook(START.format(arguments), solved("y", code)))
    assert cause in statlib("release", source, "--out", tmp_path / "out", fails=True)
    assert not (tmp_path / "out").exists()


def test_a_leak_is_seen_though_one_student_has_a_round_answer(tmp_path):
    data = "m = 3.4 if hw.student == 'ann' else hw.rng('m').uniform(1, 9)\nprint(m / 2)"
    cells = [START.format("variants=True"), data, solved("z", "z = 0.5 * m")]
    source = save(tmp_path / "hw.ipynb", notebook(*cells))
    roster = save(tmp_path / "r.csv", "student\nann\nbo\n")
    said = statlib("release", source, "--out", tmp_path / "out", "--roster", roster, fails=True)
    assert "the answer z" in said


@pytest.mark.parametrize(("prompt", "warned"), [("Go on.", True), ("Call it `fit`.", False)])
def test_given_code_that_needs_the_solutions_variable_is_pointed_out(tmp_path, prompt, warned):
    draws = "fit = hw.rng('y').normal(size=99)\ny = fit.mean()"
    simulated = solved("y", draws, more=", target=0, se=0.1")
    cells = [START.format("variants=True"), Markdown(prompt), simulated, "print(len(fit))"]
    said = statlib(
        "release", save(tmp_path / "hw.ipynb", notebook(*cells)), "--out", tmp_path / "o"
    )
    assert ("uses fit" in said) == warned
    assert "everyone has the same answers" not in said  # as it is of any simulation


def test_the_comments_that_students_get_are_listed(tmp_path):
    given = "x = 3  # in metres\n# Please run this cell.  # SHOW\n# old = x + 1"
    given += '\ndef f():\n    """In feet."""'
    source = notebook(START.format(""), given, solved("y", "y = x / 7", more=", hints=[f'{x}']"))
    said = statlib("release", save(tmp_path / "hw.ipynb", source), "--out", tmp_path / "o")
    left_out, kept = said.split("Students will read these comments")
    assert "# old" in left_out and "line 1: x = 3  # in metres" in kept
    assert "# old" not in kept and "Please" not in said
    assert "In feet" in kept and "y: a hint that is computed" in kept


def test_the_students_wheel_runs_a_handout_without_the_tools_or_their_libraries(tmp_path):
    statlib("release", assignment(tmp_path), "--out", tmp_path / "out")
    site = tmp_path / "site"
    zipfile.ZipFile(tmp_path / "out" / wheel_name()).extractall(site)
    (installed,) = distributions(path=[str(site)])
    assert not installed.entry_points and not (site / "statlib_tools").exists()
    required = {canonicalize_name(Requirement(line).name) for line in installed.requires}
    assert "numpy" in required and not required & {"click", "nh3", "psutil", "jupyter-book"}

    left_out = {
        module
        for module, projects in packages_distributions().items()
        if set(map(canonicalize_name, projects)) & set(FOR_TOOLS)
    }
    code = "\n".join(path.read_text(encoding="utf-8") for path in site.rglob("*.py"))
    assert not left_out.intersection(re.findall(r"(?m)^ *(?:from|import) (\w+)", code))

    copy = filled_in(load(tmp_path / "out" / "hw1.ipynb"), load(tmp_path / "hw1.ipynb"))
    blocked = dict.fromkeys([*left_out, "statlib_tools"])
    program = [
        f"import sys; sys.path.insert(0, {str(site)!r}); sys.modules |= {blocked}",
        *code_cells(copy),
        "print(sys.modules['statlib'].__file__, peak)",
    ]
    script = "\n".join(program).replace('student=""', 'student="ann"')
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path / "out")
    assert printed.decode().strip().endswith(f"{site / 'statlib' / '__init__.py'} 57.0")


def test_release_will_not_write_over_the_solution(tmp_path):
    assert "holds the solution" in statlib(
        "release", assignment(tmp_path), "--out", tmp_path, fails=True
    )


def test_release_will_not_write_over_a_students_work(tmp_path):
    worked = save(tmp_path / "out" / "hw1.ipynb", '{"cells": [{"execution_count": 1}]}')
    assert "worked in" in statlib(
        "release", assignment(tmp_path), "--out", worked.parent, fails=True
    )


def test_a_leak_is_refused_by_cell_and_nothing_is_written(tmp_path):
    source = assignment(tmp_path, "print(np.var(x, ddof=1) ** 0.5)")
    said = statlib("release", source, "--out", tmp_path / "out", fails=True)
    assert "Cell 7, line 1: this computes the answer sd" in said
    assert not (tmp_path / "out").exists()


def test_release_lists_what_it_leaves_out(tmp_path):
    source = assignment(tmp_path, "# Half marks without the root")
    said = statlib("release", source, "--out", tmp_path / "out")
    assert "Cell 7, line 1: # Half marks without the root" in said
    assert "Half marks" not in (tmp_path / "out" / "hw1.ipynb").read_text(encoding="utf-8")


def test_stale_copies_go_and_nothing_else_does(tmp_path):
    out, source = tmp_path / "out", assignment(tmp_path)
    roster = save(tmp_path / "r.csv", "student\nann\nbob\n")
    text = source.read_text(encoding="utf-8")
    save(tmp_path / "old.csv", "1")
    save(source, text.replace("files=[", 'files=[\\"old.csv\\", '))
    statlib("release", source, "--out", out)
    save(out / "notes.ipynb", notebook("1"))
    save(source, text)
    assert "hw1.ipynb, old.csv" in statlib("release", source, "--out", out, "--roster", roster)
    names = {"ann.ipynb", "bob.ipynb", "notes.ipynb", "air.csv", wheel_name()}
    assert {path.name for path in out.iterdir()} == names

    save(out / "bob.ipynb", (out / "bob.ipynb").read_bytes().replace(b"sd = ...", b"sd = 1"))
    assert "edited: bob.ipynb" in statlib("release", source, "--out", out, fails=True)
    assert {path.name for path in out.iterdir()} == names


def test_the_template_in_chinese(tmp_path):
    source = tmp_path / "作业1.ipynb"
    statlib("new", source, "--language", "zh")
    assert "exists" in statlib("new", source, fails=True)
    roster = save(tmp_path / "r.csv", "学号,姓名\n01,张三\n02,李四\n")
    assert "满分 10 分" in statlib("release", source, "--out", tmp_path / "in", "--roster", roster)
    done = filled_in(load(tmp_path / "in" / "01.ipynb"), load(source))
    save(
        tmp_path / "in" / "01.ipynb",
        json.dumps(done)
        .replace("sd = x.std(ddof=1)", "sd = x.std()")
        .replace("ax.hist(x)", AT_HOME),
    )
    graded = grade(source, tmp_path / "in", tmp_path / "out", "--roster", roster)
    assert [graded.rows["01"][q] for q in ("sd", "se", "standardise", "histogram")] == [
        "1",
        "1",
        "3",
        "",
    ]
    assert [graded.rows["02"][q] for q in ("sd", "histogram", "total")] == ["0", "0", ""]
    page = graded.page("01")
    assert "除数应是" in page and "data:image/png" in page and "<msqrt>" in page
    assert not re.search("findfont|Glyph", graded.printed_by("01"))


def test_a_chapters_exercises_are_set_for_marks(tmp_path):
    source = EXERCISES / "04-least-squares.ipynb"
    roster = save(tmp_path / "r.csv", "student\nright\nblank\n")
    options = ["--out", tmp_path / "in", "--roster", roster]
    assert "公开" in statlib("release", source, *options, "--language", "zh")
    save(
        tmp_path / "in" / "right.ipynb",
        filled_in(load(tmp_path / "in" / "right.ipynb"), load(source)),
    )
    graded = grade(source, tmp_path / "in", tmp_path / "out")
    results = graded.folder / "state" / "results"
    right, blank = (load(results / f"{s}.json")["marks"].values() for s in ("right", "blank"))
    assert {m["status"] for m in right} == {"right", "pending"}
    assert all(m["status"] == "right" or m["shown"] for m in right)
    assert not any(m["points"] for m in blank)
    assert "各题得分" in graded.feedback("right") and "Class report" in graded.report

    assert "public" in statlib("new", tmp_path / "week4", "--from", "4")
    assert 'Assignment("week4"' in "".join(code_cells(load(tmp_path / "week4.ipynb")))


def test_the_gradescope_autograder_scores_a_submission(tmp_path):
    statlib("gradescope", assignment(tmp_path), "--out", tmp_path / "a.zip", "--install", "seaborn")
    root = tmp_path / "autograder"
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        archive.extractall(root / "source")
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
        packed = zipfile.ZipFile(root / "source" / wheel_name()).namelist()
        module = archive.read("run_autograder").decode().split(" -m ")[1].split()[0]
        assert {"statlib/text.py", module.replace(".", "/") + ".py"} <= set(packed)
        assert archive.read("setup.sh").startswith(b"#!")
    save(root / "submission" / "my homework.ipynb", work(sd="sd = x.std("))
    save(root / "submission_metadata.json", {"users": [{"sid": "0042"}]})
    gradescope.main(root)
    results = load(root / "results" / "results.json")
    assert results["score"] == FULL - 2 - 4
    assert [test["score"] for test in results["tests"] if "score" in test] == [1, 8, 16]
    assert results["extra_data"]["held"] == ["sd", "se"]
    assert "SyntaxError" in results["tests"][1]["output"]


def test_the_pictures_that_reach_a_copy_are_listed(tmp_path):
    save(tmp_path / "map.png", b"picture")
    cells = [
        START.format("files=['map.png']"),
        Markdown("Set `a`.\n\n![](attachment:image.png)"),
        Markdown("### BEGIN SOLUTION\n![](hidden.png)\n### END SOLUTION"),
        Markdown('<img src="map.png">'),
        solved("a", "a = 2"),
    ]
    source = save(tmp_path / "hw.ipynb", notebook(*cells))
    told = statlib("release", source, "--out", tmp_path / "out")
    assert "shows an answer: cell 2, cell 4, map.png." in told
