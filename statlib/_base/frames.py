"""A table of results: a data frame or, where pandas is absent, a small stand-in."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from statlib._base.display import Table, named


def frame(values: Any, columns: Sequence[str], index: Any = None) -> Any:
    """A table with one of `values` in each column."""
    try:
        import pandas as pd
    except ImportError:
        rows: list[Any] = list(range(len(values[0])) if index is None else index)
        return Columns({name: named(v, rows) for name, v in zip(columns, values, strict=True)})
    return pd.DataFrame(np.array(values).T, index, columns, copy=False)


class Columns(dict[str, Any]):
    """Like a data frame, it gives ``table["lower"]``, ``table.lower`` and ``to_numpy()``."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]

    def to_numpy(self) -> np.ndarray:
        return np.column_stack(list(self.values()))

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return self.to_numpy()

    def __repr__(self) -> str:
        return Table(next(iter(self.values())).names, self).text()
