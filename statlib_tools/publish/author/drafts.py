"""From a notebook to text and back, with fresh outputs."""

from base64 import b64decode, b64encode
from io import BytesIO
from pathlib import Path

import jupytext
import nbformat
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode
from PIL import Image

from statlib_tools.publish.author import translations
from statlib_tools.publish.author.checks import keeps_outputs
from statlib_tools.publish.book.running import code_of, run_notebook

METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def write_draft(notebook: Path, draft: Path) -> None:
    content = nbformat.read(notebook, as_version=4)
    for cell in content.cells:
        cell.metadata.pop("translates", None)  # `save` takes it from the notebook
    jupytext.write(content, draft, fmt="md:myst")


def save(source: Path, path: Path, translated: bool = False) -> NotebookNode:
    """Store `source` at `path`. If a cell fails, `path` stays as it was.

    A draft whose code is unchanged keeps the stored outputs.
    """
    notebook = jupytext.read(source, fmt="md:myst" if source.suffix == ".md" else "ipynb")
    notebook.metadata = nbformat.from_dict(METADATA)
    notebook.nbformat_minor = 5
    for position, cell in enumerate(notebook.cells):
        cell.id = f"cell-{position}"
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
    before = nbformat.read(path, as_version=4) if path.exists() else None
    translations.stamp(notebook, before, translated)
    code, earlier = code_of(notebook), code_of(before) if before else []
    if keeps_outputs(path) and code:
        unchanged = [cell.source for cell in code] == [cell.source for cell in earlier]
        # A notebook saved over itself may hold outputs from any run, or from older code.
        if unchanged and source.resolve() != path.resolve():
            for cell, old in zip(code, earlier, strict=True):
                cell.update(outputs=old.outputs, execution_count=old.execution_count)
        else:
            _run(notebook, path.parent)
    nbformat.write(notebook, path)
    return notebook


def _run(notebook: NotebookNode, folder: Path) -> None:
    try:
        run_notebook(notebook, "en", folder, record_timing=False)
    except CellExecutionError as error:
        raise ValueError(str(error)) from None
    notebook.metadata = nbformat.from_dict(METADATA)  # the kernel adds its Python's version
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if png := output.get("data", {}).get("image/png"):
                output.data["image/png"] = _with_palette(png)


def _with_palette(png: str) -> str:
    """A figure has few colours; listing them makes the file a third of the size."""
    smaller = BytesIO()
    image = Image.open(BytesIO(b64decode(png))).convert("RGB")
    image.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(smaller, "png")
    return b64encode(smaller.getvalue()).decode()
