"""Each student's own random numbers, the same on every machine."""

import hashlib
import json
import unicodedata

import numpy as np


def folded(text: str) -> str:
    """An id as it is compared: whatever its letter case, outer spaces or width of digits."""
    return unicodedata.normalize("NFKC", text).strip().casefold()


def stream(assignment: str, student: str, name: str) -> np.random.Generator:
    """The random stream `name` of one student's variant, from its start.

    >>> stream("hw1", "S01", "x").random() == stream("hw1", " ｓ０１", "x").random()
    True
    """
    digest = hashlib.sha256(json.dumps([assignment, folded(student), name]).encode()).digest()
    # PCG64 by name, because NumPy is free to change what default_rng means.
    return np.random.Generator(np.random.PCG64(int.from_bytes(digest, "big")))
