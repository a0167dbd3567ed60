"""How far a result of the book is checked: what its author claims, against what its cells show."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from statlib.text import say

CLASSES = ("checked", "algebra", "prose", "quoted")


@dataclass
class Evidence:
    """The steps in the stored outputs of a result's cells, and the rules that drew them."""

    steps: int = 0
    checked: int = 0
    rules: set[str] = field(default_factory=set)


def evidence_in(cells: Iterable[Mapping[str, Any]]) -> dict[str, Evidence]:
    """The evidence for each label that a notebook's cells say they prove."""
    found: dict[str, Evidence] = {}
    for cell in cells:
        if label := cell["metadata"].get("proves"):
            evidence = found.setdefault(label, Evidence())
            for metadata in (output.get("metadata", {}) for output in cell.get("outputs", [])):
                evidence.steps += metadata.get("statlib_proof", {}).get("steps", 0)
                evidence.checked += metadata.get("statlib_proof", {}).get("checked", 0)
                evidence.rules.update(metadata.get("statlib_rules", []))
    return found


def standing(classes: Collection[str], evidence: Evidence) -> str:
    """One of `CLASSES`. Only its author can say that its key steps are checked.

    Raises ValueError if the evidence does not bear out the class that is stated.
    """
    stated = [name for name in CLASSES if name in classes]
    if not stated:
        return "algebra" if evidence.checked else "prose"
    borne_out = {
        "checked": 0 < evidence.checked == evidence.steps and "foundation" not in classes,
        "algebra": evidence.checked > 0,
    }.get(stated[0], evidence.checked == 0)
    if len(stated) > 1 or not borne_out:
        named, done, total = " ".join(classes), evidence.checked, evidence.steps
        raise ValueError(
            say(
                f"A result with {done} of {total} steps checked cannot have the class {named!r}.",
                f"该结论的 {total} 步推导中有 {done} 步经过验证，不能标为 {named!r}。",
            )
        )
    return stated[0]


def wording(name: str) -> str:
    """A class, or "foundation", as the reader sees it."""
    return {
        "checked": say("✓ key steps checked", "✓ 关键步骤已验证"),
        "algebra": say("algebra checked, argument in prose", "代数已验证，论证用文字"),
        "prose": say("proved in prose", "文字证明"),
        "quoted": say("quoted", "引用"),
        "foundation": say("foundation", "基础定理"),
    }[name]
