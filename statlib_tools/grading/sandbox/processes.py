"""The grader's end: start a template, get children from it, and hold them to their limits."""

import json
import os
import queue
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import weakref
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any

import psutil

from statlib.text import say
from statlib_tools.grading.sandbox.limits import NAMESPACES, UNCONFINED, Settings
from statlib_tools.grading.sandbox.usage import Meter, family

PLATFORM = sys.platform
TICK = 0.05  # seconds between readings of a busy child
GRACE = 1.0  # seconds that a cell has to answer an interrupt
INHERITED = ("HOME", "USERPROFILE", "SYSTEMROOT", "LOCALAPPDATA", "XDG_CACHE_HOME", "MPLCONFIGDIR")
INHERITED_FOR_PYTHON = (
    "APPDATA",
    "LD_LIBRARY_PATH",
    "PYTHONPATH",
    "PYTHONUSERBASE",
    "PYTHONPYCACHEPREFIX",
)


class CannotConfine(OSError):
    """This system offers none of the levels that were asked for. The argument says why."""

    def __str__(self) -> str:
        (why,) = self.args
        return say(
            f"Students' code cannot be confined here ({why}), so nothing was run.\n"
            "Grade on Linux: on Windows in WSL2, on macOS in a Linux virtual machine, or on a "
            "Linux cluster with --scheduler.\nIf you trust every notebook, add --unconfined.",
            f"本机无法隔离学生代码（{why}），因此没有运行任何笔记本。\n"
            "请在 Linux 上批改：Windows 可用 WSL2，macOS 可用 Linux 虚拟机，"
            "也可用 --scheduler 交给 Linux 集群。\n"
            "如果你信任所有笔记本，可加上 --unconfined。",
        )


class Stopped(Exception):
    """A child was ended. The argument says why: time, memory, disk, tasks, output or died."""


def environment(folder: str | Path) -> dict[str, str]:
    """No tokens or passwords of the teacher's, and one thread so that forking is safe."""
    kept = {k: v for k, v in os.environ.items() if k in INHERITED + INHERITED_FOR_PYTHON}
    threads = {f"{library}_NUM_THREADS": "1" for library in ("OPENBLAS", "OMP", "MKL", "NUMEXPR")}
    return {
        **kept,
        **threads,
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "IPYTHONDIR": str(Path(folder, ".ipython")),  # not the teacher's own
        "USER": "student",
        "MALLOC_ARENA_MAX": "1",  # each thread's arena would count against the memory limit
        "MPLBACKEND": "module://statlib_tools.grading.kernel.plot_backend",
    }


def python(module: str) -> list[str]:
    return [sys.executable, "-P", "-m", f"statlib_tools.grading.kernel.{module}"]


class Child:
    """One process that answers requests. Whatever it sends is untrusted."""

    def __init__(self, requests: IO[bytes], replies: IO[bytes], folder: Path, template: "Template"):
        self.folder, self.limits = folder, template.settings.limits
        self.popen: subprocess.Popen[bytes] | None = None
        self._outbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        # The pipes get a thread of their own, since a child may neither read nor write.
        threading.Thread(target=self._relay, args=(requests, replies), daemon=True).start()
        if not (greeting := self._inbox.get()):
            raise OSError("A process to run notebooks in did not start; its error is above.")
        self.process = psutil.Process(json.loads(greeting))
        watched = None if template.level == NAMESPACES else folder
        self.meter = Meter(self.process, watched, self.limits)

    def _relay(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        with suppress(OSError), replies, requests:
            self._inbox.put(replies.readline())
            while request := self._outbox.get():
                requests.write(request)
                requests.flush()
                self._inbox.put(replies.readline(self.limits.message))
        self._inbox.put(b"")

    def ask(self, action: str, seconds: float, /, **arguments: object) -> Any:
        """The reply to a request. After `seconds` the child is interrupted, and then killed."""
        self._outbox.put(json.dumps([action, arguments]).encode() + b"\n")
        try:
            reply = self._wait(seconds)
            if len(reply) >= self.limits.message:
                raise Stopped("output")
            return json.loads(reply)
        except (Stopped, psutil.Error, ValueError, RecursionError) as error:
            self.close()
            raise (error if isinstance(error, Stopped) else Stopped("died")) from None

    def _wait(self, seconds: float) -> bytes:
        started, interrupted = self.meter.resume(), False
        # For whatever the meter cannot see. No load on a usable machine comes near it.
        deadline = time.monotonic() + 60 + 50 * seconds
        while True:
            reply = None
            with suppress(queue.Empty):
                reply = self._inbox.get(timeout=TICK)
            # Read after a quick cell too, or what it left behind would be blamed on a later one.
            if passed := self.meter.read(at_work=reply is None):
                raise Stopped(passed)
            if reply is not None:
                return reply
            if self.process.status() == psutil.STATUS_ZOMBIE:
                raise Stopped("died")
            if self.meter.seconds - started > seconds + GRACE or time.monotonic() > deadline:
                raise Stopped("time")
            if self.meter.seconds - started > seconds and not interrupted and os.name == "posix":
                self.process.send_signal(signal.SIGUSR1)
                interrupted = True

    def close(self) -> None:
        """End the child and everything it started, and remove its folder."""
        members = [self.process]
        with suppress(psutil.Error):
            members = family(self.process, self.limits.tasks)
        # If another process has taken the id, the group is gone. If none has, it may live on.
        if os.name == "posix" and (
            self.process.is_running() or not psutil.pid_exists(self.process.pid)
        ):
            with suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)
        for member in members:
            with suppress(psutil.Error):
                member.kill()
        self._outbox.put(b"")
        if self.popen:
            self.popen.wait()
        with suppress(RecursionError):
            shutil.rmtree(self.folder, ignore_errors=True)


class Template:
    """A source of children, each in a folder that holds a fresh copy of `files`."""

    def __init__(self, settings: Settings, files: Mapping[str, bytes]) -> None:
        self.settings, self.files = settings, list(files)
        self._scratch = tempfile.TemporaryDirectory(prefix="statlib-", ignore_cleanup_errors=True)
        self._files = self._new_folder()
        for name, content in files.items():
            (self._files / name).parent.mkdir(parents=True, exist_ok=True)
            (self._files / name).write_bytes(content)
        self._process: subprocess.Popen[bytes] | None = None
        self._spawned: weakref.WeakSet[Child] = weakref.WeakSet()
        self._closed = False
        self.level = UNCONFINED
        try:
            if settings.levels != [UNCONFINED]:
                self._start()
        except CannotConfine:
            if UNCONFINED not in settings.levels:
                self.close()
                raise

    def _new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._scratch.name))

    def _start(self) -> None:
        if PLATFORM != "linux":
            raise CannotConfine(f"this system is {PLATFORM}, not Linux")
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._process = subprocess.Popen(
                [*python("template"), str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                env=environment(self._scratch.name),
                cwd=self._scratch.name,
                start_new_session=True,  # Ctrl-C is for the grader to handle
            )
        levels = [level for level in self.settings.levels if level != UNCONFINED]
        given = asdict(self.settings) | {"levels": levels}
        self._control.send(json.dumps([given, str(self._new_folder()), str(self._files)]).encode())
        reply = b""
        with suppress(ConnectionError):
            reply = self._control.recv(2**16)
        if not reply:
            raise CannotConfine("the confinement libraries did not load (is libseccomp installed?)")
        level, obstacles = json.loads(reply)
        if level is None:
            raise CannotConfine("; ".join(f"{name}: {why}" for name, why in obstacles.items()))
        self.level = level

    def child(self) -> Child:
        if self._closed:
            raise OSError("The grader is shutting down.")
        folder = self._new_folder()
        if self.level == UNCONFINED:
            return self._spawn(folder)
        (their_requests, requests), (replies, their_replies) = os.pipe(), os.pipe()
        try:
            request = json.dumps([str(folder), str(self._files)]).encode()
            socket.send_fds(self._control, [request], [their_requests, their_replies])
        finally:
            os.close(their_requests)
            os.close(their_replies)
        return Child(os.fdopen(requests, "wb"), os.fdopen(replies, "rb"), folder, self)

    def _spawn(self, folder: Path) -> Child:
        """A new interpreter for each child: slower, but it needs no fork."""
        shutil.copytree(self._files, folder, dirs_exist_ok=True)
        popen = subprocess.Popen(
            [*python("child"), json.dumps(asdict(self.settings.limits))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment(folder),
            cwd=folder,
            start_new_session=True,
        )
        assert popen.stdin and popen.stdout
        child = Child(popen.stdin, popen.stdout, folder, self)
        child.popen = popen
        self._spawned.add(child)
        return child

    def close(self) -> None:
        self._closed = True
        for child in list(self._spawned):
            child.close()
        if self._process:
            self._control.close()
            self._process.wait()
        with suppress(RecursionError):
            self._scratch.cleanup()
