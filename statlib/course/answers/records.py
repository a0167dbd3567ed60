"""What passes between a solution, a student's run and the marking.

The TypedDicts travel as JSON, and copies that students already hold have keys sealed into them:
a field added to `Key` must be optional.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NotRequired, Required, TypedDict

import numpy as np

Status = Literal["right", "partial", "wrong", "pending"]
MANUAL = ("figure", "text")  # the kinds of question that only a person can mark

# The container that a value came in ("tuple", "series", "matrix", ...), to hand it back in.
_Contained = TypedDict("_Contained", {"as": str}, total=False)


class Value(_Contained, total=False):
    """A Python value as JSON. Its `type` says which of the other fields it has."""

    type: Required[str]
    value: Any  # "number", "truth", "text"
    shape: list[int]  # "array"
    values: list[Any]  # "array": its entries, row by row
    noise: list[float]  # an expected "number" or "array": see `solution.rounding_error`
    supplied: bool  # an expected "array": students are given these numbers, so they earn no share
    name: str  # of a Series
    rows_as: str  # "array": the container of each row
    items: list["Value"]  # "list", "set"
    fields: dict[str, "Value"]  # "table": its columns; "other": the numbers among its attributes
    whole_names: bool  # "table": the columns are named by integers
    labels: list[int | str]  # of the rows of a Series or DataFrame
    formula: list[Any]  # "expression", or an exact "number": a tree of `formulas`
    tree: Any  # "expression", "derivation": a tree of `statlib.proof`
    outputs: list["Value"]  # "function": what it returned for each of the question's inputs
    seed: int  # "rng"
    png: str  # "figure", in base 64
    message: str  # "error"
    what: str  # "other": the name of its class
    too_large: bool  # "other"
    result: "Value"  # a named tuple, such as SciPy's tests return, read as an "other"
    # Only the answer to a question has the rest.
    printed: str  # "blank", as a function's output: what it printed instead
    returns_nothing: bool  # "blank": it is a function, but has no result yet
    empty: bool  # "figure": nothing is drawn in it
    returned: dict[str, "Value"]  # "function": its result for each later call of the solution


Answer = Value
BLANK: Value = {"type": "blank"}


@dataclass(frozen=True)
class Question:
    """The arguments of `Assignment.question`, where they are explained."""

    name: str
    points: float | None = None
    kind: str | None = None
    rtol: float | None = None
    atol: float | None = None
    digits: int | None = None
    decimals: int | None = None
    target: Any = None
    se: Any = None
    also: Sequence[Any] = ()
    check: Callable[[Any], bool | float] | None = None
    choices: Sequence[str] = ()
    inputs: Callable[[np.random.Generator], Any] | Sequence[Any] | None = None
    given: Sequence[Any] = ()
    forbid: Sequence[str] = ()
    hints: Sequence[str] = ()
    mistakes: Sequence[Any] = ()
    rubric: Sequence[tuple[str, float]] = ()
    practice: bool = False
    form: str | None = None
    shape: tuple[int, ...] | None = None
    labels: Sequence[str] = ()


class Asked(TypedDict):
    """The part of a key that a student's process may know."""

    name: str
    kind: str  # the type of the expected value, or "word", "choice", "function", ...
    inputs: list[list[Value]]  # for a function, the arguments of each trial


class Rules(TypedDict):
    """The part of a key that says how close is close enough. See also `Assignment.question`."""

    rtol: float | None
    atol: float | None
    digits: int | None
    decimals: int | None
    se: Value | None
    given: Any  # the hypotheses, as a tree of `statlib.proof`; empty if there are none
    # These two are worked out for each answer.
    places: NotRequired[int | None]  # the decimals to which all of it may have been rounded
    coarse_unit: NotRequired[float | None]  # 1, 0.1 or 0.01, if all its numbers stop there
    words: NotRequired[list[str]]  # those that the solution itself uses


class KnownMistake(TypedDict):
    """A `Mistake`, with its value as JSON."""

    name: str
    value: Value
    message: str
    credit: float


class Criterion(TypedDict):
    """One line of a rubric."""

    text: str  # backticks mark code, and dollars TeX
    points: float


class Key(Asked, Rules):
    """All that is needed to mark one question."""

    points: float
    expected: Value
    also: NotRequired[list[Value]]  # other right answers
    check: NotRequired[str]  # of an "open" question: a `marking.open_answers.Check`
    closed_form: NotRequired[bool]  # `expected` is a `target`, and not the solution's own run
    exact: NotRequired[bool]  # the solution works out its `target`, so students may too
    choices: list[str]
    forbid: list[str]
    allowed: list[list[str]]  # the forbidden names that the handout uses, each with its line
    hints: list[str]
    mistakes: list[KnownMistake]
    rubric: NotRequired[list[Criterion]]  # its points add up to the question's
    practice: bool
    notes: list[str]  # for the teacher, on how it will be marked


class Variant(TypedDict):
    """Whose numbers a notebook is run with."""

    name: str  # of the assignment
    variants: bool  # if false, every student has the same numbers
    student: str


class Solution(Variant):
    """One run of the teacher's notebook."""

    files: list[str]  # those that students receive
    keys: dict[str, Key]
    seconds: list[float]  # the processor time of each code cell
    draws: dict[str, str]  # these two are as in `solution.variants.Draws`
    unsteady: list[str]
    # For each function replaced by a student's, the calls that its `returned` lacks.
    unknown_calls: dict[str, dict[str, list[Value]]]


class Request(Variant):
    """What a student's process is told: names and inputs, never an expected value."""

    questions: dict[str, Asked]
    pictures: NotRequired[bool]  # whether figures are drawn for the teacher; by default they are
    simulates: NotRequired[bool]  # whether some answer is to come from random numbers


class Page(TypedDict, total=False):
    """One cell of a student's notebook, as far as it bears on where an answer is and came from."""

    code: str
    printed: str  # in this run, or in the saved outputs
    prompt: bool  # it is Markdown of the teacher's
    prose: str  # the student's own Markdown
    # The student's process reports the rest.
    variables: list[tuple[str, Value]]  # those that the cell set, if some answer is lacking
    assigned: list[tuple[str, Value]]  # what it gave to asked names that had several values
    generators: list[str]  # those that it set to a source of random numbers
    drew: bool  # it drew from a shared source, such as `np.random`


class Declared(TypedDict):
    """What a notebook's own `Assignment(...)` says, which may not be true."""

    name: str
    student: str | None


@dataclass(frozen=True)
class Mark:
    """The outcome of one question."""

    points: float | None  # None while a teacher has yet to decide
    out_of: float
    status: Status
    message: str  # for the student; backticks mark code, and dollars TeX
    mistake: str | None = None  # a stable name for the cause, by which reports count it
    suggested: float | None = None  # the points that we suggest for a held answer, if any
    seen: str = ""  # for the teacher alone: why it is held, in one line
