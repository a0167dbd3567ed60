"""Code that is switched off or folded away, and what a file holds beside its data."""

import io
from contextlib import nullcontext

import numpy as np
import openpyxl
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
        'trimmed = {"says that outliers pull the mean": 1}',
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
        "# from google.colab import drive\n# drive.mount('/content/drive')",
        "# print(x[:2])  # SHOW",
    ],
)
def test_other_comments_stay(comment):
    assert comment.removesuffix("  # SHOW") in release(f"{comment}\n{MIDDLE}")


def test_a_comment_beside_a_choice_stays_only_if_it_lists_the_options():
    assert "second" not in release("# the second one\n" + PICK)
    assert "示例" in release('# 示例："a"\n' + PICK)
    options = "# a the mean\n# b the median{}\n# c the mode\n"
    assert options.format("") in release(options.format("") + PICK)
    with pytest.raises(AssignmentError, match="line 2: this points to the answer"):
        release("md:(a) mean (b) median (c) mode", options.format(" √") + PICK)


@pytest.mark.parametrize(
    "metadata",
    [{"cellView": "form"}, {"tags": ["hide-input"]}, {"jupyter": {"source_hidden": True}}],
)
def test_a_folded_cell_is_released_only_if_it_prepares_data_or_leaves_them_alone(metadata):
    with pytest.raises(AssignmentError, match=r"(?s)Cell 4: its metadata.*print\(y\)"):
        release("y = x + 1\nprint(y)", **metadata)
    release("y = x + 1  # SHOW\nprint(y)", **metadata)
    release("np.set_printoptions(threshold=1000)", **metadata)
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
    hand_out("a.npz", file.getvalue(), 'file = np.load("a.npz"); file["x"], file["moments"]')
    with pytest.raises(AssignmentError, match="the unused moments"):
        hand_out("a.npz", file.getvalue(), 'np.load("a.npz")["x"]')


def test_every_answer_in_a_file_is_named_at_once():
    hand_out("a.json", b'{"b": 2, "groups": ["a", "b"]}', 'open("a.json")')
    with pytest.raises(AssignmentError, match=r"to sd \(3.768\); the answer to pick \(b\)"):
        hand_out("a.json", b'{"n": 5, "q1": 3.768, "q2": "b"}', 'open("a.json")')


def test_notes_need_the_teachers_word_when_an_answer_is_in_words():
    hand_out("x.txt", b"x\n2\n4\n")
    with pytest.raises(AssignmentError, match="cannot be checked"):
        hand_out("notes.txt", b"The second is the one to go for.")


def test_a_function_that_nothing_calls_is_tried_on_the_data():
    helper = "def spread(v, lost=1):\n    return np.sqrt(np.var(v) * 5 / (5 - lost))"
    with pytest.raises(AssignmentError, match="spread gives sd in one call"):
        release(helper)
    release("md:You may use spread.", helper)
    assert "sigmoid" in release("def sigmoid(z):\n    return 1 / (1 + np.exp(-z))")
    with pytest.raises(AssignmentError, match="line 2: this computes the answer sd"):
        release('def look(a):\n    return "yes" if abs(a - np.cov(x) ** 0.5) < 0.1 else "no"')


def test_a_function_in_a_module_is_tried_too():
    source = notebook(DATA, SD)
    source.cells[0].source = source.cells[0].source.replace("True", 'True, files=["m.py"]')
    with pytest.raises(AssignmentError, match="spread gives sd"):
        check(source, {"m.py": b"def spread(v):\n    return (v.var() * 5 / 4) ** 0.5"})


def test_notes_may_hold_a_small_count():
    keys = solve(notebook(DATA, asking("v = (x > 3).sum()")))["keys"]
    with pytest.raises(AssignmentError, match="cannot be checked"):
        refuse_leaking_files({"a.txt": b"Of the days, 4 are over."}, [], keys)


def test_a_forgotten_pick_is_left_out():
    assert "mine" not in release('mine = "b"', PICK)
    assert "mine" in release('mine = "a"', PICK)


def test_a_saved_table_of_counts():
    keys = solve(notebook(DATA, asking("v = np.outer([3, 7], x[:3])")))["keys"]
    with pytest.raises(AssignmentError, match="answer to v"):
        refuse_leaking_files({"out.csv": b"g,u,w\na,6,14\nb,12,28\nc,18,42"}, [], keys)
    refuse_leaking_files({"out.csv": b"g,u,w\na,6,14\nb,12,28\nc,18,41"}, [], keys)


def test_a_call_in_another_language_is_left_out_beside_a_block():
    assert "ppois" not in release("# last year: 1 - ppois(5, 3.5)\n" + MIDDLE)


SYMBOLS = "import sympy\nn, lam = sympy.symbols('n lam')"
FLAGGED = "import pandas as pd\nt = pd.DataFrame([*zip(range(12), [0] * 10 + [1] * 2)])\n"
FLAGGED += 't.columns = "a", "f" + "ar"'
COUNTS = "import pandas as pd\n" + asking("v = pd.DataFrame(np.outer(x[:2], [7, 3]))")
FIT = "import statlib as sl\nfit = sl.ols(x, [1, 4, 4, 9, 11])\nprint(fit)"
BOOTSTRAP = "from scipy import stats\nstats.bootstrap([x], np.mean, n_resamples=2000, rng=1)"
BOOTSTRAP += ".standard_error"
SIMULATED = asking("v = hw.rng('v').choice(x, (2000, 5)).mean(1).std()", options=", se=0.03")
POWER = 'def f(r, n):\n    """{}"""\n' + hidden("    return 1 - (1 - r) ** n")
POWER += 'hw.question("f", inputs=[(0.6, 2), (0.35, 3)])\n'


@pytest.mark.parametrize(
    ("cells", "told"),
    [
        (['def ok(s):\n    return "yes" if 3.7 < s < 3.8 else "no"'], "tests the answer to sd"),
        (['chosen = "b"\n' + asking("v = chosen", options=', choices="abc"')], "plain sight"),
        (["y = x + 1  # the spread is 3.8 now"], "3.8 is the answer to sd"),
        ([asking("v = sd / 1000"), 'print(f"{0.0037 + 0 * x[0]:.3f}")'], "displays the answer v"),
        ([SYMBOLS, "# E(T)=nλ，故 I(λ)=n/λ²\n" + asking("v = n / lam**2")], "quotes"),
        ([POWER.format("参考：1 - (1 - r)^n")], "computes the answer f"),
        ([POWER.format("") + "cases = [((0.35, 3), 0.7254)]"], "marked on this case"),
        (["md:```{toggle}\nIt is skewed.\n```"], "(?s)hides nothing.*It is skewed"),
        (["md:::: {.content-hidden}\nIt is skewed.\n:::"], "(?s)hides nothing.*It is skewed"),
        (["md:::: {.callout-note collapse=true}\nIt is skewed.\n:::"], "hides nothing"),
        (["import pandas as pd\npd.Series(x).agg(['std']).to_frame().T.columns"], "computes"),
        ([hidden("v = 2 * sd\n# STARTER: v = q * x.std(ddof=1)") + 'hw.question("v")'], "quotes"),
        (
            [
                '# "low" small\n# "high" large √\n'
                + asking('v = "high"', options=', choices=["low", "high"]')
            ],
            "points",
        ),
        ([FLAGGED, asking("v = t.a[t.a > t.a.mean() + 4].sum()")], "the column far"),
        ([FLAGGED, asking("v = t.a[t.a > t.a.mean()].sum()")], None),
        ([POWER.format(">>> round(f(0.6, 2), 4)")], "marked on this case"),
        ([COUNTS, "obs = np.array([[14, 6], [28, 12]])"], "computes the answer v"),
        (["# 3 falls short, so it takes 4\n" + asking("v = (x > 3).sum()")], "points"),
        (["# Question 4 (4 points)\n" + asking("v = (x > 3).sum()")], None),
        ([FLAGGED, asking("v = t.a.isin([10, 11])")], "the column far"),
        ([FIT, asking("v = fit.coef[1]")], "displays the answer v"),
        ([BOOTSTRAP, SIMULATED], "displays the answer v"),
        (["md:```{admonition} Hint\n:class: dropdown\nCentre them.\n```"], None),
        (["md:```{admonition} Why\n:class: dropdown\nIt is skewed.\n```"], "hides nothing"),
        (["md:## 1\nHow many?", asking("v = 1")], None),
        ([PICK + 'assert pick in ("a", "b", "c")'], None),
        ([PICK + 'assert pick in ("b",)'], "tests the answer"),
        (['print([{"answer": "the median", "correct": True}])'], "hides nothing"),
        ([asking("v = x / 7") + "\nassert v is ... or len(v) == len(x)"], None),
        ([FLAGGED, hidden("v = t.a.diff()") + 'v.dropna(inplace=True)\nhw.question("v")'], "plain"),
        (["md::::{note}\nUse five values.\n:::"], None),
        (["y = x[(3 < x) & (x < 4)]\nok = 3 < y.size < 9"], None),
        (["t = np.append(x, 3.1 + 0.67).round(2)\nprint(t)", asking("v = t.sum()")], None),
    ],
)
def test_other_leftovers(cells, told):
    with pytest.raises(AssignmentError, match=told) if told else nullcontext():
        release(*cells)


def test_two_digits_are_enough_in_notes_or_beside_an_answer():
    keys = solve(notebook(DATA, SD, MIDDLE))["keys"]  # v is 6/7
    for name, text in [("a.txt", "It is about 0.86."), ("a.json", '{"s": 3.768, "t": 0.86}')]:
        with pytest.raises(AssignmentError, match=r"to v \(0.86\)"):
            refuse_leaking_files({name: text.encode()}, ['open("a.json")'], keys)
    refuse_leaking_files({"a.json": b'{"t": 0.86}'}, ['open("a.json")'], keys)


def test_a_remark_above_a_table():
    with pytest.raises(AssignmentError, match="answer to sd"):
        hand_out("a.csv", b"# should give 3.77\nx\n2.5\n4.1\n6.3\n", 'read("a.csv")')


@pytest.mark.parametrize("name", ["fit.pkl", "quiz.json"])
def test_a_saved_object_that_nothing_reads(name):
    with pytest.raises(AssignmentError, match="cannot be checked"):
        hand_out(name, b"{}")


def test_a_round_answer_outside_the_data():
    keys = solve(notebook(DATA, asking("v = x.mean() + 38.08")))["keys"]
    for name, text in [
        ("a.csv", "x\n44.31\n45.02\n# mean,44.28"),
        ("m.py", "ok = v < 44.28"),
        ("b.csv", "x\n44.3\n45.0\n44.28"),
    ]:
        with pytest.raises(AssignmentError, match="answer to v"):
            refuse_leaking_files({name: text.encode()}, ['read("a.csv")'], keys)


def test_a_workbook_that_nothing_reads_is_no_notes():
    book = openpyxl.Workbook()
    book.active.append(["age", "years"])
    book.save(file := io.BytesIO())
    hand_out("a.xlsx", file.getvalue())


def test_a_questionnaire_is_no_key():
    refuse_leaking_files({"a.csv": b"q1,q2,q3\n1,5,2\n"}, [SD], solve(notebook(DATA, SD))["keys"])


def test_a_workbook_with_a_formula_that_was_never_worked_out():
    book = openpyxl.Workbook()
    book.active.append([2, 4, "=STDEV(A1:B1)"])
    book.save(file := io.BytesIO())
    with pytest.raises(AssignmentError, match="=STDEV"):
        hand_out("a.xlsx", file.getvalue(), 'read("a.xlsx")')
