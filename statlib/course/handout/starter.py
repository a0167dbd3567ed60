"""A code cell as a student first sees it: blanks, and question calls written anew."""

import ast
import json
import re
from collections.abc import Collection, Mapping, Sequence, Set
from typing import Any, Final

from statlib.course.answers.records import Key, Solution
from statlib.course.handout.seal import Sealed, seal
from statlib.course.notebook.cells import (
    AssignmentError,
    called_name,
    calls,
    keyword,
    question_calls,
    rewrite,
    statements,
)
from statlib.course.notebook.dataflow import names_bound
from statlib.course.notebook.editions import language_setting
from statlib.course.notebook.markers import blanked, split
from statlib.text import say

OPTIONS: Final = ("digits", "decimals", "choices", "forbid")  # that students are told


def literal(value: Any) -> str:
    """Python source for a plain value, with double quotes as in the rest of the notebook."""
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str | list) else repr(value)


def starter(
    source: str,
    solutions: Sequence[Solution],
    hidden: Set[str],
    due: Collection[str],
    for_marks: bool = False,
    prompt: str = "",
) -> str:
    """The cell without its solution, and with a blank for each answer that is `due` in it.

    `hidden` are the variables that the copy lacks.
    """
    kinds = {name: key["kind"] for name, key in solutions[0]["keys"].items() if name in due}
    public = public_calls(source, solutions, for_marks, prompt)
    cell = blanked(public, kinds, hidden)
    still_asked = {name for name, _ in question_calls(cell)}
    # A call that stood inside a solution block is still needed, after the blank.
    lost = [ast.unparse(call) for name, call in question_calls(public) if name not in still_asked]
    return "\n".join([cell, *lost])


def public_calls(
    source: str, solutions: Sequence[Solution], for_marks: bool = False, prompt: str = ""
) -> str:
    """The cell with each question call reduced to what students may see.

    In practice the name is enough, because the sealed solution knows the rest.
    """
    edits = []
    for name, call in question_calls(source):
        arguments = _public_arguments(name, call, solutions) if for_marks else [literal(name)]
        if for_marks and (labels := _stated_labels(solutions[0]["keys"][name], source, prompt)):
            arguments.append(f"labels={literal(labels)}")
        edits.append((call, f"{ast.unparse(call.func)}({', '.join(arguments)})"))
    if not edits and any(".question(" in p.text.replace(" ", "") for p in split(source)):
        try:
            compile(source, "<cell>", "exec")
        except SyntaxError as error:
            raise AssignmentError(
                say(
                    f"A cell with a question must be Python: {error}",
                    f"含题目的单元格必须是 Python 代码：{error}",
                )
            ) from None
    return rewrite(source, edits)


def _public_arguments(name: str, call: ast.Call, solutions: Sequence[Solution]) -> list[str]:
    keys = [solution["keys"][name] for solution in solutions if name in solution["keys"]]
    if len(keys) < len(solutions) or any(_public(key) != _public(keys[0]) for key in keys):
        raise AssignmentError(
            say(
                f"Question {name!r} must be asked in every variant, "
                f"with the same points, kind and choices.",
                f"题目 {name!r} 须出现在每份变式中，且分值、类型和选项都相同。",
            )
        )
    key = keys[0]
    arguments = [literal(name), f"points={key['points']:g}", f"form={literal(key['kind'])}"]
    rights = [right for other in keys for right in (other["expected"], *other.get("also", []))]
    shapes = {tuple(right.get("shape", ())) for right in rights}
    if "also" in key and len({right["type"] for right in rights}) > 1 and not key["choices"]:
        arguments[-1] = 'form="open"'
    if key["kind"] == "array" and len(shapes) == 1 and not _length_is_the_answer(key):
        arguments.append(f"shape={shapes.pop()}")
    arguments += [f"{f}={literal(key[f])}" for f in OPTIONS if key[f] not in (None, [])]
    if typed := [ast.unparse(hint) for hint in typed_hints(call)]:
        arguments.append(f"hints=[{', '.join(typed)}]")
    return arguments


def _stated_labels(key: Key, source: str, prompt: str) -> list[str]:
    """A table's labels, if they are no clue: typed in the solution and quoted in the prompt."""
    labels = list(key["expected"].get("fields", ())) if key["kind"] == "table" else []
    stated = all(
        re.search(rf"[`'\"“]{re.escape(label)}[`'\"”]", prompt)
        and re.search(rf"""['"]{re.escape(label)}['"]\s*:|\b{re.escape(label)}=""", source)
        for label in labels
    )
    return labels if stated and "also" not in key else []


def _public(key: Key) -> list[object]:
    return [key["points"], key["kind"], *(key[option] for option in OPTIONS)]


def _length_is_the_answer(key: Key) -> bool:
    """A list of whole numbers may say which rows are outliers; its length would be a clue."""
    expected = key["expected"]
    return len(expected["shape"]) == 1 and all(type(v) is int for v in expected["values"])


def typed_hints(call: ast.Call) -> list[ast.expr]:
    """A hint with a variable in it, such as f"about {mean:.0f}", may hold the answer."""

    def is_typed(hint: ast.expr) -> bool:
        if isinstance(hint, ast.Call) and called_name(hint) == "say":
            return all(map(is_typed, [*hint.args, *(k.value for k in hint.keywords)]))
        return isinstance(hint, ast.Constant)

    hints = keyword(call, "hints")
    listed = getattr(hints, "elts", [hints] if hints else [])
    return [hint for hint in listed if is_typed(hint)]


def setup_cell(
    source: str, arguments: Mapping[str, Any], sealed: Mapping[str, Sealed], language: str | None
) -> str:
    """The cell that makes the Assignment, with who it is for and what it may check."""
    call = calls(source, "Assignment")[0]
    kept = [
        ast.unparse(a)
        for a in [*call.args, *call.keywords]
        if getattr(a, "arg", "") not in arguments
    ]
    kept = [
        text.replace("'", '"') if '"' not in text and "\\" not in text else text for text in kept
    ]
    added = [f"{name}={literal(value)}" for name, value in arguments.items() if value is not None]
    source = rewrite(source, [(call, f"{ast.unparse(call.func)}({', '.join(kept + added)})")])
    if language:
        source = f"{language_setting(language)}\n\n{source}"
    if sealed:
        made = next(s for s in statements(source) if calls(ast.unparse(s), "Assignment"))
        note = say(
            "# The next line lets the notebook check your answers.",
            "# 下一行用于检查你的答案，请勿改动。",
        )
        source += f'\n\n{note}\n{min(names_bound(made))}.unseal("{seal(sealed)}")'
    return source
