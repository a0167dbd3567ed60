"""Write the files of a graded folder from its marks."""

from statlib._base.files import write_whole
from statlib.text import speaking
from statlib_tools.grading.marks.gradebook import Gradebook
from statlib_tools.grading.marks.rows import Row
from statlib_tools.grading.reports import pages, sheets

WRITTEN = ("grades.csv", "grades.xlsx", "report.html", "feedback", "state", "teacher-marks.json")


def write_feedback(book: Gradebook, row: Row) -> None:
    if row.result:
        with speaking(row.result.language):
            page = pages.feedback(row, book.store.result(row.student), book.out_of)
        write_whole(book.store.feedback_file(row.student), page.encode(errors="replace"))


def write_summaries(book: Gradebook) -> None:
    sheets.write_grades(book)
    if book.course.sheet:
        sheets.fill_in(book.course.sheet, book)
    write_whole(book.store.folder / "report.html", pages.report(book).encode(errors="replace"))


def write_everything(book: Gradebook) -> None:
    for row in book.rows.values():
        write_feedback(book, row)
    write_summaries(book)
