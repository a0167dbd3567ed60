"""The analysis of variance table that `anova` and `regression_table` return."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from statlib._base import display
from statlib._base.checks import Values, require, require_option
from statlib._base.result import TestResult, Words, plain
from statlib.distributions import F
from statlib.text import say

OWN_TERMS = {"Residuals": "残差", "Regression": "回归"}


@dataclass(frozen=True, repr=False, eq=False)
class Anova(display.Report):
    """An ANOVA table. ``result["a"]`` is the F test of a term, with partial η² as its effect.

    ``f`` and ``p_value`` are numbers if there is one term, and named vectors otherwise.
    """

    title: Words
    terms: dict[str, tuple[int, Values]]  # the degrees of freedom and sum of squares of each
    df_resid: Values
    rss: Values
    tss: Values
    n_dropped: int = 0
    notes: tuple[Words, ...] = ()
    adds_up: bool = True  # whether the rows sum to the total

    def _over_terms(self, values: list[Values]) -> Values:
        """One value for each term: a number if there is one term, and else a named vector."""
        return plain(values[0]) if len(values) == 1 else display.named(values, list(self.terms))

    @property
    def f(self) -> Values:
        """Each term's mean square over the residual mean square."""
        error = self.rss / self.df_resid
        return self._over_terms([ss / (df or np.nan) / error for df, ss in self.terms.values()])

    @property
    def df(self) -> tuple[Values, Values]:
        """The degrees of freedom of the terms, and of the residuals."""
        return self._over_terms([df for df, _ in self.terms.values()]), self.df_resid

    @cached_property
    def p_value(self) -> Values:
        df = self._over_terms([df or 1 for df, _ in self.terms.values()])  # if 0, F is NaN
        p = F(df, self.df_resid).sf(self.f)
        return plain(p) if len(self.terms) == 1 else self._over_terms(p)

    @property
    def statistic(self) -> Values:
        """F, under the name that it has in every test."""
        return self.f

    @property
    def eta_squared(self) -> Values:
        """η² = SS / SST, each term's share of the total sum of squares."""
        return self._over_terms([ss / self.tss for _, ss in self.terms.values()])

    @property
    def omega_squared(self) -> Values:
        """ω² = (SS − df·MSE) / (SST + MSE), which has less upward bias than η²."""
        mse = self.rss / self.df_resid
        return self._over_terms(
            [(s - df * mse) / (self.tss + mse) for df, s in self.terms.values()]
        )

    def __getitem__(self, term: str) -> TestResult:
        require_option("term", term, self.terms)
        df, ss = self.terms[term]
        require(df > 0, f"{term} is aliased with other terms.", f"{term} 与其他项完全混杂。")
        return TestResult(
            (f"F test of {term}", f"{term} 的 F 检验"),
            "F",
            self.f if len(self.terms) == 1 else self.f[term],
            F(df, self.df_resid),
            claim=(f"the mean response depends on {term}", f"因变量的均值与 {term} 有关"),
            effect_name=("Partial η²", "偏 η²"),
            effect_size=ss / (ss + self.rss),
            n_dropped=self.n_dropped,
        )

    def conclusion(self, alpha: float = 0.05) -> str:
        """The decision on each term, in words."""
        return "\n".join(self[t].conclusion(alpha) for t, (df, _) in self.terms.items() if df)

    def plot(self, ax: Any = None) -> Any:
        """Draw the null distribution of the last term's F."""
        return self[list(self.terms)[-1]].plot(ax)

    def _columns(self) -> dict[str, np.ndarray]:
        require(
            np.ndim(self.rss) == 0,
            "Many samples have no single table; use .f and .p_value.",
            "多个样本没有共同的表；请使用 .f 和 .p_value。",
        )
        df, ss = np.array([*self.terms.values(), (self.df_resid, self.rss)]).T
        f, p = np.append(self.f, np.nan), np.append(self.p_value, np.nan)
        mean_sq = ss / np.where(df, df, np.nan)
        return {"df": df.astype(int), "sum_sq": ss, "mean_sq": mean_sq, "f": f, "p_value": p}

    @property
    def table(self) -> Any:
        """A DataFrame with a row per term and a last row "Residuals"."""
        import pandas as pd

        return pd.DataFrame(self._columns(), index=[*self.terms, "Residuals"], copy=False)

    def report(self) -> list[Any]:
        if np.ndim(self.rss):
            return [say(*self.title), self.conclusion(), display.dropped_note(self.n_dropped)]
        rows = [say(term, OWN_TERMS.get(term, term)) for term in [*self.terms, "Residuals"]]
        columns = self._columns()
        df, ss, ms, f, p = (column.tolist() for column in columns.values())
        p = list(map(display.p_value, p))
        f[-1] = p[-1] = ""
        if self.adds_up:
            rows.append(say("Total", "总和"))
            df, ss, ms, f, p = [*df, sum(df)], [*ss, self.tss], [*ms, ""], [*f, ""], [*p, ""]
        heads = say("df,Sum sq,Mean sq,F,p", "自由度,平方和,均方,F,p").split(",")
        table = display.Table(rows, dict(zip(heads, (df, ss, ms, f, p), strict=True)))
        notes = (say(*note) for note in self.notes)
        return [say(*self.title), table, *notes, display.dropped_note(self.n_dropped)]
