"""A small assignment, to which a test adds cells and which it then releases."""

from coursework import hidden, notebook

from statlib.course.handout.copies import copy_for_marks
from statlib.course.handout.leaks import refuse_leaks
from statlib.course.handout.script import script_of
from statlib.course.handout.sightings import sightings
from statlib.course.notebook.markers import check_markers
from statlib.course.solution.runs import solve

# By hand: the mean is 6.2, the squared deviations add to 56.8, and sd = √14.2 = 3.76829.
DATA = "x = np.array([2, 4, 6, 7, 12])"
SD = hidden("sd = x.std(ddof=1)") + 'hw.question("sd")'
PICK = hidden('pick = "b"') + 'hw.question("pick", choices="abc")\n'


def release(*cells, **metadata):
    source = notebook(DATA, SD, *cells)
    source.cells[-1].metadata.update(metadata)
    return check(source, {})


def check(source, files):
    check_markers(source)
    solution = solve(source)
    refuse_leaks(source, solution["keys"], sightings(script_of(source, files), solution))
    return "\n".join(cell["source"] for cell in copy_for_marks(source, [solution], "1")["cells"])


def asking(solution, name="v", options=""):
    return hidden(solution) + f'hw.question("{name}"{options})\n'
