"""Feedback, the report's leads, and the marking page in a real browser."""

import json
import shutil
import threading
from html.parser import HTMLParser
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import numpy as np
import pytest
from grading.classroom import FULL, RIGHT, Graded, Markdown, assignment, grade, hand_in, work
from hypothesis import given, settings
from hypothesis import strategies as st

from statlib.course.solution.variants import stream
from statlib_tools.grading.reports import copying, safe_html
from statlib_tools.grading.reports.marking_server import MarkingServer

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


@pytest.fixture
def server(graded, tmp_path):
    with MarkingServer(shutil.copytree(graded.folder, tmp_path / "out")) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.slow
def test_the_marking_page_answers_only_its_own_address(server):
    fetch = build_opener(ProxyHandler({})).open
    root = server.url.removesuffix(server.token + "/")
    stale = {"student": "ann", "question": "why", "points": "1", "comment": "", "answer": "old"}
    for address, body, status in [
        (root, None, 403),
        (root + "wrong/mark", b"{}", 403),
        (server.url + "feedback/../teacher-marks.json", None, 404),
        (server.url + "?question=none", None, 404),
        (server.url + "mark", b"[", 400),
        (server.url + "mark", json.dumps(stale).encode(), 400),
    ]:
        with pytest.raises(HTTPError) as refusal:
            fetch(address, body)
        assert refusal.value.code == status
    assert server.server_address[0] == "127.0.0.1" and server.store.marks() == {}


@pytest.mark.slow
def test_marking_in_a_browser_with_a_reused_comment(server):
    from playwright.sync_api import expect, sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 390, "height": 800})
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(server.url)
        ann, bo = page.locator("form").nth(0), page.locator("form").nth(1)
        ann.get_by_label("Comment").fill("Mention <n>.")
        ann.get_by_label("Points").fill("1.5")
        ann.get_by_label("Points").press("Enter")
        bo.get_by_role("button", name="1.5 · Mention <n>.").click()
        expect(bo.locator(".score")).to_have_text("1.5 / 2", timeout=60_000)
        page.reload()
        expect(bo.get_by_label("Comment")).to_have_value("Mention <n>.")
        for address in ("", "report.html", "feedback/bo.html"):
            page.goto(server.url + address)
            assert page.evaluate("document.documentElement.scrollWidth") <= 390
        assert "Mention <n>." in page.inner_text("main")
    assert all(address.startswith(server.url) for address in requests)
    totals = Graded(server.store.folder).totals
    assert (totals["ann"], totals["bo"], totals["cy"]) == (FULL + 1.5, FULL + 0.5, None)
