"""A child's life: answer the grader's requests, one line of JSON each, until it hangs up."""

import gc
import json
import os
import sys

from statlib.course import AssignmentError
from statlib.course.answers.records import Answer, Request
from statlib.course.solution.recorder import AnswerRecorder
from statlib.text import set_language
from statlib_tools.grading.kernel.marker import Marker
from statlib_tools.grading.kernel.shell import OutOfTime, Shell, interruptible, seed_everything
from statlib_tools.grading.messages import Reply
from statlib_tools.grading.sandbox.limits import Limits, Settings

# Using a library once fills caches that importing it does not.
WARM_UPS = {
    "numpy": "import numpy as np; np.linalg.inv(np.random.default_rng(0).normal(size=(3, 3)))",
    "scipy": "from scipy import stats; stats.ttest_1samp([1, 2, 4], 0); stats.t.ppf(0.9, 3)",
    "pandas": "import pandas as pd; pd.DataFrame({'a': [1.5, 2], 'b': ['x', 'y']}).describe()",
    "sympy": """import sympy, statlib.course.marking.symbolic
u, b = sympy.symbols('u b', positive=True)
sympy.simplify(sympy.integrate(u**2 * sympy.exp(-2 * u), (u, 0, b)))""",
    "matplotlib": """import matplotlib.pyplot as plt
plt.hist([1, 2, 2]); plt.plot([1, 2], label='a'); plt.scatter([1], [2])
plt.xlabel('x'); plt.legend(); plt.show()""",
    "statlib": "import statlib as sl; dir(sl); sl.ols([1, 2, 3, 4], [1, 3, 2, 6])",
    "statsmodels": "import statsmodels.api, statsmodels.formula.api",
    "sklearn": "import sklearn.linear_model, sklearn.model_selection, sklearn.metrics",
    "ipywidgets": "import ipywidgets",
}


def warm_up(settings: Settings) -> Shell:
    shell = Shell.start(settings.limits)
    for library in ["numpy", *settings.libraries]:
        shell.run(WARM_UPS[library])
    # Otherwise each child's first collection touches, and so copies, every inherited page.
    gc.freeze()
    shell.reset()
    return shell


class Student:
    """Runs a submission. It is told the questions' names and inputs, never their answers."""

    def __init__(self, shell: Shell, request: Request, seed: str) -> None:
        self.shell = shell
        self.recorder = AnswerRecorder(request).__enter__()
        self.sent: dict[str, Answer] = {}
        seed_everything(seed)
        # A pool with a process for each core of a large machine would pass the limit.
        os.cpu_count = lambda: 2

    def cell(self, source: str) -> Reply:
        self.recorder.history.append(source)
        step = self.shell.run(source)
        taken = self.recorder.taken
        new = {name: answer for name, answer in taken.items() if self.sent.get(name) is not answer}
        self.sent |= new
        return {**step, "answers": new, "declared": self.recorder.declared}

    def take(self, name: str) -> Reply:
        """The answer as it stands now, for a question whose call was deleted or not reached."""
        try:
            with interruptible():
                return {"answers": {name: self.recorder.take(name, self.shell.user_ns)}}
        except OutOfTime:
            return {"error": {"stopped": "time"}}


def serve(shell: Shell, outer_pid: int, reader: int, writer: int) -> None:
    pid, role = os.getpid(), None
    with os.fdopen(reader, "rb") as requests, os.fdopen(writer, "wb") as replies:
        nothing = os.open(os.devnull, os.O_RDWR)
        for standard in (0, 1, 2):
            os.dup2(nothing, standard)
        for private in (reader, writer):
            os.set_inheritable(private, False)
        sys.path.insert(0, "")  # as in Jupyter, a module among the data files can be imported
        reply: object = outer_pid
        while os.getpid() == pid:  # if a cell forks, only the original carries on
            replies.write(json.dumps(reply).encode() + b"\n")
            replies.flush()
            if not (line := requests.readline()):
                return
            action, arguments = json.loads(line)
            if language := arguments.pop("language", None):
                set_language(language)
            if role is None:
                role, reply = {"student": Student, "marker": Marker}[action](shell, **arguments), {}
            else:
                try:
                    reply = getattr(role, action)(**arguments)
                except AssignmentError as error:
                    reply = {"fault": str(error)}


if __name__ == "__main__":
    # An unconfined child is a new interpreter, spoken to on stdin and stdout.
    pipes = os.dup(0), os.dup(1)
    serve(Shell.start(Limits(**json.loads(sys.argv[1]))), os.getpid(), *pipes)
    os._exit(0)
