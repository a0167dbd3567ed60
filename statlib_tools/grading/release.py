"""`statlib release`: prove that the solution runs for everyone, then write the students' copies."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from tqdm import tqdm

from statlib.course import AssignmentError
from statlib.course.answers.records import MANUAL, Key, Solution
from statlib.course.handout.copies import copy_for_marks
from statlib.course.handout.data_leaks import refuse_leaking_files
from statlib.course.handout.digits import is_round, secret_numbers
from statlib.course.handout.draft import Draft
from statlib.course.handout.leaks import refuse_leaks
from statlib.course.handout.margins import Margins
from statlib.course.handout.script import script_of
from statlib.course.handout.sightings import Sighting
from statlib.course.notebook.cells import new_cell
from statlib.course.notebook.markers import check_markers
from statlib.course.solution.recorder import TEACHER
from statlib.text import language, say
from statlib_tools.grading import advice
from statlib_tools.grading.handout_folder import INSTRUCTIONS, replace_handout
from statlib_tools.grading.intake.roster import Roster
from statlib_tools.grading.marks.store import file_name
from statlib_tools.grading.mixups import check_handout_folder
from statlib_tools.grading.runner.grader import Grader
from statlib_tools.grading.runner.pool import Workers, workers
from statlib_tools.grading.sandbox.limits import Limits
from statlib_tools.grading.source import Source
from statlib_tools.grading.wording import about_questions
from statlib_tools.packing import wheel_name, wheel_of

TRIAL_IDS = [f"trial-{number}" for number in range(1, 21)]  # for when there is no roster


def solutions_for(students: list[str], pool: Workers) -> dict[str, Solution]:
    """Run the solution for each student, and raise one error that names all who fail."""
    solved, faults = {}, {}
    finished = pool.each(Grader.solve, ((student, student) for student in students))
    for student, future in tqdm(finished, total=len(students), unit="", disable=None, leave=False):
        try:
            solved[student] = future.result()
        except AssignmentError as error:
            faults[student] = str(error)
    if len(faults) == len(students):
        raise AssignmentError(faults[students[0]])
    if faults:
        names = [student for student in students if student in faults]
        listed = ", ".join(names[:10]) + (", …" if len(names) > 10 else "")
        raise AssignmentError(
            say(
                f"The solution fails for {len(names)} of {len(students)} variants ({listed}).\n",
                f"参考解答在 {len(students)} 组数据中的 {len(names)} 组上出错（{listed}）。\n",
            )
            + faults[names[0]]
        )
    return {student: solved[student] for student in students}


def shape(solution: Solution) -> list[tuple[str, float]]:
    return [(name, key["points"]) for name, key in solution["keys"].items()]


def watched(
    source: Source, runs: Iterable[Solution], pool: Workers
) -> tuple[dict[str, Key], list[Sighting]]:
    """The teacher's own keys, and where the code that students get comes upon an answer.

    With variants it must do so twice, or it may be chance. So may any match of a round answer,
    and the other `runs` that are watched are therefore those with the fewest.
    """
    watch = partial(Grader.audit, script=script_of(source.notebook, source.files))
    own = pool.submit(watch, TEACHER).result()  # any digits were copied from this run
    others = sorted(runs, key=round_answers)[:2] if own["solution"]["variants"] else []
    times = Counter(Sighting(*seen) for seen in own["sightings"])
    for run in others:
        again = pool.submit(watch, run["student"]).result()
        times.update(Sighting(*seen) for seen in again["sightings"])
        if not times:  # the last run alone could see nothing twice
            break
    return own["solution"]["keys"], [seen for seen, n in times.items() if n > bool(others)]


def round_answers(run: Solution) -> int:
    return sum(is_round(n) for key in run["keys"].values() for n in secret_numbers(key))


def audit(source: Source, runs: Iterable[Solution], pool: Workers) -> None:
    """Refuse an assignment whose handout would give something away."""
    keys, seen = watched(source, runs, pool)
    refuse_leaking_files(source.files, source.code, keys)  # first, as it can name the column
    refuse_leaks(source.notebook, keys, seen)


def instructions(wheel: str, files: list[str], student: str | None) -> str:
    beside = ", ".join(f"`{name}`" for name in files[:10])
    name = (
        f"`{file_name(student)}.ipynb`" if student else say("`<your id>.ipynb`", "`<学号>.ipynb`")
    )
    return say(
        "**Before you start.** This notebook needs Python 3.11 or later and the course's "
        "`statlib`, which your teacher hands out as a file. "
        f"Put `{wheel}` beside the notebook, run "
        f"`%pip install ./{wheel}` once in a new cell, and restart the kernel. "
        "(The `statlib` on PyPI is another project.)"
        + (f" Keep {beside} beside the notebook too." if files else "")
        + "\n\n**Before you hand in,** restart the kernel and run all cells: that is how "
        f"it will be graded. Save it as {name}.",
        "**开始之前。** 本笔记本需要 Python 3.11 及以上版本和本课程的 `statlib`，"
        "安装文件由教师发放。"
        f"把 `{wheel}` 放在笔记本旁边，"
        f"在新单元格中运行一次 `%pip install ./{wheel}`，然后重启内核。"
        "（PyPI 上的 `statlib` 是另一个项目。）"
        + (f"{beside} 也要放在笔记本旁边。" if files else "")
        + f"\n\n**提交之前，** 请重启内核并运行全部单元格，批改时也是这样运行的。"
        f"文件请保存为 {name}。",
    )


def rehearse(
    source: Source,
    students: list[str],
    limits: Limits,
    jobs: int,
    tell: Callable[[str], None],
    for_handout: bool = False,
) -> dict[str, Solution]:
    """The solution for each student, or for trial ids; just one, if there are no variants."""
    students = students or TRIAL_IDS
    with workers(source.plan(limits), jobs) as pool:
        try:
            first, _ = pool.submit(Grader.check, students[0]).result()
        except AssignmentError:
            if "variants" in "".join(source.code):
                solutions_for(students[:20], pool)  # to say if it is only with some numbers
            raise
        chance = pool.submit(Grader.pose, students[0]).result()["chance"]
        runs = solutions_for(students, pool) if first["variants"] else {students[0]: first}
        if for_handout:
            audit(source, runs.values(), pool)
    if any(shape(run) != shape(first) for run in runs.values()):
        raise AssignmentError(
            say(
                "The questions or their points differ between students.",
                "不同学生的题目或分值不一致。",
            )
        )
    solutions = list(runs.values())
    warnings = advice.warnings(source, solutions, limits)
    for warning in warnings + advice.about_draws(source, solutions, chance):
        tell(say("Note: ", "注意：") + warning)
    keys = first["keys"].values()
    points, by_hand = sum(k["points"] for k in keys), sum(k["kind"] in MANUAL for k in keys)
    size = about_questions(len(keys), by_hand, points)
    tell(say(f"The solution runs: {size}.", f"参考解答运行正常：共 {size}。"))
    return runs


def write_handout(
    source: Source,
    out: Path,
    roster: Roster,
    limits: Limits,
    jobs: int,
    tell: Callable[[str], None],
) -> list[Path]:
    """Write the copies, the data files and the wheel, and return the copies' paths."""
    check_handout_folder(out, source.path)
    check_markers(source.notebook)
    students = [person.student for person in roster.people]
    solutions = rehearse(source, students, limits, jobs, tell, for_handout=True)
    wheel = wheel_name()
    copies = {}
    recipients: list[str | None] = [*students] or [None]
    for student in recipients:
        own = [solutions[student]] if student in solutions else list(solutions.values())
        copy = copy_for_marks(source.notebook, own, student, language())
        note = new_cell("markdown", instructions(wheel, list(source.files), student))
        titled = copy["cells"][0]["cell_type"] == "markdown"
        copy["cells"].insert(int(titled), note | {"id": INSTRUCTIONS})
        copies[f"{file_name(student or own[0]['name'])}.ipynb"] = copy
    keys = own[0]["keys"]
    margins = Margins(Draft(source.notebook, keys))
    variety = advice.variety(list(solutions.values()))
    for line in variety + advice.left_out(margins) + advice.comments(source, margins):
        tell(line)
    notes = advice.unexplained(source, keys) + advice.dropped_hints(source, keys)
    for line in advice.pictures(source, margins) + notes:
        tell(say("Note: ", "注意：") + line)
    files = source.files | {wheel: wheel_of("library")}
    if stale := replace_handout(out, own[0]["name"], copies, files):
        names = ", ".join(path.name for path in stale[:10]) + (", …" if stale[10:] else "")
        tell(
            say(
                f"Deleted what an earlier release had left: {names}",
                f"已删除上次发布留下的文件：{names}",
            )
        )
    return [out / name for name in copies]
