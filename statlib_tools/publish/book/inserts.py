"""Passages written from the book itself, where a page says ``<!-- insert: name -->``."""

import re
from collections import Counter
from itertools import groupby

from nbformat import NotebookNode

from statlib.text import language, say
from statlib_tools.publish.book import offers
from statlib_tools.publish.book.contents import Book, Page
from statlib_tools.publish.book.reference import reference

MARKER = re.compile(r"<!-- insert: (\w+) -->")
BAR = r"\|"  # a bare one would end a cell of the table
CLAIMS = ("theorem", "lemma", "corollary", "proposition")


def has_insertions(page: Page) -> bool:
    return any(MARKER.search(cell.source) for cell in page.notebook.cells)


def fill(notebook: NotebookNode, book: Book, for_site: bool) -> None:
    """Replace the markers of a one-language notebook, in the language in force."""
    writers = {
        "contents": contents,
        "theorems": theorems,
        "reference": lambda _: reference(documented=for_site),
        "downloads": lambda book: offers.listing(book.offers),
    }
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = MARKER.sub(lambda marker: writers[marker[1]](book), cell.source)


def contents(book: Book) -> str:
    chapters = [page for page in book.pages if page.kind == "chapters"]
    parts = []
    for part, pages in groupby(chapters, lambda page: page.part(language())):
        items = "\n".join(f"{page.chapter}. {{doc}}`/{page.docname}`" for page in pages)
        parts.append(f":::{{div}} part\n**{part}**\n\n{items}\n:::")
    return "\n\n".join(["::::{div} parts", *parts, "::::"])


def checked_steps(page: Page) -> dict[str, Counter[str]]:
    """For each theorem that derivations belong to, their "steps" and how many were "checked"."""
    counts: dict[str, Counter[str]] = {}
    for cell in page.notebook.cells:
        if label := cell.metadata.get("proves"):
            counts.setdefault(label, Counter())
            for output in cell.get("outputs", []):
                counts[label].update(output.get("metadata", {}).get("statlib_proof", {}))
    return counts


def status(counts: Counter[str], quoted: bool) -> str:
    """The mark belongs to steps, so a theorem is never called checked as a whole."""
    proved, total = counts["checked"], counts["steps"]
    if quoted:
        return say("Quoted without proof", "只引用，未证明")
    if not proved:
        return say("Proved in prose", "文字证明")
    if proved < total:
        return say(
            f"{proved} of {total} algebraic steps checked symbolically",
            f"{total} 步代数推导中，{proved} 步经过符号验证",
        )
    plural = "s" * (total > 1)
    return say(
        f"✓ {total} algebraic step{plural} checked symbolically",
        f"✓ {total} 步代数推导经过符号验证",
    )


def theorems(book: Book) -> str:
    sections = []
    for page in book.pages:
        steps = checked_steps(page)
        rows = [
            f"| {{prf:ref}}`{label}` | {block.title.replace('|', BAR)} | "
            f"{status(steps.get(label, Counter()), 'quoted' in block.classes)} |"
            for label, block in page.labelled(language()).items()
            if block.kind in CLAIMS
        ]
        if rows:
            header = say("| Result | Name | Proof |", "| 编号 | 名称 | 证明 |") + "\n|---|---|---|"
            heading = f"## {page.chapter} {page.title(language())}\n"
            sections.append("\n".join([heading, ":::{div} results", header, *rows, ":::"]))
    return "\n\n".join(sections)
