"""Do once, in the template, what every notebook would otherwise do for itself."""

import gc
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import partialmethod

from statlib_tools.grading.kernel.shell import Shell
from statlib_tools.grading.sandbox.limits import Settings

# Using a library once fills caches that importing it does not.
WARM_UPS = {
    "numpy": "import numpy as np; np.linalg.inv(np.random.default_rng(0).normal(size=(3, 3)))",
    "scipy": "from scipy import stats; stats.ttest_1samp([1, 2, 4], 0); stats.t.ppf(0.9, 3)",
    "pandas": """import io, pandas as pd
table = pd.read_csv(io.StringIO('a,b\\n1.5,x\\n2,y')); print(table.groupby('b').a.mean())
table.describe()""",
    "sympy": """import sympy, statlib.course.marking.symbolic
u, b = sympy.symbols('u b', positive=True)
sympy.simplify(sympy.integrate(u**2 * sympy.exp(-2 * u), (u, 0, b)))""",
    "matplotlib": """import matplotlib.pyplot as plt
plt.hist([1, 2, 2]); plt.plot([1, 2], label='a'); plt.scatter([1], [2])
plt.xlabel('x'); plt.legend(); plt.show()""",
    "statlib": "import statlib as sl; dir(sl); sl.ols([1, 2, 3, 4], [1, 3, 2, 6])",
    "statsmodels": "import statsmodels.api, statsmodels.formula.api",
    "sklearn": "import sklearn.linear_model, sklearn.model_selection, sklearn.metrics",
    "seaborn": "import seaborn",
    "ipywidgets": "import ipywidgets",
}


@contextmanager
def without_scipys_help() -> Iterator[None]:
    """SciPy spends half of its import on laying out docstrings, which nobody here will read."""
    with ExitStack() as stack:
        with suppress(ImportError, AttributeError):  # they are private, and it works without this
            from scipy._lib import _docscrape, doccer

            blank = partialmethod(_docscrape.FunctionDoc.__init__, doc="")
            for owner, name, quick in (
                (_docscrape.FunctionDoc, "__init__", blank),
                (doccer, "docformat", lambda text, *_, **__: text),
            ):
                stack.callback(setattr, owner, name, getattr(owner, name))
                setattr(owner, name, quick)
        yield


def warm_up(settings: Settings) -> Shell:
    shell = Shell.start(settings.limits)
    for library in ["numpy", *settings.libraries]:
        with without_scipys_help() if library == "scipy" else nullcontext():
            shell.run(WARM_UPS[library])
    if {"pandas", "matplotlib"} <= {*settings.libraries}:
        shell.run("table.plot.scatter('a', 'a', title='a')")
    # Otherwise each child's first collection touches, and so copies, every inherited page.
    gc.freeze()
    gc.set_threshold(20_000)  # most notebooks end before there is any garbage worth a search
    shell.reset()
    return shell
