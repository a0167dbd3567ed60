"""Where the two packages and the book lie, in a checkout or installed from the wheel."""

from pathlib import Path

import statlib

LIBRARY = Path(statlib.__file__).resolve().parent
TOOLS = Path(__file__).resolve().parent
PACKED_BOOK = TOOLS / "_book"  # where a wheel keeps the book, solutions and all
INSTALLED = PACKED_BOOK.is_dir()
BOOK = PACKED_BOOK if INSTALLED else TOOLS.parent
