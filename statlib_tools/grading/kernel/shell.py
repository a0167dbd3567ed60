"""An IPython shell that behaves as a notebook's kernel does, and keeps what each cell shows."""

import ast
import base64
import io
import random
import re
import signal
import subprocess
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from statlib_tools.grading.messages import CellError, Step
from statlib_tools.grading.sandbox.limits import Limits

SHOWN = ["image/png", "image/jpeg", "text/html", "text/markdown", "text/latex", "text/plain"]
INSTALLS = re.compile(r"\b(pip3?|conda|mamba|apt|apt-get)\b.* install\b")


class OutOfTime(BaseException):
    """Not an Exception, so that ``except Exception`` in a student's loop lets it through."""


@contextmanager
def interruptible() -> Iterator[None]:
    """Let the grader's signal stop this block. Outside one, the signal is ignored."""

    def stop(number: int, frame: object) -> None:
        raise OutOfTime

    if not hasattr(signal, "SIGUSR1"):
        yield
        return
    outer = signal.signal(signal.SIGUSR1, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGUSR1, outer or signal.SIG_IGN)


def seed_everything(seed: str) -> None:
    """Make unseeded simulations repeatable, so that grading twice gives the same marks."""
    import numpy as np

    random.seed(seed)
    entropy = random.Random("numpy " + seed)
    np.random.seed(entropy.getrandbits(32))
    # NumPy has no public way to seed a generator that is made without a seed.
    np.random.bit_generator.randbits = entropy.getrandbits  # type: ignore[attr-defined]


class Printed(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, shell: "Shell") -> None:
        self.shell = shell

    def writable(self) -> bool:
        return True

    def write(self, text: str) -> int:
        self.shell.keep_text(text)
        return len(text)

    def close(self) -> None:
        """Later cells still need it."""


class Displays(DisplayPublisher):
    def publish(self, data: dict, *args: Any, **kwargs: Any) -> None:
        Shell.instance().keep(data)

    def clear_output(self, wait: bool = False) -> None:
        Shell.instance().outputs.clear()


class LastValue(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: dict, md_dict: object = None) -> None:
        Shell.instance().keep(format_dict)


class Shell(InteractiveShell):
    display_formatter: Any
    limits = Limits()
    outputs: list[list[str]]  # of the current cell: pairs of media type and content
    room_for_text = room = 0

    @classmethod
    def start(cls, limits: Limits) -> "Shell":
        config = Config({"HistoryManager": {"enabled": False}})
        shell = cls.instance(
            config=config, displayhook_class=LastValue, display_pub_class=Displays, colors="nocolor"
        )
        shell.limits, shell.outputs, shell.room = limits, [], limits.outputs
        shell.display_formatter.active_types = SHOWN
        png = shell.display_formatter.formatters["image/png"]
        png.for_type_by_name("matplotlib.figure", "Figure", shell._png)
        for name in ("conda", "mamba", "pip", "uv"):
            shell.register_magic_function(lambda line: None, magic_name=name)
        sys.stdout = sys.stderr = Printed(shell)
        if hasattr(signal, "SIGUSR1"):
            signal.signal(signal.SIGUSR1, signal.SIG_IGN)
        return shell

    def run(self, source: str, *, show: bool = True) -> Step:
        """Run one cell, and return its outputs and its error, if it had one."""
        self.outputs, self.room_for_text = [], self.limits.printed
        error: BaseException | None
        if not show:  # formatting a value, or drawing a figure, costs more than most cells
            self.ast_node_interactivity = "none"
            self.display_formatter.format = lambda *args, **kwargs: ({}, {})
        try:
            with interruptible():
                result = self.run_cell(source, store_history=True)
                error = result.error_before_exec or result.error_in_exec
                if "matplotlib.pyplot" in sys.modules:
                    from statlib_tools.grading.kernel import plot_backend

                    plot_backend.show()
        except BaseException as stopped:
            error = stopped
        if isinstance(error, SyntaxError) and error.msg == "incomplete input":
            try:  # IPython's words say nothing; Python's name the bracket that is open
                ast.parse(self.transform_cell(source))
            except SyntaxError as clearer:
                error = clearer
        return {"outputs": self.outputs, "error": describe_error(error)}

    def keep_text(self, text: str) -> None:
        if self.room_for_text <= 0:
            return
        kept = text[: self.room_for_text]
        self.room_for_text -= len(kept)
        self.room -= len(kept)
        if self.room_for_text <= 0 or self.room <= 0:
            self.room_for_text, kept = 0, kept + "\n[…]"
        if self.outputs and self.outputs[-1][0] == "text/plain":
            self.outputs[-1][1] += kept
        else:
            self.outputs.append(["text/plain", kept])

    def keep(self, data: dict[str, Any]) -> None:
        """Keep the richest form of a displayed value that there is room for."""
        for kind in SHOWN[:-1]:
            content = data.get(kind)
            if isinstance(content, bytes):
                content = base64.b64encode(content).decode()
            most = self.room if kind.startswith("image") else min(self.room, 200_000)
            if isinstance(content, str) and len(content) <= most and len(self.outputs) < 100:
                self.room -= len(content)
                self.outputs.append([kind, content])
                return
        if "text/plain" in data:
            self.keep_text(f"{data['text/plain']}\n")

    def _png(self, figure: Any) -> bytes:
        from statlib_tools.grading.kernel import plot_backend

        return plot_backend.png(figure)

    def system(self, command: str) -> None:
        """``!command``, on a pipe: IPython's own needs a terminal, which is out of bounds."""
        if INSTALLS.search(command):
            return  # there is no network, and pip would take a minute to find that out
        with subprocess.Popen(
            self.var_expand(command, depth=1),
            shell=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        ) as process:
            try:
                while process.stdout and (text := process.stdout.read(2**16)):
                    self.keep_text(text)
            except BaseException:
                process.kill()
                raise

    def enable_matplotlib(self, gui: object = None) -> tuple[None, str]:
        return None, "inline"

    def ask_exit(self) -> None:
        """``exit()`` ends nothing: the later cells are still to be marked."""

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        """Errors are returned by `run`; IPython takes longer to lay one out than to run a cell."""

    showsyntaxerror = showindentationerror = showtraceback

    def _tee(self, channel: object) -> Any:
        # IPython would keep a copy of everything printed, without limit, and has no switch for it.
        return nullcontext()


def describe_error(error: BaseException | None) -> CellError:
    if error is None:
        return {}
    if isinstance(error, OutOfTime):
        return {"stopped": "time"}
    frames = [
        line
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename.startswith("<ipython-input")
    ]
    line, text = frames[0] if frames else None, ""
    with suppress(Exception):
        text = str(error)
    if isinstance(error, SyntaxError) and not frames:
        line, text = error.lineno, error.msg
    # NumPy's own class for it is private, and means nothing to a student.
    kind = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
    return {"type": kind, "text": text[:1000], "line": str(line or "")}
