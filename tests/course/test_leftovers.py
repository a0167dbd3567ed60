"""Code that is switched off or folded away, and what a file holds beside its data."""

import io
from contextlib import nullcontext

import numpy as np
import pytest
from coursework import hidden, notebook
from releasing import DATA, PICK, SD, asking, check, release

from statlib.course import AssignmentError
from statlib.course.handout.copies import copy_for_marks
from statlib.course.handout.data_leaks import refuse_leaking_files
from statlib.course.solution.runs import solve

MIDDLE = asking("v = np.median(x) / 7")


@pytest.mark.parametrize(
    "old",
    [
        "# trimmed = sorted(x, key=str)",
        "# ordered = np.sort(x)\n# trimmed = ordered[1:-1].mean()",
        "# trimmed = np.mean(\n#     x[1:-1]\n# )",
        '"""\ntrimmed = x[1:-1].mean()\n"""',
        "if False:\n    trimmed = x[1:-1].mean()",
    ],
)
def test_code_that_is_switched_off_is_left_out(old):
    assert "trimmed" not in release(f"{old}\n{MIDDLE}")
    assert "trimmed" not in release(old, MIDDLE)


def test_a_cell_that_is_switched_off_is_left_out():
    source = notebook(DATA, MIDDLE)
    solution = solve(source)
    source.cells += notebook("%%script false --no-raise-error\ntrimmed = x[1:-1].mean()").cells[1:]
    assert "trimmed" not in str(copy_for_marks(source, [solution], "1"))


@pytest.mark.parametrize(
    "comment",
    [
        "# y = a + b * x + error",
        "# x: heights (cm)",
        '# x is "low" or "high"',
        "# ordered = np.sort(...)",
        "# Hint: np.sort(x)",
        '# x = np.loadtxt("/content/x.csv")',
        "# print(x[:2])  # SHOW",
    ],
)
def test_other_comments_stay(comment):
    assert comment.removesuffix("  # SHOW") in release(f"{comment}\n{MIDDLE}")


def test_a_comment_beside_a_choice_stays_only_if_it_lists_the_options():
    assert "second" not in release("# the second one\n" + PICK)
    options = "# a the mean\n# b the median{}\n# c the mode\n"
    assert options.format("") in release(options.format("") + PICK)
    with pytest.raises(AssignmentError, match="line 2: this points to the answer"):
        release("md:(a) mean (b) median (c) mode", options.format(" √") + PICK)


@pytest.mark.parametrize(
    "metadata",
    [{"cellView": "form"}, {"tags": ["hide-input"]}, {"jupyter": {"source_hidden": True}}],
)
def test_a_folded_cell_is_released_only_if_it_prepares_something(metadata):
    with pytest.raises(AssignmentError, match=r"(?s)Cell 4: its metadata.*print\(y\)"):
        release("y = x + 1\nprint(y)", **metadata)
    release("y = x + 1  # SHOW\nprint(y)", **metadata)
    source = notebook(DATA, SD)
    source.cells[1].metadata.update(metadata)
    check(source, {})


@pytest.mark.parametrize(("call", "leaks"), [("hist(t.a, bins=3)", True), ("hist(t.b)", False)])
def test_a_figure_may_not_be_drawn_elsewhere(call, leaks):
    given = 'import matplotlib.pyplot as plt, pandas as pd\nt = pd.DataFrame({"a": x, "b": -x})'
    figure = asking('v, ax = plt.subplots()\nax.hist(t["a"], bins=4)')
    with pytest.raises(AssignmentError, match="Cell 6.*draws") if leaks else nullcontext():
        release(given, figure, f"plt.{call}")


def test_a_docstring_may_not_hold_a_step_of_its_function():
    step = "spread = ((v - v.mean()) ** 2).sum() / 4"
    body = hidden(f"    {step}\n    return v / spread") + 'hw.question("f", inputs=[x])'
    with pytest.raises(AssignmentError, match="line 2: this quotes"):
        release(f'def f(v):\n    """First {step}."""\n{body}')


def hand_out(name, content, reads=""):
    keys = solve(notebook(DATA, SD, PICK))["keys"]
    refuse_leaking_files({name: content}, [f'hw = Assignment("h", files=["{name}"])', reads], keys)


@pytest.mark.parametrize("decimals", [1, 2, 4, 12])
def test_a_result_beside_the_readings(decimals):
    def file(seed, stray):
        readings = np.random.default_rng(seed).normal(3.8, 1, 80).round(decimals)
        return "".join([f"x,\n1,{stray}\n", *(f"{r},\n" for r in readings)]).encode()

    for seed in range(5):
        hand_out("a.csv", file(seed, ""), 'read("a.csv")')
    with pytest.raises(AssignmentError, match=r"answer to sd \(3\.76829\)"):
        hand_out("a.csv", file(0, 3.76829), 'read("a.csv")')


def test_an_array_that_nothing_opens_is_not_data():
    np.savez(file := io.BytesIO(), x=[2, 4, 6, 7, 12], moments=[6.2, 14.2**0.5, 2**0.5])
    hand_out("a.npz", file.getvalue(), 'np.load("a.npz")["moments"]')
    with pytest.raises(AssignmentError, match=r"answer to sd \(moments"):
        hand_out("a.npz", file.getvalue(), 'np.load("a.npz")["x"]')


def test_every_answer_in_a_file_is_named_at_once():
    hand_out("a.json", b'{"b": 2, "groups": ["a", "b"]}', 'open("a.json")')
    with pytest.raises(AssignmentError, match=r"to sd \(3.768\); the answer to pick \(b\)"):
        hand_out("a.json", b'{"n": 5, "q1": 3.768, "q2": "b"}', 'open("a.json")')


def test_notes_need_the_teachers_word_when_an_answer_is_in_words():
    hand_out("x.txt", b"x\n2\n4\n")
    with pytest.raises(AssignmentError, match="cannot be checked"):
        hand_out("notes.txt", b"The second is the one to go for.")
