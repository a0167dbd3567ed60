"""The blocks of a page's MyST, and the numbers of its theorems, equations and figures.

A number depends on its page alone ("4.2" is the second in the file 04-...), so it is the
same in a preview, in the whole book and in a downloaded notebook.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from markdown_it import MarkdownIt
from mdit_py_plugins.colon_fence import colon_fence_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.myst_blocks import myst_block_plugin
from nbformat import NotebookNode

STATEMENTS = {
    "theorem": "定理",
    "lemma": "引理",
    "corollary": "推论",
    "proposition": "命题",
    "definition": "定义",
    "assumption": "假定",
    "algorithm": "算法",
    "example": "例",
    "remark": "注",
}
CHINESE_NAMES = STATEMENTS | {
    "proof": "证明",
    "figure": "图",
    "note": "说明",
    "warning": "注意",
    "tip": "提示",
    "hint": "提示",
    "important": "要点",
    "seealso": "另见",
}

_PARSER = MarkdownIt().use(colon_fence_plugin).use(dollarmath_plugin).use(myst_block_plugin)
_PARSER.disable("inline")
_DIRECTIVE = re.compile(r"\s*\{(?:prf:)?([\w:-]+)\}(.*)")
_OPTION = re.compile(r"\s*:([\w-]+):(.*)")


def word(kind: str, language: str) -> str:
    """What a kind of block is called: "Theorem", or "定理"."""
    return CHINESE_NAMES.get(kind, kind) if language == "zh" else kind.capitalize()


@dataclass
class Block:
    """A directive, or else a run of "text", a labelled "equation" or a "target"."""

    kind: str
    lines: range  # of its cell
    title: str = ""
    options: dict[str, str] = field(default_factory=dict)
    body: range = range(0)  # a directive's lines, without its fences and options
    number: str = ""

    @property
    def label(self) -> str:
        return self.options.get("label", "")

    @property
    def classes(self) -> list[str]:
        return self.options.get("class", "").split()

    def name(self, language: str) -> str:
        """What a reference to it reads: "Theorem 4.1", "(4.2)", or a target's heading."""
        if self.kind == "target":
            return self.title or self.label
        if self.kind == "equation":
            return f"({self.number})"
        return f"{word(self.kind, language)} {self.number}".strip()


def blocks(source: str, first_line: int = 0) -> Iterator[Block]:
    """In reading order, each directive before the blocks inside it. Code is left out."""
    tokens = _PARSER.parse(source.replace("\r", " ") + "\n")
    for position, token in enumerate(tokens):
        lines = range(*(first_line + line for line in token.map or [0]))
        if token.type == "inline":
            yield Block("text", lines)
        elif token.type == "math_block_label":
            yield Block("equation", lines, options={"label": token.info})
        elif token.type == "myst_target":
            after = tokens[position + 1 : position + 3]
            heading = after[1].content if after and after[0].type == "heading_open" else ""
            yield Block("target", lines, heading, {"label": token.content})
        elif token.type.endswith("fence") and (directive := _DIRECTIVE.fullmatch(token.info)):
            inside = token.content.split("\n")[:-1]
            found = list(takewhile(bool, map(_OPTION.fullmatch, inside)))
            options = {option[1]: option[2].strip() for option in found if option}
            body = range(lines.start + 1 + len(found), lines.start + 1 + len(inside))
            yield Block(directive[1], lines, directive[2].strip(), options, body)
            if body:
                yield from blocks("\n".join(inside[len(found) :]), body.start)


def outline(notebook: NotebookNode, chapter: str) -> list[list[Block]]:
    """The blocks of each cell of a one-language notebook, numbered within the chapter."""
    cells, counts = [], Counter[str]()
    for cell in notebook.cells:
        found = list(blocks(cell.source)) if cell.cell_type == "markdown" else []
        if figure := cell.metadata.get("figure"):
            found.append(Block("figure", range(0), options={"label": figure["name"]}))
        for block in found:
            if (
                block.kind in (*STATEMENTS, "equation", "figure")
                and "nonumber" not in block.options
            ):
                counts[block.kind] += 1
                block.number = f"{chapter}.{counts[block.kind]}"
        cells.append(found)
    return cells


def labelled(notebook: NotebookNode, chapter: str) -> dict[str, Block]:
    cells = outline(notebook, chapter)
    return {block.label: block for cell in cells for block in cell if block.label}


def write_numbers(notebook: NotebookNode, chapter: str) -> None:
    """Give each theorem and its kin a ``:number:`` option, which the site then shows."""
    for cell, found in zip(notebook.cells, outline(notebook, chapter), strict=True):
        lines = cell.source.split("\n")
        for block in found:
            if block.kind in STATEMENTS:
                lines[block.lines.start] += f"\n{margin(lines, block)}:number: {block.number}"
        cell.source = "\n".join(lines)


def margin(lines: list[str], block: Block) -> str:
    """What goes before a new line of a directive that stands in a list or a quotation."""
    return re.sub(r"[^\s>]", " ", re.split("[:`~]", lines[block.lines.start])[0])
