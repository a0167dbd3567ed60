"""The reference page, written from statlib's own signatures and docstrings."""

import dataclasses
import inspect
import re
import textwrap
from collections.abc import Iterator
from functools import cached_property
from importlib import import_module
from typing import Any

from statlib.text import say

MODULES = ("datasets", "distributions", "proof", "course")  # reached as sl.datasets.load, and so on
FOR_AUTHORS = ("Assignment", "explore", "Slider")  # the rest of `course` serves the grader
_MENTION = re.compile(rf"(?:sl|statlib)\.((?:(?:{'|'.join(MODULES)})\.)?[A-Za-z]\w*)(?:[.(].*)?")
_CODE = re.compile(r"(?::(\w+):)?(`+)(.+?)\2", re.DOTALL)


def anchor(name: str) -> str:
    """Labels ignore case, and `anova` may well return an `Anova`.

    >>> anchor("datasets.load"), anchor("LDA")
    ('sl-datasets-load', 'sl-lda-class')
    """
    kind = "-class" * name.rpartition(".")[2][0].isupper()
    return f"sl-{re.sub('[._]', '-', name.lower())}{kind}"


def mentioned(code: str) -> str | None:
    """The entry that some inline code refers to.

    >>> mentioned("sl.LDA().fit(X, y)"), mentioned("sl.datasets.load"), mentioned("np.mean")
    ('LDA', 'datasets.load', None)
    """
    match = _MENTION.fullmatch(code)
    return match[1] if match else None


def _subjects() -> dict[str, tuple[str, str]]:
    """Each module's heading, and the prefix that its names take after `sl.`."""
    return {
        "regression": (say("Regression", "回归"), ""),
        "inference": (say("Tests and analysis of variance", "假设检验与方差分析"), ""),
        "classify": (say("Classification", "分类"), ""),
        "datasets": (say("Data", "数据"), "datasets."),
        "distributions": (say("Distributions", "分布"), "distributions."),
        "proof": (say("Checked derivations", "推导的验证"), "proof."),
        "course": (say("Exercises and explorers", "习题与交互图"), "course."),
        "text": (say("Language", "语言"), ""),
    }


def _entries(subject: str, prefix: str) -> Iterator[tuple[str, Any]]:
    module = import_module(f"statlib.{subject}")
    chosen = {"course": FOR_AUTHORS, "text": ("say", "set_language")}
    own = [
        name
        for name, value in vars(module).items()
        if name[0] != "_" and getattr(value, "__module__", None) == module.__name__
    ]
    for name in sorted(chosen.get(subject) or getattr(module, "__all__", own), key=str.swapcase):
        yield ("" if name == "read_table" else prefix) + name, getattr(module, name)


def anchors() -> set[str]:
    """Every place on the page that a chapter can link to."""
    subjects = _subjects()
    names = [name for s, (_, prefix) in subjects.items() for name, _ in _entries(s, prefix)]
    return {anchor(name) for name in [*subjects, *names]}


def reference() -> str:
    parts = []
    for subject, (heading, prefix) in _subjects().items():
        entries = dict(_entries(subject, prefix))
        links = " · ".join(
            f"{{ref}}`{name.removeprefix(prefix)} <{anchor(name)}>`" for name in entries
        )
        parts += [f"({anchor(subject)})=\n## {heading}", links]
        parts += [_entry(name, value) for name, value in entries.items()]
    return "\n\n".join(parts)


def _entry(name: str, value: Any) -> str:
    parts = [f"({anchor(name)})=\n### `sl.{name}`"]
    if inspect.isfunction(value) or (inspect.isclass(value) and not _is_result(value)):
        parts.append(f"```python\n{_signature(name, value)}\n```")
    owner = value if inspect.isclass(value) or inspect.isroutine(value) else type(value)
    if owner.__module__.startswith("statlib"):
        parts.append(as_markdown(inspect.getdoc(owner) or ""))
        if inspect.isclass(owner):
            parts += _members(owner)
    return "\n\n".join(parts)


def _is_result(kind: type) -> bool:
    """A reader gets one from a function and never makes it, so its signature is of no use."""
    learns = hasattr(kind, "fit") or hasattr(kind, "update")
    return issubclass(kind, Exception) or (hasattr(kind, "report") and not learns)


def _members(owner: type) -> Iterator[str]:
    for name, member in inspect.getmembers(owner):
        is_value = isinstance(member, property | cached_property)
        if name[0] != "_" and (is_value or inspect.isfunction(member) or inspect.ismethod(member)):
            term = name if is_value else _signature(name, member)
            if text := as_markdown(inspect.getdoc(member) or ""):
                yield f"`.{term}`\n: {textwrap.indent(text, '  ').lstrip()}"
    if dataclasses.is_dataclass(owner):
        names = [f"`.{field.name}`" for field in dataclasses.fields(owner) if field.name[0] != "_"]
        if names:
            yield say("Fields: ", "字段：") + ", ".join(names)


def _signature(name: str, value: Any) -> str:
    """Without annotations, which the docstrings put into words."""
    given = inspect.signature(value).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in given if p.name != "self" and p.name[0] != "_"]
    text = f"{name.rpartition('.')[2]}{inspect.Signature(bare)}"
    return re.sub(r"<function (\S+) at \w+>|<.*? at 0x\w+>", lambda found: found[1] or "...", text)


def as_markdown(docstring: str) -> str:
    r"""Docstrings use a little reStructuredText: mathematics, literals and examples.

    >>> print(as_markdown("Sum of ``x * y`` over a*b.\n\n.. math:: \\sum xy"))
    Sum of `x * y` over a\*b.
    <BLANKLINE>
    $$
    \sum xy
    $$
    """
    blocks, in_formula = [], False
    for paragraph in re.split(r"\n\s*\n", docstring.strip()):
        indented = paragraph.startswith(" ")
        in_formula = paragraph.startswith(".. math::") or (in_formula and indented)
        if in_formula:
            if tex := paragraph.removeprefix(".. math::").strip():
                blocks.append(f"$$\n{tex}\n$$")
        elif paragraph.lstrip().startswith(">>>"):
            blocks.append(f"```pycon\n{textwrap.dedent(paragraph)}\n```")
        elif indented:
            blocks.append(f"```text\n{textwrap.dedent(paragraph)}\n```")
        else:
            blocks.append(_prose(re.sub("::$", ":", paragraph)))
    return "\n\n".join(blocks)


def _prose(text: str) -> str:
    def literal(words: str) -> str:
        return re.sub(r"(?<!^)\*|[_<$\\\[#]", r"\\\g<0>", words, flags=re.MULTILINE)

    pieces, position = [], 0
    for code in _CODE.finditer(text):
        mark = "$" if code[1] == "math" else "`"
        pieces += [literal(text[position : code.start()]), f"{mark}{code[3]}{mark}"]
        position = code.end()
    return "".join([*pieces, literal(text[position:])])
