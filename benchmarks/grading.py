"""Time `statlib grade` beside nbgrader and otter-grader on the same work, one worker each.

    python benchmarks/grading.py --count 30 --nbgrader ENV --otter ENV

Each ENV is a virtual environment that holds that grader (docs/figures/speed.md says how).
Every grader's totals are checked before its time is printed. A peer takes many minutes, so
`--keep FILE` stores its measurement, and reuses it in a later run that gives no ENV for it.
statlib is timed again after the peers, to show how far the machine's speed drifted meanwhile.

    python benchmarks/grading.py --count 100 --scaling

instead times one job, two jobs, and two Dask workers of one thread each. Use a quiet machine.
"""

import csv
import json
import os
import sqlite3
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import click
import nbformat
import psutil
from nbformat.v4 import new_code_cell, new_notebook, new_raw_cell


@dataclass(frozen=True)
class Question:
    name: str
    right: str
    test: str  # for the peers, which need one
    arguments: str = ""  # for statlib


@dataclass(frozen=True)
class Work:
    setup: str
    questions: list[Question]

    def answers(self, student: int) -> list[str]:
        """Every fourth student gets the first question wrong. No two notebooks are the same."""
        cells = [f"# Student {student}\n{question.right}" for question in self.questions]
        cells[0] += " + 1" if student % 4 == 3 else ""
        return cells

    def total(self, student: int) -> float:
        return len(self.questions) - (student % 4 == 3)


SAMPLE = "import numpy as np\nx = np.random.default_rng(1).normal(10, 2, 200)"
MEAN = Question("mean", "mean = x.mean()", "np.isclose(mean, x.mean())")
SD = Question("sd", "sd = x.std(ddof=1)", "np.isclose(sd, x.std(ddof=1))")
INTERVAL = "stats.t.interval(0.95, len(v) - 1, v.mean(), stats.sem(v))"
WORK = {
    "light": Work(SAMPLE, [MEAN, SD]),
    "usual": Work(
        f"import matplotlib.pyplot as plt\nimport sympy\nfrom scipy import stats\n{SAMPLE}",
        [
            MEAN,
            Question(
                "p",
                "p = stats.ttest_1samp(x, 10).pvalue",
                "np.isclose(p, stats.ttest_1samp(x, 10).pvalue)",
            ),
            Question(
                "area",
                "t, a = sympy.symbols('t a', positive=True)\n"
                "area = sympy.integrate(t * sympy.exp(-t), (t, 0, a))",
                "sympy.simplify(area - 1 + (a + 1) * sympy.exp(-a)) == 0",
            ),
            Question(
                "interval",
                f"def interval(v):\n    return {INTERVAL}",
                f"np.allclose(interval(x), (lambda v: {INTERVAL})(x))",
                ", inputs=lambda rng: (rng.normal(size=9),)",
            ),
            Question("counts", "counts = plt.hist(x)[0]\nplt.show()", "counts.sum() == 200"),
        ],
    ),
    "regression": Work(
        "import matplotlib.pyplot as plt\nimport pandas as pd\n"
        f"{SAMPLE}\nnoise = np.random.default_rng(2).normal(size=200)\n"
        "table = pd.DataFrame({'x': x, 'g': ['a', 'b'] * 100, 'y': 1 + 2 * x + noise})\n"
        "table.describe()",
        [
            Question("mean", "mean = table.y.mean()", "np.isclose(mean, table.y.mean())"),
            Question(
                "means", "means = table.groupby('g').y.mean()\nprint(means)", "len(means) == 2"
            ),
            Question(
                "slope",
                "slope, level = np.polyfit(table.x, table.y, 1)\nprint(f'{slope:.3f}')",
                "1.8 < slope < 2.2",
            ),
            Question(
                "spread",
                "table['e'] = table.y - level - slope * table.x\nspread = table.e.std(ddof=2)\n"
                "display(table.head())\ntable.plot.scatter('x', 'e', title='Residuals')",
                "0.8 < spread < 1.2",
            ),
        ],
    ),
    "heavy": Work(
        f"import matplotlib.pyplot as plt\nimport pandas as pd\nfrom scipy import stats\n{SAMPLE}",
        [
            MEAN,
            Question(
                "spread",
                "rng = np.random.default_rng(2)\n"
                "medians = [np.median(rng.choice(x, 200)) for _ in range(40_000)]\n"
                "spread = np.std(medians)",
                "0.1 < spread < 0.3",
            ),
            Question(
                "largest",
                "table = pd.DataFrame({'y': rng.random(10**6)})\n"
                "table['g'] = rng.integers(50, size=10**6)\n"
                "largest = table.groupby('g').y.mean().max()",
                "0.5 < largest < 0.51",
            ),
            Question(
                "counts",
                "for bins in (10, 20, 40):\n    counts = plt.hist(medians, bins)[0]\n"
                "    plt.show()",
                "counts.sum() == 40_000",
            ),
        ],
    ),
}


def save(path: Path, cells: list) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)


@dataclass
class Measurement:
    wall: float = 0.0
    cpu: float = 0.0
    memory: int = 0  # at its peak
    load: float = 0.0  # the machine's, at the end


class Stopwatch:
    """Wall time, CPU time and peak memory of commands, with their child processes."""

    def __init__(self, folder: Path, environment: Path) -> None:
        self.folder, self.took = folder, Measurement()
        path = os.pathsep.join([str(environment / "bin"), os.environ["PATH"]])
        self.variables = os.environ | {"PATH": path, "OPENBLAS_NUM_THREADS": "1"}
        self.variables.pop("PYTHONDONTWRITEBYTECODE", None)
        folder.mkdir()

    def run(self, *command: object, timed: bool = True) -> None:
        started, before = time.perf_counter(), os.times()
        with (self.folder / "log").open("wb") as log:
            process = psutil.Popen(
                list(map(str, command)), cwd=self.folder, env=self.variables, stdout=log, stderr=log
            )
        while True:
            try:
                failed = process.wait(timeout=2)
                break
            except psutil.TimeoutExpired:
                with suppress(psutil.Error):
                    family = [process, *process.children(recursive=True)]
                    memory = sum(member.memory_full_info().pss for member in family)
                    self.took.memory = max(self.took.memory, memory)
        if failed:
            sys.exit((self.folder / "log").read_text(encoding="utf-8"))
        if timed:
            self.took.wall += time.perf_counter() - started
            self.took.cpu += sum(os.times()[2:4]) - sum(before[2:4])
            self.took.load = os.getloadavg()[0]


def ours(watch: Stopwatch, work: Work, count: int, variants: bool, *options: object) -> list[float]:
    setup = f"from statlib.course import Assignment\nhw = Assignment('hw', variants={variants})\n"
    setup += (
        work.setup.replace("np.random.default_rng(1)", "hw.rng('x')") if variants else work.setup
    )

    def cells(answers: list[str]) -> list:
        calls = [f"hw.question('{q.name}'{q.arguments})" for q in work.questions]
        sources = [setup, *map("\n".join, zip(answers, calls, strict=True))]
        return [new_code_cell(source) for source in sources]

    secret = [f"### BEGIN SOLUTION\n{q.right}\n### END SOLUTION" for q in work.questions]
    save(watch.folder / "hw.ipynb", cells(secret))
    for student in range(count):
        save(watch.folder / "in" / f"s{student:04}.ipynb", cells(work.answers(student)))
    watch.run(sys.executable, "-m", "statlib", "grade", "hw.ipynb", "in", "--out", "out", *options)
    click.echo((watch.folder / "log").read_text(encoding="utf-8").splitlines()[0])
    with (watch.folder / "out" / "grades.csv").open(encoding="utf-8") as file:
        return [float(row["total"]) for row in csv.DictReader(file)]


def nbgrader(watch: Stopwatch, work: Work, count: int) -> list[float]:
    def cell(source: str, name: str, test: bool) -> nbformat.NotebookNode:
        roles = {"grade": test, "locked": test, "solution": not test, "task": False}
        about = roles | {"grade_id": name, "schema_version": 3} | ({"points": 1} if test else {})
        return new_code_cell(source, metadata={"nbgrader": about})

    cells = [new_code_cell(work.setup)]
    for q in work.questions:
        cells += [
            cell(f"### BEGIN SOLUTION\n{q.right}\n### END SOLUTION", q.name, False),
            cell(
                f"### BEGIN HIDDEN TESTS\nassert {q.test}\n### END HIDDEN TESTS",
                f"t-{q.name}",
                True,
            ),
        ]
    save(watch.folder / "source/hw/hw.ipynb", cells)
    config = 'c = get_config()\nc.CourseDirectory.course_id = "course"\n'
    (watch.folder / "nbgrader_config.py").write_text(config, encoding="utf-8")
    watch.run("nbgrader", "generate_assignment", "hw", timed=False)
    released = nbformat.read(watch.folder / "release/hw/hw.ipynb", 4).cells
    for student in range(count):
        for blank, answer in zip(released[1::2], work.answers(student), strict=True):
            blank.source = answer
        save(watch.folder / f"submitted/s{student:04}/hw/hw.ipynb", released)
    watch.run("nbgrader", "autograde", "hw")
    query = """SELECT sum(g.auto_score) FROM grade g
        JOIN submitted_notebook n ON g.notebook_id = n.id
        JOIN submitted_assignment a ON n.assignment_id = a.id
        GROUP BY a.student_id ORDER BY a.student_id"""
    return [total for (total,) in sqlite3.connect(watch.folder / "gradebook.db").execute(query)]


def otter(watch: Stopwatch, work: Work, count: int) -> list[float]:
    config = "# ASSIGNMENT CONFIG\ngenerate: true\nexport_cell: false\nsolutions_pdf: false"
    cells = [new_raw_cell(config), new_code_cell(work.setup)]
    for q in work.questions:
        cells += [
            new_raw_cell(f"# BEGIN QUESTION\nname: {q.name}\npoints: 1"),
            new_raw_cell("# BEGIN SOLUTION"),
            new_code_cell(f"# ANSWER\n# BEGIN SOLUTION\n{q.right}\n# END SOLUTION"),
            new_raw_cell("# END SOLUTION"),
            new_raw_cell("# BEGIN TESTS"),
            new_code_cell(f"# HIDDEN\nassert {q.test}"),
            new_raw_cell("# END TESTS"),
            new_raw_cell("# END QUESTION"),
        ]
    save(watch.folder / "hw.ipynb", cells)
    watch.run("otter", "assign", "hw.ipynb", "dist", timed=False)
    (grader,) = (watch.folder / "dist/autograder").glob("*.zip")
    released = nbformat.read(watch.folder / "dist/student/hw.ipynb", 4)
    blanks = [cell for cell in released.cells if cell.source.startswith("# ANSWER")]
    totals = []
    for student in range(count):
        for blank, answer in zip(blanks, work.answers(student), strict=True):
            blank.source = answer
        nbformat.write(released, watch.folder / "submission.ipynb")
        watch.run("otter", "run", "-a", grader, "-o", ".", "--no-logo", "submission.ipynb")
        tests = json.loads((watch.folder / "results.json").read_bytes())["tests"]
        totals.append(sum(test.get("score", 0) for test in tests))
    return totals


def measure(
    name: str, environment: Path, grade: Callable[[Stopwatch], list[float]], totals: list[float]
) -> Measurement:
    with tempfile.TemporaryDirectory() as scratch:
        watch = Stopwatch(Path(scratch, "work"), environment.resolve())
        if (given := grade(watch)) != totals:
            sys.exit(f"{name} gave the wrong totals: {given}")
    return watch.took


def scale(work: Work, count: int, variants: bool, totals: list[float]) -> None:
    """By the clock: a cluster's CPU time is spent in processes that the command did not start."""
    from distributed import LocalCluster

    def seconds(*options: object) -> float:
        def grade(watch: Stopwatch) -> list[float]:
            return ours(watch, work, count, variants, *options)

        return measure("statlib", Path(sys.prefix), grade, totals).wall

    walls = {f"--jobs {jobs}": seconds("--jobs", jobs) for jobs in (1, 2)}
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        walls["Dask, 2 workers"] = seconds("--scheduler", cluster.scheduler_address)
    for name, wall in walls.items():
        click.echo(f"{name:15} {count}: wall {wall:.1f} s, {walls['--jobs 1'] / wall:.2f}x one job")


@click.command(help=__doc__)
@click.option("--work", "kind", type=click.Choice(list(WORK)), default="usual")
@click.option("--count", default=30)
@click.option(
    "--variants", is_flag=True, help="Give each student their own numbers (statlib only)."
)
@click.option("--jobs", default=1)
@click.option("--nbgrader", "nbgrader_in", type=click.Path(exists=True, path_type=Path))
@click.option("--otter", "otter_in", type=click.Path(exists=True, path_type=Path))
@click.option("--keep", type=click.Path(path_type=Path), help="JSON file of peers' measurements.")
@click.option("--scaling", is_flag=True, help="Measure the gain from a second core and from Dask.")
def main(
    kind: str,
    count: int,
    variants: bool,
    jobs: int,
    nbgrader_in: Path | None,
    otter_in: Path | None,
    keep: Path | None,
    scaling: bool,
) -> None:
    work, base = WORK[kind], 0.0
    totals = [work.total(student) for student in range(count)]
    if scaling:
        scale(work, count, variants, totals)
        return
    kept = json.loads(keep.read_bytes()) if keep and keep.exists() else {}
    graders = {
        "statlib": (Path(sys.prefix), lambda w: ours(w, work, count, variants, "--jobs", jobs)),
        "nbgrader": (nbgrader_in, lambda watch: nbgrader(watch, work, count)),
        "otter": (otter_in, lambda watch: otter(watch, work, count)),
    }
    for name in [*graders, "statlib"] if nbgrader_in or otter_in else graders:
        environment, grade = graders[name]
        label = f"{name} {count} {kind}"
        if environment:
            took = measure(name, environment, grade, totals)
            if keep and name != "statlib":
                kept[label] = asdict(took)
                keep.write_text(json.dumps(kept, indent=1), encoding="utf-8")
        elif label in kept:
            took, label = Measurement(**kept[label]), f"{label} (kept)"
        else:
            continue
        base = base or took.cpu
        click.echo(
            f"{label}: wall {took.wall:.1f} s, CPU {took.cpu:.1f} s "
            f"({took.cpu / count:.3f} each, {took.cpu / base:.1f}x), "
            f"peak {took.memory / 2**20:.0f} MB, load {took.load:.1f}"
        )


if __name__ == "__main__":
    main()
