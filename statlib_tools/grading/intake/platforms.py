"""What each course platform's bulk download says about a file: whose it is, and when it came."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from statlib.text import HAN
from statlib_tools.grading.intake.archives import NOTEBOOK, Upload

CANVAS = re.compile(
    r"(?:anon_(?P<token>[A-Za-z0-9]{5})|(?P<name>(?!\d+_)[^_A-Z\s]*))(?P<late>_LATE)?"
    r"(?(token)|_(?P<id>[1-9]\d*))_(?P<attachment>\d+)_.+"
)
MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_.*")
BLACKBOARD = re.compile(
    r"(?P<before>.+)_(?:attempt|尝试)_(?P<time>\d{4}(?:-\d\d){5})(?P<rest>[_.].*)"
)
CHAOXING = re.compile(
    rf"(?P<id>[A-Za-z]*\d{{5,}}[A-Za-z\d]*|\d+(?=-[{HAN}·]{{2,4}}$))-(?P<name>[^\W\d_].*)"
)
COPY_NUMBER = re.compile(r"\s*[(（](\d{1,3})[)）]$")


@dataclass(frozen=True)
class Sender:
    platform: str  # canvas, moodle, blackboard, chaoxing, or empty for a plain file name
    id: str
    name: str = ""
    time: datetime | None = None  # only where the platform itself recorded it
    late: bool = False
    order: int = 0  # among one student's files, the higher came later

    @property
    def opaque(self) -> bool:
        """The id is the platform's own, which the student does not know."""
        return self.platform in ("canvas", "moodle")


def stem(part: str) -> tuple[str, int]:
    """A file's name without its ending, and the number a browser gave to a repeated download.

    >>> stem("0042 (2).ipynb")
    ('0042', 2)
    """
    name = re.sub(r"(?i)\.(zip|rar|7z|py|pdf|html|docx?)$", "", NOTEBOOK.sub("", part)).strip()
    copy = COPY_NUMBER.search(name)
    return (name[: copy.start()], int(copy[1])) if copy and copy.start() else (name, 0)


def blackboard_titles(found: list[Upload], is_student: Callable[[str], object]) -> set[str]:
    """The assignment's title in Blackboard's names. Titles and usernames may both hold "_".

    It is what stands before a known username, or else what all the names share.
    """
    before = {m["before"] for u in found for p in u.parts if (m := BLACKBOARD.fullmatch(p))}
    for name in sorted(before):
        for cut in re.finditer("_", name):
            if is_student(name[cut.end() :]):
                return {name[: cut.start()]}
    words = [name.split("_")[:-1] for name in before]
    shared = []
    for column in zip(*words, strict=False):
        if len(set(column)) > 1:
            break
        shared.append(column[0])
    return {"_".join(shared)} if shared else {"_".join(title) for title in words}


def sender(upload: Upload, titles: set[str]) -> Sender | None:
    """Who sent a file, if a platform named it. Students choose all but the outermost name."""
    for part in upload.parts:
        if found := MOODLE.fullmatch(part):
            return Sender("moodle", found["id"], found["name"])
        if found := BLACKBOARD.fullmatch(part):
            try:
                time = datetime.strptime(found["time"], "%Y-%m-%d-%H-%M-%S")
            except ValueError:
                continue
            title = max(
                (t for t in titles if found["before"].startswith(t + "_")), key=len, default=""
            )
            return Sender("blackboard", found["before"].removeprefix(title + "_"), time=time)
        if (found := CANVAS.fullmatch(part)) and "." in part:
            order, late = int(found["attachment"]), bool(found["late"])
            known_as = found["id"] or f"anon_{found['token']}"
            return Sender("canvas", known_as, found["name"] or "", None, late, order)
        if found := CHAOXING.fullmatch(stem(part)[0]):
            return Sender("chaoxing", found["id"], found["name"], order=stem(part)[1])
    return None


def senders(found: list[Upload], is_student: Callable[[str], object]) -> dict[Upload, Sender]:
    """The files that a platform named. Others may look as if it had, with a date for an id."""
    titles = blackboard_titles(found, is_student)
    named = {
        upload: who
        for upload in found
        if (who := sender(upload, titles)) and not is_student(stem(upload.parts[0])[0])
    }
    names = defaultdict(set)
    for who in named.values():
        names[who.id].add(re.split(r"[-_]", who.name)[0])
    # A platform gives an id one name, and Canvas names every file in its download.
    notebooks = [upload for upload in found if upload.may_be_notebook]
    is_canvas = 2 * sum(upload in named for upload in notebooks) >= len(notebooks)
    return {
        upload: who
        for upload, who in named.items()
        if (len(names[who.id]) == 1 or is_student(who.id))
        and (is_canvas or who.platform != "canvas")
    }
