"""What a teacher is told of an assignment that can be released."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Mapping

from statlib.course.answers.records import MANUAL, Key, Solution
from statlib.course.handout.margins import Margins
from statlib.course.handout.markup import ANY_PICTURE
from statlib.course.handout.passages import Passage, docstrings, passages, starter_passages
from statlib.course.handout.starter import typed_hints
from statlib.course.marking.tolerance import as_written
from statlib.course.notebook.cells import calls, question_calls
from statlib.course.notebook.dataflow import names_read
from statlib.course.notebook.markers import hidden_names
from statlib.course.notebook.steps import steps_of
from statlib.text import say
from statlib_tools.grading.sandbox.limits import Limits
from statlib_tools.grading.source import Source

PICTURE_FILE = re.compile(r"\.(png|jpe?g|gif|svg|webp|bmp|tiff?|pdf)$", re.I)


def warnings(source: Source, runs: list[Solution], limits: Limits) -> list[str]:
    keys = [run["keys"] for run in runs]
    notes = Counter((name, note) for k in keys for name in k for note in k[name]["notes"])
    found = [
        f"{name}: {note}" + (f" ({count}/{len(runs)})" if count < len(runs) else "")
        for (name, note), count in notes.items()
    ]
    if source.is_public:
        found.append(public_warning())
    if opened := ", ".join(name for name, key in keys[0].items() if key["practice"]):
        found.append(
            say(
                f"{opened}: with practice=True, students can check the answer, and extract it.",
                f"{opened}：设置了 practice=True，学生可以当场核对答案，也能从副本中取出答案。",
            )
        )
    expected = {json.dumps([key["expected"] for key in k.values()]) for k in keys}
    simulates = any(key["se"] for key in keys[0].values())  # its target is everyone's
    if len(runs) > 1 and len(expected) == 1 and not simulates:
        found.append(
            say(
                'variants=True, but everyone has the same answers. Draw data from hw.rng("name").',
                '设置了 variants=True，但所有人的答案都相同。请用 hw.rng("名称") 生成数据。',
            )
        )
    if (slowest := max(max(run["seconds"]) for run in runs)) > limits.seconds / 3:
        found.append(
            say(
                f"One cell takes {slowest:.0f} s. Grade with --timeout {5 * slowest:.0f} or more.",
                f"有一个单元格要运行 {slowest:.0f} 秒，"
                f"批改时请设置 --timeout {5 * slowest:.0f} 或更大。",
            )
        )
    return found


def unexplained(source: Source, keys: Mapping[str, Key]) -> list[str]:
    """The given code may use a variable of the solution only if students are told to set it."""
    lines = [line for line in passages(source.notebook) if line.kind != "code"]
    lines += starter_passages(source.notebook)
    told = {*keys, *re.findall(r"\w+", " ".join(line.text for line in lines), re.A)}
    given = [names_read(s.node) for s in steps_of(source.code) if s.public and not s.asks]
    names = ", ".join(sorted((hidden_names(source.code) - told) & set().union(*given)))
    advice = say(
        f"The code that students get uses {names}, which only your solution sets and no prompt "
        "names. Hide that code too, or it will fail for them.",
        f"发给学生的代码用到了 {names}，但只有解答里给它赋值，题目中也没有提到。"
        "请把这些代码一并隐藏，否则学生运行时会出错。",
    )
    return [advice] if names else []


def dropped_hints(source: Source, keys: Mapping[str, Key]) -> list[str]:
    asked = [(name, call) for cell in source.code for name, call in question_calls(cell)]
    closed = {name: len(key["hints"]) for name, key in keys.items() if not key["practice"]}
    names = ", ".join(name for name, call in asked if len(typed_hints(call)) < closed.get(name, 0))
    advice = say(
        f"{names}: a hint that is computed may hold the answer, and is left out of the copies.",
        f"{names}：由代码算出的提示可能含有答案，没有写入学生的副本。",
    )
    return [advice] if names else []


def variety(runs: list[Solution]) -> list[str]:
    """How many different answers each question has. A function is the same for everyone."""
    counts = defaultdict(list)
    for name, key in runs[0]["keys"].items():
        if key["kind"] not in MANUAL:
            own = [run["keys"][name] for run in (runs[:1] if key["kind"] == "function" else runs)]
            counts[len({as_written(k, k["expected"]) for k in own})].append(name)
    if not (counts and runs[0]["variants"]):
        same = say("Every question has one answer for the whole class.", "每道题全班的答案都相同。")
        return [same] if counts else []
    heading = say(
        f"Different answers among {len(runs)} variants:", f"{len(runs)} 组数据中不同答案的个数："
    )
    return [heading, *(f"{n:>6}  {', '.join(counts[n])}" for n in sorted(counts))]


def about_draws(source: Source, runs: list[Solution], chance: list[str]) -> list[str]:
    """Warnings of random numbers that a student may not get as we do."""
    found = []
    if any(call.args for cell in source.code for call in calls(cell, "seed")):
        found.append(
            say(
                "The notebook sets a global seed. One more draw, or a cell run twice, changes "
                'every number after it. Draw from hw.rng("name") instead.',
                "笔记本设置了全局随机种子。多抽样一次，或把某个单元格多运行一遍，"
                '之后的随机数就都变了。请改用 hw.rng("名称")。',
            )
        )
    if names := ", ".join(chance):
        found.append(
            say(
                f"{names}: the answer depends on your seed and the order of the draws, so other "
                "answers will be left for you to mark. Give a simulation its se=.",
                f"{names}：答案取决于随机种子和抽样顺序，不一致的答案将留给你评分。"
                "模拟题请给出 se=。",
            )
        )
    if methods := ", ".join(sorted({method for run in runs for method in run["unsteady"]})):
        found.append(
            say(
                f"{methods}: these draws can differ between computers, and wrong answers from "
                "such a computer will be left for you to mark. Before the assignment is out, give "
                'multivariate_normal method="cholesky", and count (rng.random(n) < p).sum().',
                f"{methods}：这类随机数在不同电脑上可能不同，届时不一致的答案将留给你评分。"
                '作业发出之前，可给 multivariate_normal 加上 method="cholesky"，'
                "二项计数改用 (rng.random(n) < p).sum()。",
            )
        )
    return found


def left_out(margins: Margins) -> list[str]:
    """Every line of the margins that the copies lack, and how to keep it."""
    lines = [*map(_quoted, sorted(margins.left_out))]
    advice = say(
        "Left out of the copies, because it may give an answer away. If students need "
        "it, end it with # SHOW (in Markdown, <!-- SHOW -->) and release again:",
        "以下内容可能泄露答案，没有写入学生的副本。如果学生需要看到，请在末尾加上 # SHOW"
        "（Markdown 中用 <!-- SHOW -->），然后重新发布：",
    )
    return [advice, *lines] if lines else []


def comments(source: Source, margins: Margins) -> list[str]:
    """Those that the copies have, but for any marked SHOW. Only the teacher can judge them."""
    starters = [p for p in starter_passages(source.notebook) if p.kind == "comment" and p.text]
    gone = {line[:2] for line in margins.left_out}
    texts = [*margins.comments, *starters, *docstrings(source.notebook)]
    kept = sorted({line[:2]: line for line in texts if line[:2] not in gone}.values())
    rows = [margins.sources[p.cell].split("\n")[p.line - 1].strip() for p in kept]  # with the code
    lines = [_quoted(line._replace(text=row)) for line, row in zip(kept, rows, strict=True)]
    advice = say(
        "Students will read these comments. See that none of them gives an answer away:",
        "学生会看到以下注释，请确认其中没有透露答案：",
    )
    return [advice, *lines] if lines else []


def _quoted(passage: Passage) -> str:
    cell, line, _, text = passage
    return (
        say(f"  Cell {cell + 1}, line {line}: ", f"  第 {cell + 1} 个单元格第 {line} 行：") + text
    )


def pictures(source: Source, margins: Margins) -> list[str]:
    """Where the copies have a picture, which only the teacher can read."""
    kept = {*passages(source.notebook)} - margins.left_out
    cells = sorted({line.cell + 1 for line in kept if ANY_PICTURE.search(line.text)})
    places = [say(f"cell {cell}", f"第 {cell} 个单元格") for cell in cells]
    places += [name for name in source.files if PICTURE_FILE.search(name)]
    advice = say(
        f"Pictures are not checked. See that none of these shows an answer: {', '.join(places)}.",
        f"图片的内容无法自动检查，请确认以下图片中没有答案：{'、'.join(places)}。",
    )
    return [advice] if places else []


def public_warning() -> str:
    return say(
        "The solutions to the book's exercises are public. Change the questions if marks matter.",
        "本书习题的解答是公开的。如果要计入成绩，请修改题目。",
    )
