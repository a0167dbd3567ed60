"""A page of exercises, used as a reader would use it."""

import statistics
from pathlib import Path

import jupytext
import nbformat
import pytest
from chromium import visit
from docutils.core import publish_parts
from myst_parser.docutils_ import Parser
from nbclient import NotebookClient

from statlib.course.practice.browser import attempt
from statlib.course.practice.exercise import exercise_sheet, practice_copy
from statlib.text import speaking
from statlib_tools.publish.browser.exercises import exercise_page

pytestmark = pytest.mark.slow

SAMPLE = Path(__file__).with_name("sample_exercises.md")


@pytest.fixture(scope="module")
def notebook():
    return jupytext.read(SAMPLE)


@pytest.fixture(scope="module")
def urls(site_with_python, notebook):
    site, urls = site_with_python, {}
    for language in ("en", "zh"):
        sheet, practice = exercise_sheet(notebook, language), practice_copy(notebook, language)
        with speaking(language):
            text = exercise_page(sheet, practice, site.assets, site.root)
        settings = {"myst_enable_extensions": ["dollarmath"], "halt_level": 2}
        parts = publish_parts(
            text, parser=Parser(), writer_name="html5", settings_overrides=settings
        )
        urls[language] = site.add(language, parts["body"], language)
    return urls


@pytest.fixture(scope="module")
def running(browser, urls):
    """One tab for the tests that run Python, because starting it takes seconds."""
    with visit(browser, urls["en"]) as tab:
        yield tab
        assert tab.outside == []


class Exercise:
    def __init__(self, page, name):
        page.wait_for_selector(".exercise-ready", state="attached")
        self.editor = page.locator(f'.exercise-editor[data-id="{name}"]')
        self.help = page.locator(f'.exercise-help[data-id="{name}"]')
        self.box = self.editor.locator("textarea")
        self.starter = self.box.evaluate("box => box.defaultValue")

    def __getitem__(self, part):
        return self.editor.locator(f".exercise-{part}")

    def write(self, answer):
        self.box.fill(self.starter.replace("...", answer))

    def press(self, button):
        self[button].click()
        self["loading"].wait_for(state="hidden")

    def answer(self, answer):
        self.write(answer)
        self.press("run")
        return self["verdicts"].inner_text()

    def numbers(self):
        return [int(word) for word in self["output"].inner_text().split()[1:]]


def middle_of(part, whole):
    inner, outer = part.bounding_box(), whole.bounding_box()
    return {
        "x": inner["x"] - outer["x"] + inner["width"] / 2,
        "y": inner["y"] - outer["y"] + inner["height"] / 2,
    }


def test_reading_hints_and_solutions_fetches_no_python(browser, urls, serious_findings):
    with visit(browser, urls["en"], phone=True) as tab:
        exercise = Exercise(tab.page, "variance")
        assert len(exercise.numbers()) == 5
        assert "</textarea> and ``` stay text" in exercise.box.input_value()
        assert (
            "".join(exercise["code"].locator(".pce-line").all_text_contents())
            == exercise.starter + "\n"
        )
        assert exercise.box.evaluate("box => box.scrollHeight - box.clientHeight") <= 1
        offered = exercise.help.locator("summary:visible")
        for count, title in enumerate(["Hint 1 of 2", "Hint 2 of 2", "Worked solution"], 1):
            exercise.help.get_by_text(title).wait_for()
            assert offered.count() == count
            offered.last.tap()
        assert "x.var(ddof=1)" in exercise.help.inner_text()

        elsewhere = tab.page.locator(".exercise-elsewhere")
        assert "needs SciPy" in elsewhere.inner_text()
        linked = tab.page.request.get(elsewhere.locator("a").evaluate("link => link.href"))
        assert "special" in linked.text()

        assert not [url for url in tab.requests if "runtime" in url or "worker" in url]
        assert tab.page.evaluate("document.documentElement.scrollWidth") == 390
        assert serious_findings(tab.page) == tab.outside == tab.errors == []


def test_the_editor_indents_undoes_and_never_traps_the_keyboard(browser, urls):
    with visit(browser, urls["en"]) as tab:
        exercise, keys = Exercise(tab.page, "centre"), tab.page.keyboard
        exercise.box.press("Tab")
        assert exercise["run"].evaluate("button => button === document.activeElement")
        exercise.box.click(
            position=middle_of(exercise.editor.locator(".token.blank"), exercise.box)
        )
        keys.type("42")
        assert exercise.box.input_value() == exercise.starter.replace("...", "42")
        exercise.box.fill("")
        keys.type("if v:\na\nb")
        assert exercise.box.input_value() == "if v:\n    a\n    b"
        for key, text in [
            ("Shift+Tab", "if v:\n    a\nb"),
            ("Control+a", "if v:\n    a\nb"),
            ("Tab", "    if v:\n        a\n    b"),
            ("Control+z", "if v:\n    a\nb"),
            ("Escape", "if v:\n    a\nb"),
            ("Tab", "if v:\n    a\nb"),
        ]:
            keys.press(key)
            assert exercise.box.input_value() == text
        assert exercise["run"].evaluate("button => button === document.activeElement")

        exercise["reset"].click()
        assert exercise.box.input_value() == exercise.starter
        exercise["reset"].click()
        assert exercise.box.input_value() == "if v:\n    a\nb"


def test_a_phone_keyboard_indents_and_saves_without_key_events(browser, urls):
    with visit(browser, urls["en"], phone=True) as tab:
        exercise = Exercise(tab.page, "centre")
        exercise.box.tap(position=middle_of(exercise.editor.locator(".token.blank"), exercise.box))
        tab.page.keyboard.insert_text("if v:")
        new_line = "new InputEvent('beforeinput', {inputType: 'insertLineBreak'})"
        exercise.box.evaluate(f"box => box.dispatchEvent({new_line})")
        tab.page.keyboard.insert_text("return '<b>均值'")
        typed = exercise.starter.replace("...", "if v:\n        return '<b>均值'")
        assert exercise.box.input_value() == typed
        tab.page.reload()
        assert Exercise(tab.page, "centre").box.input_value() == typed


def test_work_follows_the_reader_to_another_tab_and_the_other_language(browser, urls):
    with visit(browser, urls["en"]) as tab:
        english = Exercise(tab.page, "centre")
        english.write("return v")
        other = tab.page.context.new_page()
        other.goto(urls["zh"])
        chinese = Exercise(other, "centre")
        assert "return v\n" in chinese.box.input_value()
        chinese.write("return 2 * v")
        tab.page.wait_for_function(
            "box => box.value.includes('2 * v')", arg=english.box.element_handle()
        )


def test_a_site_opened_from_a_folder_says_how_to_run_answers(browser, site, urls):
    with visit(browser, (site.pages / "en.html").as_uri()) as tab:
        tab.page.get_by_text("python -m http.server").wait_for()
        assert tab.page.locator("button:visible").count() == 0


def test_a_browser_that_stores_nothing_says_so(browser, urls):
    with visit(browser, urls["en"]) as tab:
        tab.page.evaluate(
            "() => { Storage.prototype.setItem = () => { throw new Error('full'); }; }"
        )
        exercise = Exercise(tab.page, "centre")
        exercise.write("return v")
        assert "not keeping your work" in tab.page.get_by_role("alert").inner_text()
        assert "return v\n" in exercise.box.input_value()


def test_the_verdict_is_the_one_python_gives_outside_the_browser(running, notebook):
    sheet = exercise_sheet(notebook)
    exercise = Exercise(running.page, "variance")
    for answer, verdict in [("x.var()", "You divided by n."), ("-x.var(ddof=1)", "sign")]:
        shown = exercise.answer(answer)
        native = attempt(
            sheet["setup"], sheet["exercises"][0]["sealed"], exercise.box.input_value()
        )
        assert verdict in shown
        assert native["marks"][0]["message"].replace("`", "") in shown
        assert exercise["output"].text_content() == native["output"]
    assert exercise["solved"].is_hidden()
    assert not [url for url in running.requests if "sympy" in url or "katex" in url]


@pytest.mark.parametrize(
    ("answer", "part", "expected"),
    [
        ("1 / 0", "error", "ZeroDivisionError"),
        ("（1）", "error", "SyntaxError"),
        ("input()", "error", "EOFError"),
        ("exit()", "error", "SystemExit"),
        ("(f := lambda: f())()", "error", "RecursionError"),
        ("np.ones((30_000, 30_000))", "error", "Error"),
        ("0; import pandas", "message", "NumPy and SymPy only"),
        ("print('<img src=x>')", "output", "<img src=x>"),
        ("'<img src=x>'", "verdicts", "variance"),
    ],
)
def test_a_slip_gets_a_message_and_stays_text(running, answer, part, expected):
    exercise = Exercise(running.page, "variance")
    exercise.answer(answer)
    assert expected in exercise[part].inner_text()
    assert exercise.editor.locator("img").count() == 0


def test_a_false_step_is_refuted_in_typeset_mathematics(running, serious_findings):
    exercise = Exercise(running.page, "proof")
    exercise.answer("chain((A * B * C).T).eq(A.T * B.T * C.T).eq(C.T * B.T * A.T)")
    verdict = exercise.editor.locator(".statlib-verdict.wrong")
    verdict.locator(".katex").first.wait_for()
    assert verdict.locator(".katex-error").count() == 0
    assert "\\(" not in verdict.inner_text()
    assert serious_findings(running.page) == []


def test_fresh_numbers_survive_a_reload_and_a_download(running, tmp_path, monkeypatch):
    page = running.page
    exercise = Exercise(page, "variance")
    exercise.answer("0")
    first = exercise.numbers()
    exercise.press("fresh")
    assert exercise.numbers() != first
    assert "✗" in exercise.answer(str(statistics.variance(first)))
    fresh = exercise.numbers()
    by_hand = str(statistics.variance(fresh))
    assert "✓" in exercise.answer(by_hand)

    page.reload()
    exercise = Exercise(page, "variance")
    assert exercise.numbers() == fresh
    assert by_hand in exercise.box.input_value()
    assert exercise["solved"].is_visible()
    assert page.locator("#exercise-count").inner_text() == "1 of 4 solved"
    assert "Sample exercises · 1 of 4" in page.locator(".exercise-chapters").text_content()

    with page.expect_download() as download:
        page.get_by_text("Download your work").click()
    assert download.value.suggested_filename == "sample.ipynb"
    work = nbformat.read(download.value.path(), as_version=4)
    nbformat.validate(work)
    monkeypatch.setenv("STATLIB_PROGRESS", str(tmp_path))
    NotebookClient(work, kernel_name="python3").execute()
    (cell,) = [cell for cell in work.cells if cell.id == "answer-variance"]
    assert "✓ variance" in cell.outputs[-1].data["text/plain"]


def test_a_failed_download_and_an_endless_loop_both_leave_the_page_usable(browser, urls):
    with visit(browser, urls["zh"], phone=True) as tab:
        exercise = Exercise(tab.page, "variance")
        tab.page.context.route("**/*.wasm", lambda route: route.abort())
        exercise.answer("0")
        assert "未能载入" in exercise["message"].inner_text()
        tab.page.context.unroute("**/*.wasm")

        exercise["loading"].evaluate(
            """line => new MutationObserver(() => (window.seen += line.textContent))
                .observe(line, {childList: true, subtree: true})"""
        )
        exercise.write("0\nwhile True: pass")
        exercise.box.press("Shift+Enter")
        exercise["loading"].get_by_text("正在运行").wait_for()
        assert "正在下载 Python" in tab.page.evaluate("window.seen")
        exercise.press("stop")
        assert "已停止" in exercise["message"].inner_text()
        assert "while True" in exercise.box.input_value()
        assert "你除以了 n。" in exercise.answer("x.var()")
        assert tab.outside == []
