"""What passes between the processes that grade a notebook. The TypedDicts travel as JSON."""

from dataclasses import dataclass, field
from typing import NamedTuple, NotRequired, TypedDict

from statlib.course.answers.records import Answer, Declared, Request, Solution, Status

StepName = int | str  # a cell's index, or the name of a question whose answer is being taken
Place = tuple[int, int]  # of a statement: its cell's index, and its own within the cell


class CellError(TypedDict, total=False):
    """Why a statement failed; empty if none did. It has `stopped`, or else `type` and `text`."""

    stopped: str  # the limit that it met, as in `sandbox.processes.Stopped`
    type: str  # of the exception
    text: str
    line: str
    lacking: str  # "library", "file" or "network", if that is what it failed for want of


class Step(TypedDict, total=False):
    """What came of running a cell, or of taking an answer."""

    outputs: list[list[str]]  # pairs of media type and content
    error: CellError  # the first
    later_errors: list[CellError]


class Saved(TypedDict):
    """What a cell's saved outputs say of its last run, on the student's computer."""

    error: CellError
    uploaded: list[str]  # the files that were chosen in Colab's dialogue
    shown: NotRequired[str]  # the start of what it printed or displayed
    draws: NotRequired[dict[str, str]]  # as in `Solution`


class Damage(TypedDict):
    """The failed statements that an answer depends on."""

    places: list[Place]
    stale: bool  # it rests on a value that one of them should have replaced


class Cell(Step):
    cell_type: str  # "code" or "markdown"
    source: str
    pictures: dict[str, list[str]]  # those pasted in, by name: media type and base 64
    saved: NotRequired[Saved]  # absent if nothing shows that the cell was run
    files: NotRequired[dict[str, str]]  # on the first cell: the student's own data, in base 64


class Ran(TypedDict, total=False):
    """What came of running some of a cell's statements."""

    outputs: list[list[str]]
    errors: list[tuple[int, CellError]]  # each with its statement's index
    more: int  # the index to go on from, if the cell's end was not reached
    source: str  # the cell as it was understood, if it had to be repaired


class Reply(Ran, total=False):
    """From a student's process, and so not to be trusted."""

    damage: dict[str, Damage | None]  # for each of the answers
    answers: dict[str, Answer]  # those that are new since the last reply
    declared: Declared | None
    reassigned: bool  # some asked name has had several values


class Posed(TypedDict):
    """From the marker: what a student's process is to be asked."""

    request: Request
    seconds: float  # that the solution took
    draws: dict[str, str]  # as in `Solution`
    chance: list[str]  # the questions whose answers hang on a seed of the teacher's


class Audit(TypedDict):
    """From the marker: what `release` must know of the run that the teacher sees."""

    solution: Solution
    sightings: list[tuple[int, int, str, str, str]]  # each a `handout.sightings.Sighting`


class Script(TypedDict):
    """To the marker: what is to be worked out on one variant's numbers."""

    student: str
    language: str
    worked: list[str]  # for each code cell, its worked solution, with placeholders
    blank: list[str]  # the cells of a student's copy, if their outputs are wanted


class Worked(TypedDict):
    """From the marker: one variant, solved. Text is Markdown, and lists go by code cell."""

    answers: dict[str, str]  # by question
    figures: dict[str, str]  # those asked for, as PNG in base 64
    expected: dict[str, list[float]]  # as in `ComputedMark`
    shown: list[list[str]]  # by `hw.show`
    worked: list[str]
    blank: list[Step]  # what a student's copy shows before anything is answered


class ComputedMark(TypedDict, total=False):
    """The fields of a `statlib.course.Mark`, and what the reports show with it."""

    points: float | None
    out_of: float
    status: Status
    message: str
    mistake: str | None
    suggested: float | None
    seen: str
    shown: str  # the answer as text
    solution: str  # the right answer as text, for the teacher alone
    tex: str  # a formula that is not right, as Markdown
    picture: str  # a figure, as PNG in base 64
    numbers: list[float]  # the answer's first few, to recognise another student's variant
    expected: list[float]  # the key's
    answer: str  # a digest, to tell when it changes
    causes: list[StepName]  # the failed steps that may have lost the question
    error: CellError | None  # in taking the answer


Marks = dict[str, ComputedMark]  # by question
Calls = dict[str, dict[str, list[Answer]]]  # as in `Solution.unknown_calls`


class Problem(NamedTuple):
    """Why a submission has no marks. `wording.about_problem` lists the kinds."""

    kind: str
    detail: str


@dataclass(frozen=True)
class Task:
    """One submission, on its way to a worker."""

    student: str
    cells: list[Cell]
    language: str  # of the student's feedback
    trust_typed_id: bool = False  # the teacher has only a platform's own number for the student


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """One submission, on its way back. With a problem, it has only its cells."""

    cells: list[Cell]
    problem: Problem | None = None
    marks: Marks = field(default_factory=dict)
    finished: bool = True  # if not, it used up its time
    variants: bool = False  # whether each student has numbers of their own
    variant: str = ""  # whose numbers it was run with
    declared: str | None = None  # the id typed in the notebook
    reordered: list[str] = field(default_factory=list)  # answers found by running cells again
    level: str = ""  # of confinement
