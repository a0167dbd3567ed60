"""Formulas such as ``y ~ x + group``: formulaic builds the columns, and this guards its input."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from formulaic import Formula, ModelSpec
from formulaic.errors import DataMismatchWarning, FormulaicError
from formulaic.materializers import PandasMaterializer
from formulaic.parser.algos.tokenize import tokenize
from formulaic.transforms import TRANSFORMS
from formulaic.utils.stateful_transforms import stateful_transform

from statlib._base import inputs
from statlib._base.design import Layout
from statlib.text import say

MOST_LEVELS = 2000


@stateful_transform
def _scale(x: Any, center: bool = True, scale: bool = True, _state: Any = None) -> Any:
    """Standardise by the fitted data's mean and deviation, which skip missing values."""
    mean = _state.setdefault("mean", np.nanmean(x) if center else 0)
    return (x - mean) / _state.setdefault("sd", np.nanstd(x, ddof=1) if scale else 1)


@stateful_transform
def _center(x: Any, _state: Any = None) -> Any:
    return x - _state.setdefault("mean", np.nanmean(x))


FUNCTIONS = {name: getattr(np, name) for name in ("sqrt", "log1p", "sin", "cos", "pi")}
FUNCTIONS |= {"abs": np.abs, "factor": TRANSFORMS["C"], "scale": _scale, "center": _center}


@dataclass(frozen=True)
class Recipe:
    """How a formula made its columns, with the levels and means that it found."""

    text: str
    spec: ModelSpec
    variables: list[str]

    def read(self, new: Any) -> np.ndarray:
        """The same columns for new rows; NaN for a row with a missing value."""
        frame = _frame(new, self.variables)
        with explained(self.text, frame):
            return _build(self.spec, frame)[1][0]


def evaluate(text: str, data: Any) -> tuple[np.ndarray, np.ndarray, Layout]:
    """X, y and their layout. A row that cannot be used is all NaN."""
    inputs.require_columns(data, [])
    available = [name for name in inputs.column_names(data) or [] if isinstance(name, str)]
    everything = re.search(r"[~+(]\s*\.(?!\w)", text)
    frame = _frame(data, [name for name in available if everything or _mentions(text, name)])
    removed = re.findall(r"-\s*([\w.]+)", text) if everything else []  # as in y ~ . - id
    for name, values in list(frame.items()):
        if values.dtype.kind != "O" and _declared(text, name):
            _require_few(values.nunique(), name)
        if values.dtype.kind not in "OmM" or name in removed:
            continue
        is_date = values.dtype.kind in "mM" or pd.api.types.infer_dtype(values) == "date"
        if not is_date:
            frame[name] = _factor(values, frame, text)
        elif not re.search(rf"\(\s*{re.escape(name)}|{re.escape(name)}\.", text):
            raise ValueError(
                say(
                    f"{name!r} holds dates or times; turn it into a number, such as days elapsed.",
                    f"{name!r} 是日期或时间，请先换算成数值，例如经过的天数。",
                )
            )
    with explained(text, data):
        (left, right), (y, X) = _build(parse(text, tuple(frame.columns)), frame)
    if y.shape[1] != 1 or any(
        kind.value == "categorical" for kind, _ in left.encoder_state.values()
    ):
        raise ValueError(
            say(
                f"The left of {text!r} must be one column of numbers.",
                f"{text!r} 的左边必须是一列数值。",
            )
        )
    terms = {str(term): list(places) for term, places in right.term_indices.items()}
    intercept = terms.pop("1", None) is not None
    for term, places in terms.items():
        if not places and not np.isnan(y).all():
            raise ValueError(say(f"{term} has only one level.", f"{term} 只有一个水平。"))
    # Whole numbers were made floats so that their powers cannot overflow; levels read as before.
    names = [re.sub(r"(\)\[(?:T\.)?-?\d+)\.0\]", r"\1]", name) for name in right.column_names]
    variables = [name for name in frame if any(_mentions(term, name) for term in terms)]
    recipe = Recipe(text.strip(), right, variables)
    layout = Layout(names, intercept, left.column_names[0], terms, formula=recipe)
    return X[:, intercept:], y[:, 0], layout


def _mentions(text: str, name: str) -> bool:
    return name in text and bool(re.search(rf"(?<![\w.]){re.escape(name)}(?![\w(]|\.\d)", text))


def _declared(text: str, name: str) -> bool:
    """Whether the formula itself calls the column a factor."""
    return bool(re.search(rf"(C|factor)\(\s*`?{re.escape(name)}`?\s*[,)]", text))


def _require_few(levels: int, name: str) -> None:
    if levels > MOST_LEVELS:
        raise ValueError(
            say(
                f"{name!r} has {levels} levels; the limit is {MOST_LEVELS}. Is it an id?",
                f"{name!r} 有 {levels} 个水平，上限为 {MOST_LEVELS}。它是编号吗？",
            )
        )


@lru_cache(maxsize=256)
def parse(text: str, columns: tuple[str, ...]) -> Any:
    """The formula as formulaic holds it, given the names that ``.`` stands for."""
    # Python reads ^ as exclusive or, which would silently make I(x^2) something else.
    text = re.sub(r"`[^`]*`|\^", lambda m: "**" if m[0] == "^" else m[0], text).replace("～", "~")
    for name in columns:
        if "." in name:  # so that log(PM2.5) is read as it is meant
            text = re.sub(rf"(?<![\w.`'\"]){re.escape(name)}(?![\w`])", f"`{name}`", text)
    tokens = [token.token for token in tokenize(text)]
    if tokens.count("~") != 1 or "|" in tokens or tokens[0] == "~":
        raise SyntaxError(say("write it as 'y ~ x1 + x2'", "请写成 'y ~ x1 + x2' 的形式"))
    for before, token in zip(tokens, tokens[1:], strict=False):
        if token == "**" and before != ")":
            raise SyntaxError(say(f"write a power as I({before}**2)", f"乘方请写成 I({before}**2)"))
    return Formula(text, _context={"__formulaic_variables_available__": columns})


def _frame(data: Any, names: list[str]) -> pd.DataFrame:
    """The named columns, with every kind of number as floats."""
    inputs.require_columns(data, names)
    columns = {}
    for name in names:
        values = data[name]
        values = values.array if isinstance(values, pd.Series) else inputs.labels(values).ravel()
        kind = values.dtype.kind
        if kind == "O" and values.dtype.name not in ("category", "str", "string"):
            held = pd.api.types.infer_dtype(np.asarray(values))
            is_number = held in ("integer", "floating", "mixed-integer-float", "decimal", "boolean")
            kind = "f" if is_number or held == "empty" else kind
        columns[name] = inputs.numbers(values, repr(name)) if kind in "biuf" else values
    if columns:
        inputs.same_length(*columns.values())
    rows = None if columns else range(len(data[(inputs.column_names(data) or [None])[0]]))
    return pd.DataFrame(columns, index=rows, copy=False)


def _factor(values: pd.Series, frame: pd.DataFrame, text: str) -> pd.Categorical:
    """A column of labels, with only the levels that occur in complete rows."""
    name, factor = str(values.name), pd.Categorical(values)
    if "" in factor.categories:  # an empty label is a missing one
        factor = factor.remove_categories("")
    if values.dtype != "category" and not _declared(text, name):
        words = [v for v in factor.categories if not re.fullmatch(r"\s*-?[\d.,]+\s*", str(v))]
        if len(words) < len(factor.categories) / 2:
            raise ValueError(
                say(
                    f"{name!r} holds numbers stored as text (other entries: {words[:3]}). "
                    f"Convert it with pandas.to_numeric, or write C({name}) if they are labels.",
                    f"{name!r} 中的数值存成了文本（其他内容：{words[:3]}）。"
                    f"请用 pandas.to_numeric 转换；若它们是类别，请写成 C({name})。",
                )
            )
    if len(factor.categories):
        complete = ~pd.isna(frame).to_numpy().any(axis=1) & (factor.codes >= 0)
        seen = np.bincount(factor.codes[complete], minlength=len(factor.categories)) > 0
        _require_few(seen.sum(), name)
        if seen.any() and not seen.all():
            return factor.set_categories(factor.categories[seen])
    return factor


def _build(formula: Any, frame: pd.DataFrame) -> tuple[list[ModelSpec], list[np.ndarray]]:
    """Each side's specification and matrix, with NaN in the rows that formulaic drops."""
    dropped: set[int] = set()
    builder = PandasMaterializer(frame, context=FUNCTIONS)
    built: Any = builder.get_model_matrix(formula, drop_rows=dropped, output="numpy")
    sides = [built] if isinstance(formula, ModelSpec) else [built.lhs, built.rhs]
    used = np.ones(len(frame), dtype=bool)
    used[list(dropped)] = False
    matrices = []
    for side in sides:
        if not side.shape[1]:
            raise TypeError(say("it has no terms", "其中没有任何项"))
        matrix = values = inputs.numbers(side.__wrapped__, say("A term", "公式中的项"))
        if dropped:
            matrix = np.full((len(frame), values.shape[1]), np.nan)
            matrix[used] = values
        matrices.append(matrix)
    return [side.model_spec for side in sides], matrices


@contextmanager
def explained(text: str, data: Any) -> Iterator[None]:
    """Make errors of an unknown level or the log of a negative number, and name the formula."""
    try:
        with warnings.catch_warnings(), np.errstate(divide="raise", invalid="raise"):
            warnings.simplefilter("error", DataMismatchWarning)
            yield
    except DataMismatchWarning as warning:
        levels = "".join(re.findall(r"\{.*\}", str(warning)))
        raise ValueError(
            say(f"The fitted data had no level {levels}.", f"拟合所用的数据中没有水平 {levels}。")
        ) from None
    except (FormulaicError, SyntaxError, TypeError) as error:
        cause, columns = str(error).splitlines()[0].rstrip("."), inputs.column_names(data)
        raise ValueError(
            say(
                f"Cannot use the formula {text!r}: {cause}. The columns are {columns}.",
                f"无法使用公式 {text!r}：{cause}。现有的列为 {columns}。",
            )
        ) from None
