"""``python -m statlib`` is the ``statlib`` command, for where that is not on the PATH."""

import sys
from importlib.metadata import distribution

if __name__ == "__main__":
    for command in distribution("statlib").entry_points.select(name="statlib"):
        command.load()(prog_name="statlib")
    sys.exit("This is the students' statlib, which has no commands. Install the whole course.")
