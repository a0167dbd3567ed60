"""Splitting a sum of squares among a model's terms (chapter 17: ANOVA and regression)."""

from typing import Any

import numpy as np

from statlib.inference import _words as words
from statlib.inference._groups import read_groups, split
from statlib.inference._model import Term, read_model
from statlib.inference._samples import unless_constant
from statlib.inference._terms import Terms, of_fit, of_model, read_type, require_fit
from statlib.inference.one_way import Anova, one_way


def anova(model: Any, data: Any = None, type: int = 2) -> Anova:
    r"""Split the variation of a response among its sources, and test each (chapters 16, 17).

    `model` is a formula such as ``"y ~ a * b"`` with `data`, a fitted regression, or a list or
    dict of groups (samples, Summaries, or 2-D arrays with one sample per row). In a formula,
    a column coded 1, 2, 3 is a factor and ``I(x)`` fits a slope. A column of more than 12 whole
    numbers could be either, so it needs ``C(x)`` or ``I(x)``. With one factor,

    .. math:: F = \frac{\sum_i n_i (\bar y_i - \bar y)^2 / (k - 1)}
        {\sum_i \sum_j (y_{ij} - \bar y_i)^2 / (n - k)}

    With several, a term's sum of squares is the fall in RSS when it joins the terms before it
    (type 1), all terms that do not contain it (type 2), or all other terms, with effects that
    sum to zero (type 3). The three agree in a balanced design.

    >>> anova({"a": [4.2, 5.1, 4.7], "b": [9.3, 8.6, 9.9], "c": [5.8, 6.4, 5.5]})
    One-way ANOVA
               df  Sum sq  Mean sq      F       p
    group       2   34.02    17.01  60.98  0.0001
    Residuals   6   1.673   0.2789
    Total       8   35.69
    """
    type = read_type(type)
    if hasattr(model, "coef"):
        return factorial(of_fit(model, data, type), type)
    if not isinstance(model, str):
        return one_way(read_groups(model, data))
    model = read_model(model, data)
    model.require_plain_factors()
    if len(model.terms) == 1 and not model.slopes:
        return one_way(split(model)._replace(notes=model.notes), ":".join(model.terms[0]))
    return factorial(of_model(model, type), type)


def factorial(model: Terms, type: int) -> Anova:
    """A row for each term: what it adds to the terms that this type of sum puts before it."""
    terms, rows = list(model.columns), {}
    for i, term in enumerate(terms):
        before = {
            1: terms[:i],
            2: [other for other in terms if not set(term) <= set(other)],
            3: [other for other in terms if other != term],
        }[type]
        rows[":".join(term)] = fall_in_rss(model, before, term)
    rss, df, notes = model.residual(type)
    return Anova(words.of_type(type), rows, df, rss, model.tss, model.n_dropped, notes, type == 1)


def fall_in_rss(model: Terms, before: list[Term], term: Term) -> tuple[int, float]:
    """q and RSS₀ − RSS₁, for the model of the terms `before` and the one with `term` as well.

    With X = QR and z = Q'y, each column that joins the model lowers the RSS by its z².
    """
    z = model.effects([*before, term])[term]
    return len(z), float(z @ z)


def regression_table(fit: Any) -> Anova:
    """The F test of all slopes at once, from TSS = explained + RSS (chapter 17).

    >>> from statlib import ols
    >>> round(regression_table(ols([1, 2, 3, 4], [1, 3, 2, 6])).f, 4)
    4.6667
    """
    require_fit(fit)
    z = fit.qr.effects[fit.design.intercept :]
    explained, rss = np.vecdot(z, z), unless_constant(fit.rss)
    terms = {"Regression": (fit.df_model, explained)}
    return Anova(words.REGRESSION, terms, fit.df_resid, rss, explained + rss, fit.design.n_dropped)
