"""What an expression is made of, for the code that only reads one."""

from dataclasses import dataclass
from typing import Any

import sympy

Shape = tuple[Any, Any]  # rows and columns, as SymPy expressions
SCALAR: Shape = (sympy.S.One, sympy.S.One)


@dataclass(frozen=True, repr=False)
class Tree:
    """An operation applied to its arguments. A scalar is a 1 x 1 matrix."""

    op: str
    args: tuple["Tree", ...]
    data: Any
    shape: Shape

    @property
    def is_scalar(self) -> bool:
        return self.shape == SCALAR
