"""Which files student code may read: Python, its libraries and the system's, and no others."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from statlib_tools.paths import LIBRARY, TOOLS

SYSTEM = [
    *("/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/libexec"),
    *("/usr/share", "/usr/local/lib", "/usr/local/share/fonts", "/var/cache/fontconfig"),
    *("/etc/alternatives", "/etc/fonts", "/etc/ld.so.cache", "/etc/localtime", "/etc/mime.types"),
    *("/etc/matplotlibrc", "/nix/store", "/sys/devices/system/cpu"),
    *("/dev/zero", "/dev/random", "/dev/urandom"),
]
# Of a Python installation. Not the whole prefix: it may be the teacher's own folder.
INSTALLED = ("bin", "lib", "lib64", "pyvenv.cfg", "share/fonts", "share/zoneinfo")


def readable() -> list[Path]:
    """Existing files and folders, none inside another."""
    prefixes = {Path(sys.prefix), Path(sys.base_prefix)}
    paths = [
        *map(Path, SYSTEM),
        LIBRARY,
        TOOLS,
        *(p / name for p in prefixes for name in INSTALLED),
    ]
    for entry in map(Path, filter(None, sys.path)):
        if entry.name in ("site-packages", "dist-packages"):
            paths.append(entry)
        elif entry.is_dir() and not any(map(entry.is_relative_to, prefixes)):
            # An editable install puts a whole project on the path; only its packages are code.
            paths += [marker.parent for marker in entry.glob("*/__init__.py")]
    paths.append(Path(sys.executable).resolve())
    found = {spelling for p in paths if p.exists() for spelling in (p, p.resolve())}
    return sorted(p for p in found if found.isdisjoint(p.parents))


def hidden_within(roots: Iterable[Path], hidden: Iterable[Path]) -> list[Path]:
    """The hidden paths that `roots` would expose, spelled as each root reaches them."""
    secrets = [path.resolve() for path in hidden if path.exists()]
    found = {
        root / secret.relative_to(root.resolve())
        for root in roots
        for secret in secrets
        if secret.is_relative_to(root.resolve())
    }
    return sorted(p for p in found if found.isdisjoint(p.parents))


def around(root: Path, hidden: list[Path]) -> Iterator[Path]:
    """The largest parts of `root` that hold nothing hidden: Landlock can allow, but not deny."""
    if root in hidden:
        return
    if not any(secret.is_relative_to(root) for secret in hidden):
        yield root
        return
    for entry in root.iterdir():
        if not entry.is_symlink():  # a rule would follow it, perhaps to what is hidden
            yield from around(entry, hidden)
