"""How long a student waits for a verdict: every question of an exercise notebook, in a kernel.

python benchmarks/exercises.py [notebooks/exercises/04-least-squares.ipynb]
"""

import ast
import os
import statistics
import sys
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from statlib.course.practice.exercise import exercise_sheet, practice_copy

DEFAULT = Path(__file__).parents[1] / "notebooks" / "exercises" / "04-least-squares.ipynb"
# The first verdict on an exercise is the slowest: it also runs the sealed solution.
STOPWATCH = """
import time
seconds, ask = {}, hw._mode.question

def timed(question, namespace):
    wall, cpu = time.perf_counter(), time.process_time()
    ask(question, namespace)
    seconds[question.name] = (time.perf_counter() - wall, time.process_time() - cpu)

hw._mode.question = timed
"""


def main(path: Path) -> None:
    source = nbformat.read(path, 4)
    setup = practice_copy(source)["cells"][1]["source"]
    answers = [exercise["solution"] for exercise in exercise_sheet(source)["exercises"]]
    cells = [nbformat.v4.new_code_cell(c) for c in (setup, STOPWATCH, *answers, "print(seconds)")]
    with tempfile.TemporaryDirectory() as folder:
        settings = {"STATLIB_PROGRESS": folder, "OPENBLAS_NUM_THREADS": "1"}
        done = NotebookClient(nbformat.v4.new_notebook(cells=cells)).execute(
            env=os.environ | settings
        )
    seconds = ast.literal_eval(done.cells[-1].outputs[0].text)
    for name, (wall, cpu) in seconds.items():
        print(f"{name:20}{1000 * wall:8.0f} ms wall{1000 * cpu:8.0f} ms CPU")
    print(f"median CPU: {1000 * statistics.median(cpu for _, cpu in seconds.values()):.0f} ms")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else DEFAULT)
