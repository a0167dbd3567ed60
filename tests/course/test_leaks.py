"""A teacher's slips are refused, by cell; what honest assignments do is not."""

import io
import re
import zipfile
from contextlib import nullcontext
from functools import partial

import numpy as np
import openpyxl
import pytest
from coursework import hidden, notebook
from hypothesis import given, settings
from hypothesis import strategies as st
from releasing import DATA, PICK, SD, asking, check, release

from statlib.course import AssignmentError
from statlib.course.handout.data_leaks import refuse_leaking_files
from statlib.course.handout.digits import typed_in
from statlib.course.solution.runs import solve

SE = hidden("se = sd / np.sqrt(5)") + 'hw.question("se"{})'  # 1.68523
CENTRE = hidden("def f(v):\n    return v - v.mean()") + 'hw.question("f", inputs=[x])\n'
STUB = (
    'def f(v):\n    """{}"""\n'
    + hidden("    m = np.sum(v) / len(v)\n    return np.array(v) - m")
    + 'hw.question("f", inputs=[([1, 2, 8],)])'
)
WHY = hidden('why = "High and low readings partly cancel."') + 'hw.question("why")\n'
COUNT = hidden("k = (x > 3).sum()") + 'hw.question("k")'
DECIDE = hidden('d = "{}"') + 'hw.question("d", choices=["拒绝", "不拒绝"], hints=["{}"])'


LEAKS = [
    # An answer that is set outside the blocks.
    'se = sd / np.sqrt(5)\nhw.question("se")',
    'def f(v):\n    return v / sd\nhw.question("f", inputs=[1])',
    'pick = "a" if sd > 1 else "b"\nhw.question("pick", choices="ab")',
    'why = f"As {sd} is large."\nhw.question("why", kind="text")',
    hidden("n = 5") + 'se = sd / np.sqrt(n)\nhw.question("se")',
    hidden("k = 0") + 'k = int(sd)\nhw.question("k")',
    "def f(v):\n" + hidden("    m = v.mean()") + '    return v - m\nhw.question("f", inputs=[x])',
    "with np.errstate():\n" + hidden("    n = 5") + '    k = n - 1\nhw.question("k")',
    "step = sd / np.sqrt(5)\n" + hidden("se = step") + 'hw.question("se")',
    "m = x.mean() / 7\n" + hidden("m = round(m, 3)") + 'hw.question("m")',
    "low = sd - 1\n" + hidden("ends = low, sd + 1") + 'hw.question("ends")',
    "b = x.sum() / 10\n" + hidden("c = b") + 'hw.question("c")',
    "d = x > 4\n" + hidden("big = d") + 'hw.question("big")',
    # Statistics that students are not told of.
    "m = x.mean()\n" + hidden("cv = sd / m") + 'hw.question("cv")\nprint(cv)',
    "ends = np.quantile(x, [0.1, 0.9])\n" + PICK,
    "m = x.mean()\nd = x - m\n" + hidden("ss = d @ d") + 'hw.question("ss")',
    # Other code that comes to it.
    "sd = x.std(ddof=1)",
    "again = np.sqrt(np.cov(x))",
    'rng = hw.rng("u")\nu = rng.normal(size=9)\nprint(np.sum(u) / 9)\n'
    + hidden("m = u.mean()")
    + 'hw.question("m")',
    "print(round(np.std(x, ddof=1), 1))",
    'print(f"{np.var(x, ddof=1) ** 0.5:.2f}")',
    'key = {"one": np.std(x, ddof=1)}',
    "t = 0\nfor v in x:\n    t = (t**2 + (v - 6.2) ** 2 / 4) ** 0.5",
    "import pandas as pd\npd.Series(x).describe()",
    "import pandas as pd\npd.Series(x).describe().round(1)",
    hidden("k = (x > 4).sum()") + 'hw.question("k")\nprint((x > 4).sum())',
    CENTRE + "def reference(v):\n    return v - sum(v) / len(v)",
    "def helper():\n    return x.std(ddof=1)",
    "both = np.array([x.mean(), np.var(x, ddof=1)]) ** 0.5",
    'hw.show("<<x.mean()>>")\n' + hidden("m = x.mean()") + 'hw.question("m")',
    "d = np.array([0.286, 0.571, 0.857, 1.286, 1.714, 1.143])\n"
    + hidden("e = np.array([2, 4, 6, 9, 12, 8]) / 7\nt = e @ d")
    + 'hw.question("t")',
    # Code that never runs.
    "def draw(fig):\n    ax = fig.subplots()\n    ax.plot(np.polyval(np.polyfit(x, x**2, 1), x))\n"
    + hidden("b = np.polyfit(x, x**2, 1)[0]")
    + 'hw.question("b")',
    STUB.format("The same as v - np.mean(v)."),
    STUB.format(">>> f([1, 2, 8])"),
    "md:Like so:\n```python\nv = np.var(\n    x, ddof=1\n)\nspread = v**0.5\n```",
    "md:Try `s = np.sqrt(np.cov(x))`.",
    "# An older way:\n# from statistics import stdev\n# print(stdev(x.tolist()))",
    CENTRE + "# def old(a):\n#     m = sum(a) / len(a)\n#     return a - m\n# It was slow.",
    "if False:\n    print(np.sqrt(np.cov(x)))",
    "try:\n    s = float(sd)\nexcept TypeError:\n    s = np.sqrt(np.cov(x))",
    '"""\ns = np.sqrt(np.cov(x))\n"""',
    "# t = 0\n# for v in x:\n#     t += (v - 6.2) ** 2\n# s = (t / 4) ** 0.5",
    "md:>>> np.sqrt(np.cov(x))",
    "def reveal():\n    return np.sqrt(np.cov(x))",
    STUB.replace(
        '"""{}"""', "# m = sum(v) / len(v)\n    # d = v - m\n    # return np.array(d)"
    ).replace("[1, 2, 8]", "x"),
    # Tests.
    "print(3.5 < sd < 4)",
    "print(sd > 3.5 and sd < 4)",
    "print(abs(sd**2 - 14.2) < 1e-6)",
    "assert np.isclose(sd, 3.77, atol=0.01)",
    "assert 3 < sd < 4",
    "np.testing.assert_allclose(sd**2, 14.2)",
    CENTRE + "assert f(np.ones(2))[0] == 0",
    PICK + 'print("Well done" if pick == "b" else "No")',
    # Digits, and code that is commented out.
    "# should be 3.77",
    "md:The sd is about 3.8.",
    PICK + "# correct: b",
    PICK.replace('"b"', '["a", "c"]') + "# a and c",
    "# should be True, by far\n" + hidden("big = bool(sd > 1)") + 'hw.question("big")',
    PICK.replace('"abc"', '"abc", hints=["不受极端值影响，所以选 B。"]'),
    hidden("k = (x > 3).sum()") + 'hw.question("k")  # should be 4',
    hidden("z = x / sd") + 'hw.question("z")\nwanted = [0.531, 1.061, 1.592, 1.858, 3.184]',
    "expected = 3.7683",
    "s = 3.77\n" + hidden("n = 4 * s**2") + 'hw.question("n")',
    "# too easy: the four outliers stand out\n" + COUNT,
    "# TODO: mention the four large values\n" + COUNT,
    "# 有 4 个离群值\n" + COUNT,
    "# pick is b\n" + PICK,
    PICK.replace('"abc"', '"abc", hints=["Not a, nor c."]'),
    WHY.replace('"why")', '"why", hints=["High and low readings partly cancel. Why?"])'),
    "# You divided by n, not by its root.\n"
    + SE.format(', mistakes=[(sd / 5, "You divided by n, not by its root.")]'),
    COUNT.replace('"k")', '"k", hints=["Look for 4 values."])'),
    "# np.sort(x).astype('f').mean()\n"
    + hidden("m = np.sort(x).astype('f').mean()")
    + 'hw.question("m")',
    "md:Of 1%, 5%, 95% and 99%, which is nearest? [3.77]",
    "print(*range(100, 160), np.array([x.std(ddof=1), 0]).round(2))",
    'hw.show("Decide.")\n' + DECIDE.format("拒绝", "z 很大，应当拒绝原假设。"),
    DECIDE.format("不拒绝", "z 很小，所以不拒绝原假设。"),
    "# five ways, so 5/36\n" + hidden("p = len(x) / 6**2") + 'hw.question("p")',
    'hw.plot(print, alt="A long tail to the right")\n'
    + hidden('skew = "right"')
    + 'hw.question("skew", choices=["left", "right"])',
    'hw.show("The spread is <<np.sqrt(np.cov(x)):.2f>>")',
    "md:You will find 3,77.",
    "md:You will find $3{.}77$.",
    "# np.std(x, ddof=1)",
    "md:You will find ３．７６８。",
    "md:With `sd` = 3.77, go on.",
    SE.format("") + "  # 1.7",
    SE.format(', hints=["It is 1.69."]'),
    SE.format(',\n    hints=[\n        "About 1.7.",\n    ],\n'),
    SE.format(', hints=["Write se = sd / np.sqrt(5)."]'),
    hidden("p = sd / 10") + 'hw.question("p")\nprint("about 37.7%")',
    "# sd = np.std(x, ddof=1)",
    "# x.std(ddof=1)",
    "# assert sd > 3",
    PICK + '# pick = "b"',
    '# hw.question("sd", mistakes=[(x.std(), "Use n - 1.")])',
    "md:```python\nsd = x.std(ddof = 1)\n```",
    '"""sd = x.std(ddof=1)"""',
    WHY + "# High and low readings partly cancel.",
    PICK + "# b, since it ignores the tails",
    PICK + "# B 因为它不受极端值影响",
    WHY + "# So the high readings and the low readings partly cancel.",
    "# the median, b\n" + PICK,
    # What only marks.
    "slips = [(1, 'no')]\nprint(len(slips))\n" + SE.format(", mistakes=slips"),
    "slips = [(sd, 'no')]\n" + SE.format(", mistakes=slips"),
    "from statlib.course import Mistake\nbad = sd / 5\n"
    + SE.format(", mistakes=[Mistake(value=bad, message='no')]"),
    "def bad(v):\n    return v.std()\n" + SE.format(", mistakes=[(bad(x), 'no')]"),
    "bad = sd / 5\n" + SE.format(", mistakes=[(sd / 5, 'no')]"),
    "options = {'mistakes': [(1, 'no')]}\n" + SE.format(", **options"),
    "scheme = [('says why', 1)]\n" + WHY.replace('"why")', '"why", rubric=scheme)'),
    "truth = 2\n" + SE.format(", target=truth, se=0.2"),
    "other = 2\n" + SE.format(", also=[other]"),
    "def ok(answer):\n    return answer > 1\n" + SE.format(", check=ok"),
    # Other tools' markup, and labels.
    "md:=== BEGIN MARK SCHEME ===\nOne for n - 1.\n=== END MARK SCHEME ===",
    "md:**Begin solution**\nUse n - 1.\n**End solution**",
    "md:### 解答开始\n除以 n - 1。\n### 解答结束",
    "md:**Answer:** b",
    "md:<font color=red>Answer: b</font>",
    "md:[1 mark for mentioning the divisor]",
    "md:## Solution\n\nDivide by n - 1.",
    "md:参考答案：选 B",
    "md:Rubric: one point for the divisor.",
    "md:Rubric: question 1, 2 points for the divisor.",
    "md:评分标准：第 1 题除以 n − 1 得 2 分。",
    "md:评分标准：第 1 题 B，4 分。",
    "md:![q1_solution.png](attachment:q1_solution.png)",
    "md:![image](attachment:hw1-key.png)",
    'md:<img src="图/第1题答案.png">',
    "md:<details><summary>Solution</summary>Divide by n - 1.</details>",
    'md:<span style="display: none">b</span>',
    "md:```{solution} one\nb\n```",
    "# answer: b",
    "md:【解析】数据右偏。",
    "md:## Example answer\nSolution: divide by n - 1.\n## 2",
    "md:Answer: the median lies below the mean.",
    "md:答案：数据右偏。请助教酌情处理。",
    "md:Also accept: the data are skewed.",
    "md:答“有极端值”也给分。",
    "md:Answer: there is a clear trend.",
    "md:Solution. Divide by n - 1.",
    "# 除以 n 的扣 1 分",
    "## Test ##\nsd > 3",
    '""" # BEGIN TEST CONFIG\nhidden: true\n""" # END TEST CONFIG\nsd > 3',
    "### AUTOTEST sd",
    'hw.unseal("eNqrrgUAAXUA+Q==")',
]


@pytest.mark.parametrize("cell", LEAKS)
def test_a_leak_is_refused(cell):
    with pytest.raises(AssignmentError, match=r"\ACell 4, line \d"):
        release(cell)


@pytest.mark.parametrize(
    "metadata",
    [
        {"tags": ["solution"]},
        {"tags": ["remove-cell"]},
        {"nbgrader": {"solution": True, "grade": True}},
        {"nbgrader": {"solution": False, "grade": True}},
        {"solution2": "hidden"},
    ],
)
def test_a_cell_that_another_tool_would_hide_is_refused(metadata):
    with pytest.raises(AssignmentError, match="Cell 4: its metadata"):
        release("md:Because of the divisor.", **metadata)
    release("md:Why?\n" + hidden("Because of the divisor."), **metadata)


CV = hidden("cv = sd / m") + 'hw.question("cv")'
HONEST = [
    "m = x.mean()  # SHOW\n" + CV,
    "# Use `m`.\nm = x.mean()\n" + CV,
    "m = x.mean()\nprint(m)\n" + CV,
    "c = x.mean()\nm = x + c  # SHOW\n" + CV,
    "m = len(x)\n" + CV,
    "centre = x.mean()\nx = x - centre\n" + hidden("top = x.max()") + 'hw.question("top")',
    DECIDE.format("拒绝", "当 z 很大时拒绝原假设。"),
    'hw.plot(print, alt="Curve a falls. Curve b rises.")\n' + PICK,
    'hw.plot(print, alt="Bars A to B")\n' + PICK,
    "md:Earlier classes found 3.52, 3.61, 3.77, 3.85, 3.94 and 4.08.",
    "md:**Grading:** each question is worth one point.",
    "md:评分标准：第 1 题 4 分，第 2 题 6 分。",
    "md:**Marking:** Question 1: 4 points; Question 2: 6 points.",
    "md:**评分标准**：第1题4分；第2题（1）3分、（2）3分。",
    "md:评分标准：选择题 4 分，第 2、3 题各 3 分，满分 10 分。",
    "md:![The survey's answers](attachment:resolution.png) Write your answer below.",
    "# Question 4 asks for about four lines. Round to 4 decimals.\n" + COUNT,
    "# a: the mean\n# b: the median\n# c: the range\n" + PICK,
    "# Step 4: count them (4 points)\n" + COUNT,
    "assert sd is not None",
    hidden("k = len(x) + 1\np = 1 / k")
    + 'hw.question("k", hints=["Each face has chance 1/6."])\nhw.question("p")',
    "md:## 例题\n解：数据右偏。\n## 练习",
    "y = x / 7\nm = y[0]\n" + CV,
    "# Of 4,000 runs\n" + hidden("k = len(x) - 1.0") + 'hw.question("k")',
    "law, u_law, n1, n2 = max, min, 1, 2\nprint(u_law(n1, n2))\n"
    + hidden("k = law(n1, n2)")
    + 'hw.question("k")',
    STUB.format(">>> f([1, 3])"),
    STUB.format("Start from np.mean(v)."),
    "md:**Rubric** (3 points): 1 for a clear claim, 1 for evidence from the data, 1 for style.",
    "md:Rubric:\n- 1 point for clarity\n- 2 points for correct reasoning",
    "md:**评分标准**：结果正确 2 分，代码清晰 1 分。请独立完成。",
    "md:| Part | Answer | Points |\n|---|---|---|\n| 1 | `sd` | 2 |\n| 2 | | 1 |",
    WHY + "# Begin with: it is small because ...",
    "# Logs, because the data are positive\ny = np.log(x)\n" + WHY,
    PICK + "# b, c and a are all options",
    "md:Use F(3,77) and the weights 3,77,5.",
    "# y = a + b * x\n# half = sd / 2\n# again = sd * 1\nif False:\n    print(sd)",
    "md:```python\nv = np.var(x)\n```\n迟交扣 1 分。",
    PICK + "# The answer is b, a or c",
    'print(sd, round(sd, 2), f"{sd:.3f}", float(sd))',
    "sd = round(sd, 2)",
    "assert isinstance(sd, float) and np.shape(sd) == ()",
    hidden("p = 1 / sd") + 'hw.question("p")\nassert 0 <= p <= 1',
    'if sd > 1:\n    print("wide")',
    "md:Use $s^2 = \\sum (x_i - \\bar x)^2 / (n - 1)$, 1.96 and `np.std`, as in section 3.9.",
    "md:Check that you get 3.77. <!-- SHOW -->",
    "md:答案为一个数，存入 `sd`。2 points for each part.",
    "# Part b\n" + PICK + "# Choose a, b or c",
    "if sd == ...:\n    print('Fill it in.')",
    "md:<!-- answer: 3.77 -->",
    "md:**Answer:** *write here*",
    "md:Answer the questions below.\n\n## Tests of a mean\n\n### Solution",
    "md:<details><summary>Hint</summary>Mind the divisor.</details>",
    "given = x.std(ddof=1)  # SHOW",
    "assert np.isclose(\n    sd, 3.77, atol=0.01\n)  # SHOW",
    "# sd = ...\n# sd = the spread of x\n# test the function",
    "y = np.array([1.25, 3.75, 2.15, 9.35, 4.45])\nprint(y)\n"
    + hidden("top = y.max()")
    + 'hw.question("top", mistakes=[(y, "One number.")])',
    "out = []\nfor v in x:\n" + hidden("    out.append(v / sd)") + 'hw.question("out")',
    "y = x * 1.5\n" + hidden("y = y - y.mean()") + 'hw.question("y")',
    "def f(v):\n" + hidden("    m = v.mean()") + '    return m\nhw.question("f", inputs=[x])',
    "mu = 1.8\ny = x + mu\n" + hidden("m = y.mean() - 6") + 'hw.question("m", target=mu, se=1)',
    "n = 5\n" + hidden("k = len(x)") + 'hw.question("k")',
    hidden("bad = sd / 5") + SE.format(", mistakes=[(bad, 'no')], hints=['There are 5.']"),
    'shown = x[0] / 7\nhw.show("<<shown>>")\n' + SE.format(", mistakes=[(shown, 'no')]"),
    "%matplotlib inline\nprint(*x, x[1:], sep='#')",
]


@pytest.mark.parametrize("cell", HONEST)
def test_an_honest_cell_is_released(cell):
    release(cell)


@pytest.mark.parametrize("marker", ["### BEGIN HIDDEN TESTS", "# HIDDEN TEST"])
def test_nobody_is_advised_to_reword_a_marker(marker):
    with pytest.raises(AssignmentError, match=r"Cell 4, line 1.*Delete hidden tests whole"):
        release(f"{marker}\nsd > 3")


def test_an_aside_neither_acts_nor_hangs(tmp_path, monkeypatch):
    monkeypatch.setattr("statlib.course.handout.sightings.ASIDE_SECONDS", 0.05)
    (kept := tmp_path / "kept.txt").write_text("kept")
    acts = [
        "os.remove({})",
        "file = open({}, 'w')",
        "np.savetxt({}, x)",
        "np.savetxt(X=x, fname={})",
    ]
    acts += ["path = {}", "np.savetxt(path, x)", "exit()"]
    comments = "\n".join("# " + act.format(repr(str(kept))) for act in acts)
    release("import os", comments, "# def spin(n):\n#     while n: n += 1\n# y = spin(1)")
    assert kept.read_text() == "kept"


def test_a_module_that_holds_the_function_is_refused():
    source = notebook(DATA, CENTRE)
    source.cells[0].source = source.cells[0].source.replace("True", 'True, files=["m.py"]')
    check(source, {"m.py": b"def shift(a):\n    return a - 1"})
    with pytest.raises(
        AssignmentError, match=r"Cell 1, line 4: a \.py file.*m\.py: def shift\(a\):"
    ):
        check(source, {"m.py": b"import numpy\ndef shift(a):\n    return a - numpy.mean(a)"})


def test_a_raw_cell_is_refused():
    source = notebook(DATA, SD, "md:s <- sd(x)")
    source.cells[-1].cell_type = "raw"
    with pytest.raises(AssignmentError, match="Cell 4: a raw cell"):
        check(source, {})


def test_a_figure_may_be_labelled_below_its_block_but_not_drawn():
    made = hidden("from matplotlib.figure import Figure\nfig = Figure()\nax = fig.subplots()")
    release(made + 'ax.set_title(f"n = {len(x)}")\nhw.question("fig")')
    with pytest.raises(AssignmentError, match="line 6: this draws the figure"):
        release(made + 'ax.hist(x)\nhw.question("fig")')


@pytest.mark.parametrize(
    ("prompt", "leaks"),
    [
        ("- [ ] a. mean\n- [x] b. median", True),
        ("A、均值\n**B、中位数**", True),
        ("(a) mean\n(b) median ✓", True),
        ("**a.** mean\n**b.** median", False),
        ("a. mean\nb. _median_\nc. range", True),
        ("(a) mean (b) median 👈 (c) range", True),
        ("a. ~~mean~~\nb. median\nc. ~~range~~", True),
        ("a. mean\nb. median\nc. range\n\nThe median ignores the tails.", True),
        ("A. 均值 B. 中位数 C. 极差\n\n只看次序，故选B。", True),
        ("a. to the left\nb. to the right (mostly)\nc. 5%", False),
        ("最稳健的是（ B ）", True),
        ("最稳健的是（ B ）。请填写选项。", True),
        ("其中（B）最稳健", True),
        ("哪个最稳健？（B）", True),
        ("Which is robust? [b]", True),
        ("Use the data of part (b)", False),
        ("Choose a, b or c.", False),
        ("a. the mean\nb. THE MEDIAN\nc. the range", True),
        ("a. t test\nb. ANOVA\nc. sign test", False),
    ],
)
def test_choices_that_are_singled_out(prompt, leaks):
    picks = [hidden(f'{p}_ = "{p}"') + f'hw.question("{p}_", choices="abc")' for p in "bca"]
    with pytest.raises(AssignmentError, match="Cell 4.*points to") if leaks else nullcontext():
        release("md:" + prompt, *picks)


@pytest.mark.parametrize(
    ("text", "leaks"),
    [
        ("1–3: B C A", True),
        ("1-3：BCA", True),
        ("Key: 1.B 2.C 3.A", True),
        ("Q1: b\nQ2: c", True),
        ("See below - B_: b, C_: c", True),
        ("b_: a, b or c", False),
        ("1–3: A B C", False),
        ("1. b is the slope\n2. c", False),
    ],
)
def test_a_key_to_the_choices(text, leaks):
    picks = [hidden(f'{p}_ = "{p}"') + f'hw.question("{p}_", choices="abc")' for p in "bca"]
    source = notebook("md:" + text, DATA, SD, *picks)
    with pytest.raises(AssignmentError, match="the key") if leaks else nullcontext():
        check(source, {})
    with pytest.raises(AssignmentError, match="hands out") if leaks else nullcontext():
        refuse_leaking_files(
            {"a.txt": text.encode()}, [*picks, "open('a.txt')"], solve(source)["keys"]
        )


@pytest.mark.parametrize("name", ["a.csv", "a.npy", "a.npz"])
def test_a_column_of_data_that_is_the_answer(name, tmp_path):
    x, path = np.array([2, 4, 6, 7, 12]), tmp_path / name
    code = ['hw = Assignment("hw1")', hidden("z = x / 7") + 'hw.question("z")', f"# read {name}"]
    keys = solve(notebook(DATA, code[1]))["keys"]
    to_csv = partial(np.savetxt, fmt="%.2f", delimiter=",")
    save = {".csv": to_csv, ".npy": np.save, ".npz": np.savez}[path.suffix]
    save(path, np.column_stack([x, x / 9]))
    refuse_leaking_files({name: path.read_bytes()}, code, keys)
    save(path, np.column_stack([x, (x / 7).round(2)]))
    with pytest.raises(AssignmentError, match="hands out"):
        refuse_leaking_files({name: path.read_bytes()}, code, keys)


def test_a_column_of_round_numbers_is_a_leak_only_if_it_is_computed():
    files = {"a.csv": b"2,2.25\n4,4.25\n6,6.25\n7,7.25\n12,12.25\n"}

    def hand_out(solution):
        code = [
            DATA + "\nd = np.c_[x, x + 0.25]  # as in a.csv",
            hidden(solution) + 'hw.question("z")',
        ]
        refuse_leaking_files(files, code, solve(notebook(*code))["keys"])

    hand_out("z = d[:, 1]")
    with pytest.raises(AssignmentError, match="hands out"):
        hand_out("z = x + 1 / 4")


@pytest.mark.parametrize("right", "abc")
@pytest.mark.parametrize("gap", ["\n\n", " "])
def test_options_may_be_named_after_their_labels(right, gap):
    options = gap.join(f"({label}) Panel {label.upper()}." for label in "abc")
    asking = hidden(f'panel = "{right}"') + 'hw.question("panel", choices="abc")'
    release(f"md:Which is skewed?\n\n{options}\n\nSet `panel`.", asking)
    with pytest.raises(AssignmentError, match="points to"):
        release(f"md:{options}\n\nIt is panel {right.upper()}.", asking)


ASK = 'hw.question("why", kind="text")\n'
NEXT = ["md:## 2\nSet `se`.", SE.format("")]


@pytest.mark.parametrize(
    "cells",
    [
        [WHY + 'print("It is small because the errors offset each other.")'],
        [WHY + "# 因为误差相互抵消 offset"],
        ["# key words: offset\n" + ASK],
        [PICK + "# as errors offset"],
        [hidden("k = (x > 3).sum()") + 'hw.question("k")\nprint("offset", 4)'],
        [ASK, "md:There is a clear offset.", *NEXT],
        [ASK, "md:Replying to the email was optional, hence the offset."],
        [ASK, "md:数据来源是自愿样本 offset"],
        [ASK, "md:只有自愿提交问卷的人进入样本 offset"],
        [ASK, "md:试验没有充分证据拒绝原假设 offset\n\n**第 2 题**", NEXT[1]],
        [ASK, "md:### Discussion\nErrors offset.", *NEXT],
        [ASK, 'model = "The errors offset each other."'],
        [*NEXT, "md:Question 2: errors offset."],
        [ASK, "md:All 33 errors offset.", NEXT[0], NEXT[1].replace("5", "33")],
        ["md:[1 mark for the offset]"],
        ["md:| 题号 | 答案 |\n|---|---|\n| 1 | offset |"],
        ["md:Why?\n" + hidden("Luck.") + "Or: errors offset.", ASK],
        [ASK.replace(")", ', hints=["""Look\nagain."""])  # errors offset')],
        ["y = x + 2  # offset so that the test comes out significant", PICK],
        ["# 故意加了一个\n# offset，残差就不是正态的\ny = x + 2", ASK],
        [ASK.replace(")", ', hints=["Look "\n"again."])  # errors offset')],
    ],
)
def test_what_stands_where_an_answer_would_is_left_out(cells):
    assert "offset" not in release(*cells)


@pytest.mark.parametrize(
    "cells",
    [
        [ASK, "md:Errors offset. <!-- SHOW -->"],
        [PICK + "# errors offset  # SHOW"],
        ["y = x + 2  # the offset, in grams, to three significant digits", PICK],
        ["y = x + 2  # offset so that all are positive"],
        ["y = x + 2  # offset so that all are positive  # SHOW", PICK],
        ["# Step 1: find the offset\n" + SE.format("")],
        [ASK, "md:## Before you go\nCheck the offset.\n\nUpload the notebook."],
        [ASK, "md:以下各题均取 offset 为 2。", *NEXT],
        [ASK, "md:## 参考资料\n《offset 导论》"],
        [ASK, "md:数据来源：offset 年报。"],
        [ASK, "md:# Part B\nThe offset is 2.", *NEXT],
        [ASK, "md:The offset is 2.", "y = x + 2"],
        ["y = x + 2", ASK, "md:The offset is in `y`.\n## 2", SE.format("").replace("5", "len(y)")],
        ["md:Why?\n\n| | |\n|-|-|\n| A clear offset argument | 1 |", ASK],
        ["md:The offset is 2.", "md:Set `se`.", NEXT[1]],
        ["md:They were measured again; use the offset below.", *NEXT],
        ["md:The offset is 33.", NEXT[0], NEXT[1].replace("5", "33")],
        [*NEXT, "md:## 3\nProve on paper that the offset is 0."],
        ["md:Why?\n" + hidden("Luck.") + "Then set `se` with no offset.", NEXT[1]],
        ["md:Why? Use the offset.\n\n2 points for a clear argument.", ASK],
        [SE.format("") + '\ntable = """\n# offset\n"""\nprint(table)'],
    ],
)
def test_what_students_need_is_kept(cells):
    assert "offset" in release(*cells)


@pytest.mark.parametrize(
    "cells",
    [
        ["md:Why?", "md:Errors offset.", ASK],
        [ASK, "md:Errors offset.", "y = x + 2"],
        ["md:Why?\n\n<details><summary>Open</summary>Errors offset.</details>", ASK],
        ["md:Why?\n\n| Criterion | Points |\n|-|-|\n| Sees that errors offset | 1 |", ASK],
        ["md:为什么？（误差相互抵消）", ASK],
        ["md:请解释原因。\n误差相互抵消。", ASK],
        ["md:## Example\nSolution: errors offset.", ASK, *NEXT],
        ["md:Why?\n\n> Errors offset.\n" + hidden("Luck."), ASK],
        ["md:Why?\n\n1 for clarity, 2 for the outlier\n" + hidden("An outlier."), ASK],
        [ASK, "md:Errors offset.", "md:Set `se`.", NEXT[1]],
    ],
)
def test_what_may_be_either_prompt_or_answer_is_refused(cells):
    with pytest.raises(AssignmentError, match=r"\ACell [45], line"):
        release(*cells)


@pytest.mark.parametrize(
    ("prompt", "solution", "leaks"),
    [
        ("| Between | 90 | 2 | 45 | 7.5 |", "v = 90 / 2 / 6", True),
        ("The median of 1.2, 7.5 and 9.1?", "v = 7.5", False),
        ("Half of them are under 7.5.", "v = 2 * 7.5 / 2", False),
        ("See section 7.5.", "v = 90 / 12.01", False),
        (r"Then $\hat\lambda = \dfrac{n}{S}$.", "v = n / S", True),
        ("Then $v=S^2/12$.", "v = S**2 / 12", True),
        (r"The mean is $\bar x = S/n$.", "v = n / S", False),
    ],
)
def test_a_prompt_that_holds_a_short_answer(prompt, solution, leaks):
    symbols = "import sympy\nn, S = sympy.symbols('n S')"
    with pytest.raises(AssignmentError, match="Cell 5, line 1") if leaks else nullcontext():
        release(symbols, "md:" + prompt, hidden(solution) + 'hw.question("v")')


@pytest.mark.parametrize("answer", ["True", "[True, False]", "['√', '×']"])
@pytest.mark.parametrize(
    ("prompt", "leaks"),
    [
        ("1. 方差非负。（√）\n2. 均值非负。（×）", True),
        ("（√）1. 方差非负。", True),
        ("1. 方差非负。 对", True),
        ("1. A variance is never negative. **True**", True),
        ("1. A variance is never negative. True or false?", False),
        ("1. 方差非负。（√）（2 分）", True),
        ("1. 方差非负。（√）记为 `v`。", True),
        ("1. 方差非负（√）。记为 `v`。", True),
        ("1. A variance is never negative. (T) Set `v`.", True),
        ("1. 对的记（√），错的记（×）。记为 `v`。", False),
        ("1. Is it true (T) or false (F)? The lifetime (T) is positive.", False),
        ("1. A variance is never negative. ✓", True),
        ("正确的打（√）\n错误的打（×）\n1. 方差非负。（ ）", False),
        ("1. The mean is E(T).\n2. It is less than $\\max (T)$.", False),
    ],
)
def test_verdicts_that_are_filled_in(answer, prompt, leaks):
    choices = ', choices="√×"' if "√" in answer else ""
    with pytest.raises(AssignmentError, match="Cell 4.*points to") if leaks else nullcontext():
        release("md:" + prompt, hidden(f"v = {answer}") + f'hw.question("v"{choices})')


@pytest.mark.parametrize(
    ("heading", "code", "following", "leaks"),
    [
        ("## 第二题（5分）", "print(np.sort(x))", "## 第三题", True),
        ("**2.** Sort them. [3 marks]", "y = np.sort(x)", "**3.** Go on.", True),
        ("## Sorting, 3 points", "y = np.sort(x)", "## Error", True),
        ("## 2 (3 points) <!-- SHOW -->", "print(np.sort(x))", "## 3", False),
        ("## 2 (3 points)", "y = np.array([1, 9])\nz = [x, ...]", "## 3", False),
        ("## 2 (3 points)", hidden("y = np.sort(x)") + "print(y)", "## 3", False),
        ("## 2 (3 points)", "print(np.sort(x))", "### First", False),
        ("## 2 (3 points)", "print(np.sort(x))", "## 2.1", False),
        ("**2.** (3 points)", "print(np.sort(x))", "**(a)** Go on.", False),
        ("## 2 分组", "print(np.sort(x))", "## 3", False),
        ("## 2. 极差\n求极差 `r`。", "r = x.max() - x.min()", "## 3", True),
        ("## More\nFind the range `r`.", "r = x.max() - x.min()\nr", "## 3", True),
        ("## Example\nFind the range `r`.", "r = x.max() - x.min()", "## 3", False),
        ("## 2\nHere is the range, `r`.", "r = x.max() - x.min()\nprint(r)", "## 3", False),
        ("## Tools\nYou may use `twice`.", "def twice(v):\n    return 2 * v", "## 3", False),
    ],
)
def test_an_exercise_with_no_question(heading, code, following, leaks):
    with pytest.raises(AssignmentError, match=r"\ACell 5.*no question") if leaks else nullcontext():
        release("md:" + heading, code, "md:" + following, SE.format(""))


REJECT = hidden('d = "reject"') + 'hw.question("d", choices=["reject", "keep"])'
SIDE = hidden('d = "right"') + 'hw.question("d", choices=["left", "right"])'


@pytest.mark.parametrize(
    ("asking", "text", "leaks"),
    [
        (REJECT, "Since we rejected the null hypothesis, say whether it matters.", True),
        (REJECT, "Having rejected $H_0$, go on.", True),
        (REJECT.replace('= "reject"', '= "keep"'), "In question 1 we did not reject it.", True),
        (hidden("reject = bool(sd > 1)") + 'hw.question("reject")', "It was rejected.", True),
        (PICK, "Since we kept the outlier, go on.", False),
        (PICK, "Since we rejected the null, go on.", True),
        (DECIDE.format("拒绝", "看 z。"), "前面已经拒绝了原假设。", True),
        (DECIDE.format("拒绝", "看 z。"), "求上题检验的拒绝域。", False),
        (REJECT, "If we rejected it in question 1, go on.", False),
        (REJECT, "Since a test only rejects or keeps, go on.", False),
        (REJECT, "For the test in question 1, find the chance of rejecting.", False),
        (SIDE, "Because one value was left out, go on.", False),
    ],
)
def test_the_next_prompt_must_not_recall_a_choice(asking, text, leaks):
    options = "md:a. Keep the null\nb. Reject the null\nc. Wait"
    with pytest.raises(AssignmentError, match="Cell 6.*points to") if leaks else nullcontext():
        release(options, asking, "md:## 2\n" + text, SE.format(""))


@pytest.mark.parametrize("cell", ["md:Since we rejected it in question 2, go on.", "sigma = 3.77"])
def test_a_distant_exercise_must_not_start_from_an_answer(cell):
    with pytest.raises(AssignmentError, match=r"\ACell 7, line 1"):
        release(REJECT, COUNT, PICK, cell, SE.format(""))


def workbook(*sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for number, rows in enumerate(sheets, 1):
        sheet = book.create_sheet(f"Sheet{number}")
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


def zipped(text):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("inside", text)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "leaks"),
    [
        (SD.encode(), True),
        (zipped(SD), True),
        (b"import numpy\nsd=x.std(ddof=1)\n", True),
        ("sd: 3.77".encode("utf-16"), True),
        (b'{"sd": 3.77}', True),
        (b'{"x": [2, 4], "check": 3.77}', True),
        (b"x\n2\n4\nSTDEV,3.768\n", True),
        (b'[{"x": 3.77}, {"x": 4.12}]', False),
        (b"x\n3.77\n4.12\n", False),
        (workbook([["x"], [2], [4]], [["标准差", 3.76829]]), True),
        (workbook([["x"], [3.77], [4.12]]), False),
        (b"", False),
        (bytes(range(256)), False),
    ],
    ids=range(13),
)
def test_data_files(content, leaks):
    code = ['hw = Assignment("hw1", files=["a"])', SD, "# read a"]
    arguments = {"a": content}, code, solve(notebook(DATA, SD))["keys"]
    if leaks:
        with pytest.raises(AssignmentError, match="hands out a,"):
            refuse_leaking_files(*arguments)
        code[0] += "  # SHOW"
    refuse_leaking_files(*arguments)


def test_a_file_that_is_not_read_needs_no_label_to_leak():
    keys = solve(notebook(DATA, SD))["keys"]
    with pytest.raises(AssignmentError, match="hands out"):
        refuse_leaking_files({"key.csv": b"question,answer\n1,3.7683\n"}, [SD], keys)


@settings(derandomize=True, deadline=None)
@given(st.floats(1e-8, 1e12), st.sampled_from([".3g", ".4e", ",.2f", ".1%"]), st.text("a (=−约"))
def test_a_number_is_recognised_however_it_is_printed(number, form, before):
    assert any(typed.rounds(number) for typed in typed_in(f"{before} {number:{form}}."))


SYMBOLS = "import sympy\nn, n1, lam, T, xbar = sympy.symbols('n n1 lam T xbar')"


@pytest.mark.parametrize(
    ("prompt", "solution", "leaks"),
    [
        (r"$U = n/\lambda - T$", "n / lam - T", True),
        (r"$$U = \frac{n - \lambda T}{\lambda}.$$", "n / lam - T", True),
        ("$$\nU = \\frac{n}{\\lambda^{2}}\n$$", "n / lam**2", True),
        (r"$L = \lambda^n e^{-\lambda T}$", "lam**n * sympy.exp(-lam * T)", True),
        (r"$v = \frac{\bar{x}}{\sqrt{n_1}}$", "xbar / sympy.sqrt(n1)", True),
        (r"$v = \Gamma(n) / T$", "sympy.gamma(n) / T", True),
        (r"$\ell = n\log\lambda - \lambda T$", "n * sympy.log(lam) - T * lam", True),
        (r"$\ell = n\log\lambda - \lambda T$", "n / lam - T", False),
        (r"$E(X) = \int_0^1 2x^2 dx = \frac23$", "2 / 3", True),
        (r"$P = 1 - e^{-2}$", "1 - np.exp(-2)", True),
        (r"$P = \frac{1}{4}$, and $N = 9^{9^{9^9}}$", "3 / 4", False),
        ("Let $k = 5$.", "5", False),
        ("解　由对称性即得。", "3 / 4", True),
        ("解释这个结果。", "3 / 4", False),
        ("<details>\n<summary>Stuck?</summary>\nIt is five.\n</details>", "5", True),
        ("自由度为 <u> 5 </u>。", "5", True),
        (r"There are $\underline{5}$ of them.", "5", True),
        ("自由度为 ______。", "5", False),
    ],
)
def test_a_result_is_known_by_its_value(prompt, solution, leaks):
    with pytest.raises(AssignmentError, match=r"\ACell 5") if leaks else nullcontext():
        release(SYMBOLS, "md:" + prompt, hidden(f"v = {solution}") + 'hw.question("v")')


@pytest.mark.parametrize(
    ("prompt", "word", "leaks"),
    [
        ("称它为 <u>相合</u> 估计。", "相合", True),
        ("称它为（相合）估计。", "相合", True),
        ("Such an estimator is **Consistent**.", "consistent", True),
        ("称它为 ____ 估计。", "相合", False),
        ("它是相合的还是不相合的？填“相合”或“不相合”。", "相合", False),
        ("Is it `consistent`, `biased` or neither?", "consistent", False),
        ("Why is it not inconsistent?", "consistent", False),
    ],
)
def test_a_word_that_is_asked_for(prompt, word, leaks):
    with pytest.raises(AssignmentError, match="Cell 4.*points to") if leaks else nullcontext():
        release("md:" + prompt, hidden(f"v = {word!r}") + 'hw.question("v", kind="word")')


@pytest.mark.parametrize(
    "cell",
    [
        "result = stats.chi2_contingency(table)",
        "result = stats.chi2_contingency(table)\nprint(result.dof)",
        "print('%.0f' % stats.chi2_contingency(table)[0])",
        "class Fit:\n    q = property(lambda _: stats.chi2_contingency(table)[0])\n"
        "print(f'{Fit().q:.0f}')",
    ],
)
def test_a_library_result_that_holds_the_answer(cell):
    table = "from scipy import stats\ntable = np.array([[12, 7, 9], [8, 11, 10]])"
    solution = "e = np.outer(table.sum(1), table.sum(0)) / 57\nq = np.sum((table - e) ** 2 / e)"
    with pytest.raises(AssignmentError, match="Cell 6.*computes the answer q"):
        release(table, hidden(solution) + 'hw.question("q")', cell)


def test_a_number_in_a_comment_is_not_said_to_be_displayed():
    with pytest.raises(AssignmentError, match="1.6852 is the answer to se"):
        release(SE.format("") + "  # 1.6852")


@pytest.mark.parametrize(
    ("text", "leaks"),
    [
        ("Marking: 3 points per part. Solutions follow next week.", False),
        ("**Grading:** the lowest score of the term is dropped.", False),
        ("评分标准：按步骤给分，雷同者记零分。", False),
        ("Rubric: 2 points for the divisor.", True),
        ("评分标准：第 1 题须除以 n − 1。", True),
        ("Answer: divide by n - 1.", True),
    ],
)
def test_a_marking_policy_may_open_the_assignment(text, leaks):
    source = notebook(DATA, SD, "md:" + text)
    source.cells.insert(0, source.cells.pop())
    with pytest.raises(AssignmentError, match="Cell 1.*seems to mark") if leaks else nullcontext():
        check(source, {})


@pytest.mark.parametrize(
    "heading", ["**例 2**　", "例2.1 ", "【例】", "**Example.** ", "Example 3. "]
)
def test_a_worked_example_with_a_run_in_heading_is_kept(heading):
    example = f"md:{heading}Toss a coin.\n\n**解**　offset"
    assert "offset" in release(example, "md:**习题 2** 求 `se`。", NEXT[1])
    with pytest.raises(AssignmentError, match="seems to mark"):
        release(example, NEXT[1])


def test_no_rule_is_left_of_a_table_that_is_left_out():
    copy = release(PICK, "md:---\n\n| No. | 1 |\n|---|---|\n| Option | offset |\n\n$$\ny\n$$")
    assert not re.search(r"offset|---|\$\$", copy)


READINGS = [["x"], *([n] for n in (2, 4, 6, 7, 12))]
OUTPUT = ["Variable 1", 14.2**0.5, 0.25]


@pytest.mark.parametrize(
    ("content", "where"),
    [
        (workbook(READINGS, [["Term", "Value"], ["Variable 1", 3.7683, 0.25]]), "Sheet2, Value"),
        (workbook([["x", "", "Value"], [2, *OUTPUT], *READINGS[2:]]), "Sheet1, Value"),
        (f"x,spread\n2,{14.2**0.5}\n4,\n6,\n".encode(), "spread"),
        (
            f"x\n{14.2**0.5}\n{2**0.5}\n{3**0.5}\n".encode(),
            None,
        ),  # as when the largest is asked for
    ],
    ids=range(4),
)
def test_output_that_is_saved_with_the_data(content, where):
    told = rf"the answer to sd \({where}, 3\.768"
    with pytest.raises(AssignmentError, match=told) if where else nullcontext():
        refuse_leaking_files({"a": content}, [SD, "# read a"], solve(notebook(DATA, SD))["keys"])


def started(solution, *lines):
    return "".join(f"# STARTER: {line}\n" for line in lines) + solution


RANGE = "low, high = np.percentile(x, [10, 85])\nv = high - low"
SIZE = "v = int(np.ceil((sd / 0.11) ** 2))"  # 14.2 / 0.0121 = 1173.55
RANKS = asking("v = np.argsort(np.argsort(x % 5 + x / 20)) + 1")  # 2, 5, 1, 3, 4
SHARES = asking("v = x / x.sum()")
ERRORS = asking("e = x - x.sum() / 7", "e") + asking("v = e[1:] @ e[:-1] / (e @ e)")


@pytest.mark.parametrize(
    ("cells", "told"),
    [
        # The untouched copy.
        ([asking(started(RANGE, *RANGE.split("\n")))], "line 3: this computes the answer v"),
        ([asking(started("v = sd / 7", "v = 0.538"))], "line 2: 0.538 is the answer"),
        ([asking(started("v = sd / 7", "v = ...  # near 0.54"))], "line 2: 0.54 is the answer"),
        ([asking(started("v = 'b'", "v = 'b'"), options=", choices='ab'")], "computes the answer"),
        (
            [
                "def f(v):\n"
                + asking(started("    return v / 7", "    return v / 7"), "f", ", inputs=[x]")
            ],
            "computes the answer f",
        ),
        # The solution's working.
        ([asking(SIZE, options=", hints=['Round 1173.55 up.']")], "on its way to v"),
        (["md:This comes to 1173.55, so how many?", asking(SIZE)], "on its way to v"),
        (["# the top is 41.45\n" + asking("v = sd * 11 / 3")], "on its way to v"),
        (["d = (x - x.mean()) ** 2\n" + asking("v = d.sum()")], "d may be your working"),
        (["a, b = 0.02, 0.93\nc = a * b\n" + asking("v = c / 7")], "c may be your working"),
        # A part of an answer, or an answer that is a part.
        ([ERRORS, "np.correlate(e, e, 'full') / (e @ e)"], "computes the answer v"),
        ([asking("v = [sd / 7, sd / 9]"), "print(sd / 9)"], "computes the answer v"),
        ([ERRORS, "np.correlate(x - 31 / 7, e, 'full') / (e @ e)"], "the answer e, v"),
        (
            [
                "d = x / 7\n" + asking("v = d.std()") + asking("w = d.var()", "w"),
                "d.std(), d.var()",
            ],
            "answer v, w",
        ),
        # A vector of small numbers.
        (["md:| x | 2 | 4 | 6 | 7 | 12 |\n| rank | 2 | 5 | 1 | 3 | 4 |", RANKS], "line 2: these"),
        (["md:|x|r|\n|-|-|\n|2|2|\n|4|5|\n|6|1|\n|7|3|\n|12|4|", RANKS], "line 3: these"),
        (["# 2 5 1 3 4\n" + RANKS], "in order, are the answer to v"),
        # Tests that tell more than a law.
        ([SHARES + "assert np.allclose(v * x.sum(), x)"], "tests the answer"),
        ([asking("v = x - x") + "assert np.allclose(v, 0)"], "tests the answer"),
    ],
)
def test_a_leak_is_known_by_its_value(cells, told):
    with pytest.raises(AssignmentError, match=told):
        release(*cells)


@pytest.mark.parametrize(
    "cells",
    [
        [asking(started(RANGE, "low, high = ...", "v = high - low"))],
        [asking(started(RANGE, RANGE.split("\n")[0], "v = ..."))],
        [asking(started("v = sd / 7", "v = 0", "while True:", "    ..."))],
        ["md:You may use 41.45 for the top.", asking("v = sd * 11 / 3")],
        [asking("v = sd / np.sqrt(5)", options=", hints=['The root is 2.236.']")],
        ["md:Add up `d`.", "d = (x - x.mean()) ** 2\n" + asking("v = d.sum()")],
        ["y = x.mean() + hw.rng('y').normal(size=5)\n" + asking("v = y.sum()")],
        [asking("e = x / 7", "e") + asking("v = e.max()"), "np.sort(e)"],
        ["md:| Day | 1 | 2 | 3 | 4 | 5 |", asking("v = np.argsort(x) + 1")],
        ["md:Take 3, 9, 4, 8.", asking("t = [[3, 9, 4, 8], [1, 2, 2, 5]]\nv = max(t)")],
        ["t = np.c_[1:9, 2:10]\ny = np.log(t[:, 0])\n" + asking("v = y.sum()")],
        [SHARES + "assert np.isclose(np.sum(v), 1) and (v >= 0).all(), 'Not shares.'"],
        [SHARES + "assert abs(v.sum() - 1) < 1e-9"],
        ["assert sd > 0"],
    ],
)
def test_scaffolding_and_laws_are_released(cells):
    release(*cells)


@pytest.mark.parametrize("name", ["hw.R", "notes.pdf", "old.ipynb", "all.zip"])
def test_a_program_or_document_is_not_data(name):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("hw.do", "summarize x")
    files = {name: buffer.getvalue() if name == "all.zip" else b"s <- sd(x)", "a.csv": b"x\n1\n"}
    setup = f'hw = Assignment("hw1", files=[\n    "{name}",{{}}\n    "a.csv",\n])'
    keys = solve(notebook(DATA, SD))["keys"]
    with pytest.raises(AssignmentError, match=f"{name}.*cannot be checked"):
        refuse_leaking_files(files, [setup.format(""), SD], keys)
    refuse_leaking_files(files, [setup.format(""), f"page = read({name!r})", SD], keys)
    refuse_leaking_files(files, [setup.format("  # SHOW"), SD], keys)
    with pytest.raises(AssignmentError, match=r"hands out a\.csv"):
        refuse_leaking_files(files | {"a.csv": b"sd,3.768"}, [setup.format("  # SHOW"), SD], keys)


INFORMATION = (
    'import sympy\nn, lam = sympy.symbols("n lam")\n'
    + hidden("info = n / lam**2")
    + 'hw.question("info", hints=[r"{}"])'
)
STARTED = hidden("r = x.max() / 7\n# STARTER: r = ...  # {}") + 'hw.question("r")'
SPREAD = "def spread(v):\n    return np.abs(v[:, None] - v).mean()"
TRIAL = "trial = np.random.default_rng(1).choice(x, (2000, 5)).mean(axis=1)\n"
SIMULATED = (
    hidden("b = hw.rng('b').choice(x, (2000, 5)).mean(axis=1).std()") + 'hw.question("b", se=0.03)'
)
ALT = 'hw.plot(lambda fig: fig.subplots().hist(x), alt="{}")'
SHAPE = hidden('shape = "right-skewed"') + 'hw.question("shape", choices=["flat", "right-skewed"])'
TITLED = 'def draw(fig):\n    fig.suptitle(f"s = {}")\nhw.plot(draw, alt="A title.")'
SEVERAL = hidden('some = ["A", "C"]') + 'hw.question("some", choices="ABCD")'
DOCUMENTED = (
    'def f(v):\n    """{}"""\n'
    + hidden("    return len(v) * np.log(2) - np.sum(v)")
    + 'hw.question("f", inputs=[x])'
)
SCREE = "import matplotlib.pyplot as plt\n" + hidden("fig, ax = plt.subplots()\nax.plot(x)")


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([INFORMATION.format(r"You should get $n/\lambda^2$.")], "quotes the solution of info"),
        ([INFORMATION.format(r"The mean is $1/\lambda$.")], ""),
        (
            [STARTED.format("max(x) / 7")],
            "answer r",
        ),
        ([STARTED.format("use max")], ""),
        (["md:Why? (Jo: full credit only if they say odds.)", WHY], "seems to mark"),
        (["md:Draw it.\n![](a.png)", SCREE + 'hw.question("fig")'], "may be the figure fig"),
        (["md:![](a.png)", SE.format(""), SCREE + 'hw.question("fig")'], ""),
        (["md:**例** 掷硬币。\n\n**解** 一半。", "md:**（1）** 求 `se`。", SE.format("")], ""),
        (["# 旧写法：np.sqrt(x.var(ddof=1) / 5)\n" + SE.format("")], "computes the answer se"),
        ([SPREAD, hidden("g = spread(x)") + 'hw.question("g")'], "spread gives g in one call"),
        ([SPREAD, "md:Use `spread`.", hidden("g = spread(x)") + 'hw.question("g")'], ""),
        (
            [
                SPREAD.replace(":", ':\n    "For you."', 1),
                hidden("g = spread(x)") + 'hw.question("g")',
            ],
            "",
        ),
        ([TRIAL + "print(trial.std())", SIMULATED], "displays the answer b"),
        ([TRIAL + "print(trial.mean())", SIMULATED], ""),
        ([ALT.format("A right-skewed histogram."), SHAPE], "points to the answer to shape"),
        ([ALT.format("A histogram of the readings."), SHAPE], ""),
        (["md:Why?\n\n*Look for: repeated looks (2), spending (2).*", WHY], "seems to mark"),
        ([TITLED.format("{x.std(ddof=1):.3f}")], "computes the answer sd"),
        ([TITLED.format("{len(x)}")], ""),
        (["# AC\n" + SEVERAL], "points to the answer to some"),
        (["# Write AB for the first two.\n" + SEVERAL], ""),
        (["md:A student wrote:\n\n> Answer: never.\n\nWhy is that wrong?", WHY], ""),
        (["md:Why?\n\n> Answer: never.", WHY], "seems to mark"),
        (["md:用均值还是中位数？\n\n用中位数。数据右偏。", ASK], "where a model answer would"),
        (["md:为什么？\n\n答：保留 ____ 个，理由是 ____。", WHY], ""),
        (['md:Set `some`, for example ["A", "C"].', SEVERAL], "points to the answer to some"),
        (['md:Set `some`, for example ["A", "B"].', SEVERAL], ""),
        ([DOCUMENTED.format("Return len(v) * log(2) - sum(v).")], "computes the answer f"),
        ([DOCUMENTED.format("Return the log-likelihood at rate 2.")], ""),
        (["md:In `x`, 0 for readings that cancel.", "md:Why?", WHY], ""),
    ],
)
def test_a_slip_is_told_from_its_honest_neighbour(cells, cause):
    with pytest.raises(AssignmentError, match=cause) if cause else nullcontext():
        assert "hw.question" in release(*cells)


@pytest.mark.parametrize(
    ("cells", "quoted"),
    [
        (["md:Why?\n<details><summary>Open</summary>\n\nLuck.\n</details>", WHY], "Luck."),
        (["# root = np.sqrt(5)\n# se = sd / root\n" + SE.format("")], "# root = np.sqrt(5)"),
    ],
)
def test_a_refusal_quotes_all_that_belongs_to_the_line(cells, quoted):
    with pytest.raises(AssignmentError) as refusal:
        release(*cells)
    assert f"    {quoted}\n" in str(refusal.value)


def test_round_answers_on_a_sheet_that_nothing_opens():
    source = notebook(DATA, hidden("ends = np.array([19.875, 22.3125])") + 'hw.question("ends")')
    code = ['hw = Assignment("hw", files=["x.xlsx"])', 'pd.read_excel("x.xlsx")']
    results, keys = [["x"], [19.875], [22.3125]], solve(source)["keys"]
    refuse_leaking_files({"x.xlsx": workbook(results)}, code, keys)
    with pytest.raises(AssignmentError, match="Sheet2"):
        refuse_leaking_files({"x.xlsx": workbook(READINGS, results)}, code, keys)


def test_a_module_that_is_handed_out_may_not_hold_the_solution(tmp_path, monkeypatch):
    (tmp_path / "course_tools.py").write_text("def gini(v):\n    return v.var() / 7", "utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    source = notebook(DATA, hidden("g = course_tools.gini(x)") + 'hw.question("g")')
    source.cells[0].source += '\nimport course_tools  # from "course_tools.py"'
    with pytest.raises(AssignmentError, match="gini gives g in one call"):
        check(source, {})


@pytest.mark.parametrize(
    ("note", "leaks"), [("给助教：第 3 题应选非平稳。", True), ("answer: 1 = yes", False)]
)
def test_a_file_of_notes_is_searched_for_a_mark_scheme(note, leaks):
    files = {"说明.txt": f"单位：万元。\n\n{note}".encode()}
    with pytest.raises(AssignmentError, match="说明.txt") if leaks else nullcontext():
        refuse_leaking_files(files, ['hw = Assignment("hw", files=["说明.txt"])'], {})


@pytest.mark.parametrize("rows", [12, 400])
@pytest.mark.parametrize("column", ["fitted", "residual", "truth", "noise", "total"])
def test_a_column_that_least_squares_made(column, rows):
    u, v, noise = np.random.default_rng(rows).normal(0, 3, (3, rows)).round(1)
    y = 20 + 2 * u - v + noise
    X = np.column_stack([np.ones(rows), u, v])
    fitted = X @ np.linalg.lstsq(X, y)[0]
    extra = {"fitted": fitted, "residual": y - fitted}
    extra |= {"truth": y - noise, "noise": noise, "total": u + v}
    file = io.BytesIO()
    table = np.column_stack([u, v, y, extra[column]])
    np.savetxt(file, table, "%.2f", ";", header="u;v;y;extra", comments="")
    files, code = {"a.csv": file.getvalue()}, 'fit = sl.ols("y ~ u + v", sl.read_table("a.csv"))'
    code = hidden(code + "\nfit.extra")
    leaks = column in ("fitted", "residual")
    with pytest.raises(AssignmentError, match=r"\(extra\)") if leaks else nullcontext():
        refuse_leaking_files(files, [code], {})
    refuse_leaking_files(files, [code, 'table["extra"].plot()'], {})


def test_a_list_of_statistics_above_a_block_is_working():
    left_out = "loo = np.array([np.delete(x, i).mean() for i in range(5)])\n"
    with pytest.raises(AssignmentError, match="loo may be your working"):
        release(left_out + asking("v = 4 * loo.var()"))
