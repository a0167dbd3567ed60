"""Linux namespaces: a child gets a file system, a process table and a network of its own.

A wrapper such as bubblewrap can only start a new program, and a child must stay a fork of the
warm template, so these are the system calls themselves.
"""

# ruff: noqa: PTH103  (this runs for every notebook, and pathlib would double its cost)
import ctypes
import os
from pathlib import Path

NEW_MOUNTS, NEW_IPC, NEW_USERS = 0x20000, 0x8000000, 0x10000000
NEW_PIDS, NEW_NETWORK = 0x20000000, 0x40000000
READ_ONLY, NO_SUID, NO_DEVICES, NO_EXEC = 1, 2, 4, 8
BIND, RECURSIVE, PRIVATE, DETACH = 0x1000, 0x4000, 0x40000, 2
MOUNT_SETATTR, AT_CWD, AT_RECURSIVE = 442, -100, 0x8000  # the same on every architecture
SET_CHILD_SUBREAPER = 36

HOME = Path("/home/student-work")
WRITABLE = [HOME, Path("/tmp"), Path("/dev/shm")]

_libc = ctypes.CDLL(None, use_errno=True)


def call(name: str, *arguments: object) -> None:
    """Call the C library, and raise its error if it has one."""
    converted = [os.fsencode(a) if isinstance(a, str | Path) else a for a in arguments]
    if getattr(_libc, name)(*converted) == -1:
        number = ctypes.get_errno()
        raise OSError(number, f"{name}: {os.strerror(number)}")


def become_owner() -> None:
    """Gain the right to make namespaces. The next fork is the first process of a new table."""
    user, group = os.geteuid(), os.getegid()
    call("unshare", NEW_USERS | NEW_PIDS)
    maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
    for name, text in maps.items():
        Path("/proc/self", name).write_text(text, encoding="ascii")


def fork_alone() -> int:
    """Fork a child that sees only its own descendants, all of which end when it does."""
    own = os.open("/proc/self/ns/pid", os.O_RDONLY)
    try:
        call("unshare", NEW_PIDS)
        pid = os.fork()
        if pid:
            call("setns", own, NEW_PIDS)
        return pid
    finally:
        os.close(own)


def build_root(root: Path, readable: list[Path], hidden: list[Path], size: int, files: int) -> None:
    """Mount at `root` a file system in memory that shows `readable`, read-only, and no more."""

    def inside(path: Path) -> str:
        return f"{root}{path}"

    call("unshare", NEW_MOUNTS | NEW_NETWORK | NEW_IPC)
    call("mount", None, "/", None, RECURSIVE | PRIVATE, None)
    call("mount", "tmpfs", root, "tmpfs", NO_SUID | NO_DEVICES, f"size={size},nr_inodes={files}")
    for folder in [*WRITABLE, Path("/proc")]:
        os.makedirs(inside(folder))
    read_only = (ctypes.c_uint64 * 4)(READ_ONLY | NO_SUID, 0, 0, 0)
    for path in [*readable, Path(os.devnull)]:
        target = inside(path)
        if path.is_dir():
            os.makedirs(target)
        else:
            os.makedirs(inside(path.parent), exist_ok=True)
            os.close(os.open(target, os.O_CREAT))
        call("mount", path, target, None, BIND | RECURSIVE, None)
        call("syscall", MOUNT_SETATTR, AT_CWD, target, AT_RECURSIVE, read_only, 32)
    for path in hidden:
        if path.is_dir():
            call("mount", "tmpfs", inside(path), "tmpfs", READ_ONLY, None)
        else:
            call("mount", inside(Path(os.devnull)), inside(path), None, BIND, None)
    # Containers forbid a new /proc. Python runs without one, so the result is not checked.
    flags = READ_ONLY | NO_SUID | NO_DEVICES | NO_EXEC
    _libc.mount(b"proc", os.fsencode(root / "proc"), b"proc", flags, None)


def enter(root: Path) -> None:
    """Leave the real file system for good, and give up the right to change the new one."""
    os.chdir(root)
    call("pivot_root", ".", ".")
    call("umount2", ".", DETACH)
    os.chdir(HOME)
    # The kernel counts processes per user namespace, so this also starts the count at one.
    call("unshare", NEW_USERS)


def drop_capabilities() -> None:
    version_3 = (ctypes.c_uint32 * 2)(0x20080522, 0)
    call("capset", version_3, (ctypes.c_uint32 * 6)())
