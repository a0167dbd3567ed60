"""The folder that `release` writes: nobody's work is lost there, and no stale copy stays."""

import hashlib
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from statlib._base.files import write_whole
from statlib.text import say
from statlib_tools.grading import notebooks

HAS_BEEN_RUN = re.compile(rb'"execution_count":\s*\d')
INSTRUCTIONS = "instructions"  # the id of a cell that every copy has


def replace_handout(
    out: Path, assignment: str, copies: Mapping[str, dict[str, Any]], files: Mapping[str, bytes]
) -> list[Path]:
    """Write the copies and files. Returns what an earlier release had left, which is deleted."""
    for name in copies:
        if (out / name).exists() and HAS_BEEN_RUN.search((out / name).read_bytes()):
            raise ValueError(
                say(
                    f"{out / name} has been worked in. Move it, or give another --out.",
                    f"{out / name} 中已有作答。请移走它，或另选 --out。",
                )
            )
    stale = _stale(out, assignment, {out / name for name in [*copies, *files]})
    digests = {name: _digest(data) for name, data in files.items()}
    for name, copy in copies.items():
        copy["metadata"]["statlib"] = {"cells": _digest_of_cells(copy), "files": digests}
        write_whole(out / name, json.dumps(copy, ensure_ascii=False, indent=1).encode() + b"\n")
    for name, data in files.items():
        write_whole(out / name, data)
    for path in stale:
        path.unlink()
    return stale


def _stale(out: Path, assignment: str, new: set[Path]) -> list[Path]:
    """Only a file that is still just as `release` wrote it may be deleted."""
    stale: list[Path] = []
    changed: list[Path] = []
    written: dict[Path, str] = {}
    kept = set(new)  # with the files of other assignments that share the folder
    for path in sorted([*out.glob("*.ipynb"), *out.glob(".ipynb_checkpoints/*.ipynb")]):
        with suppress(notebooks.Unreadable):
            content = path.read_bytes()
            copy = notebooks.parse(content)
            record = copy.get("metadata", {}).get("statlib", {})
            files = {out / name: digest for name, digest in record.get("files", {}).items()}
            is_copy = any(cell.get("id") == INSTRUCTIONS for cell in copy["cells"])
            if assignment not in notebooks.assignment_names(notebooks.read_cells(content)):
                kept |= files.keys()
            elif is_copy:
                written |= files
                if path not in new:
                    same = record.get("cells") == _digest_of_cells(copy)
                    (stale if same else changed).append(path)
    if changed:
        listed = ", ".join(str(path.relative_to(out)) for path in changed[:10])
        raise ValueError(
            say(
                f"{out} holds earlier copies of this assignment, which may have been edited: "
                f"{listed}. Move or delete them, or give another --out.",
                f"{out} 中有这份作业以前的副本，且可能被改动过：{listed}。"
                "请移走或删除它们，或另选 --out。",
            )
        )
    present = [path for path in out.rglob("*") if path in written and path not in kept]
    return stale + [path for path in present if _digest(path.read_bytes()) == written[path]]


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _digest_of_cells(copy: Mapping[str, Any]) -> str:
    return _digest(json.dumps([notebooks.source_in(cell) for cell in copy["cells"]]).encode())
