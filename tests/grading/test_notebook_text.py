"""A notebook's text as people type and save it."""

import ast
import json
import random

import pytest
from grading.classroom import Markdown, notebook

from statlib.course.notebook.repair import plain_punctuation, statement_texts
from statlib_tools.grading.notebooks import read_cells
from statlib_tools.grading.reports import safe_html

STATEMENTS = [
    "a = f(1, 2)[0] - 3",
    "b = {'k（': [1,\n2]}  # 注释（一）: it's",
    'c = """第一行：\nx = (\n"""',
    "if a:\n    b = 1\n\n# 否则\nelse:\n    b = 2",
    "@cache\ndef g(x,\n      y):\n    return x + y",
    "try:\n    a = 1\nexcept E:\n    pass\nfinally:\n    pass",
    "d = 1 + \\\n2",
    "print(\"他说：“好”。\", '\\'，')",
]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("m＝x［０］＋y（１，２）；n＝－１", "m=x[0]+y(1,2);n=-1"),
        ("if a：\n　　b = −1", "if a:\n    b = -1"),
        ("f（“甲，乙”, ‘a’, ”b”）", 'f("甲，乙", \'a\', "b")'),
        ('f（"a”）', 'f("a")'),
        ("f（“it's”）＃ 好（的）", 'f("it\'s")# 好（的）'),
        ("f（\"“引”（）\", '''：\n；'''）  # “", "f(\"“引”（）\", '''：\n；''')  # “"),
        ("%cd 作业（1）\n%time f（）", "%cd 作业（1）\n%time f()"),
        ("%%writefile a.txt\n（一）", "%%writefile a.txt\n（一）"),
    ],
)
def test_full_width_punctuation(typed, meant):
    assert plain_punctuation(typed) == meant


@pytest.mark.parametrize("seed", range(20))
def test_a_cell_is_cut_where_python_cuts_it_and_a_broken_line_stands_alone(seed):
    rng = random.Random(seed)
    chosen = rng.choices(STATEMENTS, k=6)
    mended = plain_punctuation("\n".join([*chosen, "f（）"]))
    assert mended == "\n".join([*chosen, "f()"])
    assert [len(ast.parse(text).body) for text in statement_texts(mended)] == [1] * 7
    chosen.insert(rng.randrange(7), rng.choice(["f(1", "x = 'a", "1 +", "f(1))", "两点说明。"]))
    assert [text.strip() for text in statement_texts("\n".join(chosen))] == chosen


@pytest.mark.filterwarnings("ignore:.*invalid escape sequence")
def test_any_text_keeps_its_lines():
    rng = random.Random(0)
    for _ in range(2000):
        text = "".join(rng.choices("\"\"''“”‘’\\\n\n #（(）):a%　", k=rng.randrange(25)))
        assert plain_punctuation(text).count("\n") == text.count("\n")
        assert "".join(statement_texts(text)) == text


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("gbk", "拒绝原假设"),
        ("gbk", "显著"),
        ("gbk", "均值为正，故拒绝原假设。"),
        ("cp1252", "L'écart-type est élevé"),
        ("cp1252", "Größe"),
        ("cp1252", "it’s 5 °C ± 2"),
    ],
)
@pytest.mark.parametrize("indent", [None, 1])
def test_an_older_encoding_is_read_rightly_even_on_one_line(encoding, words, indent):
    saved = notebook(*["x = np.arange(10)  # the sample"] * 400, Markdown(words))
    content = json.dumps(saved, ensure_ascii=False, indent=indent).encode(encoding)
    assert read_cells(content)[-1]["source"] == words


@pytest.mark.parametrize("form", ["![a.png]({})", '<img src="{}" width=300>', "![][p]\n\n[p]: {}"])
def test_a_pasted_picture_is_not_text(form):
    data = "data:image/png;base64," + "QUJD" * 10_000
    (cell,) = read_cells(json.dumps(notebook(Markdown(form.format(data)))).encode())
    assert len(cell["source"]) < 100
    assert f'<img src="{data}"' in safe_html.prose(cell["source"], cell["pictures"])
