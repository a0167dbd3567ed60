"""What the theme shows around the body of a page."""

import re
from itertools import groupby
from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from sphinx.application import Sphinx

from statlib.text import language, say
from statlib_tools.publish import workspace
from statlib_tools.publish.book.contents import TITLE, Page
from statlib_tools.publish.browser.files import SCRIPTS, STYLES
from statlib_tools.publish.errors import BookError
from statlib_tools.publish.extension import katex
from statlib_tools.publish.extension.state import book_of, edition_url, facts, shared_url

_HEADING = re.compile(r'<h2>(.*?)<a class="headerlink" href="(#[^"]+)"', re.DOTALL)
_FONTS = {"KaTeX_Main-Regular": 'class="katex', "KaTeX_Math-Italic": "mathnormal"}


def fill_context(
    app: Sphinx,
    docname: str,
    template: str,
    context: dict[str, Any],
    doctree: nodes.document | None,
) -> None:
    book, root = book_of(app), edition_url(docname)
    here = book[docname]

    def link(page: Page) -> dict[str, Any]:
        return {
            "url": f"{root}{page.location}.html",
            "title": facts(app.env, page.docname).title,
            "plain_title": re.sub(r"[$`]", "", page.title(language())) if page == here else "",
            "number": page.chapter,
            "kind": page.kind,
            "current": page == here,
            "near": page.stem == here.stem,
        }

    position = book.pages.index(here)
    body = context["body"] = katex.hold_punctuation(context["body"])
    is_interactive = "_interactive/" in body
    context.update(
        say=say,
        language=language(),
        book_title=TITLE[language()],
        root=root,
        here=link(here) | {"location": here.location, "part": here.part(language())},
        parts=[
            (caption, [link(page) for page in pages])
            for caption, pages in groupby(book.pages, lambda page: page.part(language()))
            if caption
        ],
        home=link(book.pages[0]),
        before=link(book.pages[position - 1]) if position else None,
        after=link(book.pages[position + 1]) if here != book.pages[-1] else None,
        headings=[(re.sub("</?a\\b.*?>", "", words), url) for words, url in _HEADING.findall(body)],
        notebook=root + _write_notebook(app, here),
        in_site=app.config.statlib_in_site,
        fonts=[font for font, sign in _FONTS.items() if sign in body],
        styles=[shared_url(app, docname) + name for name in STYLES if is_interactive],
        scripts=[shared_url(app, docname) + name for name in SCRIPTS if is_interactive],
        revision=app.config.statlib_revision[:8],
    )


def _write_notebook(app: Sphinx, page: Page) -> str:
    name = f"_notebooks/{workspace.file_name(page, language())}"
    path = Path(app.outdir, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        notebook = workspace.student_notebook(book_of(app), page, language())
    except BookError:  # reported when the page was read
        return name
    path.write_bytes(nbformat.writes(notebook).encode())
    return name


def setup(app: Sphinx) -> None:
    app.connect("html-page-context", fill_context)
