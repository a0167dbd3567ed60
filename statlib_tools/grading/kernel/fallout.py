"""Which variables are not what they would be, had every statement run."""

import ast
import inspect
import re
from collections.abc import Mapping
from types import ModuleType

from statlib.course.notebook.dataflow import is_blank, names_bound, names_read
from statlib.course.notebook.work import root_name
from statlib_tools.grading.messages import Damage, Place

ANY_NAME = "*"  # what a failed `from ... import *` would have set


def _only_returns(owner: object, method: str, keywords: set[str | None]) -> bool:
    """Whether a method's signature says that this call is made for its result."""
    function = inspect.getattr_static(owner, method, None)
    if not inspect.isfunction(function) or keywords & {"inplace", None}:
        return False
    signature = inspect.signature(function)
    if "inplace" in signature.parameters:
        return True
    result = signature.return_annotation
    return result is not signature.empty and not {"None", "Self"} & {
        *re.findall(r"\w+", str(result))
    }


class Fallout:
    """Follows a notebook's top-level statements as they run."""

    def __init__(self, namespace: Mapping[str, object]) -> None:
        self.namespace = namespace
        self.failed: dict[str, set[Place]] = {}  # by variable, the failures behind it
        self.stale: set[str] = set()  # those that hold, or come from, a value due to be replaced
        self.unfinished: set[str] = set()  # those that were due to be filled in
        self.definitions: dict[str, ast.stmt] = {}

    def damage(self, name: str) -> Damage | None:
        used = self._with_globals({name})
        places = sorted(self._behind(used))
        stale = bool(used & self.stale) or name in self.unfinished
        return {"places": places, "stale": stale} if places else None

    def ran(self, statement: ast.stmt) -> None:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            self.definitions[statement.name] = statement
            self._set({statement.name}, set(), False)  # what it reads counts when it is called
        elif self.failed and not is_blank(statement):
            read = self._with_globals(names_read(statement))
            self._set(names_bound(statement), self._behind(read), bool(read & self.stale))

    def did_not_run(self, statement: ast.stmt, place: Place, error: BaseException) -> None:
        read = self._with_globals(names_read(statement))
        places = self._behind(read | {ANY_NAME} if isinstance(error, NameError) else read) | {place}
        for name in names_bound(statement) | self._called_on(statement):
            self.failed[name] = self.failed.get(name, set()) | places
        kept = {name for name in names_bound(statement) if self.namespace.get(name, ...) is not ...}
        for node in ast.walk(statement):
            match node:
                case ast.Name(name, ast.Store()) | ast.FunctionDef(name=name) if name in kept:
                    self.stale.add(name)
                case ast.Subscript(ast.Name(name), _, ast.Store()) if name in kept:
                    self.unfinished.add(name)

    def _set(self, names: set[str], places: set[Place], stale: bool) -> None:
        for name in names:
            self.failed.pop(name, None)
        self.failed |= dict.fromkeys(names if places else (), places)
        self.unfinished &= self.failed.keys()
        self.stale = self.stale | names if stale else self.stale - names

    def _behind(self, names: set[str]) -> set[Place]:
        return {place for name in names for place in self.failed.get(name, ())}

    def _with_globals(self, names: set[str]) -> set[str]:
        """These names, and those that the functions among them use."""
        found, pending = set(names), list(names) if self.failed else []
        while pending:
            if definition := self.definitions.get(pending.pop()):
                new = names_read(definition) - found
                found |= new
                pending += new
        return found

    def _called_on(self, statement: ast.stmt) -> set[str]:
        """The object that a statement such as `table.dropna(inplace=True)` may change."""
        match statement:
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), method), _, keywords)) if (
                _only_returns(self.namespace.get(name), method, {k.arg for k in keywords})
            ):
                pass
            case ast.Expr(ast.Call(ast.Attribute(target))) | ast.Assign(
                [ast.Attribute(target) | ast.Subscript(target)]
            ):
                name = root_name(target)
                if name in self.namespace and not isinstance(self.namespace[name], ModuleType):
                    return {name}
        return set()
