"""Keeping the two languages in step.

A Chinese cell follows its English one and records a fingerprint of the English that it
translates, so a changed English passage shows until someone has revisited the Chinese.
"""

import re
from collections.abc import Iterator
from hashlib import sha256

from nbformat import NotebookNode

from statlib.text import LANGUAGES

TARGET = re.compile(r"^\(([\w-]+)\)=$|^:label: (\S+)|\$\$ \(([\w-]+)\)$", re.MULTILINE)
# Markdown does not close bold between Chinese punctuation and a letter.
BOLD_ENDING_IN_PUNCTUATION = re.compile(r"[，。：；？！）”]\*\*\w")
BOLD = re.compile(r"\*\*.+?\*\*\w?")


def language_of(cell: NotebookNode) -> str | None:
    return next((tag for tag in cell.metadata.get("tags", []) if tag in LANGUAGES), None)


def pairs(notebook: NotebookNode) -> Iterator[tuple[NotebookNode, NotebookNode]]:
    """Each English cell with its Chinese one."""
    for first, second in zip(notebook.cells, notebook.cells[1:], strict=False):
        if (language_of(first), language_of(second)) == ("en", "zh"):
            yield first, second


def fingerprint(english: NotebookNode) -> str:
    # The prefix keeps YAML from reading an all-digit hash as a number.
    return "en-" + sha256(english.source.strip().encode()).hexdigest()[:10]


def stamp(notebook: NotebookNode, before: NotebookNode | None, translated: bool) -> None:
    """Record which English each Chinese cell translates.

    A Chinese cell that `before` holds word for word keeps its old fingerprint, unless the
    author declares everything `translated`.
    """
    kept: dict[str, set[str]] = {}
    if before is not None and not translated:
        for _, chinese in pairs(before):
            kept.setdefault(chinese.source, set()).add(chinese.metadata.get("translates", ""))
    for english, chinese in pairs(notebook):
        current = fingerprint(english)
        known = kept.get(chinese.source, set()) - {""}
        chinese.metadata["translates"] = current if current in known or not known else min(known)


def problems(notebook: NotebookNode) -> Iterator[tuple[NotebookNode, str]]:
    paired = {id(cell) for pair in pairs(notebook) for cell in pair}
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and id(cell) not in paired:
            yield cell, "Markdown comes in pairs: a cell tagged en, then one tagged zh."
    for english, chinese in pairs(notebook):
        if chinese.metadata.get("translates") != fingerprint(english):
            yield english, "The English changed. Revisit the Chinese, or save with --translated."
        if TARGET.findall(english.source) != TARGET.findall(chinese.source):
            yield english, "The Chinese has other labels than the English."
        for bold in BOLD.findall(chinese.source):
            if BOLD_ENDING_IN_PUNCTUATION.search(bold[2:]):
                yield chinese, f"Move the punctuation outside the asterisks: {bold}"
