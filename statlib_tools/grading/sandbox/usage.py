"""What a child and its descendants are using, measured from outside.

A reading is taken after every cell, so the usual case, one process with one thread, is kept cheap.
"""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from statlib_tools.grading.sandbox.limits import Limits

KERNEL_LISTS_CHILDREN = Path("/proc/thread-self/children").exists()


def of_each_thread(pid: int, name: str) -> list[bytes]:
    """One of the files that Linux keeps about each thread of a process."""
    found = []
    with suppress(OSError), os.scandir(f"/proc/{pid}/task") as threads:
        for thread in threads:
            with suppress(OSError), open(f"{thread.path}/{name}", "rb", 0) as file:  # noqa: PTH123
                found.append(file.read())
    return found


def family(head: psutil.Process, most: int) -> list[psutil.Process]:
    """A process and its descendants; the search stops once it has more than `most`."""
    if not KERNEL_LISTS_CHILDREN:
        return [head, *head.children(recursive=True)]  # reads the whole process table
    members = [head]
    for member in members:
        for pid in b" ".join(of_each_thread(member.pid, "children")).split():
            with suppress(psutil.Error):
                members.append(psutil.Process(int(pid)))
        if len(members) > most:
            break
    return members


def wants_a_core(member: psutil.Process) -> bool:
    """Whether a thread is running, or waiting for the machine. Only Linux tells."""
    states = [stat.rpartition(b") ")[2][:1] for stat in of_each_thread(member.pid, "stat")]
    return b"R" in states or b"D" in states


def stored(folder: Path, members: list[psutil.Process]) -> Iterator[int]:
    """The size of each entry below a folder, and of each file that is deleted but still open."""
    pending = [str(folder)]
    while pending:
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(pending.pop()) as entries:
            for entry in entries:
                yield entry.stat(follow_symlinks=False).st_size
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
    for member in members:
        with suppress(OSError), os.scandir(f"/proc/{member.pid}/fd") as descriptors:
            for descriptor in descriptors:
                if (status := descriptor.stat()).st_nlink == 0:
                    yield status.st_size


def memory(member: psutil.Process, alone: bool) -> int:
    """Forked processes share most of their pages, which must not be counted for each."""
    if not alone:
        with suppress(psutil.AccessDenied):
            full = member.memory_full_info()
            return getattr(full, "pss", full.uss)
    return member.memory_info().rss


class Meter:
    """Charges CPU time and time asleep, but not time spent waiting for a busy machine.

    `folder` is the one to keep within the disk limit, or None if the kernel does that.
    """

    def __init__(self, head: psutil.Process, folder: Path | None, limits: Limits) -> None:
        self.head, self.folder, self.limits = head, folder, limits
        self.inherited = head.memory_info()
        self.most_disk = limits.disk + (sum(stored(folder, [])) if folder else 0)
        self.cpu = self.asleep = 0.0
        self.read_at = time.monotonic()

    @property
    def seconds(self) -> float:
        return self.cpu + self.asleep

    @property
    def is_crowded(self) -> bool:
        with suppress(psutil.Error):
            return self.head.memory_info().vms - self.inherited.vms > self.limits.memory / 2
        return True

    def resume(self) -> float:
        """The time charged so far. Waiting for the next request is not added to it."""
        self.read_at = time.monotonic()
        return self.seconds

    def read(self, at_work: bool) -> str:
        """Take a reading, and name the limit other than time that is passed, if any."""
        members = family(self.head, self.limits.tasks)
        cpu, resident, tasks = 0.0, 0, 0
        for member in members:
            with suppress(psutil.Error):
                cpu += sum(member.cpu_times()[:4])  # its own, and its finished children's
                tasks += member.num_threads()
                resident += memory(member, alone=len(members) == 1)
        before, self.read_at = self.read_at, time.monotonic()
        if at_work and cpu <= self.cpu and not any(map(wants_a_core, members)):
            # Capped, so that a laptop's closed lid or a stalled grader is not charged.
            self.asleep += min(self.read_at - before, 0.25)
        self.cpu = max(cpu, self.cpu)
        if tasks > self.limits.tasks:
            return "tasks"
        if resident > self.limits.memory + self.inherited.rss:
            return "memory"
        return "disk" if self.folder and self._is_full(self.folder, members) else ""

    def _is_full(self, folder: Path, members: list[psutil.Process]) -> bool:
        used = 0
        try:
            for count, size in enumerate(stored(folder, members)):
                used += size
                if used > self.most_disk or count > self.limits.files:
                    return True
        except OSError:  # a folder made unreadable, or too deep to name, could hold anything
            return True
        return False
