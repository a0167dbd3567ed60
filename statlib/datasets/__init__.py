"""The data sets of the course, and a reader for your own files.

Importing this package loads NumPy alone; pandas comes in when a DataFrame is asked for.
"""

from statlib.datasets._reader.cells import Cells, read_cells
from statlib.datasets._reader.decoding import decode as decode
from statlib.datasets._reader.reading import read_table
from statlib.datasets.shipped import columns, describe, load, names

__all__ = ["Cells", "columns", "describe", "load", "names", "read_cells", "read_table"]
