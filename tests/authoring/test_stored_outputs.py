import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from statlib_tools.publish.author import drafts
from statlib_tools.publish.author.checks import problems
from statlib_tools.publish.book.contents import Book

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted([*ROOT.glob("notebooks/*/*.ipynb"), *ROOT.glob("book/*.ipynb")])


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_prose_agrees_with_code_and_translation(path):
    assert problems(path) == []


def test_every_page_in_the_contents_is_written():
    assert {page.path for page in Book().planned} == set(NOTEBOOKS)


@pytest.mark.slow
def test_one_changed_digit_fails_nbval(tmp_path):
    notebook = nbformat.read(ROOT / "notebooks/chapters/04-least-squares.ipynb", as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    printed = next(c for c in code if c.outputs and "." in c.outputs[0].get("text", ""))
    table = next(c for c in code if "sl.ols(" in c.source and "data" in c.outputs[0])

    def changed(text):
        last = [*re.finditer(r"\.\d+", text)][-1].end() - 1
        return f"{text[:last]}{(int(text[last]) + 1) % 10}{text[last + 1 :]}"

    printed.outputs[0].text = changed(printed.outputs[0].text)
    table.outputs[0].data["text/html"] = changed(table.outputs[0].data["text/html"])
    nbformat.write(notebook, tmp_path / "changed.ipynb")
    # The project's own settings, so that a sanitiser added there is put to the test.
    pytest_run = [sys.executable, "-m", "pytest", "-c", ROOT / "pyproject.toml", "-p", "conftest"]
    report = subprocess.run(
        [*pytest_run, "--tb=no", "--color=no", tmp_path / "changed.ipynb"],
        cwd=ROOT,
        capture_output=True,
        encoding="utf-8",
    ).stdout
    failed = {int(n) for n in re.findall(r"FAILED .*Cell (\d+)", report)}
    assert failed == {code.index(printed), code.index(table)}, report


@pytest.mark.slow
def test_a_failing_draft_leaves_the_notebook_as_it_was(tmp_path):
    draft, notebook = tmp_path / "draft.md", tmp_path / "chapter.ipynb"
    draft.write_text("```{code-cell} ipython3\nprint(6 * 7)\n```\n", encoding="utf-8")
    assert drafts.save(draft, notebook).cells[0].outputs[0].text == "42\n"
    stored = notebook.read_bytes()
    draft.write_text("```{code-cell} ipython3\n1 / 0\n```\n", encoding="utf-8")
    with pytest.raises(ValueError, match="ZeroDivisionError"):
        drafts.save(draft, notebook)
    assert notebook.read_bytes() == stored


@pytest.mark.slow
def test_the_guides_example_page_passes(tmp_path):
    guide = (ROOT / "docs/authors/README.md").read_text(encoding="utf-8")
    draft = tmp_path / "draft.md"
    draft.write_text(re.search(r"````markdown\n(.*?)````", guide, re.S)[1], encoding="utf-8")
    saved = drafts.save(draft, tmp_path / "page.ipynb")
    assert "image/png" in saved.cells[-1].outputs[0].data
    assert problems(tmp_path / "page.ipynb") == []
