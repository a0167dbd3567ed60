"""One slip is paid for once: later work that is right, given an earlier answer, counts."""

import ast
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from statlib.course.answers.records import Answer, Asked, Key, Mark, Solution
from statlib.course.marking.faults import INCOMPARABLE, differs
from statlib.course.marking.held import held
from statlib.course.marking.mark import mark
from statlib.course.marking.readings import numbers_in
from statlib.course.notebook.cells import AssignmentError, asked_in, rewrite, segment
from statlib.course.notebook.dataflow import names_bound, names_read
from statlib.course.notebook.steps import answering, steps_of
from statlib.course.notebook.work import Line, Work, is_import
from statlib.course.solution.constants import Typed, forgiven, is_listed, rounding, typed_in
from statlib.course.solution.elsewhere import MISPLACED
from statlib.course.solution.recorder import active
from statlib.course.solution.runs import solve
from statlib.text import say

Rerun = Callable[[list[str], dict[str, Answer]], Solution]
# What an earlier answer is worth: it was accepted, was accepted in another layout, is a slip in the
# student's work, is a believable number with no work behind it, or is far-fetched.
Standing = Literal["accepted", "relaid", "slip", "bare", "odd"]

CARRIED = ("number", "array", "table", "list", "truth", "expression", "choice", "word", "open")
GUESSED = ("choice", "truth", "word")  # one of a few options, which luck may give
UNEXPLAINED = ("value", "entries", "near-miss", "simulation", "few-runs")  # by a known slip
UNUSABLE = ("blank", "no-value", "type", "size", "nan", "infinite", "unproved")
MAX_RERUNS = 8
COPIED = 0.005  # how far a number moves when it is copied to three digits


def rerun_here(student: str) -> Rerun:
    return lambda cells, answers: solve(cells, student, answers)


def rounded_on_the_way(
    keys: Mapping[str, Key],
    answers: Mapping[str, Answer],
    marks: Mapping[str, Mark],
    work: Work,
    rerun: Rerun,
) -> dict[str, Mark]:
    """New marks for the answers that a typed, correctly rounded number explains."""
    sharing: dict[Typed, list[str]] = {}
    for name, key in keys.items():
        if _is_open(key, marks[name]) and (typed := typed_in(key, work)):
            sharing.setdefault(typed, []).append(name)
    new: dict[str, Mark] = {}
    for typed, names in list(sharing.items())[:MAX_RERUNS]:
        solved = _solve_from({}, names, keys, work.teacher, rerun, typed)
        new |= {name: forgiven(marks[name], solved.get(name), answers[name]) for name in names}
    return new


def _is_open(key: Key, given: Mark) -> bool:
    """Whether an answer falls short for a reason that the teacher has not listed."""
    settled = given.mistake in MISPLACED or is_listed(key, given)
    return is_slip(given.status, given.mistake) and not settled


def carried(
    keys: Mapping[str, Key],
    answers: Mapping[str, Answer],
    marks: Mapping[str, Mark],
    work: Work,
    rerun: Rerun,
) -> dict[str, Mark]:
    """New marks for the answers that lost points only by building on earlier ones."""
    lost = [name for name in keys if marks[name].status != "right"]
    if not lost:
        return {}
    ours = {name: {n for n in keys if work.solution.builds_on(name, n)} for name in lost}
    theirs = {name: {n for n in keys if work.builds_on(name, n)} for name in lost}
    later = [n for n in lost if is_slip(marks[n].status, marks[n].mistake)]
    later = [n for n in later if marks[n].mistake not in MISPLACED]
    later = [n for n in later if not is_placeholder(keys[n], answers[n], work)]
    standing = {n: _standing(keys[n], answers[n], marks[n], work) for n in keys if later}
    usable = {
        name: found
        for name, found in standing.items()
        if found and any(name in ours[n] for n in later)
        if can_carry(keys[name], answers[name])
    }
    reruns: dict[Typed, dict[tuple[str, ...], dict[str, Key]]] = {}

    def keys_given(trial: tuple[str, ...], typed: Typed = ()) -> dict[str, Key]:
        done = reruns.setdefault(typed, {})
        spent = sum(len(runs) for other, runs in reruns.items() if bool(other) == bool(typed))
        if trial not in done and spent < MAX_RERUNS:
            asked = [name for name in later if ours[name].intersection(trial)]
            earlier = {n: answers[n] for n in trial}
            done[trial] = _solve_from(earlier, asked, keys, work.teacher, rerun, typed)
        return done.get(trial, {})

    def marked(key: Key, trial: tuple[str, ...]) -> Mark:
        answer = answers[key["name"]]
        given = mark(key, answer)
        if _is_open(key, given) and (typed := typed_in(key, work)):
            return forgiven(given, keys_given(trial, typed).get(key["name"]), answer)
        return given

    def follow(name: str) -> Mark | None:
        slips = {n: found for n, found in usable.items() if n in ours[name]}
        # One run serves all questions. Failing that, the student may have reused only one value.
        trials = [tuple(usable), tuple(slips)] if slips else []
        whole = next(filter(None, (keys_given(trial).get(name) for trial in trials)), None)
        best = None
        for used in [slips, *({n: slips[n]} for n in slips if len(slips) > 1)]:
            if key := whole if used is slips else keys_given(tuple(used)).get(name):
                linked = not theirs[name].isdisjoint(used)
                second = marked(key, tuple(used))
                given = _judged(key, answers[name], marks[name], second, used, linked)
                if given and given.status == "right":
                    return given
                best = best or given
        # A rerun may explain one part of an answer, and miss how a slip reaches the rest.
        earlier = [] if whole or not (work.is_typed(name) or theirs[name] & {*slips}) else [*slips]
        earlier = earlier or [n for n in keys if reaches(n, name)][:1]
        if not earlier:
            return best
        causes = [n for n in earlier if n in theirs[name] and _is_shown_wrong(marks[n])]
        return unfollowed(best or marks[name], earlier, causes)

    def reaches(slip: str, name: str) -> bool:
        return standing[slip] in ("slip", "bare") and bool(
            slip in theirs[name] - ours[name]
            or _reads_unforeseen(name, slip, keys, work)
            or _share_a_step(name, slip, keys, work)
            or _retyped(name, slip, keys, answers, work)
        )

    new = {}
    for name in later:
        if given := follow(name):
            new[name] = given
            if given.status == "right" and name in usable:  # an earlier slip accounts for it
                usable[name] = "slip"
    return new


def is_slip(status: str, mistake: str | None) -> bool:
    """Whether a mark is for an answer that falls short, yet that later work could use."""
    return status != "right" and mistake is not None and mistake not in UNUSABLE


def _is_shown_wrong(given: Mark) -> bool:
    return given.status in ("wrong", "partial") and given.mistake not in ("blank", *INCOMPARABLE)


def is_placeholder(key: Key, answer: Answer, work: Work) -> bool:
    return _is_filler(key, answer) and work.is_typed(key["name"])


def _is_filler(key: Key, answer: Answer) -> bool:
    """Placeholders agree with each other: 1 is the square root of 1."""
    numbers = numbers_in(answer)
    return key["kind"] not in GUESSED and bool(numbers.size and np.isin(numbers, (0, 1, -1)).all())


def _standing(key: Key, answer: Answer, given: Mark, work: Work) -> Standing | None:
    """None if there is nothing to carry: the solution's own value, no value, or a typed zero."""
    ours, theirs = numbers_in(key["expected"]), numbers_in(answer)
    if given.status == "right":
        same = ours.shape == theirs.shape and np.allclose(ours, theirs, 1e-10, 0, equal_nan=True)
        if same and key["kind"] != "open" or key["kind"] in GUESSED:
            return None
        free = key["kind"] == "open" or "also" in key or key["se"]
        return "accepted" if free or _in_place(ours, theirs) else "relaid"
    if not is_slip(given.status, given.mistake) or answer["type"] == "blank":
        return None
    if key["kind"] in (*GUESSED, "function") or not (ours.size and theirs.size):
        return "slip"
    name = key["name"]
    if not theirs.any():
        return None if work.is_typed(name) else "odd"
    if not work.is_typed(name) or given.mistake not in UNEXPLAINED:
        return "slip"
    size, true_size = np.abs(theirs).max(), np.abs(ours).max()
    # Small numbers, such as tail probabilities, are easily out by more than a factor of ten.
    believable = true_size / 10 <= size <= 10 * true_size or max(size, true_size) < 1
    if not believable or _is_filler(key, answer):
        return "odd"
    return "slip" if work.calculates(name) else "bare"


def _in_place(ours: np.ndarray, theirs: np.ndarray) -> bool:
    """Whether the numbers are as many and in the same order, as rounding leaves them."""
    if ours.shape != theirs.shape:
        return False
    return np.allclose(theirs[np.argsort(ours)], np.sort(theirs), 1e-9, 1e-12, equal_nan=True)


def _working(work: Work, name: str, keys: Mapping[str, Key]) -> list[Line]:
    """The lines that one answer rests on, back to the other answers."""
    behind = [line for line in work.behind(name, frozenset(keys)) if not is_import(line.node)]
    lines: list[Line] = []
    while len(more := [x for x in behind if x.sets & {name, *_reads(lines)}]) > len(lines):
        lines = more
    return lines


def _own_lines(work: Work, name: str, keys: Mapping[str, Key]) -> list[Line]:
    return [x for x in _working(work, name, keys) if work.is_own(x) or name in x.sets]


def _reads(lines: Iterable[Line]) -> set[str]:
    return {variable for line in lines for variable in _inputs(line.node)}


def _inputs(node: ast.stmt) -> set[str]:
    """The variables that a statement reads, but not those that a loop first sets for itself."""
    if not isinstance(node, ast.For | ast.While) or node.orelse:
        return names_read(node)
    head = [node.iter, node.target] if isinstance(node, ast.For) else [node.test]
    read, own = names_read(head[0]), names_bound(head[-1])
    for statement in node.body:
        read |= _inputs(statement) - own
        own |= names_bound(statement) if isinstance(statement, ast.Assign) else set()
    return read


def _is_earlier(slip: str, name: str, keys: Mapping[str, Key]) -> bool:
    return list(keys).index(slip) < list(keys).index(name)


def _reads_unforeseen(name: str, slip: str, keys: Mapping[str, Key], work: Work) -> bool:
    """Whether the student reads an earlier slip where the solution does not."""
    ours = _reads(work.solution.behind(name, frozenset(keys)))
    unforeseen = slip in _reads(_own_lines(work, name, keys)) - ours
    return unforeseen and _is_earlier(slip, name, keys) and work.builds_on(name, slip)


def _share_a_step(name: str, slip: str, keys: Mapping[str, Key], work: Work) -> bool:
    """Whether both answers rest on a statement that the solution takes for neither.

    That covers shared working, changed data and the wrong data. A right answer that rests on the
    statement too does not clear it, since it may not feel the change.
    """
    if not _is_earlier(slip, name, keys):
        return False
    pair, solution = (slip, name), work.solution
    first, second = (work.with_changes(_working(work, n, keys)) for n in pair)
    meant = {line for n in pair for line in solution.behind(n)}
    taken = set.intersection(*(_reads(_own_lines(work, n, keys)) for n in pair))
    taken -= _reads(line for n in pair for line in _own_lines(solution, n, keys))

    def departs(line: Line) -> bool:
        if line.sets & line.reads:  # such as `x = x - 1`, which may have been run twice
            runs = sum(x.gist == line.gist for x in first)
            if runs > max(1, sum(x.gist == line.gist for x in meant)):
                return True
        if work.is_own(line):
            return all(ast.dump(x.node) != ast.dump(line.node) for x in meant)
        return bool(line.sets & taken)

    return any(departs(line) for line in first if line in second)


def _retyped(
    name: str, slip: str, keys: Mapping[str, Key], answers: Mapping[str, Answer], work: Work
) -> bool:
    """Whether this answer's code has a number from an earlier slip: its result, or its constant."""
    lines = _own_lines(work, name, keys)
    if not _is_earlier(slip, name, keys) or work.builds_on(name, slip) and slip in _reads(lines):
        return False
    typed = {x for line in lines for x in line.gist if isinstance(x, int | float)}
    if not work.solution.builds_on(name, slip):  # then the solution's numbers are the prompt's
        typed -= {x for line in work.solution.behind(name) for x in line.gist}

    foreign = {
        x for line in _own_lines(work, slip, keys) for x in line.gist if isinstance(x, float)
    }
    foreign -= {x for line in work.solution.lines for x in line.gist}

    def holds(value: Answer, number: float) -> bool:
        return bool(np.isclose(np.abs(numbers_in(value)), number, rtol=COPIED, atol=0).any())

    return bool(typed & foreign) or any(
        holds(answers[slip], x)
        and not (holds(keys[slip]["expected"], x) or holds(answers[name], x))
        for x in typed
        if 0 < x < 1e300 and x not in (1, 2)  # every formula has those
    )


def _solve_from(
    earlier: dict[str, Answer],
    asked: list[str],
    keys: Mapping[str, Key],
    cells: Sequence[str],
    rerun: Rerun,
    typed: Typed,
) -> dict[str, Key]:
    """The keys when the solution goes on from these answers and decimals; none if it cannot."""
    needed = [index for index, cell in enumerate(cells) if {*asked_in(cell)} & {*asked}]
    if not needed:
        return {}
    cells = substituting(cells[: needed[-1] + 1], earlier)
    try:
        solved = rerun(rounding(cells, typed) if typed else cells, earlier)["keys"]
    except AssignmentError:
        return {}
    # The student's function was tried on the first inputs, and no others can judge it.
    return {n: key for n, key in solved.items() if key["inputs"] == keys.get(n, key)["inputs"]}


def _judged(
    key: Key, answer: Answer, first: Mark, second: Mark, used: Mapping[str, Standing], linked: bool
) -> Mark | None:
    """The `second` mark, against a key made from the earlier answers `used`, if it is better.

    The answer is `linked` if the student's own code computes it from one of them.
    """
    names = _listed(used)
    gained = second.status == "right" or (second.points or 0) > (first.points or 0)
    nearer = first.status != "pending" or (second.suggested or 0) > (first.suggested or 0)
    if not (gained or second.status == "pending" and nearer):
        return None
    if gained and set(used.values()) == {"accepted"} and key["kind"] not in GUESSED:
        return second
    # Bare numbers that agree with each other may all be a classmate's.
    odd = "odd" in used.values() or "bare" in used.values() and not linked
    guess = key["kind"] in GUESSED and not linked
    if _is_filler(key, answer) and (odd or not linked):
        return None
    seen = say(f"Follows from the student's own {names}", f"与学生自己求得的 {names} 一致")
    given = say(f"Given your earlier value of {names}: ", f"按你前面求得的 {names} 来算：")
    if "relaid" in used.values():  # a table with its totals is right, but a test of it is not
        message = say(
            f"This follows from the order or the extra entries of your {names}. Check its use.",
            f"本题的结果受到了 {names} 的排列顺序或多余项的影响，请检查它的用法。",
        )
        return held("relaid", key["points"], message, seen=seen)
    if odd or guess:
        message = say(
            f"This agrees with your earlier value of {names}. Check that value first.",
            f"本题与你前面求得的 {names} 一致，请先检查该值。",
        )
        cause, share = ("odd-start", None) if odd else ("consistent", 1.0)
        return held(cause, key["points"], message, seen=seen, share=share)
    if second.status != "right":
        seen += say(": ", "：") + second.seen if second.seen else ""
        return replace(second, message=given + second.message, seen=seen)
    message = say(
        f"Right, given your earlier value of {names}.", f"按你前面求得的 {names} 来算，本题正确。"
    )
    return Mark(second.points, second.out_of, "right", message, "follow-through", seen=seen)


def unfollowed(first: Mark, earlier: Collection[str], causes: Collection[str] = ()) -> Mark:
    """Held, since `earlier` answers may be to blame.

    The student is pointed only to `causes`: answers that are shown wrong, and that their code uses.
    Working that is shared with a wrong answer may well be right.
    """
    if first.status == "pending":
        return first
    message, names, used = differs().message, _listed(earlier), _listed(causes)
    if causes:
        message += say(
            f" The cause may lie in {used}, which this answer uses, or in a step before that.",
            f"本题用到了 {used}，原因可能出在那里或更早的步骤里，请先检查。",
        )
    seen = say(
        f"Wrong, perhaps only through the work on {names}, which the solution could not follow",
        f"结果不对，但可能只是受求 {names} 的过程影响，而参考解答无法照此续算",
    )
    return held("not-carried", first.out_of, message, seen=seen)


def _listed(names: Collection[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def built_on_functions(
    questions: Mapping[str, Asked],
    slips: Mapping[str, Answer],
    teacher: Sequence[str],
    student: Sequence[str],
) -> tuple[list[str], dict[str, Answer]]:
    """The slips that both notebooks compute with a wrong function, and the answers behind them.

    Before those are carried, the caller runs the student's functions to fill in "returned".
    """
    functions = {name for name in slips if questions[name]["kind"] == "function"}
    if not functions:
        return [], {}
    work = Work(student, (), teacher)
    ours = work.solution
    later = [
        name
        for name in slips
        if any(ours.builds_on(name, f) and work.builds_on(name, f) for f in functions)
    ]
    behind = {slip for slip in slips if any(ours.builds_on(name, slip) for name in later)}
    carried = {name: slips[name] for name in behind if can_carry(questions[name], slips[name])}
    return later, carried | {name: slips[name] | {"returned": {}} for name in behind & functions}


def can_carry(key: Asked, answer: Answer) -> bool:
    """A function can be carried once it is known what it "returned" for the later calls."""
    return key["kind"] in CARRIED or key["kind"] == "function" and "returned" in answer


def substituting(cells: Sequence[str], names: Collection[str]) -> list[str]:
    """The cells, with each named answer swapped for the student's as soon as it is computed."""
    hooks: dict[tuple[int, ast.stmt], list[str]] = {}
    hook = f"__import__('sys').modules[{active.__module__!r}].active().substitute"
    for name, step in answering(steps_of(cells)).items():
        if name in names:
            added = f"{name} = {hook}({name!r}, {name})"
            hooks.setdefault((step.cell, step.node), []).append(added)

    def hooked(cell: str, statement: ast.stmt, added: list[str]) -> str:
        joint = "\n" if hasattr(statement, "body") or hasattr(statement, "cases") else "; "
        return joint.join([segment(cell, statement), *added])

    return [
        rewrite(
            cell, [(s, hooked(cell, s, added)) for (i, s), added in hooks.items() if i == index]
        )
        for index, cell in enumerate(cells)
    ]
