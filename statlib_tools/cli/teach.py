"""The teacher's commands. Each imports what it needs, so that `statlib --help` is instant."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from statlib._base.files import write_whole
from statlib.text import language as current_language
from statlib.text import say, speaking
from statlib_tools.cli.options import (
    FILE,
    FOLDER,
    language_option,
    language_was_chosen,
    plain_errors,
)
from statlib_tools.grading.sandbox.limits import CONFINED, MB, UNCONFINED, Limits

if TYPE_CHECKING:
    from statlib_tools.grading.marks.gradebook import Gradebook
    from statlib_tools.grading.source import Source

GRADED = click.Path(exists=True, file_okay=False, path_type=Path)
POSITIVE = click.FloatRange(0, 10**6, min_open=True)
MOST_NOTICES = 20

source_argument = click.argument("source", type=FILE)
roster_option = click.option("--roster", type=FILE, help="CSV or Excel file with a student column.")
jobs_option = click.option(
    "--jobs", type=click.IntRange(1, 512), help="Notebooks to run at once.  [default: all cores]"
)
unconfined_option = click.option(
    "--unconfined",
    is_flag=True,
    help="Run students' code with access to your files and the network.",
)


def limit_options(command: Callable) -> Callable:
    timeout = click.option(
        "--timeout",
        type=POSITIVE,
        default=Limits.seconds,
        show_default=True,
        help="Seconds per cell.",
    )
    memory = click.option(
        "--memory",
        type=click.IntRange(64),
        default=Limits.memory // MB,
        show_default=True,
        help="MB per notebook.",
    )
    return timeout(memory(command))


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def working_on(path: Path, language: str) -> Iterator["Source"]:
    """The teacher's notebook, with messages in its language unless another is asked for."""
    from statlib_tools.grading.source import read_source

    with plain_errors():
        source = read_source(path)
    with speaking(language if language_was_chosen() else source.language), plain_errors():
        yield source


@contextmanager
def graded_in(folder: Path) -> Iterator[None]:
    from statlib_tools.grading.marks.store import Store

    with plain_errors():
        course = Store(folder).course()
    with speaking(course.language if course else current_language()), plain_errors():
        yield


def tell(text: str) -> None:
    """Print a line. File names are students' text, and must not be able to steer a terminal."""
    from tqdm import tqdm

    text = "".join(c if c.isprintable() or c == "\n" else " " for c in text)
    encoding = sys.stdout.encoding or "utf-8"
    with tqdm.external_write_mode():
        click.echo(text.encode(encoding, "backslashreplace").decode(encoding))


@click.command()
@click.argument("notebook", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--from", "chapter", metavar="CHAPTER", help="Start from a chapter's exercises.")
@language_option
def new(notebook: Path, chapter: str | None, language: str) -> None:
    """Start an assignment from a template, or from the book's exercises."""
    from statlib_tools.grading.new import start
    from statlib_tools.grading.release import public_warning

    path = notebook if notebook.suffix == ".ipynb" else notebook.with_name(f"{notebook.name}.ipynb")
    with plain_errors():
        start(path, chapter)
        if chapter:
            tell(public_warning())
        tell(
            say(
                f"Wrote {path}. Edit it, then: statlib release {path} --out handout",
                f"已写入 {path}。修改完毕后运行：statlib release {path} --out handout",
            )
        )


@click.command()
@source_argument
@click.option("--out", type=FOLDER, required=True, help="Folder for the students' copies.")
@roster_option
@language_option
@jobs_option
@limit_options
def release(
    source: Path,
    out: Path,
    roster: Path | None,
    language: str,
    jobs: int | None,
    timeout: float,
    memory: int,
) -> None:
    """Check an assignment, and write the students' copies without the solution."""
    from statlib_tools.grading.intake.roster import Roster, read_roster
    from statlib_tools.grading.release import write_handout

    with working_on(source, language) as assignment:
        people, limits = read_roster(roster) if roster else Roster(), Limits(timeout, memory * MB)
        copies = write_handout(assignment, out, people, limits, jobs or cores(), tell)
        what = copies[0].name + (f" … {copies[-1].name} ({len(copies)})" if copies[1:] else "")
        tell(
            say(
                f"Wrote {what} to {out}, with the statlib wheel and any data files.",
                f"已把 {what} 写入 {out}，其中的 statlib 安装文件和数据文件请一并发放。",
            )
        )


@click.command()
@source_argument
@click.argument("submissions", type=click.Path(exists=True, path_type=Path))
@click.option("--out", type=FOLDER, required=True, help="Folder for grades, feedback and report.")
@roster_option
@click.option("--sheet", type=FILE, help="The platform's exported grade sheet, to be filled in.")
@click.option("--column", help="The sheet's column for this assignment.")
@click.option("--out-of", type=POSITIVE, help="Scale the totals in the sheet to this maximum.")
@click.option(
    "--due",
    type=click.DateTime(["%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M:%S"]),
    metavar="'YYYY-MM-DD HH:MM'",
    help="Show later submissions as late.",
)
@jobs_option
@limit_options
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
@click.option("--again", is_flag=True, help="Run unchanged submissions too.")
@unconfined_option
@language_option
def grade(
    source: Path,
    submissions: Path,
    out: Path,
    jobs: int | None,
    timeout: float,
    memory: int,
    unconfined: bool,
    language: str,
    **others: Any,
) -> None:
    """Grade a folder, a zip or one notebook; write grades, feedback and a report."""
    from statlib_tools.grading.grade import Batch, Options
    from statlib_tools.grading.sandbox.processes import CannotConfine
    from statlib_tools.grading.wording import about_refusal

    levels = [UNCONFINED] if unconfined else CONFINED
    options = Options(levels, Limits(timeout, memory * MB), jobs or cores(), **others)
    with working_on(source, language) as assignment:
        try:
            summarise(Batch(assignment, submissions, out, options).run(tell))
        except CannotConfine as why:
            raise click.ClickException(about_refusal(str(why))) from None
        except KeyboardInterrupt:
            tell(
                say(
                    "Stopped. The same command will carry on from here.",
                    "已中止。再次运行同一命令即可继续。",
                )
            )
            raise SystemExit(130) from None


def summarise(book: "Gradebook") -> None:
    from statlib_tools.grading.reports import attention

    notices, out = attention.notices(book), book.store.folder
    for who, notice in notices[:MOST_NOTICES]:
        tell(f"  {who}: {notice}")
    if (more := len(notices) - MOST_NOTICES) > 0:
        tell(say(f"  … and {more} more in the report.", f"  ……另有 {more} 条，见报告。"))
    done = sum(row.total is not None for row in book.rows.values())
    tell(
        say(
            f"{done} of {len(book.rows)} students have a total. See {out / 'report.html'}",
            f"{len(book.rows)} 名学生中 {done} 名已有总分。详见 {out / 'report.html'}",
        )
    )
    if waiting := sum(len(book.pending(question)) for question in book.questions):
        tell(
            say(
                f"{waiting} answers are for you to mark: statlib mark {out}",
                f"还有 {waiting} 个答案需要你评分：statlib mark {out}",
            )
        )


@click.command()
@click.argument("folder", type=GRADED)
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="[default: any free port]")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def mark(folder: Path, port: int, no_browser: bool) -> None:
    """Mark written answers and figures, or change any mark, in your browser."""
    import webbrowser

    from statlib_tools.grading.reports.folder import write_summaries
    from statlib_tools.grading.reports.marking_server import MarkingServer

    with graded_in(folder), MarkingServer(folder, port) as server:
        tell(say(f"Mark at {server.url}\nCtrl-C stops.", f"请打开 {server.url}\n按 Ctrl-C 结束。"))
        if not no_browser:
            webbrowser.open(server.url)
        try:
            server.serve_forever()
        except KeyboardInterrupt:
            with server.lock:
                write_summaries(server.current())
                summarise(server.book)


@click.command()
@click.argument("folder", type=GRADED)
@click.argument("student")
@click.argument("question")
@click.argument("points", type=float, required=False)
@click.option("--comment", default="", help="Shown in the student's feedback.")
@click.option("--withdraw", is_flag=True, help="Go back to the computed mark.")
def override(
    folder: Path, student: str, question: str, points: float | None, comment: str, withdraw: bool
) -> None:
    """Set one student's mark for one question. Regrading keeps it."""
    from statlib_tools.grading.marks.gradebook import Gradebook
    from statlib_tools.grading.marks.store import Store
    from statlib_tools.grading.reports.folder import write_feedback, write_summaries
    from statlib_tools.grading.reports.sheets import number

    if withdraw == (points is not None):
        raise click.UsageError("Give either POINTS or --withdraw.")
    with graded_in(folder):
        book = Gradebook(Store(folder))
        row = book.find(student)
        book.set_mark(row, question, points, comment)
        write_feedback(book, row)
        write_summaries(book)
        given, total = number(row.points(question)) or "–", number(row.total) or "–"
        tell(f"{row.student}: {question} {given}, {say('total', '总分')} {total}")


@click.command()
@source_argument
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), default="autograder.zip")
@click.option("--install", multiple=True, metavar="PACKAGE", help="A library that students use.")
@limit_options
@click.option("--unconfined", is_flag=True, help="Run unconfined if the container cannot confine.")
@language_option
def gradescope(
    source: Path,
    out: Path,
    install: list[str],
    timeout: float,
    memory: int,
    unconfined: bool,
    language: str,
) -> None:
    """Write a Gradescope autograder. It holds the solution, so it is not for students."""
    from statlib_tools.grading.gradescope import autograder
    from statlib_tools.grading.release import rehearse

    with working_on(source, language) as assignment:
        limits = Limits(timeout, memory * MB)
        rehearse(assignment, [], limits, cores(), tell)
        write_whole(out, autograder(assignment, limits, unconfined, install))
        tell(say(f"Wrote {out}.", f"已写入 {out}。"))


COMMANDS: list[click.Command] = [new, release, grade, mark, override, gradescope]
