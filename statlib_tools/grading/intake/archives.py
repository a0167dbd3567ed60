"""Walk what a teacher was given: a folder, a zip, zips within zips, or one notebook."""

import hashlib
import io
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import IO

from statlib.text import say
from statlib_tools.grading.sandbox.limits import MB

MOST_NOTEBOOK = 50 * MB
MOST_MODULE = MB // 4
MOST_DATA = 10 * MB  # of a student's own data files, each and together
MOST_DEPTH = 4  # archives within archives
MOST_INNER_FILES = 20_000
MOST_INNER_BYTES = 4096 * MB  # of notebooks and archives unpacked from one archive in the download
MOST_ARCHIVE = 256 * MB  # an archive within an archive is held in memory
NOTEBOOK = re.compile(r"\.ipynb(\.json|\.txt)?$", re.IGNORECASE)  # browsers add an ending
DOCUMENT = re.compile(r"\.(pdf|html?|docx?|pptx?|py|whl|rar|7z)$", re.IGNORECASE)  # not data
CLUTTER = re.compile(r"\..*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini")
UTF8_NAME = 0x800


@dataclass(frozen=True)
class Upload:
    """One file. A member's name is only ever a label: nothing is unpacked under it."""

    parts: tuple[str, ...]
    modified: datetime
    copy: Path | None = None  # where a notebook's bytes are
    problem: str = ""
    module: Path | None = None  # where the bytes of a .py file are
    data: Path | None = None  # where those of any other small file are, which a notebook may read

    @property
    def label(self) -> str:
        return "/".join(self.parts)

    @property
    def may_be_notebook(self) -> bool:
        return bool(self.copy or self.problem)


class TooMuch(Exception):
    """An archive has passed a limit."""


def too_large(most: int) -> str:
    return say(f"it is larger than {most // MB} MB", f"文件超过 {most // MB} MB")


def member_parts(member: zipfile.ZipInfo) -> tuple[str, ...]:
    name = member.filename
    if not member.flag_bits & UTF8_NAME:
        # The format says code page 437, but macOS writes UTF-8 and Chinese Windows writes GBK.
        for encoding in ("utf-8", "gb18030"):
            try:
                name = member.orig_filename.encode("cp437").decode(encoding)
                break
            except UnicodeError:
                continue
    return tuple(part for part in re.split(r"[/\\]", name) if part not in ("", ".", ".."))


def member_time(member: zipfile.ZipInfo) -> datetime:
    try:
        return datetime(*member.date_time)
    except ValueError:
        return datetime(1980, 1, 1)


class Unpacker:
    """Copies notebooks out of archives into `scratch`, within the limits."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.files = self.bytes = 0

    def archive(self, file: IO[bytes] | Path, within: tuple[str, ...], depth: int) -> list[Upload]:
        found = []
        with zipfile.ZipFile(file) as archive:
            for member in archive.infolist():
                parts = member_parts(member)
                if depth == 1:  # each student's upload has an allowance of its own
                    self.files = self.bytes = 0
                self.files += 1
                if self.files > MOST_INNER_FILES or self.bytes > MOST_INNER_BYTES:
                    raise TooMuch(say("it unpacks to too much", "解压后的内容过多"))
                if member.is_dir() or not parts or any(map(CLUTTER.fullmatch, parts)):
                    continue
                found += self.entry(
                    (*within, *parts),
                    member_time(member),
                    member.file_size,
                    lambda member=member: archive.open(member),  # type: ignore[misc]
                    depth,
                )
        return found

    def entry(
        self,
        parts: tuple[str, ...],
        modified: datetime,
        size: int,
        opened: Callable[[], IO[bytes]],
        depth: int,
    ) -> list[Upload]:
        is_zip = parts[-1].lower().endswith(".zip")
        is_module = parts[-1].endswith(".py") and size <= MOST_MODULE
        is_other = not (is_zip or is_module or NOTEBOOK.search(parts[-1]))
        if is_other and (size > MOST_DATA or DOCUMENT.search(parts[-1])):
            return [Upload(parts, modified)]
        try:
            if is_zip and depth == 0:
                with opened() as file:
                    return self.archive(file, parts, 1)
            if size > (most := MOST_ARCHIVE if is_zip else MOST_NOTEBOOK):
                raise TooMuch(too_large(most))
            if is_zip and depth >= MOST_DEPTH:
                raise TooMuch(say("its archives are nested too deeply", "压缩包嵌套层数过多"))
            self.bytes += size
            with opened() as file:
                content = file.read(size)  # no more than it declared
            if is_zip:
                return self.archive(io.BytesIO(content), parts, depth + 1)
        except Exception as error:  # damaged, encrypted, an unknown method: each has its own class
            if isinstance(error, TooMuch) and is_zip and depth > 1:
                raise  # give up on the student's whole upload, not on each branch of it in turn
            problem = "" if is_module or is_other else str(error) or type(error).__name__
            return [Upload(parts, modified, problem=problem)]
        copy = self.scratch / hashlib.sha256(content).hexdigest()
        copy.write_bytes(content)
        if is_other:
            return [Upload(parts, modified, data=copy)]
        return [
            Upload(parts, modified, module=copy) if is_module else Upload(parts, modified, copy)
        ]


def files_below(folder: Path, skip: set[Path]) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if CLUTTER.fullmatch(path.name) or (not path.is_symlink() and path.resolve() in skip):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from files_below(path, skip)
        else:
            yield path


def uploads(given: Path, scratch: Path, skip: set[Path]) -> list[Upload]:
    """Every file in `given` but those in `skip`, with archives opened."""
    unpacker, found = Unpacker(scratch), []
    if given.is_file() and not NOTEBOOK.search(given.name):
        try:
            return unpacker.archive(given, (), 1)
        except zipfile.BadZipFile:
            raise ValueError(
                say(
                    f"{given} is not a folder, a whole zip file or a notebook.",
                    f"{given} 不是文件夹、完整的 zip 压缩包或笔记本。",
                )
            ) from None
    for path in files_below(given, skip) if given.is_dir() else [given]:
        parts = path.relative_to(given).parts or (path.name,)
        parts = tuple(part.encode(errors="replace").decode() for part in parts)
        status = path.lstat()
        modified = datetime.fromtimestamp(status.st_mtime)
        if path != given and (path.is_symlink() or not path.is_file()):
            # A link unpacked from a student's archive could point at the solution.
            why = say("it is a link or a device, not a file", "它是链接或设备，不是普通文件")
            found.append(Upload(parts, modified, problem=why))
        elif NOTEBOOK.search(path.name) and status.st_size <= MOST_NOTEBOOK:
            found.append(Upload(parts, modified, path))
        else:
            opened = lambda path=path: path.open("rb")  # noqa: E731
            found += unpacker.entry(parts, modified, status.st_size, opened, 0)
    return found
