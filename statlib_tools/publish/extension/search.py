"""The search index: Pagefind, and the Chinese passages as plain text.

Chinese has no spaces, and Pagefind sometimes cuts a term differently in the text and in the
query. The theme therefore looks for a Chinese query in the passages themselves first.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx

from statlib.text import CHINESE
from statlib_tools.publish.book.contents import location
from statlib_tools.publish.errors import BookError
from statlib_tools.publish.extension.state import all_facts

SKIPPED = ".katex-mathml, .headerlink, .cell_output, details.hide, textarea, button, summary"


def _words(node: nodes.Node) -> str:
    if isinstance(node, nodes.Text):
        return str(node)
    if isinstance(node, nodes.math | nodes.math_block):
        return node.astext() if node.astext().isalnum() else "…"
    if isinstance(node, nodes.section | nodes.raw | nodes.literal_block):
        return ""
    return "".join(map(_words, node.children)) + " " * (not isinstance(node, nodes.Inline))


def note_passages(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    passages = [
        (
            section["ids"][0],
            _words(section[0]).strip(),
            " ".join("".join(map(_words, section)).split()),
        )
        for section in doctree.findall(nodes.section)
    ]
    page = {"url": f"{location(docname)}.html", "passages": passages}
    _notes(app, docname).write_text(json.dumps(page, ensure_ascii=False), encoding="utf-8")


def _notes(app: Sphinx, docname: str) -> Path:
    return Path(app.doctreedir, f"{docname}.passages")


def write_index(app: Sphinx, error: Exception | None) -> None:
    if error or app.config.statlib_only:
        return
    folder = Path(app.outdir, "pagefind")
    shutil.rmtree(folder, ignore_errors=True)
    command = [sys.executable, "-m", "pagefind", "--site", str(app.outdir), "--quiet"]
    result = subprocess.run([*command, "--exclude-selectors", SKIPPED], capture_output=True)
    if result.returncode:
        said = (result.stdout + result.stderr).decode(errors="replace")
        raise BookError(f"Pagefind could not index the site:\n{said}")
    for unused in [*folder.glob("*-ui.*"), *folder.glob("*-highlight.*")]:
        unused.unlink()
    pages = (_notes(app, docname).read_text(encoding="utf-8") for docname in all_facts(app.env))
    chinese = [page for page in pages if CHINESE.search(page)]
    (folder / "chinese.json").write_text(f"[{','.join(chinese)}]", encoding="utf-8")


def setup(app: Sphinx) -> None:
    app.connect("doctree-resolved", note_passages)
    app.connect("build-finished", write_index, priority=700)
