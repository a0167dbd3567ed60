"""The book's MyST, turned into the Markdown that JupyterLab shows."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from statlib.course.notebook.editions import edition, language_setting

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
_CHINESE = STATEMENTS | {
    "proof": "证明",
    "figure": "图",
    "note": "说明",
    "warning": "注意",
    "tip": "提示",
    "hint": "提示",
    "important": "要点",
    "seealso": "另见",
}

_DIRECTIVE = re.compile(r"(\s*)(:{3,}|`{3,})\s*\{([\w:-]+)\}\s*(.*)")
_OPTION = re.compile(r"\s*:([\w-]+):\s*(.*)")
_TARGET = re.compile(r"(?m)^[ \t]*\(([\w:.-]+)\)=[ \t]*(?:\n|\Z)")
_INLINE = re.compile(
    r"\{(?P<role>eq|numref|ref|doc|term|prf:ref|cite(?::\w+)?)\}`(?P<target>[^`]+)`"
    r"|(?P<ticks>`+).+?(?P=ticks)"
    r"|\$\$(?P<tex>.+?)\$\$(?:[ \t]*\((?P<label>[\w:.-]+)\)(?=[ \t]*$))?",
    re.DOTALL | re.MULTILINE,
)


def word(kind: str, language: str) -> str:
    """What a kind of block is called: "Theorem", or "定理"."""
    return _CHINESE.get(kind, kind) if language == "zh" else kind.capitalize()


def numbered(chapter: str, count: int) -> str:
    return f"{chapter}.{count}" if chapter else str(count)


@dataclass
class Block:
    """A directive, a code fence (`kind` is "code") or a run of ordinary lines ("text")."""

    kind: str
    body: str
    title: str = ""
    indent: str = ""
    options: dict[str, str] = field(default_factory=dict)

    @property
    def classes(self) -> list[str]:
        return self.options.get("class", "").split()


def _blocks(source: str) -> Iterator[Block]:
    lines = source.split("\n")
    text: list[str] = []
    while lines:
        line = lines.pop(0)
        opening = _DIRECTIVE.fullmatch(line) or re.fullmatch(r"(\s*)(`{3,}|~{3,})[^`]*", line)
        if not opening:
            text.append(line)
            continue
        if text:
            yield Block("text", "\n".join(text))
            text = []
        indent, fence = opening[1], opening[2]
        closes = (i for i, x in enumerate(lines) if re.fullmatch(rf"\s*{fence}{fence[0]}*\s*", x))
        end = next(closes, len(lines))
        inside, closing, lines = lines[:end], lines[end : end + 1], lines[end + 1 :]
        if opening.re is not _DIRECTIVE:
            yield Block("code", "\n".join([line, *inside, *closing]))
            continue
        options = {}
        while inside and (option := _OPTION.fullmatch(inside[0])):
            options[option[1]] = option[2].strip()
            inside.pop(0)
        kind = opening[3].removeprefix("prf:")
        yield Block(kind, "\n".join(inside).strip("\n"), opening[4].strip(), indent, options)
    if text:
        yield Block("text", "\n".join(text))


def statements_in(notebook: NotebookNode) -> Iterator[Block]:
    """The theorems, definitions and examples of a one-language notebook."""

    def within(source: str) -> Iterator[Block]:
        for block in _blocks(source):
            if block.kind in STATEMENTS:
                yield block
            if block.kind not in ("text", "code"):
                yield from within(block.body)

    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            yield from within(cell.source)


def _count(kind: str, chapter: str, counts: dict[str, int]) -> str:
    counts[kind] = counts.get(kind, 0) + 1
    return numbered(chapter, counts[kind])


def names_in(notebook: NotebookNode, language: str, chapter: str = "") -> dict[str, str]:
    """What a reference to each label of a one-language notebook reads: "Theorem 4.1", "(4.2)"."""
    names: dict[str, str] = {}
    counts: dict[str, int] = {}

    def collect(source: str) -> None:
        for block in _blocks(source):
            if block.kind == "text":
                for match in _INLINE.finditer(block.body):
                    if match["label"]:
                        names[match["label"]] = f"({_count('equation', chapter, counts)})"
                for target in _TARGET.finditer(block.body):
                    heading = re.match(r"\s*#+ +(.*)", block.body[target.end() :])
                    names[target[1]] = heading[1] if heading else target[1]
            elif block.kind != "code":
                if block.kind in STATEMENTS and "nonumber" not in block.options:
                    name = f"{word(block.kind, language)} {_count(block.kind, chapter, counts)}"
                    names[block.options.get("label", name)] = name
                collect(block.body)

    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            collect(cell.source)
        elif figure := cell.metadata.get("figure"):
            number = _count("figure", chapter, counts)
            names[figure["name"]] = f"{word('figure', language)} {number}"
    return names


def for_jupyter(
    notebook: NotebookNode,
    language: str,
    chapter: str = "",
    names: Mapping[str, str] | None = None,
) -> NotebookNode:
    """An edition that reads well in plain JupyterLab, which knows no MyST.

    Theorems, equations and figures are numbered within `chapter`, as on the site. `names`
    says what to call labels that are defined elsewhere, such as ``{"thm-05-blue": "Theorem 5.1"}``.
    """
    result = edition(notebook, language)
    names = {**(names or {}), **names_in(result, language, chapter)}
    counts: dict[str, int] = {}
    cells, result.cells = result.cells, []
    for cell in cells:
        result.cells.append(cell)
        if cell.cell_type == "markdown":
            cell.source = plain_markdown(cell.source, language, names, chapter, counts)
        if "hide-input" in cell.metadata.get("tags", []):
            cell.metadata.setdefault("jupyter", {})["source_hidden"] = True
        if figure := cell.metadata.pop("figure", None):
            caption = (
                f"**{names[figure['name']]}** {plain_markdown(figure[language], language, names)}"
            )
            result.cells.append(new_markdown_cell(caption, id=f"caption-{len(result.cells)}"))
    code = [index for index, cell in enumerate(result.cells) if cell.cell_type == "code"]
    if code and language != "en":
        result.cells.insert(code[0], new_code_cell(language_setting(language), id="set-language"))
    result.nbformat_minor = max(result.nbformat_minor, 5)  # the first with cell ids
    for index, cell in enumerate(result.cells):
        cell.setdefault("id", f"cell-{index}")
    return result


def plain_markdown(
    source: str,
    language: str,
    names: Mapping[str, str] | None = None,
    chapter: str = "",
    counts: dict[str, int] | None = None,
) -> str:
    """Rewrite directives, roles and labels; everything else stays as it is, line for line.

    `counts` carries the numbering of theorems from one cell to the next.

    >>> print(plain_markdown(":::{prf:lemma}\\nBy {eq}`a`.\\n:::", "en", {"a": "(4.1)"}, "4"))
    <blockquote>
    <BLANKLINE>
    **Lemma 4.1**
    <BLANKLINE>
    By (4.1).
    <BLANKLINE>
    </blockquote>
    <BLANKLINE>
    """
    known = names or {}
    counts = {} if counts is None else counts

    def inline(match: re.Match[str]) -> str:
        if match["label"] and match["label"] in known:
            return rf"$${match['tex'].rstrip()} \tag{{{known[match['label']].strip('()')}}}$$"
        return (
            _reference(match["role"], match["target"], language, known)
            if match["role"]
            else match[0]
        )

    pieces = []
    for block in _blocks(source):
        if block.kind == "code":
            pieces.append(block.body)
        elif block.kind == "text":
            pieces.append(_INLINE.sub(inline, _TARGET.sub("", block.body)))
        elif block.kind == "math":
            pieces.append(f"$$\n{block.body}\n$$")
        else:
            title = _title(block, language, chapter, counts)
            body = plain_markdown(block.body, language, known, chapter, counts)
            pieces.append(_box(block, _INLINE.sub(inline, title), body))
    return "\n".join(pieces)


def _title(block: Block, language: str, chapter: str, counts: dict[str, int]) -> str:
    if block.kind in ("div", "glossary", "bibliography"):
        return ""
    if block.kind not in STATEMENTS:
        return block.title or (word(block.kind, language) if block.kind in _CHINESE else "")
    name = word(block.kind, language)
    if "nonumber" not in block.options:
        name += f" {_count(block.kind, chapter, counts)}"
    if not block.title:
        return name
    return f"{name}（{block.title}）" if language == "zh" else f"{name} ({block.title})"


def _box(block: Block, title: str, body: str) -> str:
    # HTML tags, not "> " prefixes: solution markers must stay at the start of their lines.
    if "dropdown" in block.classes:
        summary = re.sub(r"`(.+?)`", r"<code>\1</code>", title)
        opening, closing = [f"<details><summary><b>{summary}</b></summary>"], "</details>"
    elif title:
        opening, closing = ["<blockquote>", f"**{title}**"], "</blockquote>"
    else:
        return body
    framed = [*(block.indent + line for line in opening), body, block.indent + closing]
    return "\n\n".join(framed) + "\n"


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
