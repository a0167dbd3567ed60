"""Other ways of saying "this is not for students", which a copy would not honour."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import pairwise
from typing import Any

from statlib.course.handout.address import EXAMPLE, HOUSEKEEPING, particular_marks, to_students
from statlib.course.handout.draft import Draft
from statlib.course.handout.margins import NUMBERED
from statlib.course.handout.passages import Passage
from statlib.course.handout.picks import EARLIER
from statlib.course.handout.reasons import Leak
from statlib.course.notebook.cells import source_of
from statlib.course.notebook.dataflow import names_read
from statlib.course.notebook.markers import secret_lines

_SECRET = (
    r"(?:(?:model|sample|correct|worked|expected|suggested)\s)?(?:solutions?|answers?|ans)"
    r"|answer\skey|mark(?:ing)?\s(?:scheme|guide)|rubric|(?:mark|grad)ing(?:\s(?:notes?|rubric))?"
    r"|(?:note\s(?:to|for)\s|for\s)?(?:the\s)?(?:graders?|markers?|TAs?|instructors?)(?:\snotes?)?"
    r"|(?:参考|标准|正确)?(?:解答|答案)|评分(?:标准|细则|要点)?|批改|阅卷|助教用|[答解]"
    r"|(?:答案|试题)?解析|(?:答案|答题)要点|[得采]分点|look(?:ing)?\sfor(?=\W*:)"
)
# This is matched against a whole line, without its punctuation.
FENCE = re.compile(
    rf"(?:begin|start|end)\s(?:of\s)?(?:{_SECRET}|hidden\stests?|prompt|隐藏测试)"
    rf"|(?:{_SECRET})\s?(?:begins?|starts?|ends?|开始|结束)(?:\shere)?|(?:开始|结束)\s?(?:{_SECRET})"
    r"|hidden\stests?|hidden\strue",
    re.I,
)
# The directives of otter and nbgrader, a question that is commented out, and Markdown that is
# there but not to be seen, or folded away and not as a hint.
DIRECTIVE = re.compile(
    r"^\W*#\W*(?:(?:BEGIN|END) (?:TESTS?|QUESTION|PROMPT)\b|(?:TEST|IGNORE|HIDDEN)\W*$"
    r"|(?:HASHED )?AUTOTEST\b|ASSIGNMENT CONFIG)|^\s*## Test ##|^BEGIN (?:QUESTION|ASSIGNMENT)$"
    r"|#\s*(?:SEED|HIDDEN)\s*$|\.unseal\(|#.*(?:\.question\(.*=|\bmistakes ?=)"
    r"|(?i:<\w[^>]*(?:display\s*:\s*none|visibility\s*:\s*hidden|\shidden[\s>=]|color\W+white)"
    rf"|<summary(?!.*(?:hint|提示))|^\s*[`:]{{3,}}\{{\w+\}}\s*(?:{_SECRET})\b"
    r"""|["']correct["']: *[Tt]rue"""  # jupyterquiz
    # Any directive of MyST or Quarto but those that only frame what is in plain view.
    r"|^\s*[`:]{3,} *\{(?!.*(?:hint|提示))(?!\.?(?:callout|note|tip|warning|important|math"
    r"|admonition|figure|image|code|table|exercise)(?!.*collapse)))"
)
FOLDS = re.compile(r"\s*:class:.*(dropdown|toggle)")  # an option of the directive above it
ANY_PICTURE = re.compile(r"!\[.*\][(\[]|<(img|svg)\b", re.I)
# A picture is known by its file's name alone: a caption may well speak of a survey's answers.
PICTURE = re.compile(
    r"(?:!\[|<img\s).*(?:(?<![a-z])(?:solutions?|answers?|soln|(?<=[-_\d])key)(?![a-z])|解答|答案)"
    r"[\w -]{0,6}\.(?:png|jpe?g|gif|svg|webp)",
    re.I,
)
LABEL = re.compile(
    rf"[\W_]*?(?:{_SECRET})(?:\s?(?:to|for)?\s?\(?\w?\d\w?\)?)?"
    r"(?:[*_]*\s*[:：】]|[.。]?\*|(?<=助教用)[)）]|(?<=[解答])\s"
    r"|(?-i:(?<=Solution)|(?<=Answer))\.\s|\s*$|\s+is\s(?=\w\b|\d)|[是为](?=\s*[A-Z\d]))(.*)",
    re.I,
)
MARKING = re.compile(r"\W*(mark|grad|rubric|评分)", re.I)
CITES = re.compile(  # someone's attempt, for students to criticise
    r"(\b(an?|one) (student|classmate|colleague)|[某位名]同学|小[明王李张]).*[:：]\s*$", re.I
)
HTML = re.compile(r"</?\w[^<>]*>")
SCHEME = re.compile(
    r"(?:marks?|points?|credit)\s(?:only\s)?(?:for|if|when|unless)\s(?:mention|say|nam|noti|they)"
    r"|\b(?:deduct|dock|take\soff)\s(?:\S+\s){1,3}(?:if|unless)|给助教[:：]|才[给得]满?分|否则[给扣]"
    r"|^\W*(?:also|do\snot|don't)\saccept\b|也[给得]分|(?:的|(?:提到|[答指]出).{1,20}?)[扣给得]\s*\d.?.?分|的给(?:一?半|\d)",
    re.I,
)
BLANK = re.compile(r"^[\W_]*(?:$|write|type|put|enter|fill|replace)|\byour?\b|_{3}(?:\W|$)", re.I)
HIDING_TAG = re.compile(
    r"solution|answer|remove|hid(e|den)(?!.(in|out)put)|teacher|instructor|private|secret|^tests?$"
    r"|解答|答案",
    re.I,
)


def marked_up(draft: Draft) -> Iterator[Leak]:
    asking = {*draft.asked.values()}
    front = 0 if draft.places[0] in asking else draft.places[0]
    examples = _in_examples(draft.lines, asking)
    yield from (Leak(p.cell, p.line, "markup") for p in _labelled(draft.lines, examples, front))
    for line in draft.lines:
        if PICTURE.search(line.text) and line not in examples:
            yield Leak(line.cell, line.line, "picture")
    for index in sorted({line.cell for line in draft.lines}):
        cell = draft.cells[index]
        folded = folded_by(cell)
        label = hidden_by(cell) or (folded if folded and not _may_be_folded(draft, index) else "")
        if label and not secret_lines(source_of(cell)):
            yield Leak(index, 0, "metadata", label)
        elif cell["cell_type"] == "raw":
            yield Leak(index, 0, "raw")


def _may_be_folded(draft: Draft, index: int) -> bool:
    """Whether it is code that other cells build on, or that leaves the data alone."""
    own = [step for step in draft.steps if draft.places[step.cell] == index]
    others = [step for step in draft.steps if draft.places[step.cell] != index]
    sets = {name for step in own for name in step.sets}
    prepares = any(sets & names_read(step.node) for step in others)
    reads_data = any(draft.variables & names_read(step.node) for step in own)
    return bool(own) and (prepares or not reads_data)


def sketches(draft: Draft) -> Iterator[Leak]:
    """Only the teacher can say if a picture in the prompt of a figure is that figure."""
    for name in (n for n in draft.asked if n in draft.keys and draft.keys[n]["kind"] == "figure"):
        cell = draft.asked[name]
        above = max((c for c in draft.asked.values() if c < cell), default=draft.places[0])
        for line in draft.lines:
            if above < line.cell < cell and ANY_PICTURE.search(line.text):
                yield Leak(line.cell, line.line, "sketch", name)


def _in_examples(lines: Sequence[Passage], asking: Set[int]) -> set[Passage]:
    """The sections that are headed as examples, and reach no cell of questions."""
    opens = re.compile(rf"#+ |{EXAMPLE.pattern}|{NUMBERED.pattern}", re.I)
    headings = [i for i, p in enumerate(lines) if p.kind == "prose" and opens.match(p.text)]
    found: set[Passage] = set()
    for start, end in pairwise(headings):
        cells = range(lines[start].cell, lines[end].cell)
        if EXAMPLE.match(lines[start].text) and asking.isdisjoint(cells):
            found.update(lines[start:end])
    return found


def _labelled(lines: Sequence[Passage], examples: Set[Passage], front: int) -> Iterator[Passage]:
    """Directives and fences; and, since a prompt has no margin, labels such as "Answer:".

    The first `front` cells belong to no question: a word on marking there is the course's policy.
    """
    for index, line in enumerate(lines):
        fence = FENCE.fullmatch(" ".join(re.findall(r"[^\W_]+", line.text)))
        scheme = SCHEME.search(line.text) and not HOUSEKEEPING.search(line.text)
        folds = FOLDS.match(line.text) and not re.search("(?i)hint|提示", lines[index - 1].text)
        if folds or DIRECTIVE.search(line.text) or line.kind != "code" and (fence or scheme):
            yield line
        elif line.kind != "code" and (label := LABEL.fullmatch(HTML.sub("", line.text))):
            said = label[1]
            for later in lines[index + 1 : index + 2] if not re.search(r"\w", said) else ():
                continues = later.cell == line.cell or line.text.startswith("#")
                if continues and line.kind == later.kind == "prose" and later.text[0] != "#":
                    said = later.text
            particular = particular_marks(said) or EARLIER.search(said)
            policy = line.cell < front and MARKING.match(line.text) and not particular
            cited = line.text.startswith(">") and index and CITES.search(lines[index - 1].text)
            if not (policy or cited or line in examples or BLANK.search(said) or to_students(said)):
                yield line


def hidden_by(cell: Mapping[str, Any]) -> str:
    """The tag or metadata by which another tool would keep this cell from students, if any."""
    metadata = cell.get("metadata") or {}
    nbgrader = metadata.get("nbgrader") or {}
    if not nbgrader.get("task") and (nbgrader.get("solution") or nbgrader.get("grade")):
        return "nbgrader"
    labels = [*metadata.get("tags", []), *(f for f in ("solution", "solution2") if f in metadata)]
    return next((label for label in map(str, labels) if HIDING_TAG.search(label)), "")


def folded_by(cell: Mapping[str, Any]) -> str:
    """That by which it is folded away, as a solution may be, and so may code that prepares data."""
    metadata = cell.get("metadata") or {}
    signs = {
        "hide-input": {"hide-input", "hide_input"} & {*metadata.get("tags", [])},
        "hide_input": metadata.get("hide_input"),
        "source_hidden": (metadata.get("jupyter") or {}).get("source_hidden"),
        "cellView": metadata.get("cellView") == "form",
    }
    return next(filter(signs.get, signs), "")
