"""One line of a derivation."""

from dataclasses import dataclass

from statlib.proof.expr import Fact


@dataclass(frozen=True)
class Step:
    claim: Fact
    reason: str = ""
    mark: str = "unchecked"  # or "proved", or "prose" for a step that is argued in words
