"""Read a notebook that anyone may have written, keeping its cells' text and little else."""

import hashlib
import json
import re
from contextlib import suppress
from typing import Any, cast

from statlib.course.solution.variants import MOST_KEPT, NOTED
from statlib.datasets import decode
from statlib.text import CHINESE, say
from statlib_tools.grading.messages import Cell, CellError, Saved, Step

MOST_CELLS = 2000
MOST_TEXT = 5_000_000  # characters of code and prose; outputs do not count
MOST_SHOWN = 5_000  # characters of a cell's saved outputs
PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")
PASTED = re.compile(r"data:(image/\w+);base64,([A-Za-z0-9+/=]+)")
PICTURE_TAG = re.compile(r"""<img\b[^<>]{0,300}?src=["'](attachment:[^"'<>]+)["'][^<>]{0,300}>""")
UPLOADED = re.compile(r"(?m)^Saving .{1,200} to (.{1,200})$")  # as Colab reports it


class Unreadable(ValueError):
    """The file is not a notebook; the message says why."""


def writable(data: Any) -> Any:
    """JSON data without the half characters that JSON allows and no file can hold."""
    return json.loads(json.dumps(data, ensure_ascii=False).encode(errors="replace"))


def decoded(content: bytes) -> str:
    """An encoding is told from the lines that are not ASCII, so each string gets a line."""
    if b"\0" in content[:4000]:
        return decode(content)[0]
    with suppress(UnicodeError):  # as the format requires
        return content.decode("utf-8-sig")
    # Nobody is there to ask, and a comment's encoding should not cost a student the run.
    _, encoding = decode(content.replace(b'"', b"\n"), rivals=())
    return decode(content, encoding)[0]


def parse(content: bytes) -> dict[str, Any]:
    if not content.strip():
        raise Unreadable(say("the file is empty", "文件是空的"))
    try:
        notebook = json.loads(decoded(content), strict=False)
        if "worksheets" in notebook:
            import nbformat

            notebook = nbformat.reads(json.dumps(notebook), as_version=4)
        if all(isinstance(cell["cell_type"], str) for cell in notebook["cells"][:]):
            return notebook
    except json.JSONDecodeError as error:
        if error.doc.lstrip().startswith("{"):
            raise Unreadable(
                say(
                    f"the file is cut off or damaged at line {error.lineno}",
                    f"文件在第 {error.lineno} 行处被截断或已损坏",
                )
            ) from None
    except Exception:  # not text, or valid JSON of some other shape
        pass
    raise Unreadable(say("it is not a Jupyter notebook", "它不是 Jupyter 笔记本"))


def source_in(cell: dict[str, Any]) -> str:
    """A stored cell's text, whatever its line endings, and even if the field is missing."""
    return re.sub(r"\r\n?", "\n", "".join(cell.get("source") or ""))


def with_pictures(cell: dict[str, Any]) -> tuple[str, dict[str, list[str]]]:
    """A cell's text and pictures. Colab pastes them into the text; Jupyter attaches them."""
    pictures = {
        name: [kind, "".join(forms[kind])]
        for name, forms in (cell.get("attachments") or {}).items()
        for kind in PICTURES
        if kind in forms
    }

    def attach(found: re.Match[str]) -> str:
        name = hashlib.sha256(found[2].encode()).hexdigest()[:16]
        pictures[name] = [found[1], found[2]]
        return f"attachment:{name}"

    if cell["cell_type"] == "code":
        return source_in(cell), pictures
    return PICTURE_TAG.sub(r"![](<\1>)", PASTED.sub(attach, source_in(cell))), pictures


def saved_in(cell: dict[str, Any]) -> Saved | None:
    """What a cell did when it was last run, if anything shows that it was."""
    error: CellError = {}
    uploaded = []
    try:
        outputs = cell.get("outputs") or []
        for output in outputs:
            if output["output_type"] == "error":
                error = {"type": str(output["ename"])[:200], "text": str(output["evalue"])[:1000]}
            uploaded += UPLOADED.findall("".join(output.get("text", "")))
        if outputs or cell.get("execution_count") or "executionInfo" in cell.get("metadata", {}):
            saved = Saved(error=error, uploaded=uploaded[:100], shown=_shown(outputs))
            pages = ("".join(output.get("data", {}).get("text/html", "")) for output in outputs)
            if draws := dict(pair for page in pages for pair in NOTED.findall(page)[:MOST_KEPT]):
                saved["draws"] = draws
            return saved
    except (LookupError, TypeError, AttributeError):
        pass  # outputs are not needed, so damaged ones cost nothing
    return None


def _shown(outputs: list[dict[str, Any]]) -> str:
    """The text of these outputs, without our own verdicts and hints."""
    texts = []
    for output in outputs:
        data = output.get("data", {})
        if "text/markdown" not in data and "statlib-verdict" not in "".join(
            data.get("text/html", "")
        ):
            texts.append("".join(output.get("text") or data.get("text/plain", "")))
    return "\n".join(texts)[:MOST_SHOWN]


def as_handed_in(cell: Cell) -> Cell:
    """A cell without what came of running it here."""
    kept = {name: value for name, value in cell.items() if name not in Step.__optional_keys__}
    return cast(Cell, kept)


def read_cells(content: bytes) -> list[Cell]:
    """The code and Markdown cells of a notebook file, with the pictures pasted into them."""
    cells: list[Cell] = []
    for cell in parse(content)["cells"]:
        if cell["cell_type"] not in ("code", "markdown"):
            continue
        try:
            source, pictures = with_pictures(cell)
        except (TypeError, AttributeError):
            raise Unreadable(say("one of its cells is damaged", "其中有单元格已损坏")) from None
        cells.append({"cell_type": cell["cell_type"], "source": source, "pictures": pictures})
        if cell["cell_type"] == "code" and (saved := saved_in(cell)):
            cells[-1]["saved"] = saved
    if len(cells) > MOST_CELLS or sum(len(cell["source"]) for cell in cells) > MOST_TEXT:
        raise Unreadable(
            say(
                f"it has more than {MOST_CELLS} cells or {MOST_TEXT:,} characters",
                f"单元格超过 {MOST_CELLS} 个，或正文超过 {MOST_TEXT:,} 个字符",
            )
        )
    return writable(cells)


def sources(cells: list[Cell], kind: str) -> list[str]:
    return [cell["source"] for cell in cells if cell["cell_type"] == kind]


def text_of(cells: list[Cell], kind: str) -> str:
    return "\n".join(sources(cells, kind))


def written_in(cells: list[Cell]) -> str:
    """The language of the prose. Formulas and names are Latin in either, hence the low bar."""
    prose = text_of(cells, "markdown")
    return "zh" if len(CHINESE.findall(prose)) > 0.15 * len(re.findall(r"\w", prose)) else "en"


def typed_id(cells: list[Cell]) -> str:
    """The student id that is written out in the notebook's code, if one is."""
    call = r"""(?m)^[^#\n]{0,200}?\bstudent\s*=\s*["']?([^\n"',)]{0,200})"""
    found = re.search(call, text_of(cells, "code"))
    return found[1].strip() if found else ""


def assignment_names(cells: list[Cell]) -> list[str]:
    call = (
        r"""(?m)^[^#\n]{0,200}?\bAssignment\(\s*(?:name\s*=\s*)?(["'])([^\n\\]{1,200}?)\1\s*[,)]"""
    )
    return [name for _, name in re.findall(call, text_of(cells, "code"))]
