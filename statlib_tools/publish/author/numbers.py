"""Keeping the numbers in the prose tied to the code.

nbval holds the stored outputs to the code; this module holds the prose to the outputs. A
number in the prose must be, at its own precision, one that the code of its section printed or
was given. Once checked, it may be quoted again anywhere in the chapter. A number that is not
a result (a year, a legal limit, an entry of a hand calculation) is declared in the English
cell's ``given`` metadata. Whole numbers up to 20 are indices and counts, and are not checked.
"""

import re
from collections.abc import Iterator

from nbformat import NotebookNode

from statlib_tools.publish.author.translations import language_of, pairs
from statlib_tools.publish.book.quantities import SMALL, Quantity, printed_text, quantities

NOT_QUANTITIES = re.compile(
    r"`[^`]*`|\]\([^)]*\)|<[a-z/][^>]*>|^\([\w-]+\)=$|^:\w+:.*$|\$\$ \([\w-]+\)"
    r"|[_^]\{[^{}]*\}(?<!10\^\{.\})(?<!10\^\{..\})(?<!10\^\{...\})|(?<=Chapter )\d+",
    re.MULTILINE,
)


def quoted(prose: str) -> set[Quantity]:
    """The numbers of a passage that could be results."""
    plain = NOT_QUANTITIES.sub(" ", prose).replace("{,}", ",")
    plain = re.sub(r"(?<![×\w])(?<!\\times )(?<!\\times)(?<!× )10\^\{?-?\d+\}?", " ", plain)
    plain = re.sub(r"(?<=[A-Za-z])\s?[-−](?=\d)(?<![a-z]{2} [-−])", " ", plain)
    return {
        number
        for number in quantities(plain)
        if number.percent or number.value.as_tuple().exponent != 0 or number.value > SMALL
    }


def _results(cell: NotebookNode) -> set[Quantity]:
    found = set(quantities(printed_text(cell)))
    # The constants of a plotting cell are sizes and offsets, which would match by chance.
    if cell.cell_type == "code" and "figure" not in cell.metadata:
        found |= set(quantities(re.sub(r"(?<=\d)_(?=\d)", "", cell.source)))
    return found


def _passage(cell: NotebookNode, language: str) -> str:
    if cell.cell_type == "markdown":
        return str(cell.source) if language_of(cell) == language else ""
    figure = cell.metadata.get("figure", {})
    return f"{figure.get(language, '')}\n{figure.get(f'alt_{language}', '')}"


def _sections(notebook: NotebookNode) -> Iterator[list[NotebookNode]]:
    section: list[NotebookNode] = []
    for cell in notebook.cells:
        if re.search(r"^## ", _passage(cell, "en"), re.MULTILINE):
            # A cell may finish one section before it opens the next.
            opens_with_heading = re.match(r"(\([\w-]+\)=\s+)?## ", cell.source)
            yield section if opens_with_heading else [*section, cell]
            section = []
        section.append(cell)
    yield section


def _listed(numbers: set[Quantity]) -> str:
    return ", ".join(sorted(f"{'-' * n.negative}{n.value}{'%' * n.percent}" for n in numbers))


def drifted(notebook: NotebookNode) -> Iterator[tuple[NotebookNode, str]]:
    """English numbers that the code does not back."""
    backed: set[Quantity] = set()
    doubtful = {}
    for section in _sections(notebook):
        results = {number for cell in section for number in _results(cell)}
        for cell in section:
            given = set(quantities(" ; ".join(map(str, cell.metadata.get("given", [])))))
            numbers = quoted(_passage(cell, "en"))
            backed |= {n for n in numbers if any(map(n.rounds_from, results | given))}
            doubtful[id(cell)] = cell, numbers
    for cell, numbers in doubtful.values():
        if unbacked := numbers - backed:
            yield cell, f"No code in this section printed {_listed(unbacked)}."


def mistranslated(notebook: NotebookNode) -> Iterator[tuple[NotebookNode, str]]:
    """Chinese numbers that the English does not have."""
    figures = [(cell, cell) for cell in notebook.cells if "figure" in cell.metadata]
    for english, chinese in [*pairs(notebook), *figures]:
        known = {number.value for number in quantities(_passage(english, "en"))}
        known |= {number.value for number in quoted(_passage(english, "en"))}
        if extra := {n for n in quoted(_passage(chinese, "zh")) if n.value not in known}:
            yield chinese, f"The Chinese has {_listed(extra)}, which the English has not."
