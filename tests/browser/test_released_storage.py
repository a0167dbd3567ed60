"""Work that a reader's browser saved under format 1 is still on the page."""

import json
from pathlib import Path

import nbformat
import pytest
from chromium import visit
from docutils.core import publish_parts
from myst_parser.docutils_ import Parser

from statlib.course.practice.exercise import exercise_sheet, practice_copy
from statlib_tools.paths import BOOK
from statlib_tools.publish.browser.exercises import exercise_page

pytestmark = pytest.mark.slow

STORED = Path(__file__).parents[1] / "released" / "format-1" / "browser-storage.json"


def test_answers_numbers_hints_and_progress_come_back(browser, site_with_python):
    site, stored = site_with_python, json.loads(STORED.read_bytes())
    notebook = nbformat.read(BOOK / "notebooks" / "exercises" / "04-least-squares.ipynb", 4)
    sheet, practice = exercise_sheet(notebook, "en"), practice_copy(notebook, "en")
    text = exercise_page(sheet, practice, site.assets, site.root)
    body = publish_parts(text, parser=Parser(), writer_name="html5")["body"]

    with visit(browser, site.add("04-least-squares", body)) as tab:
        page = tab.page
        page.evaluate("items => Object.assign(localStorage, items)", stored)
        page.reload()
        page.wait_for_selector(".exercise-ready", state="attached")
        for name in "gram", "projection":
            box = page.locator(f'.exercise-editor[data-id="{name}"] textarea')
            assert (
                box.input_value() == json.loads(stored[f"statlib:04-least-squares:{name}"])["code"]
            )
        assert page.locator('.exercise-help[data-id="projection"] summary:visible').count() == 2
        assert page.locator("#exercise-count").inner_text().startswith("1 of ")

        solved = page.locator('.exercise-editor[data-id="gram"]')
        assert "y = [7 9 8 9]" in solved.locator(".exercise-output").inner_text()
        solved.locator(".exercise-run").click()
        solved.locator(".exercise-loading").wait_for(state="hidden")
        assert solved.locator(".exercise-verdicts").inner_text().count("✓") == 3
