"""What the parts of the extension share."""

from dataclasses import dataclass, field
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from statlib_tools.publish.book.contents import Book, location


@dataclass
class Facts:
    """What was learnt from reading a page. Sphinx keeps it between builds."""

    fingerprint: str = ""
    title: str = ""  # as HTML
    defines: set[str] = field(default_factory=set)
    mentions: set[str] = field(default_factory=set)
    statements: dict[str, str] = field(default_factory=dict)  # label: "Theorem 4.1"
    numbers: dict[str, dict[str, tuple]] = field(default_factory=dict)  # of figures and equations


def all_facts(env: BuildEnvironment) -> dict[str, Facts]:
    return vars(env).setdefault("statlib_facts", {})


def facts(env: BuildEnvironment, docname: str) -> Facts:
    return all_facts(env).setdefault(docname, Facts())


def book_of(app: Sphinx) -> Book:
    return app.statlib_book  # type: ignore[attr-defined]


def edition_url(docname: str) -> str:
    """The way from a page up to the folder of its edition."""
    return "../" * location(docname).count("/")


def shared_url(app: Sphinx, docname: str) -> str:
    """Explorers and Python for the browser are large, so the editions of a site share them."""
    return f"{edition_url(docname) or './'}{'../' * app.config.statlib_in_site}_interactive/"


def shared_folder(app: Sphinx) -> Path:
    out = Path(app.outdir)
    return (out.parent if app.config.statlib_in_site else out) / "_interactive"
