"""Lead a path on the student's own computer to the files that are here.

A path is looked at only once using it has failed, so it does not matter how it was built. This
is a convenience inside the sandbox, and no part of it: every path it tries is confined as well.
"""

import base64
import builtins
import functools
import io
import os
import re
import sys
import unicodedata
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Any

from numpy.lib import _datasource

# Libraries look for things in these, and must be told the truth.
SYSTEM = ("/proc/", "/sys/", "/dev/", "/etc/", "/usr/", sys.prefix + "/", sys.base_prefix + "/")
ELSEWHERE = ".elsewhere"  # holds what is written to folders that only the student has


def plain_name(name: str) -> str:
    """A file's name without its letter case, or the number of a repeated download.

    >>> plain_name("Air (1).CSV")
    'air.csv'
    """
    return re.sub(r" ?\(\d+\)(?=\.|$)", "", unicodedata.normalize("NFKC", name)).casefold()


class Files:
    """The working folder: the assignment's files, and the student's own beside them."""

    def __init__(self, own: Mapping[str, str]) -> None:
        self.home = Path.cwd()
        entries = sorted(self.home.rglob("*"))
        self.given = [path for path in entries if path.is_file()]
        self.folders = {plain_name(path.name): path for path in entries if path.is_dir()}
        self.named: dict[str, list[Path]] = {}
        for path in self.given:
            self.named.setdefault(plain_name(path.name), []).append(path)
        self.own = self._bring(own)
        for path in self.own:
            self.named.setdefault(plain_name(path.name), []).append(path)
        self.searching = False

    def _bring(self, own: Mapping[str, str]) -> list[Path]:
        brought = []
        for name, content in own.items():
            path = (self.home / name).resolve()
            if plain_name(path.name) not in self.named and path.is_relative_to(self.home):
                with suppress(OSError):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(base64.b64decode(content))
                    brought.append(path)
        return brought

    def find(self, path: str) -> Path | None:
        """The one file that has this name and, of several, most of these folders."""
        wanted = PureWindowsPath(path)  # which understands both kinds of slash
        found = self.named.get(plain_name(wanted.name))
        if not found:  # a platform puts the sender before the name, and numbers a second upload
            stem = re.escape(wanted.stem).replace(r"\ ", "[ _+]")
            renamed = re.compile(rf"(.*_)?{stem}(-\d+)?{re.escape(wanted.suffix)}", re.IGNORECASE)
            found = [file for file in self.own if renamed.fullmatch(file.name)]

        def rank(file: Path) -> tuple[int, int, bool]:
            ours = file.relative_to(self.home).parts[-2::-1]
            pairs = zip(ours, wanted.parts[-2::-1], strict=False)
            shared = [a.casefold() == b.casefold() for a, b in pairs]
            return (len(shared) if all(shared) else -1), -len(ours), file.name == wanted.name

        best = max(map(rank, found), default=None)
        found = [file for file in found if rank(file) == best]
        return found[0] if len(found) == 1 else None

    def instead(self, path: str, use: str) -> Path | None:
        """What stands for a path that is to be `read`, `written`, `listed` or `checked`."""
        wanted = PureWindowsPath(path)
        if path.startswith(SYSTEM) or any(re.match(r"\.\w", part) for part in wanted.parts):
            return None
        parts = [part for part in wanted.parts if part not in (wanted.anchor, "..")]
        copy = self.home.joinpath(ELSEWHERE, *parts)
        if use == "written":
            copy.parent.mkdir(parents=True, exist_ok=True)
            self.named.setdefault(plain_name(copy.name), [copy])
            return copy
        if use != "listed":
            for file in (copy, self.find(path), self.home / wanted.name):
                if file and file.is_file():
                    return file
        if use == "listed" or (use == "checked" and wanted.anchor and not wanted.suffix):
            return self.folders.get(plain_name(wanted.name), self.home)
        return None

    def redirected(self, function: Callable, use: str | Callable[..., str]) -> Callable:
        @functools.wraps(function)
        def attempt(*args: Any, **kwargs: Any) -> Any:
            for name in ("file", "path"):
                args = (kwargs.pop(name), *args) if name in kwargs else args
            try:
                return function(*args, **kwargs)
            except (FileNotFoundError, PermissionError):
                named = args and isinstance(args[0], str | os.PathLike)
                if self.searching or not named or kwargs.get("dir_fd") is not None:
                    raise
                self.searching, other = True, None
                try:
                    purpose = use if isinstance(use, str) else use(*args[1:], **kwargs)
                    other = self.instead(os.fsdecode(args[0]), purpose)
                finally:
                    self.searching = False
                if not other:
                    raise
            return function(str(other), *args[1:], **kwargs)

        return attempt

    def install(self, namespace: dict[str, Any]) -> None:
        def by_mode(mode: str = "r", *args: object, **kwargs: object) -> str:
            return "read" if "r" in mode else "written"

        opener = builtins.open = io.open = self.redirected(io.open, by_mode)
        # IPython and NumPy each keep the `open` that they found when they were imported.
        namespace["open"] = _datasource._file_openers._file_openers[None] = opener  # type: ignore[attr-defined]
        uses = {"stat": "checked", "lstat": "checked", "mkdir": "written"}
        for name, use in (uses | dict.fromkeys(["chdir", "listdir", "scandir"], "listed")).items():
            setattr(os, name, self.redirected(getattr(os, name), use))
