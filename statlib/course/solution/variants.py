"""Each student's own random numbers, and a record by which two computers can compare them.

NumPy keeps the bits of a stream the same everywhere, but not what every law makes of them.
"""

import hashlib
import json
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import update_wrapper
from typing import Any

import numpy as np

MOST_NOTED = 10  # the draws at the start of one stream; a simulation may go on for millions
MOST_KEPT = 200
NOTED = re.compile(r"\bdraw-([0-9a-f]{10})-([0-9a-f]{6})\b")


@dataclass
class Draws:
    """What the streams of one notebook have drawn."""

    results: dict[str, str] = field(default_factory=dict)  # digests: of a call, and of its result
    unsteady: set[str] = field(default_factory=set)  # methods whose results are known to differ

    def as_html(self) -> str:
        """An invisible output, which is saved with the notebook, and in which NOTED finds them."""
        pairs = " ".join(f"draw-{call}-{result}" for call, result in self.results.items())
        return f'<span class="statlib-verdict-draws" data-draws="{pairs}"></span>'


class Stream(np.random.Generator):
    """NumPy's generator, with the same numbers, that notes its first draws."""

    draws: Draws
    left = 0


def _noting(method: Callable) -> Callable:
    def draw(self: Stream, *args: Any, **kwargs: Any) -> Any:
        if self.left <= 0 or len(self.draws.results) >= MOST_KEPT:
            return method(self, *args, **kwargs)
        left, self.left = self.left - 1, 0  # one method may call another
        state = self.bit_generator.state["state"]["state"]
        call = _digest(str(state), method.__name__, *args, *kwargs, *kwargs.values())
        try:
            result = method(self, *args, **kwargs)
        finally:
            self.left = left
        self.draws.results[call[:10]] = _digest(result)[:6]
        if _is_unsteady(method.__name__, args, kwargs):
            self.draws.unsteady.add(method.__name__)
        return result

    update_wrapper(draw, method).__module__ = np.random.__name__  # its help is NumPy's
    return draw


for _name, _method in vars(np.random.Generator).items():
    if callable(_method) and not _name.startswith("_") and _name != "spawn":
        setattr(Stream, _name, _noting(_method))


def _is_unsteady(name: str, args: tuple, kwargs: dict[str, Any]) -> bool:
    """NumPy 2.5 changed binomials with np above 30; and each BLAS has its own singular vectors."""
    if name in ("binomial", "multinomial"):
        return bool(np.max(args[0] if args else kwargs["n"], initial=0) > 60)
    return name == "multivariate_normal" and kwargs.get("method") != "cholesky"


def _digest(*values: Any) -> str:
    """Numbers count to single precision, because their last bits may differ harmlessly."""
    digest = hashlib.sha256()
    for value in values:
        try:
            with np.errstate(all="ignore"):
                digest.update(np.asarray(value).astype(np.float32, casting="same_kind").tobytes())
        except (TypeError, ValueError):
            digest.update(str(np.asarray(value, dtype=object).tolist()).encode())
    return digest.hexdigest()


def folded(text: str) -> str:
    """An id as it is compared: whatever its letter case, outer spaces or width of digits."""
    return unicodedata.normalize("NFKC", text).strip().casefold()


def stream(
    assignment: str, student: str, name: str, draws: Draws | None = None
) -> np.random.Generator:
    """The random stream `name` of one student's variant, from its start.

    >>> stream("hw1", "S01", "x").random() == stream("hw1", " ｓ０１", "x", Draws()).random()
    True
    """
    digest = hashlib.sha256(json.dumps([assignment, folded(student), name]).encode()).digest()
    # PCG64 by name, because NumPy is free to change what default_rng means.
    bits = np.random.PCG64(int.from_bytes(digest, "big"))
    if draws is None:
        return np.random.Generator(bits)
    noting = Stream(bits)
    noting.draws, noting.left = draws, MOST_NOTED
    return noting
