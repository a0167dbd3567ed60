"""The template: a process that imports the libraries once and forks a child on request.

It is sent two pipes and an empty folder for each child. It never sees a submission, a result
or the solution, so a child inherits none of them.
"""

import gc
import json
import os
import shutil
import signal
import socket
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from statlib_tools.grading.sandbox import namespaces
from statlib_tools.grading.sandbox.confinement import Confinement
from statlib_tools.grading.sandbox.limits import NAMESPACES, Limits, Settings


def enter_level(level: str) -> None:
    """Carry on in a process that can fork children at this level."""
    if level == NAMESPACES:
        namespaces.become_owner()
        if inner := os.fork():
            os.waitpid(inner, 0)
            os._exit(0)


def obstacle(level: str, settings: Settings, folder: Path, files: Path) -> str:
    """Why a throw-away child cannot be confined at this level; empty if it can."""
    reader, writer = os.pipe()
    if not (trial := os.fork()):
        try:
            confinement = Confinement(level, settings)
            enter_level(level)
            if child := confinement.fork():
                os.waitpid(child, 0)
            else:
                confinement.apply(folder, files)
                Path(__file__).read_bytes()
                os.write(writer, b"confined")
        except Exception as error:
            os.write(writer, str(error).encode())
        os._exit(0)
    os.close(writer)
    with os.fdopen(reader, encoding="utf-8") as pipe:
        said = pipe.read()
    os.waitpid(trial, 0)
    return "" if said == "confined" else said or "the trial process was killed"


def serve(control: socket.socket, confinement: Confinement, settings: Settings) -> NoReturn:
    gc.disable()  # importing makes little garbage, and searching for it takes a tenth of the time
    from statlib_tools.grading.kernel import child
    from statlib_tools.grading.kernel.warm_up import warm_up

    scratch, shell = Path.cwd(), warm_up(settings)
    gc.enable()
    children: set[int] = set()
    while True:
        request, pipes, _, _ = socket.recv_fds(control, 2**16, 2)
        if not request:
            break
        if pid := confinement.fork():
            children.add(pid)
            for pipe in pipes:
                os.close(pipe)
            children -= {done for done in children if os.waitpid(done, os.WNOHANG)[0]}
            continue
        try:
            control.close()
            outer_pid = int(Path("/proc/self").readlink().name)
            confinement.apply(*map(Path, json.loads(request)))
            child.serve(shell, outer_pid, *pipes)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(0)
    # The grader has finished or was killed. Either way nothing of a student's stays behind.
    for pid in children:
        for kill in (os.kill, os.killpg):
            with suppress(ProcessLookupError):
                kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
    with suppress(RecursionError):
        shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)


def main() -> None:
    control = socket.socket(fileno=int(sys.argv[1]))
    given, folder, files = json.loads(control.recv(2**18))
    settings = Settings(**given | {"limits": Limits(**given["limits"])})
    obstacles = {}
    for level in settings.levels:
        obstacles[level] = obstacle(level, settings, Path(folder), Path(files))
        if not obstacles[level]:
            control.send(json.dumps([level, obstacles]).encode())
            enter_level(level)
            serve(control, Confinement(level, settings), settings)
    control.send(json.dumps([None, obstacles]).encode())


if __name__ == "__main__":
    main()
