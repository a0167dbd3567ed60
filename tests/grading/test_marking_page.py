"""Held answers, the report on a half-marked class, and the marking page in a real browser."""

import json
import shutil
import threading
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest
from chromium import PATIENCE_MS, launch, visit
from grading.classroom import (
    SETUP,
    Graded,
    Markdown,
    grade,
    hand_in,
    notebook,
    save,
    solved,
    statlib,
    visible,
)
from playwright.sync_api import expect

from statlib_tools.grading.marks.store import Store
from statlib_tools.grading.reports.marking_server import MarkingServer

pytestmark = pytest.mark.slow
expect.set_options(timeout=PATIENCE_MS)

WHY = 'hw.question("why", points=2, kind="text")'
CANCEL = "High and low readings partly cancel one another when they are averaged"
ANSWERS = {  # to `rate`, which is 0.73186, and to `why`
    "ann": ("0.73186", CANCEL + "."),
    "bo": ("0.73", CANCEL.upper() + "!"),
    "cy": ("0.73", "<script>alert(1)</script> $\\sqrt{n}$ ![](http://127.0.0.1:9/b)"),
    "di": ("0.73", "A long answer.\n\n" * 80),
    "ed": ("0.7349", "Luck."),
    "flo": ("5", "..."),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("marking")
    save(folder / "air.csv", "1\n")
    asked = Markdown("Why?\n### BEGIN SOLUTION\nSo.\n### END SOLUTION")
    source = notebook(SETUP, solved("rate", "rate = 0.73186", 4), asked, WHY)
    notebooks = {
        student: notebook(
            SETUP,
            f'rate = {rate}\nhw.question("rate")',
            Markdown(f"**Your answer to `why`**:\n\n{why}"),
            WHY,
        )
        for student, (rate, why) in ANSWERS.items()
    }
    names = "".join(f"{student},\n" for student in ANSWERS)
    roster = save(folder / "roster.csv", f"student,name\n{names}gus,{'Featherstonehaugh' * 6}\n")
    handed = hand_in(folder / "in", notebooks)
    return grade(save(folder / "hw1.ipynb", source), handed, folder / "out", "--roster", roster)


@pytest.fixture
def copy(graded, tmp_path):
    return Graded(shutil.copytree(graded.folder, tmp_path / "out"))


@pytest.fixture
def server(copy):
    with MarkingServer(copy.folder, name="TA") as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    with launch() as browser:
        yield browser


def column(server, question):
    server.scribe.wait()
    return [row[question] for row in Graded(server.store.folder).rows.values()][: len(ANSWERS)]


def suggestion(graded, student):
    return f"{Store(graded.folder).result(student).marks['rate']['suggested']:g}"


def card(page, student):
    return page.locator(f"form[data-student={student}]")


def test_the_teacher_is_told_what_is_held_and_the_student_no_secret(graded):
    assert "Held for your decision: 4." in graded.printed
    for text in (graded.printed, graded.report):
        assert "3 × Right, but rounded to too few digits" in text and "1 × Close to the" in text
    for student in ("bo", "ed"):
        seen = Store(graded.folder).result(student).marks["rate"]["seen"].replace("`", "")
        assert seen and seen not in graded.feedback(student)
    assert not any("0.731" in graded.page(student) for student in ("bo", "ed", "flo"))


def test_the_command_line_settles_only_what_has_no_mark(copy):
    assert "ed rate: suggested" in statlib("mark", copy.folder, "--held")
    assert "causes are: few-digits" in statlib(
        "mark", copy.folder, "--settle", "x", "full", fails=True
    )
    statlib("override", copy.folder, "bo", "rate", 1)
    statlib("override", copy.folder, "cy", "rate", "--comment", "More digits.")
    assert "given: 3." in statlib("mark", copy.folder, "--settle", "few-digits", "half", "--accept")
    rates = [copy.rows[student]["rate"] for student in ANSWERS]
    assert rates == ["4", "1", "2", "2", suggestion(copy, "ed"), "0"]
    assert "More digits." in copy.feedback("cy") and "0.731" not in copy.page("cy")
    assert "given: 0." in statlib("mark", copy.folder, "--accept") and not copy.rows["ann"]["why"]


def test_the_report_counts_marked_answers_only_and_gives_leads(copy):
    assert "ann ↔ bo · why · 100%" in copy.report and copy.report.count("↔") == 1
    assert "mean 0%" not in copy.report and "hardest" not in copy.report
    statlib("mark", copy.folder, "--settle", "few-digits", "full")
    assert "mean 80% of 5 marked" in copy.report and "3.2 / 4mean so far" in copy.report
    assert "hardest question so far: rate (80%)" in copy.report


def test_the_marking_page_answers_only_its_own_address(server):
    fetch = build_opener(ProxyHandler({})).open
    root = server.url.removesuffix(server.token + "/")
    mark = {"student": "gus", "question": "why", "comment": "", "answer": "", "version": ""}
    for address, body, status in [
        (root, None, 403),
        (root + "wrong/mark", b"{}", 403),
        (server.url + "feedback/../teacher-marks.json", None, 404),
        (server.url + "?question=none", None, 404),
        (server.url + "mark", b"[", 400),
        (server.url + "mark", json.dumps([mark | {"points": "3"}]).encode(), 400),
    ]:
        with pytest.raises(HTTPError) as refusal:
            fetch(address, body)
        assert refusal.value.code == status
    stale = json.dumps([mark | {"student": "ann", "points": "1", "answer": "old"}]).encode()
    assert json.load(fetch(server.url + "mark", stale))["cards"] == [{"outcome": "new-answer"}]
    assert server.server_address[0] == "127.0.0.1" and server.store.history() == []
    page = visible(fetch(server.url + "?question=why").read().decode())
    assert "pending" not in page[page.index("gus") : page.index("missing")]


def test_one_decision_settles_a_group_but_not_a_mark_given_meanwhile(browser, server, copy):
    with visit(browser, server.url) as tab:
        page, group = tab.page, tab.page.locator("[data-cause=few-digits]")
        for shown in ("0.7349", "0.73186", f"Suggested: {suggestion(copy, 'ed')}"):
            expect(card(page, "ed")).to_contain_text(shown)
        statlib("override", copy.folder, "bo", "rate", 1)
        group.get_by_role("button", name="Zero").click()
        card(page, "bo").get_by_role("button", name="Keep it").click()
        assert column(server, "rate") == ["4", "1", "0", "0", "", "0"]
        group.get_by_role("button", name="Undo").click()
        expect(page.locator("[data-waiting='']")).to_have_text("3")
        page.get_by_role("button", name="Accept every suggestion").click()
        expect(page.locator("[data-waiting='']")).to_have_text("")
        suggested = [suggestion(copy, student) for student in ("cy", "di", "ed")]
        assert column(server, "rate") == ["4", "1", *suggested, "0"] and not tab.errors


def test_marking_by_keyboard(browser, server, copy):
    statlib("override", copy.folder, "bo", "why", 0)
    with visit(browser, server.url + "?question=why") as tab:
        page, keys = tab.page, tab.page.keyboard
        keys.type("1\n2\n")  # the second over bo's 0
        keys.press("ArrowUp")
        keys.type("\n")
        expect(card(page, "di").get_by_label("Points")).to_be_in_viewport()
        expect(card(page, "di").get_by_role("link", name="di")).to_be_in_viewport()
        keys.type("20\n")
        expect(page.get_by_role("alert")).to_contain_text("not saved: 1")
        keys.type("１。５\n")
        expect(card(page, "di").locator(".score")).to_have_text("1.5 / 2")
        expect(page.get_by_role("alert")).to_be_hidden()
        assert column(server, "why")[:5] == ["1", "2", "", "1.5", ""] and not tab.errors
        assert [mark["by"] for mark in server.store.history()[1:]] == ["TA"] * 3


def test_a_stale_page_cannot_undo_a_newer_mark(browser, server, copy):
    with visit(browser, server.url + "?question=why") as tab:
        for student in ("ann", "bo"):
            statlib("override", copy.folder, student, "why", 2, "--comment", "Good.")
        tab.page.keyboard.type("\n1\n")
        expect(card(tab.page, "bo")).to_contain_text("marked meanwhile: 2 · Good.")
        assert column(server, "why")[:2] == ["2", "2"]
        tab.page.get_by_role("button", name="Replace it").click()
        expect(card(tab.page, "bo").locator(".score")).to_have_text("1 / 2")
        assert column(server, "why")[:2] == ["2", "1"] and "Good." in copy.feedback("bo")


def test_a_mark_that_could_not_be_sent_is_shown_and_sent_again(browser, server):
    with visit(browser, server.url + "?question=why") as tab:
        tab.page.route("**/mark", lambda route: route.abort())
        tab.page.keyboard.type("1\n")
        expect(tab.page.get_by_role("alert")).to_be_in_viewport()
        tab.page.unroute("**/mark")
        expect(card(tab.page, "ann").locator(".score")).to_have_text("1 / 2")


def test_a_comment_is_reused_with_one_click_and_every_page_fits_a_phone(browser, server):
    with visit(browser, server.url + "?question=why", phone=True) as tab:
        page = tab.page
        ann, bo, cy = (card(page, student) for student in ("ann", "bo", "cy"))
        ann.get_by_label("Comment").fill("Mention <n> and $n^2$.")
        ann.get_by_label("Points").fill("1.5")
        ann.get_by_label("Points").press("Enter")
        expect(cy.locator(".bank math")).to_have_count(1)
        bo.get_by_label("Comment").fill("A new comment, long enough to take a line of its own.")
        cy.get_by_role("button", name="1.5 · Mention <n>").click(delay=200)
        expect(cy.locator(".score")).to_have_text("1.5 / 2")
        page.reload()
        expect(cy.get_by_label("Comment")).to_have_value("Mention <n> and $n^2$.")
        expect(cy).to_contain_text("<script>alert(1)</script>")
        assert bo.get_by_label("Comment").input_value().startswith("A new comment")
        for address in ("?question=why", "?held=1", "feedback/cy.html", "report.html"):
            page.goto(server.url + address)
            assert page.evaluate("document.documentElement.scrollWidth") <= 390
        assert page.locator("tbody td").first.bounding_box()["x"] < 200
        assert all(url.startswith(server.url) for url in tab.requests) and not tab.errors
