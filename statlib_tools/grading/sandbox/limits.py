"""What a child process may use, and what a template is told when it starts."""

from dataclasses import dataclass, field

MB = 2**20

# Strongest first. docs/reference/grading.md says what each level stops.
NAMESPACES, LANDLOCK, UNCONFINED = "namespaces", "landlock", "unconfined"
CONFINED = [NAMESPACES, LANDLOCK]


@dataclass(frozen=True)
class Limits:
    seconds: float = 30  # for one cell: CPU time plus time spent asleep
    memory: int = 2048 * MB
    disk: int = 256 * MB
    tasks: int = 64  # processes and threads together
    files: int = 10_000
    printed: int = 20_000  # characters kept of each cell's text
    outputs: int = 20 * MB  # of a whole notebook, figures included
    message: int = 32 * MB
    clock: float | None = None  # seconds by the clock for one run of a notebook, replays included


@dataclass(frozen=True)
class Settings:
    """All that a template knows. Every child inherits it, so it holds nothing secret."""

    levels: list[str]  # to be tried in this order
    limits: Limits = Limits()
    hidden: list[str] = field(default_factory=list)
    libraries: list[str] = field(default_factory=list)
