"""What autodoc shows of statlib on the reference page."""

import inspect
from functools import reduce
from importlib import import_module
from typing import Any

from sphinx.application import Sphinx

from statlib_tools.publish.book import reference


def source_link(domain: str, entry: dict[str, str]) -> str | None:
    *path, name = entry["fullname"].split(".")
    owner = reduce(getattr, path, import_module(entry["module"]))
    # A field has no text of its own to show.
    is_field = inspect.isclass(owner) and not _is_code(getattr(owner, name, None))
    return None if is_field else reference.source_url(getattr(owner, name))


def _is_code(member: object) -> bool:
    return inspect.isroutine(member) or isinstance(member, property)


def is_left_out(app: Sphinx, what: str, name: str, member: Any, skip: bool, _: Any) -> bool:
    """Every public field is listed, but only the methods that statlib explains."""
    explained = _is_code(member) and inspect.getdoc(member) and reference.source_url(member)
    return skip or (_is_code(member) and not explained)


def signature(app: Sphinx, what: str, name: str, kind: Any, *_: Any) -> tuple[str, str] | None:
    """A reader gets a result from a function and never makes one, so its signature is of no use."""
    if what not in ("class", "exception"):
        return None
    learns = hasattr(kind, "fit") or hasattr(kind, "update")
    is_result = issubclass(kind, Exception) or (hasattr(kind, "report") and not learns)
    return ("", "") if is_result else None


def setup(app: Sphinx) -> None:
    app.setup_extension("sphinx.ext.autodoc")
    app.setup_extension("sphinx.ext.linkcode")
    app.connect("config-inited", lambda _, config: setattr(config, "linkcode_resolve", source_link))
    app.connect("autodoc-skip-member", is_left_out)
    app.connect("autodoc-process-signature", signature)
