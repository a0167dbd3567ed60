"""Feedback, and the report's leads."""

from html.parser import HTMLParser

import numpy as np
import pytest
from grading.classroom import RIGHT, Markdown, assignment, grade, hand_in, work
from hypothesis import given, settings
from hypothesis import strategies as st

from statlib.course.solution.variants import stream
from statlib_tools.grading.marks.store import Store
from statlib_tools.grading.reports import copying, safe_html

PIECES = [
    *("<script>", "<img src=x onerror=y>", "<a href='javascript:x'>", "<style>", "<svg>", "</td>"),
    *("![a](http://127.0.0.1/a)", '![a](data:image/png;base64,"x)', "[a](javascript:x)", "<td>"),
    *("$", "$$", "\\(", "\\)", "\\text{", "}", "\\href{x}{", "\\color{", '"', "`", "\n", "&lt;b"),
    *("\\begin{align}", "\\end{align}", "\\label{", "\\tag{", "\\operatorname{"),
]


class Active(HTMLParser):
    """Collects whatever could run code or make a request."""

    def __init__(self, page):
        super().__init__()
        self.found = []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        if tag in ("script", "style", "svg", "iframe", "link", "object"):
            self.found.append(tag)
        for name, value in attributes:
            fetches = name == "src" and not value.startswith("data:image/")
            if name.startswith("on") or fetches or (name == "href" and "javascript" in value):
                self.found.append(name)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=7).map("".join))
def test_a_students_text_never_becomes_active(text):
    shown = [
        safe_html.output(kind, text)
        for kind in ("text/html", "text/latex", "text/plain", "image/png")
    ]
    for page in [
        *shown,
        safe_html.code(text),
        safe_html.prose(f"${text}$"),
        safe_html.message(text),
    ]:
        assert Active(page).found == []


@pytest.mark.parametrize("opening", ["{", "\\sqrt", "x^{", "\\left(", "\\hat", "\\frac1", "'"])
@pytest.mark.parametrize("depth", [190, 399, 5000])
def test_deeply_nested_mathematics_cannot_crash_the_grader(opening, depth):
    assert safe_html.mathml(opening * depth + " x" + "}" * opening.count("{") * depth)


def test_tables_mathematics_and_pasted_pictures_are_shown():
    assert "<td>1</td>" in safe_html.output(
        "text/html", "<table><tr><td onclick=x>1</td></tr></table>"
    )
    assert "<mfrac>" in safe_html.output("text/html", r"<p>\(\frac{1}{2}\)</p>")
    assert "<mfrac>" in safe_html.prose(r"$$\frac{1}{2}$$")
    assert "base64,AAAA" in safe_html.prose(
        "![](attachment:a%20b.png)", {"a b.png": ["image/png", "AAAA"]}
    )


def test_rounded_wrong_answers_in_a_large_class_are_not_leads():
    rng = np.random.default_rng(0)
    marks = {
        f"s{i}": {"q": {"status": "wrong", "expected": [x], "numbers": [round(y, 3)]}}
        for i, (x, y) in enumerate(rng.normal(size=(1000, 2)).tolist())
    }
    assert copying.borrowed_answers(marks) == []
    marks["s1"]["q"]["numbers"] = marks["s2"]["q"]["expected"]
    assert copying.borrowed_answers(marks) == [("s1", "s2", ["q"])]


OWN_WAY = """def centre({v}):
    {t} = 0
    for {i} in range(len({v})):  # {i}
        {t} = {t} + {v}[{i}] * 1.0
    return np.array([{i} - {t} / float(len({v})) for {i} in list({v})])"""
WHY = 'hw.question("why", points=2, kind="text")'


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    anns_mean = float(stream("hw1", "ann", "sample").normal(size=30).mean())
    hostile = (
        "from IPython.display import HTML; HTML('<img src=\"http://127.0.0.1:9/a\">' + 'wide' * 99)"
    )
    changes = {
        "ann": {},
        "bo": {"mean": f"mean = {anns_mean:.6f}"},
        "cy": {"centre": OWN_WAY.format(v="v", t="total", i="i"), "sd": "sd = x.std()"},
        "di": {"centre": OWN_WAY.format(v="data", t="s", i="k"), "sd": "sd = x.std()"},
        "ed": {"peak": RIGHT["peak"] + "  # the same as everyone's"},
    }
    written = Markdown("**Your answer to `why`**: $\\sqrt{n}$ ![](http://127.0.0.1:9/b)")
    notebooks = {
        student: work(hostile, written, WHY, **changed) for student, changed in changes.items()
    }
    source = assignment(folder, Markdown("Why?\n### BEGIN SOLUTION\nSo.\n### END SOLUTION"), WHY)
    return grade(source, hand_in(folder / "in", notebooks), folder / "out")


@pytest.mark.slow
def test_the_report_gives_leads_and_mistakes_and_takes_no_marks(graded):
    report = graded.report
    assert "bo → ann · mean" in report and report.count("→") == 1
    assert "cy ↔ di" in report and report.count("↔") == 1
    assert "2 × " in report.split("mean 60% · 2 pt")[1].split("pt")[0]
    assert graded.rows["di"]["centre"] == "8"
    followed = Store(graded.folder).result("cy").marks["se"]["seen"].replace("`", "")
    assert followed and f"cy · {followed}" in report and followed not in graded.feedback("cy")
