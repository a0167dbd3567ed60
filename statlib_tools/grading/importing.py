"""`statlib import`: an assignment of nbgrader or otter, as one of ours."""

import ast
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path, PureWindowsPath
from typing import Any

from statlib.course import AssignmentError
from statlib.course.handout.data_leaks import refuse_leaking_files
from statlib.course.handout.draft import Draft
from statlib.course.handout.leaks import leaks_in
from statlib.course.handout.margins import Margins
from statlib.course.handout.reasons import Leak
from statlib.course.notebook.cells import new_cell, new_notebook, nodes, rewrite, statements
from statlib.course.notebook.markers import split
from statlib.course.solution.recorder import TEACHER
from statlib.text import say
from statlib_tools.grading import notebooks
from statlib_tools.grading.foreign import nbgrader, otter
from statlib_tools.grading.foreign.probe import Probe, Trial
from statlib_tools.grading.foreign.records import Foreign, fault
from statlib_tools.grading.questions_from_tests import Asked, Questions, variables_read
from statlib_tools.grading.release import watched
from statlib_tools.grading.runner.grader import Grader
from statlib_tools.grading.runner.pool import workers
from statlib_tools.grading.sandbox.limits import Limits
from statlib_tools.grading.source import Source, data_files, other_tool, refuse_existing, write_new
from statlib_tools.grading.wording import about_questions

PLUMBING = re.compile(
    r"(from|import) (otter|nose|nbgrader)\b|\w+ = otter\.Notebook\(|grader\.(check|export)"
)
LONGEST_NAME = 250  # bytes; a file system refuses to look for a longer one
LINKED = re.compile(r"""\]\(([^)\s]+)|src=["']([^"']+)""")


def read_foreign(path: Path, notebook: dict[str, Any]) -> tuple[str, Foreign]:
    """The name of its tool, and what it holds."""
    kernel = notebook["metadata"].get("kernelspec")
    if (code := isinstance(kernel, dict) and kernel.get("language")) and "python" not in str(
        code
    ).lower():
        raise ValueError(
            say(f"{path} is in {code}, not Python.", f"{path} 使用 {code}，而不是 Python。")
        )
    for number, cell in enumerate(notebook["cells"], 1):
        if (kind := cell["cell_type"]) not in ("code", "markdown", "raw"):
            raise fault(number, f"{kind!r} is no type of cell.", f"没有 {kind!r} 这种单元格类型。")
    if not (tool := other_tool(notebook)):
        raise ValueError(
            say(
                f"{path} is not an assignment of nbgrader or otter.",
                f"{path} 不是 nbgrader 或 otter 的作业。",
            )
        )
    old = {"nbgrader": nbgrader, "otter": otter}[tool].read(notebook)
    stub = r"(?m)^\s*(# YOUR CODE HERE\s+raise NotImplementedError\(\)|YOUR ANSWER HERE)\s*$"
    secrets = [
        piece.text
        for part in old.parts
        for piece in split(part.text, say(f"Cell {part.number}, ", f"第 {part.number} 个单元格"))
        if piece.secret
    ]
    if not (old.tasks or secrets) or secrets and all(re.search(stub, secret) for secret in secrets):
        raise ValueError(
            say(
                f"{path} has no questions with solutions. Give nbgrader's source notebook or "
                "otter's master notebook, not a copy made from it.",
                f"{path} 中没有带解答的题目。请使用 nbgrader 的 source 笔记本或 otter 的 master "
                "笔记本，而不是由它生成的副本。",
            )
        )
    if not any(task.points for task in old.tasks):
        raise ValueError(
            say(
                f"Nothing in {path} earns points. Give points to a test or an answer, and import "
                "again.",
                f"{path} 中没有计分的题目。请给测试或答案设定分值，然后重新导入。",
            )
        )
    for part in old.parts:
        found = statements(part.text) if part.kind == "code" else []
        unneeded = [(line, "") for line in found if PLUMBING.match(ast.unparse(line))]
        part.text = rewrite(part.text, unneeded).strip("\n")
    return tool, old


def files_for_students(old: Foreign, folder: Path) -> Iterator[str]:
    """Those that the settings list, and those that the notebook uses and tells students of."""
    public = "\n".join(p.text for part in old.parts for p in split(part.text) if not p.secret)
    names = [*old.files, *map("".join, LINKED.findall(public))]
    for node in (n for part in old.parts if part.kind == "code" for n in nodes(part.text)):
        match node:
            case ast.Constant(str(text)):
                names.append(text)
            case ast.alias(module) | ast.ImportFrom(str(module)):
                names.append(module.replace(".", "/") + ".py")
    names = [n for n in names if n.isprintable() and len(n.encode()) < LONGEST_NAME]
    folders = [name for name in {*names} if name.strip("./") and (folder / name).is_dir()]
    names += [f"{above}/{name}" for above in sorted(folders) for name in names]  # os.path.join
    withheld = [PureWindowsPath(name) for name in old.withheld]
    for name in dict.fromkeys(names):
        relative = PureWindowsPath(name)
        inside = relative.parts and not relative.anchor and ".." not in relative.parts
        file = folder / relative.as_posix()
        if name in old.files and inside and Path(file).exists():
            yield relative.as_posix()
        elif name in old.files:
            old.lost.append(
                name + say(" is not in the notebook's folder.", " 不在笔记本所在的文件夹中。")
            )
        elif inside and Path(file).is_file() and file.suffix != ".ipynb":
            module = rf"\b(import|from) +[\w.]*\b{re.escape(file.stem)}\b"
            told = file.name in public or file.suffix == ".py" and re.search(module, public)
            if told and not any(map(relative.is_relative_to, withheld)):
                yield relative.as_posix()
            else:
                old.lost.append(
                    say(
                        f"{name} seems to be for you alone. To hand it out, add it to files=.",
                        f"{name} 似乎只供教师使用。如果可以发给学生，请把它加入 files=。",
                    )
                )


def source_of_cells(cells: list[dict[str, Any]], files: dict[str, bytes]) -> Source:
    notebook = notebooks.writable(new_notebook(cells))
    return Source(Path(), notebook, notebooks.read_cells(json.dumps(notebook).encode()), files)


def trials_of(old: Foreign, files: dict[str, bytes], limits: Limits) -> list[Trial]:
    """Two runs of the solution and the tests, which come back as the answer to a question."""
    steps = []
    for place in range(len(old.parts) + 1):
        due = ((i, task) for i, task in enumerate(old.tasks) if task.after == place)
        steps += [f"probe.test({i}, {t.tests!r}, {[*variables_read(old, t)]!r})" for i, t in due]
        if place < len(old.parts) and old.parts[place].kind == "code":
            steps.append(f"probe.run({place}, {old.parts[place].text!r})")
    code = [f"import json, statlib.course\nfrom {Probe.__module__} import Probe\ntrials = []"]
    for seed in "ab":
        code += [f"probe = Probe({seed!r})", *steps, "trials.append(probe.trial)"]
    code.append(
        "found = json.dumps(trials)\nstatlib.course.Assignment('').question('found', kind='text')"
    )
    cells = [new_cell("code", step) for step in code]
    try:
        with workers(source_of_cells(cells, files).plan(limits), 1) as pool:
            key = pool.submit(Grader.solve, TEACHER).result()["keys"]["found"]
    except AssignmentError:
        old.lost.append(
            say(
                "The solution or a test did not finish, so nothing was tried. Mend it, or give "
                "more with --timeout or --memory, and import again.",
                "参考解答或测试未能运行结束，所有题目都未经试运行。"
                "请修正，或用 --timeout、--memory 放宽限制，然后重新导入。",
            )
        )
        return []
    trials: list[Trial] = json.loads(key["expected"]["value"])
    for place, error in trials[0]["failures"][:3]:
        number = old.parts[place].number
        old.lost.append(
            say(
                f"Cell {number} of the old notebook fails here. Mend it and import again. {error}",
                f"原笔记本的第 {number} 个单元格运行出错，请修正后重新导入。{error}",
            )
        )
    return trials


def assembled(
    old: Foreign, asked: list[Asked], name: str, files: list[str]
) -> list[dict[str, Any]]:
    used = (getattr(node, "id", "") for part in old.parts for node in nodes(part.text))
    assignment = "assignment_" if "hw" in used else "hw"
    cases = "".join(case for question in asked for case in question.cases)
    imports = [
        f"import {m} as {a}" for m, a in [("numpy", "np"), ("pandas", "pd")] if f"{a}." in cases
    ]
    arguments = json.dumps(name, ensure_ascii=False)
    arguments += f", files={json.dumps(files, ensure_ascii=False)}" if files else ""
    imports += ["from statlib.course import Assignment", ""]
    cells = []
    for place, part in enumerate(old.parts, 1):
        if part.text.strip():
            cell = new_cell("code" if part.kind == "code" else "markdown", part.text)
            cells.append(cell | ({"attachments": part.attachments} if part.attachments else {}))
        if calls := [q.code(assignment) for q in asked if max(q.after, 1) == place]:
            cells.append(new_cell("code", "\n".join(calls)))
    setup = new_cell("code", "\n".join([*imports, f"{assignment} = Assignment({arguments})"]))
    cells.insert(int(cells[0]["cell_type"] == "markdown"), setup)
    return cells


def keep_what_was_shown(source: Source, limits: Limits) -> Iterator[str]:
    """Mark with SHOW the lines that the old handout had, and `release` would refuse or drop."""
    try:
        with workers(source.plan(limits), 1) as pool:
            keys, seen = watched(source, [], pool)
    except AssignmentError as error:
        yield say("release will stop: ", "release 将会中止：") + str(error)
        return
    leaks = leaks_in(source.notebook, keys, seen)
    try:
        refuse_leaking_files(source.files, source.code, keys)
    except AssignmentError:  # as when the data themselves, or some of them, are asked for
        setup = next(i for i, c in enumerate(source.notebook["cells"]) if c["cell_type"] == "code")
        leaks.append(Leak(setup, source.code[0].count("\n") + 1, "data"))
    doubtful = {(leak.cell, leak.line) for leak in leaks if leak.meant_to_hide}
    remarks = {
        (line.cell, line.line): "" for line in Margins(Draft(source.notebook, keys)).left_out
    }
    for (index, line), why in sorted((remarks | {leak[:2]: leak.why for leak in leaks}).items()):
        cell = source.notebook["cells"][index]
        place = say(f"Cell {index + 1}, line {line}: ", f"第 {index + 1} 个单元格第 {line} 行：")
        lines = cell["source"].split("\n")
        if (
            (index, line) in doubtful
            or lines[line - 1].endswith("\\")
            and cell["cell_type"] == "code"
        ):
            yield place + why + say(" release will stop here.", "release 将在此中止。")
            continue
        lines[line - 1] += "  # SHOW" if cell["cell_type"] == "code" else " <!-- SHOW -->"
        cell["source"] = "\n".join(lines)
        if why:
            kept = say(
                " Marked SHOW, since students saw it before.", "原先学生就能看到，已标上 SHOW。"
            )
            yield place + why + kept


def copy_beside(out: Path, files: dict[str, bytes]) -> None:
    targets = {out.parent / name: content for name, content in files.items()}
    for target, content in targets.items():
        if target.exists() and target.read_bytes() != content:
            raise ValueError(
                say(
                    f"{target} differs from the assignment's file of that name. "
                    "Import into another folder.",
                    f"{target} 与作业中的同名文件内容不同，请导入到别的文件夹。",
                )
            )
    for target in (target for target in targets if not target.exists()):
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(targets[target])


def convert(
    path: Path, notebook: dict[str, Any], out: Path, limits: Limits, tell: Callable[[str], None]
) -> None:
    refuse_existing(out)
    tool, old = read_foreign(path, notebook)
    names = list(dict.fromkeys(files_for_students(old, path.parent)))
    files = data_files(path, names)
    questions = Questions(old, trials_of(old, files, limits))
    asked = [question for question in questions.asked.values() if question.points]
    source = source_of_cells(assembled(old, asked, out.stem, names), files)
    shown = list(keep_what_was_shown(source, limits))
    copy_beside(out, files)
    write_new(out, source.notebook)
    points, by_hand = sum(q.points for q in asked), sum(q.by_hand for q in asked)
    size = about_questions(len(asked), by_hand, points)
    tell(
        say(
            f"From {tool}: {size}. All tests are gone: answers are compared with your solution.",
            f"已从 {tool} 导入 {size}。所有测试均已删去，改为与参考解答比较。",
        )
    )
    sections = {
        say("Files to be handed out:", "将随作业发放的文件："): names,
        say("Not carried:", "未能导入的内容："): old.lost + questions.notes,
        say("To look at in the new notebook:", "新笔记本中需要查看的地方："): shown,
    }
    for heading, lines in sections.items():
        if lines:
            tell("\n  ".join([heading, *lines]))
