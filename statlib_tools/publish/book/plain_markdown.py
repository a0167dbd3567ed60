"""The book's MyST, turned into the Markdown that JupyterLab shows."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from statlib.course.notebook.editions import edition, language_setting
from statlib_tools.publish.book import myst
from statlib_tools.publish.book.myst import Block

# markdown-it gives no positions within a line, and these are replaced where they stand.
_ROLE_OR_CODE = re.compile(
    r"\{(eq|numref|ref|doc|term|prf:ref|cite(?::\w+)?)\}`([^`]+)`|(`+).+?\3", re.DOTALL
)


def for_jupyter(
    notebook: NotebookNode, language: str, chapter: str, names: Mapping[str, str]
) -> NotebookNode:
    """An edition that reads well in plain JupyterLab, which knows no MyST.

    `names` says what to call labels of other pages, such as ``{"thm-05-blue": "Theorem 5.1"}``.
    """
    result = edition(notebook, language)
    own = myst.labelled(result, chapter)
    names = {**names, **{label: block.name(language) for label, block in own.items()}}
    cells = list(zip(result.cells, myst.outline(result, chapter), strict=True))
    result.cells = []
    for cell, blocks in cells:
        result.cells.append(cell)
        if cell.cell_type == "markdown":
            cell.source = plain_markdown(cell.source, blocks, language, names)
        if "hide-input" in cell.metadata.get("tags", []):
            cell.metadata.setdefault("jupyter", {})["source_hidden"] = True
        if figure := cell.metadata.pop("figure", None):
            caption = f"**{names[figure['name']]}** {_resolved(figure[language], language, names)}"
            result.cells.append(new_markdown_cell(caption, id=f"caption-{len(result.cells)}"))
    code = [index for index, cell in enumerate(result.cells) if cell.cell_type == "code"]
    if code and language != "en":
        result.cells.insert(code[0], new_code_cell(language_setting(language), id="set-language"))
    result.nbformat_minor = max(result.nbformat_minor, 5)  # the first with cell ids
    for index, cell in enumerate(result.cells):
        cell.setdefault("id", f"cell-{index}")
    return result


def plain_markdown(
    source: str, blocks: list[Block], language: str, names: Mapping[str, str]
) -> str:
    """Rewrite directives, roles and labels; everything else stays as it is, line for line."""
    lines = [f"{line}\n" for line in source.split("\n")]
    for block in reversed(blocks):  # so that a box is closed after those inside it
        first, last = block.lines[0], block.lines[-1]
        if block.kind == "text":
            text = _resolved("".join(lines[first : last + 1]), language, names)
            lines[first : last + 1] = [text, *[""] * (last - first)]
        elif block.kind == "target":
            lines[first] = ""
        elif block.kind == "equation":
            lines[last] = f"{lines[last].rpartition('$$')[0].rstrip()} \\tag{{{block.number}}}$$\n"
        else:
            margin = myst.margin(lines, block)
            opening, closing = _frame(block, _resolved(_title(block, language), language, names))
            bullet = lines[first][: len(margin)]
            for line in set(block.lines) - set(block.body):
                lines[line] = ""
            lines[first] = bullet + opening.replace("\n", f"\n{margin}") + "\n"
            lines[last] += closing.replace("\n", f"\n{margin}") + "\n"
    return "".join(lines).removesuffix("\n")


def _title(block: Block, language: str) -> str:
    if block.kind in myst.STATEMENTS and block.title:
        title = f"（{block.title}）" if language == "zh" else f" ({block.title})"
        return block.name(language) + title
    if block.kind in myst.CHINESE_NAMES:
        return block.title or block.name(language)
    return "" if block.kind == "div" else block.title


def _frame(block: Block, title: str) -> tuple[str, str]:
    # HTML tags, not "> " prefixes: solution markers must stay at the start of their lines.
    if block.kind == "math":
        return "$$", "$$"
    if "dropdown" in block.classes:
        summary = re.sub(r"`(.+?)`", r"<code>\1</code>", title)
        return f"<details><summary><b>{summary}</b></summary>\n", "\n</details>\n"
    return (f"<blockquote>\n\n**{title}**\n", "\n</blockquote>\n") if title else ("", "")


def _resolved(text: str, language: str, names: Mapping[str, str]) -> str:
    return _ROLE_OR_CODE.sub(
        lambda found: _reference(found[1], found[2], language, names) if found[1] else found[0],
        text,
    )


def _reference(role: str, target: str, language: str, names: Mapping[str, str]) -> str:
    if role.startswith("cite"):
        keys = [key.strip() for key in re.sub(r"\{.*?\}", "", target).split(",")]
        works = "; ".join(names.get(key, key) for key in keys)
        return works if role == "cite:t" else f"[{works}]"
    if own_words := re.fullmatch(r"(?s)(.+?)\s*<(.+)>", target):
        number = names.get(own_words[2], "").rpartition(" ")[2]
        return own_words[1].replace("%s", number).replace("{number}", number)
    label = PurePosixPath(target).name if role == "doc" else target
    if label in names:
        return names[label]
    if role != "term" and (chapter := re.search(r"(?:^|-)(\d\d)-", label)):
        return f"第 {int(chapter[1])} 章" if language == "zh" else f"Chapter {int(chapter[1])}"
    return label
