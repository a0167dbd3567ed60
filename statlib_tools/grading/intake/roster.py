"""The class list: a teacher's own, or the grade sheet that a course platform exports."""

# ruff: noqa: SIM905
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from statlib.course.solution.variants import folded
from statlib.text import HAN, say
from statlib_tools.grading.intake.platforms import Sender

# Headings, in order of preference, with spaces and punctuation removed.
STUDENT = """student studentid studentnumber studentno 学号 學號 学号工号 学生学号 学生id
sisuserid idnumber id号 id号码 sisloginid username 用户名 id
emailaddress email 电子邮件地址 电子邮件""".split()
NAME = "name fullname studentname 姓名 学生姓名 全名".split()
SURNAME, GIVEN_NAME = ["lastname", "surname", "姓", "姓氏"], ["firstname", "名", "名字"]
PLATFORM_ID = "canvasid moodleid identifier 识别码 标识符 标识".split()
STATUS = ["status", "状态"]
LATE = re.compile(r"\blate\b|迟交|晚交|过期|逾期", re.IGNORECASE)
DISGUISED = re.compile(r"""^="(.*)"$|^'(\d+)$|^(\d+)\.0+$""")
MOST_ID = 60


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", folded(text))


def squeezed(text: str) -> str:
    return "".join(words(text))


@dataclass(frozen=True)
class Person:
    student: str
    name: str = ""
    platform_id: str = ""  # Canvas's user id or Moodle's participant id
    aliases: list[str] = field(default_factory=list)  # usernames, e-mail addresses
    late: bool = False
    row: int = 0  # in the file, from 1


class Roster:
    def __init__(self, people: Iterable[Person] = (), header: int = 1) -> None:
        self.header = header  # the file's row of headings
        self.people = list(people)
        self._index: dict[tuple[str, str], dict[str, Person]] = defaultdict(dict)
        for person in self.people:
            parts = words(person.name)
            keys = [
                ("student", folded(person.student)),
                ("platform", person.platform_id),
                ("number", folded(person.student).lstrip("0")),
                *(("alias", folded(alias)) for alias in person.aliases),
                # Either name may come first.
                *(("name", "".join(parts[i:] + parts[:i])) for i in range(len(parts))),
            ]
            for key in keys:
                self._index[key][person.student] = person

    def only(self, kind: str, value: str) -> Person | None:
        found = self._index.get((kind, value), {}) if value else {}
        return next(iter(found.values())) if len(found) == 1 else None

    def by_id(self, text: str) -> Person | None:
        key = folded(text)
        # A spreadsheet may have dropped the leading zeros on either side.
        return (
            self.only("student", key)
            or self.only("alias", key)
            or self.only("number", key.lstrip("0") if key.isdigit() else "")
        )

    def by_name(self, name: str) -> Person | None:
        return self.only("name", squeezed(name))

    def by_sender(self, sender: Sender) -> Person | None:
        if not sender.opaque:
            return self.by_id(sender.id)
        if known := self.only("platform", sender.id):
            return known
        guess = self.by_name(sender.name) or self.only("student", folded(sender.id))
        return None if guess and guess.platform_id else guess

    def named_in(self, text: str) -> Person | None:
        """The one person whose id, or else whose name, is a part of a file's name."""
        pieces = {
            *re.split(r"[\s_+()（）-]+", folded(text)),
            *re.findall(rf"\d{{4,}}|[{HAN}]+", text),
        }
        by_id = [self.only("student", piece) for piece in pieces if len(piece) > 2]
        by_name = [self.by_name(piece) for piece in {text, *pieces}]
        for found in (by_id, by_name):
            if len(people := {p.student: p for p in found if p}) == 1:
                return people.popitem()[1]
        return None

    def same_as(self, other: Person) -> Person | None:
        """This roster's entry for a person of another list."""
        found = self.only("platform", other.platform_id)
        for text in (other.student, *other.aliases):
            found = found or self.by_id(text)
        return found

    def joined(self, sheet: "Roster") -> "Roster":
        """These people, with the ids that a platform's sheet has for them."""
        people = []
        for person in self.people:
            row = sheet.same_as(person)
            if not row and self.by_name(person.name):
                row = sheet.by_name(person.name)
                row = None if row and self.same_as(row) else row  # it is a classmate's
            if row:
                known = {"platform_id": row.platform_id, "late": row.late}
                aliases = [*person.aliases, row.student, *row.aliases]
                person = replace(person, name=person.name or row.name, aliases=aliases, **known)  # type: ignore[arg-type]
            people.append(person)
        return Roster(people)


def is_canvas(headings: Iterable[str]) -> bool:
    return {"student", "id", "section"} <= set(map(squeezed, headings))


def read_roster(path: Path) -> Roster:
    from statlib.datasets import read_table

    table = read_table(path, as_text=True)
    headings = [squeezed(str(heading)) for heading in table.columns]
    if is_canvas(headings) and (
        {"sisuserid", "sisloginid"} & {*headings} or headings[:2] == ["student", "id"]
    ):
        headings = [{"student": "name", "id": "canvasid"}.get(h, h) for h in headings]
    if not {*headings} & {*STUDENT, *PLATFORM_ID}:
        found = ", ".join(map(str, table.columns))
        raise ValueError(
            say(
                f'{path} needs a column headed "student". Its columns are: {found}.',
                f"{path} 需要一列“student”或“学号”。现有的列：{found}。",
            )
        )
    people: dict[str, Person] = {}
    for number, cells in zip(table.attrs["rows"], table.itertuples(index=False), strict=True):
        row = dict(zip(headings, cells, strict=True))
        if "canvasid" in row and not row["canvasid"] and "section" in row:
            continue  # Canvas's "Points Possible" and the like
        person = person_in(row, number)
        if problem := unusable(person, people.get(folded(person.student))):
            raise ValueError(
                say(f"{path}, row {number}: {problem}.", f"{path} 第 {number} 行：{problem}。")
            )
        if person.student:
            people.setdefault(folded(person.student), person)
    if not people:
        raise ValueError(say(f"{path} lists no students.", f"{path} 中没有学生。"))
    return Roster(people.values(), table.attrs["header"])


def person_in(row: dict[str, str], number: int) -> Person:
    def filled(headings: list[str]) -> list[str]:
        # Teachers guard leading zeros by typing ="0042" or '0042; pandas saves 42 as 42.0.
        return [DISGUISED.sub(r"\1\2\3", row[h]) for h in headings if row.get(h)]

    platform_id = "".join(re.findall(r"\d+$", "".join(filled(PLATFORM_ID)[:1])))
    ids = filled(STUDENT)
    if row.get("student") and row.get("studentid") and not filled(NAME):  # "Student" is the name
        row["name"] = ids.pop(0)
    name = " ".join(filled(NAME)[:1] or filled(SURNAME)[:1] + filled(GIVEN_NAME)[:1])
    late = any(map(LATE.search, filled(STATUS))) and bool(platform_id)
    if len(ids) > 1 and row.get("id") in ids[1:]:  # beside a student number, "id" counts the rows
        ids.remove(row["id"])
    return Person(ids[0] if ids else platform_id, name, platform_id, ids[1:], late, number)


def unusable(person: Person, earlier: Person | None) -> str:
    if not person.student and person.name:
        return say(f"{person.name} has no student id", f"{person.name} 没有学号")
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", person.student, re.IGNORECASE):
        return say(
            f"the id {person.student} was rounded by a spreadsheet; format the column as text",
            f"学号 {person.student} 已被电子表格舍入，请把该列设为文本格式",
        )
    if len(person.student) > MOST_ID:
        return say(f"the id is longer than {MOST_ID} characters", f"学号超过 {MOST_ID} 个字符")
    if earlier and earlier.name != person.name:
        return say(
            f"the id {person.student} is also in row {earlier.row}",
            f"学号 {person.student} 与第 {earlier.row} 行重复",
        )
    return ""
