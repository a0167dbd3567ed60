"""One-language copies of a bilingual notebook.

In the source, Markdown cells are tagged ``en`` or ``zh`` (an untagged one belongs to both),
and code says ``say("residual", "残差")``. Readers and students only ever see one language.
"""

import ast
import copy
import re
from typing import TYPE_CHECKING

from statlib.course.notebook.cells import Notebook, rewrite, segment, statements
from statlib.text import LANGUAGES

if TYPE_CHECKING:
    from nbformat import NotebookNode

_IMPORT_OF_SAY = re.compile(
    r"\Afrom statlib import say\n+|^from statlib import say\n", re.MULTILINE
)


def languages_of(notebook: Notebook) -> list[str]:
    """The languages that cells are tagged with: none, in a notebook that is not bilingual."""
    tags = {tag for cell in notebook["cells"] for tag in cell["metadata"].get("tags", [])}
    return [language for language in LANGUAGES if language in tags]


def edition(notebook: "NotebookNode", language: str) -> "NotebookNode":
    """A copy with the prose and the labels of one language. Its Markdown is still MyST."""
    if language not in LANGUAGES:
        raise ValueError(f"The language must be 'en' or 'zh'; got {language!r}.")
    result = copy.deepcopy(notebook)
    cells, result.cells = result.cells, []
    for cell in cells:
        tags = cell.metadata.pop("tags", [])
        if cell.cell_type == "code":
            cell.source = one_literal(cell.source, language)
        elif language not in tags and set(tags) & set(LANGUAGES):
            continue
        cell.metadata.pop("translates", None)
        if others := [tag for tag in tags if tag not in LANGUAGES]:
            cell.metadata["tags"] = others
        result.cells.append(cell)
    code = [cell for cell in result.cells if cell.cell_type == "code"]
    if not any(re.search(r"\bsay\b", _IMPORT_OF_SAY.sub("", cell.source)) for cell in code):
        for cell in code:
            cell.source = _IMPORT_OF_SAY.sub("", cell.source)
    return result


def language_setting(language: str) -> str:
    """A copy may be opened anywhere, so its code sets the language of statlib's own messages."""
    return f'import statlib\n\nstatlib.set_language("{language}")'


def one_literal(source: str, language: str) -> str:
    """Replace each ``say(en, zh)`` in Python source by the wording for one language.

    >>> one_literal('ax.set(xlabel=sl.say("hour", "小时"))', "zh")
    'ax.set(xlabel="小时")'
    """
    edits: list[tuple[ast.expr, str]] = []
    for statement in statements(source) if "say" in source else []:
        for call, wording in _calls(statement, language):
            # Before Python 3.12, positions inside an f-string can be wrong.
            if re.fullmatch(r"(?s)(\w+\.)*say\(.*\)", segment(source, call)):
                text = segment(source, wording)
                if "\n" in text or not isinstance(wording, ast.Constant | ast.JoinedStr | ast.Name):
                    text = f"({text})"
                edits.append((call, one_literal(text, language)))
    return rewrite(source, edits)


def _calls(node: ast.AST, language: str) -> list[tuple[ast.Call, ast.expr]]:
    """The outermost calls of `say`, each with its argument for the language."""
    if isinstance(node, ast.Call) and re.fullmatch(
        r"((sl|statlib|statlib\.text)\.)?say", ast.unparse(node.func)
    ):
        given = dict(zip(LANGUAGES, node.args, strict=False))
        given |= {str(keyword.arg): keyword.value for keyword in node.keywords}
        if set(given) == set(LANGUAGES) and not any(isinstance(a, ast.Starred) for a in node.args):
            return [(node, given[language])]
    return [call for child in ast.iter_child_nodes(node) for call in _calls(child, language)]
