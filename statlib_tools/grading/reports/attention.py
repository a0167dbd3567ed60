"""What the teacher is asked to look at, in the terminal and at the top of the report."""

from statlib.text import say
from statlib_tools.grading.marks.gradebook import Gradebook
from statlib_tools.grading.reports import sheets


def notices(book: Gradebook) -> list[tuple[str, str]]:
    """Everything that needs the teacher's eye, the gravest first: whom, and what."""
    rows = sorted(
        book.rows.values(), key=lambda r: (r.status in ("graded", "pending"), not r.result)
    )
    found = [(row.student, notice) for row in rows for notice in row.notices()]
    others = [
        (
            sorted(path.name for path in book.store.folder.glob("*-edited-*")),
            say(
                "Your edited copy. Marks typed there are not counted: use statlib mark.",
                "这是你改动过的副本。其中填写的分数不会计入成绩，请使用 statlib mark 评分。",
            ),
        ),
        (book.course.strays, say("Not a notebook; left out.", "不是笔记本，未处理。")),
        (
            book.course.removed,
            say("No longer among the submissions.", "已不在提交的文件中。"),
        ),
        (
            book.unplaced,
            say(
                "Your marks for this student are kept, but there is no submission now.",
                "你给这名学生的分数仍保留，但现在没有对应的提交。",
            ),
        ),
    ]
    found += [(name, notice) for names, notice in others for name in names]
    return found + (sheets.notices(book.course.sheet, book) if book.course.sheet else [])
