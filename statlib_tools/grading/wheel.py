"""A wheel of the installed statlib for students, without the book and its solutions."""

import base64
import hashlib
import io
import zipfile
from importlib.metadata import distribution
from pathlib import Path

from statlib_tools.paths import LIBRARY, PACKED_BOOK


def student_wheel(packages: tuple[Path, ...] = (LIBRARY,)) -> tuple[str, bytes]:
    """The wheel's file name and contents. It is made from the installed files, offline."""
    installed = distribution("statlib")
    stem = f"statlib-{installed.version}"
    files = {
        path.relative_to(package.parent).as_posix(): path.read_bytes()
        for package in packages
        for path in sorted(package.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts and PACKED_BOOK not in path.parents
    }
    for entry in installed.files or []:
        if entry.parts[0].endswith(".dist-info") and (
            entry.name in ("METADATA", "WHEEL", "entry_points.txt") or "licenses" in entry.parts
        ):
            files[entry.as_posix()] = entry.read_binary()
    record = f"{stem}.dist-info/RECORD"
    lines = [f"{name},sha256={checksum(data)},{len(data)}\n" for name, data in files.items()]
    files[record] = "".join([*lines, f"{record},,\n"]).encode()
    return f"{stem}-py3-none-any.whl", zipped(files)


def checksum(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")


def zipped(files: dict[str, bytes]) -> bytes:
    """A zip that depends on the files alone. Those that begin with #! are executable."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name)
            member.create_system = 3  # Unix, or the mode would be ignored
            member.external_attr = (0o100755 if data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
