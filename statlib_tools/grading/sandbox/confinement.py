"""Confine a freshly forked child: namespaces, Landlock, a system-call filter and limits."""

# ruff: noqa: SIM905
import errno
import os
import resource
import shutil
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import landlockpy
import pyseccomp
from landlockpy import AccessFS, Scope

from statlib_tools.grading.sandbox import namespaces
from statlib_tools.grading.sandbox.limits import LANDLOCK, NAMESPACES, Settings
from statlib_tools.grading.sandbox.readable import around, hidden_within, readable

# Ways to escape the process group, or to hold memory or disk where it is not counted.
ESCAPES = """setsid setpgid unshare setns io_uring_setup bpf perf_event_open userfaultfd
keyctl add_key request_key shmget semget msgget mq_open""".split()
# Refused as if the kernel were too old to have them, so that libraries take the older way.
ABSENT = ["clone3", "memfd_create", "memfd_secret", "setxattrat", "removexattrat", "file_setattr"]
# Landlock does not guard a file's mode, owner or dates. Copying a file sets them, so these
# calls report success and do nothing.
METADATA = """chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat utime utimes futimesat
utimensat setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr""".split()
ON_OTHERS = "prlimit64 sched_setaffinity sched_setscheduler sched_setparam sched_setattr".split()
SIGNALS = "kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo pidfd_send_signal".split()
# Newer than some releases of libseccomp, and numbered alike on every architecture.
NEW_CALLS = {"fchmodat2": 452, "setxattrat": 463, "removexattrat": 466, "file_setattr": 469}
NATIVE = pyseccomp.Arch.NATIVE
CLONE_PARENT, SET_OWNER, SET_OWNER_EX = 0x8000, 8, 15
# Landlock's versions: it guards truncation from the third, and signals from the sixth.
GUARDS_TRUNCATION, GUARDS_SIGNALS = 3, 6


class Confinement:
    """Prepared once in the template, and applied in each child."""

    def __init__(self, level: str, settings: Settings) -> None:
        self.level, self.limits = level, settings.limits
        self.landlock = landlockpy.abi_version() if landlockpy.supported() else 0
        if level == LANDLOCK and self.landlock < GUARDS_TRUNCATION:
            raise OSError("Landlock is missing or older than Linux 6.2")
        self.readable = readable()
        self.hidden = hidden_within(self.readable, map(Path, settings.hidden))
        self.allowed = [part for root in self.readable for part in around(root, self.hidden)]
        self.filter = self._system_calls()
        if self.landlock >= GUARDS_TRUNCATION:
            with self._rules([]):  # the first takes longest, so let no child be the first
                pass

    def fork(self) -> int:
        return namespaces.fork_alone() if self.level == NAMESPACES else os.fork()

    def apply(self, folder: Path, files: Path) -> None:
        """Confine this process to a working folder that starts as a copy of `files`."""
        os.setsid()
        # Orphans stay in this process's family, where they are counted.
        namespaces.call("prctl", namespaces.SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        self._set_limits()
        if self.level == NAMESPACES:
            size = self.limits.disk + sum(path.stat().st_size for path in files.rglob("*"))
            namespaces.build_root(folder, self.readable, self.hidden, size, self.limits.files)
            shutil.copytree(files, folder / namespaces.HOME.relative_to("/"), dirs_exist_ok=True)
            namespaces.enter(folder)
            resource.setrlimit(resource.RLIMIT_NPROC, (self.limits.tasks, self.limits.tasks))
            writable = namespaces.WRITABLE
        else:
            shutil.copytree(files, folder, dirs_exist_ok=True)
            os.chdir(folder)
            writable = [folder]
        resource.setrlimit(resource.RLIMIT_FSIZE, (self.limits.disk, self.limits.disk))
        tempfile.tempdir = os.environ["TMPDIR"] = os.environ["HOME"] = str(Path.cwd())
        if self.landlock >= GUARDS_TRUNCATION:
            with self._rules(writable) as rules:
                rules.restrict()
        namespaces.drop_capabilities()
        self.filter.load()

    def _set_limits(self) -> None:
        memory = int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()
        memory += self.limits.memory
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # If memory runs out, the kernel should end a student's process before any other.
        Path("/proc/self/oom_score_adj").write_text("1000", encoding="ascii")

    @contextmanager
    def _rules(self, writable: list[Path]) -> Iterator[landlockpy.Ruleset]:
        read = AccessFS.READ_FILE | AccessFS.EXECUTE
        with landlockpy.Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET) as rules:
            for path in [*self.allowed, Path("/proc")]:
                rules.allow_path(path, read)
            # Importing lists a folder, even one on the way to something hidden.
            for path in filter(Path.is_dir, [*self.readable, Path("/proc")]):
                rules.allow_path(path, AccessFS.READ_DIR)
            rules.allow_path(os.devnull, read | AccessFS.WRITE_FILE | AccessFS.TRUNCATE)
            for path in writable:
                rules.allow_path(path, rules.handled_fs)
            yield rules

    def _system_calls(self) -> pyseccomp.SyscallFilter:
        calls = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
        Arg, NE, MASKED = pyseccomp.Arg, pyseccomp.NE, pyseccomp.MASKED_EQ
        low_half = 2**32 - 1  # the kernel ignores the rest of an int argument

        def refuse(names: list[str], *only: pyseccomp.Arg, error: int = errno.EPERM) -> None:
            for name in names:
                number = NEW_CALLS.get(name) or pyseccomp.resolve_syscall(NATIVE, name)
                if isinstance(number, int) and number >= 0:  # else not on this architecture
                    calls.add_rule(pyseccomp.ERRNO(error), number, *only)

        refuse(ESCAPES)
        refuse(ABSENT, error=errno.ENOSYS)
        refuse(["fallocate"], error=errno.EOPNOTSUPP)
        for flag in (CLONE_PARENT, namespaces.NEW_USERS):
            refuse(["clone"], Arg(0, MASKED, flag, flag))
        refuse(["prctl"], Arg(0, MASKED, low_half, namespaces.SET_CHILD_SUBREAPER))
        if self.level == NAMESPACES:
            refuse(["socket"], Arg(0, NE, socket.AF_UNIX))
            return calls
        refuse(["socket", "connect", "setpriority", "ioprio_set"])
        for addressed in (socket.SOCK_DGRAM, socket.SOCK_RAW):
            refuse(["socketpair"], Arg(1, MASKED, 0xF, addressed))
        refuse(ON_OTHERS, Arg(0, NE, 0))
        refuse(METADATA, error=0)
        if self.landlock < GUARDS_SIGNALS:
            refuse(SIGNALS)
            for command in (SET_OWNER, SET_OWNER_EX):
                refuse(["fcntl"], Arg(1, MASKED, low_half, command))
        return calls
