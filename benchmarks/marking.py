"""Time the marking page and the writing of reports, for classes of any size.

    python benchmarks/marking.py 120 1200

Each simulated student has a copy of one stored result: ten questions, with a figure, a written
answer and a held answer. The teacher has already given two marks to each.
"""

import json
import random
import shutil
import statistics
import string
import sys
import tempfile
import threading
import time
from dataclasses import replace
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from timing import measure, print_table

from statlib_tools.grading.intake.roster import Person
from statlib_tools.grading.marks.decisions import Teacher, Typed
from statlib_tools.grading.marks.gradebook import Gradebook
from statlib_tools.grading.marks.store import Store
from statlib_tools.grading.reports.folder import write_files
from statlib_tools.grading.reports.marking_server import MarkingServer

SAMPLE = Store(Path(__file__).parents[1] / "tests" / "released" / "format-1" / "graded")
SAVES, PAUSE = 20, 0.3  # seconds between two marks: a very quick teacher
HEADING = ["Students", "CPU ms: all files", "Files after a mark", "Question page", "Held page"]
HEADING += ["Save", "Settle all held", "Wall ms: median save", "slowest"]


def typed(book: Gradebook, student: str, question: str) -> Typed:
    row = book.rows[student]
    return Typed(student, question, 1, "", row.computed(question)["answer"], row.version(question))


def simulated(folder: Path, size: int) -> Gradebook:
    store, course, result = Store(folder), SAMPLE.course(), SAMPLE.result("0043")
    assert course
    people = [Person(f"{number:04}") for number in range(size)]
    store.save_course(replace(course, roster=people, sheet=None))
    result.marks["z"] |= {"points": None, "status": "pending", "mistake": "near-miss"}
    letters = random.Random(0)
    for person in people:
        written = "".join(letters.choices(string.ascii_lowercase + " " * 6, k=300))
        result.marks["why"]["shown"] = result.cells[-1]["source"] = written
        store.save_result(replace(result, student=person.student, person=person))
    book = Gradebook(store)
    Teacher(book, "").save([typed(book, s, q) for s in book.rows for q in ("histogram", "sd")])
    return book


def saving(server: MarkingServer) -> list[float]:
    """Milliseconds from request to reply, while the files are being rewritten behind them."""
    fetch, waits = build_opener(ProxyHandler({})).open, []
    threading.Thread(target=server.serve_forever, daemon=True).start()
    for student in list(server.book.rows)[:SAVES]:
        request = json.dumps([vars(typed(server.book, student, "why"))]).encode()
        start = time.perf_counter()
        reply = json.load(fetch(server.url + "mark", request))
        waits.append(1000 * (time.perf_counter() - start))
        assert reply["cards"][0]["outcome"] == "saved"
        time.sleep(PAUSE)
    server.shutdown()
    server.scribe.wait()
    return waits


def timed(folder: Path, size: int) -> list[int]:
    book = simulated(folder, size)
    times = [measure(lambda: write_files(book))[0]]
    Teacher(book, "").override("0000", "se", 0, None)
    times.append(measure(lambda: write_files(book))[0])
    with MarkingServer(folder) as server:
        server.scribe.wait()
        times.append(measure(lambda: server.page({"question": "histogram"}))[0])
        times.append(measure(lambda: server.page({"held": "1"}))[0])
        waits = saving(server)
        mark = typed(server.book, "0000", "se")
        times.append(measure(lambda: server.teacher.save([mark]))[0])
    times.append(measure(lambda: Teacher(book, "").settle("half"))[0])
    shutil.rmtree(folder)
    return [size, *map(round, [*times, statistics.median(waits), max(waits)])]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sizes = map(int, sys.argv[1:] or ["120", "1200"])
        print_table((timed(Path(scratch, "graded"), size) for size in sizes), HEADING)
