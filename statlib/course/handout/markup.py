"""Other ways of saying "this is not for students", which a copy would not honour."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Any

from statlib.course.handout.passages import Passage

_SECRET = (
    r"(?:(?:model|sample|correct|worked|expected|suggested)\s)?(?:solutions?|answers?|ans)"
    r"|answer\skey|mark(?:ing)?\s(?:scheme|guide)|rubric|(?:mark|grad)ing(?:\s(?:notes?|rubric))?"
    r"|(?:note\s(?:to|for)\s|for\s)?(?:the\s)?(?:graders?|markers?|TAs?|instructors?)(?:\snotes?)?"
    r"|(?:参考|标准|正确)?(?:解答|答案)|评分(?:标准|细则|要点)?|批改|阅卷|助教用|[答解]"
    r"|(?:答案|试题)?解析|(?:答案|答题)要点|[得采]分点"
)
_FENCED = rf"{_SECRET}|(?:hidden\s)?tests?|question|prompt|隐藏测试"
# These are matched against a whole line, without its punctuation.
FENCE = re.compile(
    rf"(?:begin|start|end)\s(?:of\s)?(?:(?!question|tests?$)(?:{_FENCED}))(?:\sconfig)?"
    rf"|(?:{_SECRET})\s?(?:begins?|starts?|ends?|开始|结束)(?:\shere)?|(?:开始|结束)\s?(?:{_SECRET})"
    r"|hidden\stests?|hidden\strue",
    re.I,
)
# The directives of otter and nbgrader, and Markdown that is there but not to be seen.
DIRECTIVE = re.compile(
    r"^\W*#\W*(?:(?:BEGIN|END) (?:TESTS?|QUESTION|PROMPT)\b|(?:TEST|IGNORE|HIDDEN)\W*$"
    r"|(?:HASHED )?AUTOTEST\b|ASSIGNMENT CONFIG)|^\s*## Test ##|^BEGIN (?:QUESTION|ASSIGNMENT)$"
    r"|#\s*(?:SEED|HIDDEN)\s*$|\.unseal\("
    r"|(?i:<\w[^>]*(?:display\s*:\s*none|visibility\s*:\s*hidden|\shidden[\s>=]|color\W+white)"
    rf"|<summary>.*\b(?:{_SECRET})\b|^\s*[`:]{{3,}}\{{(?:solution|\w+\}}\s*(?:{_SECRET})\b))"
)
LABEL = re.compile(
    rf"[\W_]*?(?:{_SECRET})(?:\s?(?:to|for)?\s?\(?\w?\d\w?\)?)?"
    r"(?:[*_]*\s*[:：】]|[.。]?\*|(?<=助教用)[)）]|(?-i:(?<=Solution)|(?<=Answer))\.\s|\s*$|\s+is\s(?=\w\b|\d)|[是为](?=\s*[A-Z\d]))(.*)",
    re.I,
)
TITLE = re.compile(rf"\W*(?:{_SECRET})\W*", re.I)
ITEM = re.compile(r"\s*(?:[-*+]\s|\d+[.)]\s|.*\|)")
MOST_ITEMS = 50
HTML = re.compile(r"</?\w[^<>]*>")
SCHEME = re.compile(
    r"\d\s*(?:marks?|points?)\s(?:for|if)\s(?!each|every|this)|的[扣给得]\s*[\d.]+\s*分"
    r"|^\W*(?:also|do\snot|don't)\saccept\b|^\W*accept(?:\salso|\seither|\sany|:)|[也亦均][可算]?[给得]分",
    re.I,
)
# A sentence that speaks to the student, and the words of a rubric that would fit any question.
PLACEHOLDER = re.compile(
    r"\b(?:your?|todo)\b|\b(?:here|below)[\W_]*$|^[\W_]*(?:write|type|put|enter|fill|replace)\b"
    r"|在此|此处|你的|请",
    re.I,
)
GENERIC = re.compile(
    r"\b(?:(?:point|mark|claim|result|answer|value|argument|explanation|conclusion|comment|label"
    r"|figure|plot|method|step|sentence|rubric)s?|a|an|the|and|for|from|of|in|with|each|total|data|code"
    r"|clear|clarity|correct|correctness|complete|completeness|concise|readable|evidence|style"
    r"|reasoning|justification|interpretation|presentation|writing|working)\b"
    r"|结果|结论|答案|代码|过程|步骤|方法|表述|表达|解释|论证|理由|图表|格式|评分标准"
    r"|正确|清晰|清楚|完整|规范|合理|充分|简洁|[满得]?分|[共各占和与]|[\W\d_]",
    re.I,
)
MARKS = re.compile(r"\d\s*(?:marks?|points?|for|分)", re.I)
HIDING_TAG = re.compile(
    r"solution|answer|remove|hid(e|den)|teacher|instructor|private|secret|^tests?$|解答|答案", re.I
)


def marked_up(lines: Sequence[Passage]) -> Iterator[Passage]:
    """Directives, fences, and labels such as "Answer:" that something follows."""
    for index, line in enumerate(lines):
        words = " ".join(re.findall(r"[^\W_]+", line.text))
        worded = FENCE.fullmatch(words) or SCHEME.search(line.text) and not _generic(line.text)
        if DIRECTIVE.search(line.text) or line.kind != "code" and worded:
            yield line
        elif line.kind != "code" and (label := LABEL.fullmatch(HTML.sub("", line.text))):
            said = label[1]
            for later in lines[index + 1 : index + 2] if not re.search(r"\w", said) else ():
                continues = later.cell == line.cell or line.text.startswith("#")
                if continues and line.kind == later.kind == "prose" and later.text[0] != "#":
                    said = later.text
            if _tells(said) or _generic(said) and any(map(_tells, _items(lines, index))):
                yield line
        elif line.kind == "prose" and _heads_answers(line.text, _items(lines, index)):
            yield line


def _generic(text: str) -> bool:
    """Whether it shares out marks, and says nothing of what the answer is."""
    return bool(MARKS.search(text)) and not GENERIC.sub("", text)


def _tells(text: str) -> bool:
    sentences = re.split(r"[.!]\s|[。！]", text)
    rest = " ".join(sentence for sentence in sentences if not PLACEHOLDER.search(sentence))
    return bool(re.search(r"[^\W_]", rest)) and not _generic(rest)


def _items(lines: Sequence[Passage], index: int) -> list[str]:
    """The items of the list, or the rows of the table, below a line."""
    below = takewhile(
        lambda line: line.cell == lines[index].cell and ITEM.match(line.text),
        lines[index + 1 : index + MOST_ITEMS],
    )
    return [line.text for line in below]


def _heads_answers(header: str, rows: Sequence[str]) -> bool:
    """Whether a table's column of answers is filled in, with more than variables' names."""
    columns = [i for i, title in enumerate(header.split("|")) if TITLE.fullmatch(title)]
    entries = [entry for row in rows for i in columns for entry in row.split("|")[i : i + 1]]
    return "|" in header and any(_tells(re.sub(r"`[^\W\d]\w+`", "", entry)) for entry in entries)


def hidden_by(cell: Mapping[str, Any]) -> str:
    """The tag or metadata by which another tool would keep this cell from students, if any."""
    metadata = cell.get("metadata") or {}
    nbgrader = metadata.get("nbgrader") or {}
    if not nbgrader.get("task") and (nbgrader.get("solution") or nbgrader.get("grade")):
        return "nbgrader"
    labels = [*metadata.get("tags", []), *(f for f in ("solution", "solution2") if f in metadata)]
    return next((label for label in map(str, labels) if HIDING_TAG.search(label)), "")
