"""What a copy for marks may hold, and the ways a teacher might give more away by accident."""

import ast
from collections.abc import Mapping, Sequence

from statlib.course.answers.records import Key, Solution
from statlib.course.handout.seal import Sealed
from statlib.course.notebook.cells import AssignmentError, calls, keyword, question_calls
from statlib.course.notebook.dataflow import builds_on, names_bound, names_read, sources_of
from statlib.course.notebook.markers import visibility
from statlib.course.solution.runs import solve
from statlib.text import say


def check_secrets(code: Sequence[str], keys: Mapping[str, Key]) -> set[str]:
    """Refuse what would give an answer away. Returns the questions answered in Markdown."""
    hidden: set[str] = set()
    bound: set[str] = set()
    for cell in code:
        for statement, public in visibility(cell):
            bound |= names_bound(statement)
            if not public:
                hidden |= names_bound(statement)
    asked = {name: call for cell in code for name, call in question_calls(cell)}
    if unseen := keys.keys() - asked.keys():
        raise AssignmentError(
            say(
                f"The call that asks {min(unseen)!r} is not in the notebook's own code.",
                f"在笔记本的代码里找不到题目 {min(unseen)!r} 的调用。",
            )
        )
    sources = builds_on(code)
    used = set(asked).union(*sources.values())
    for name, call in asked.items():
        if name in bound and not ({name} | sources[name]) & hidden:
            raise AssignmentError(
                say(
                    f"Question {name!r}: its answer is computed in plain sight. Put the solution "
                    "between ### BEGIN SOLUTION and ### END SOLUTION.",
                    f"题目 {name!r}：答案的计算过程没有隐藏。"
                    f"请把解答放在 ### BEGIN SOLUTION 与 ### END SOLUTION 之间。",
                )
            )
        mistakes = keyword(call, "mistakes") or ast.List([])
        entries = getattr(mistakes, "elts", [])
        values = [v for e in entries for v in getattr(e, "elts", getattr(e, "args", []))[:2]]
        # Data may stand as a wrong answer; a variable made for no other use gives the mistake away.
        for part in [mistakes, *entries, *values]:
            if isinstance(part, ast.Name) and part.id in bound - hidden - used:
                raise _mistake_in_sight(part.id)
    return {name for name in asked if name not in bound}


def _mistake_in_sight(name: str) -> AssignmentError:
    return AssignmentError(
        say(
            f"Students would see the known mistake {name!r}. Define it inside a solution block, "
            "or inside the question call.",
            f"学生会看到常见错误 {name!r}。请把它写在解答块内，或直接写在 question 调用里。",
        )
    )


def opened_for_practice(
    code: Sequence[str], solutions: Sequence[Solution], shared: bool
) -> dict[str, Sealed]:
    """What the copy needs to give verdicts on the questions opened for practice."""
    keys = {name: key for name, key in solutions[0]["keys"].items() if key["practice"]}
    if not (keys and shared and solutions[0]["variants"]):
        return {name: {"key": key} for name, key in keys.items()}
    # The student is not known yet, so the copy must compute the keys, from open solutions alone.
    closed = solutions[0]["keys"].keys() - keys.keys()
    needed = set(keys)
    for name, call in (found for cell in code for found in question_calls(cell)):
        if name in keys:
            needed |= names_read(call)
    needed |= {source for name in needed for source in sources_of(code).get(name, ())}
    program = []
    for cell in code:
        asked = {call.lineno: name for name, call in question_calls(cell)}
        for statement, public in visibility(cell):
            names = names_bound(statement)
            wanted = names & needed or public and isinstance(statement, ast.Import | ast.ImportFrom)
            wanted = wanted or public and bool(calls(ast.unparse(statement), "Assignment"))
            if asked.get(statement.lineno) in keys or wanted and not names & closed:
                program.append(ast.unparse(statement))
    for solution in solutions:
        try:
            again = solve(program, solution["student"])["keys"]
        except AssignmentError:
            again = {}
        for name in keys:
            if name not in again or again[name]["expected"] != solution["keys"][name]["expected"]:
                raise AssignmentError(
                    say(
                        f"Question {name!r} is open for practice but needs a closed question's "
                        "solution. Open that one too, or release a copy per student with a roster.",
                        f"题目 {name!r} 已开放练习，却依赖未开放题目的解答。"
                        f"请把那道题也开放，或用名单为每名学生单独生成副本。",
                    )
                )
    return {name: {"cells": program} for name in keys}
