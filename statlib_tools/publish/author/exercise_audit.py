"""What every exercise notebook of the book must satisfy. The tests run this on each of them."""

import re
from collections import Counter
from collections.abc import Iterator

from statlib.course.answers.expressions import decode_expression
from statlib.course.answers.records import Key
from statlib.course.marking.mark import mark
from statlib.course.notebook.cells import Notebook, calls
from statlib.course.practice.browser import attempt, solution_for
from statlib.course.practice.exercise import Exercise, exercise_sheet
from statlib.text import CHINESE

AUTO_CHECKED = 12
DRAWS = range(4)
MYST = re.compile(r"\{(eq|ref|numref|doc|cite|prf:\w+)\}[`\s]|^:::", re.M)


def problems(notebook: Notebook, name: str) -> Iterator[str]:
    """Each way in which the notebook falls short, in words for its author."""
    english, chinese = exercise_sheet(notebook, "en"), exercise_sheet(notebook, "zh")
    exercises = english["exercises"]
    if english["name"] != name:
        yield f'Name the Assignment after its file: "{name}".'
    if calls(english["setup"], "rng"):
        yield "Draw random numbers in each exercise's cell: the setup is not rerun for fresh ones."
    if (auto := sum(e["auto"] for e in exercises)) < AUTO_CHECKED:
        yield f"Only {auto} exercises are checked automatically; {AUTO_CHECKED} are needed."
    if 2 * sum(e["browser"] for e in exercises) < len(exercises):
        yield "Fewer than half of the exercises can run in the browser, on NumPy and SymPy alone."
    for question, count in Counter(q for e in exercises for q in e["questions"]).items():
        if count > 1:
            yield f"{count} questions are named {question!r}."
    if [e["id"] for e in exercises] != [e["id"] for e in chinese["exercises"]]:
        yield 'Each exercise needs a "## " heading in both languages.'
        return
    for en, zh in zip(exercises, chinese["exercises"], strict=True):
        for problem in dict.fromkeys([*_wording(en, zh), *_marks(english["setup"], en)]):
            yield f"{en['title']}: {problem}"


def _wording(en: Exercise, zh: Exercise) -> Iterator[str]:
    texts: dict[str, tuple[list[str], ...]] = {
        "prompt": ([en["prompt"]], [zh["prompt"]]),
        "worked solution": ([en["worked"]], [zh["worked"]]),
    }
    keys = [solution_for(e["sealed"], 0, code)["keys"] for e, code in ((en, "en"), (zh, "zh"))]
    for name in en["questions"]:
        texts[f"hints for {name}"] = tuple(k[name]["hints"] for k in keys)
        if keys[0][name]["mistakes"]:
            messages = ([m["message"] for m in k[name]["mistakes"]] for k in keys)
            texts[f"messages for {name}"] = tuple(messages)
        same = keys[0][name]["expected"] == keys[1][name]["expected"]
        if not same and keys[0][name]["kind"] not in ("text", "figure", "derivation"):
            yield f"the answer to {name} depends on the language, or on unseeded chance."
        if not all(re.search(rf"`[^`]*\b{name}\b[^`]*`", e["prompt"]) for e in (en, zh)):
            yield f"the prompt must name `{name}`, in both languages."
    for part, (english, chinese) in texts.items():
        if not (english and all(english)):
            yield f"no English {part}."
        if not (chinese and all(CHINESE.search(text) for text in chinese)):
            yield f"no Chinese {part}."
        if any(MYST.search(text) for text in english + chinese):
            yield f"MyST in the {part}, which JupyterLab cannot show."


def _restating_passes(key: Key) -> bool:
    from statlib.proof import check_chain

    model = decode_expression(key["expected"])
    return check_chain(model.goal, model).status == "proved"


def _marks(setup: str, exercise: Exercise) -> Iterator[str]:
    told_apart: Counter[tuple[str, str]] = Counter()
    for draw in DRAWS:
        right = attempt(setup, exercise["sealed"], exercise["solution"], draw)
        if right["error"] or not right["solved"]:
            yield f"the solution is not accepted on draw {draw}: {right['error'] or right['marks']}"
        keys = solution_for(exercise["sealed"], draw, "en")["keys"]
        for name, key in keys.items():
            if draw == 0 and key["kind"] == "derivation" and _restating_passes(key):
                yield f"restating the claim of {name} earns marks; it must take two rules."
            for known in key["mistakes"]:
                heard = mark(key, known["value"])
                own = heard.mistake == known["name"] and heard.message == known["message"]
                told_apart[name, known["name"]] += own
    for (name, mistake), count in told_apart.items():
        # With small whole numbers a mistake may now and then give the right answer.
        if count < len(DRAWS) - 1:
            yield f"mistake {mistake} of {name} gets its own message on only {count} of 4 draws."
    blank = attempt(setup, exercise["sealed"], exercise["starter"])
    if blank["error"]:
        yield f"the blank cell fails ({blank['error']}); use answers only inside solution blocks."
    elif any(m["mistake"] != "blank" for m in blank["marks"]):
        yield "the blank cell counts as an answer; set each answer inside the solution block."
