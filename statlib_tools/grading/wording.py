"""The words that several commands share, for the teacher and for the student."""

from collections.abc import Sequence

from statlib.course.notebook.repair import plain_punctuation
from statlib.text import say
from statlib_tools.grading.messages import Cell, CellError, ComputedMark
from statlib_tools.grading.sandbox.limits import LANDLOCK, MB, NAMESPACES, Limits


def about_questions(count: int, by_hand: int, points: float) -> str:
    return say(
        f"{count} question{'s' * (count != 1)} ({by_hand} for you to mark), "
        f"{points:g} point{'s' * (points != 1)}",
        f"{count} 道题（其中 {by_hand} 道由你评分），满分 {points:g} 分",
    )


def about_level(level: str) -> str:
    if level == NAMESPACES:
        return say(
            "Confined (namespaces): no files outside, no network, no other processes.",
            "已隔离（namespaces）：不能读写外部文件，不能联网，看不到其他进程。",
        )
    if level == LANDLOCK:
        return say(
            "Confined (landlock): no reading or writing outside, no network.",
            "已隔离（landlock）：不能读写外部文件，不能联网。",
        )
    return say(
        "UNCONFINED: students' code can read and change your files, the solution too, "
        "and use the network.",
        "未隔离（unconfined）：学生代码可以读写你的文件（包括参考解答），也可以联网。",
    )


def about_problem(kind: str, detail: str) -> str:
    """Why a submission was not run."""
    match kind:
        case "unreadable":
            return say(f"Unreadable: {detail}.", f"无法读取文件：{detail}。")
        case "no-notebook":
            return say("No notebook (.ipynb) was handed in.", "提交的文件中没有笔记本（.ipynb）。")
        case "other-assignment" if detail == "?":
            return say(
                "Wrong assignment: the notebook has none of the questions.",
                "作业不符：笔记本里没有本次作业的任何题目。",
            )
        case "other-assignment":
            return say(
                f"Wrong assignment: the notebook is for “{detail}”.",
                f"作业不符：这是“{detail}”的笔记本。",
            )
        case "solution":
            return say(
                f"The solution fails with this student's numbers. {detail}",
                f"参考解答在这名学生的数据上出错。{detail}",
            )
    return say(f"Grading failed; run it again. {detail}", f"批改失败，请重新运行。{detail}")


def about_error(error: CellError, limits: Limits) -> str:
    """Why a statement failed."""
    if "stopped" not in error:
        line = say(f"line {error['line']}: ", f"第 {error['line']} 行：") if "line" in error else ""
        text = f"{line}{error.get('type', '')}: {error.get('text', '')}".removesuffix(": ")
        if error.get("lacking") == "network":
            return text + say(" (there is no network during grading)", "（批改时不能联网）")
        return text + {
            "EOFError": say(
                " (nobody is there to answer input() during grading)",
                "（批改时没有人响应 input()）",
            ),
            "MemoryError": say(
                f" (the memory limit is {limits.memory // MB} MB)",
                f"（内存上限为 {limits.memory // MB} MB）",
            ),
        }.get(error.get("type", ""), "")
    seconds, memory, disk = limits.seconds, limits.memory // MB, limits.disk // MB
    return {
        "time": say(
            f"timed out: it was stopped at the time limit of {seconds:g} s",
            f"运行超时：达到 {seconds:g} 秒的时间上限后被中止",
        ),
        "memory": say(
            f"stopped at the memory limit of {memory} MB", f"超过 {memory} MB 的内存上限，已中止"
        ),
        "disk": say(
            f"stopped at the disk limit of {disk} MB", f"超过 {disk} MB 的磁盘上限，已中止"
        ),
        "tasks": say(
            f"stopped for starting more than {limits.tasks} processes or threads",
            f"启动的进程或线程超过 {limits.tasks} 个，已中止",
        ),
        "files": say("stopped for opening too many files at once", "同时打开的文件过多，已中止"),
        "output": say("stopped for sending too much output", "输出过多，已中止"),
    }.get(error["stopped"], say("Python crashed or was made to exit", "Python 崩溃或被强制退出"))


def about_repairs(cells: Sequence[Cell]) -> str:
    """Which cells had their punctuation repaired; empty if none had."""
    code = (cell["source"] for cell in cells if cell["cell_type"] == "code")
    found = [
        str(number) for number, typed in enumerate(code, 1) if plain_punctuation(typed) != typed
    ]
    if not found:
        return ""
    return say(
        f"Full-width or typographic characters in code cell{'s' * (len(found) > 1)} "
        f"{', '.join(found)} were read as plain ones, at no cost; Python itself refuses them.",
        f"第 {'、'.join(found)} 个代码单元格中的全角标点等字符已按半角处理，不扣分；"
        "Python 本身不接受这些字符，写代码时请用英文输入法。",
    )


def about_mark(mark: ComputedMark) -> str:
    return mark.get("message") or {
        "not-run": say(
            "The notebook ran out of time before this question; the teacher will mark it.",
            "笔记本在运行到本题之前已用完时间，本题由教师评分。",
        ),
        "not-followed": say(
            "This answer builds on your own function, which has a fault; the teacher will mark it.",
            "本题用到了你前面写的函数，而该函数有误，因此由教师评分。",
        ),
        "too-hard": say(
            "This answer took too long to compare; the teacher will mark it.",
            "比较这个答案耗时过长，本题由教师评分。",
        ),
    }.get(mark.get("mistake") or "", "")


def about_status(status: str) -> str:
    return {
        "graded": say("graded", "已批改"),
        "pending": say("pending", "待评分"),
        "draft": say("draft", "草稿"),
        "excused": say("excused", "免交"),
        "missing": say("missing", "未提交"),
        "unknown": say("not on the roster", "不在名单中"),
        "unreadable": say("unreadable", "无法读取"),
        "no-notebook": say("no notebook", "没有笔记本"),
        "other-assignment": say("wrong assignment", "作业不符"),
    }.get(status, say("not graded", "未能批改"))
