r"""The Bayes rule, which every classifier here follows (chapter: Naive Bayes).

.. math:: P(k \mid x) = \pi_k f_k(x) \Big/ \sum_j \pi_j f_j(x)

The classifiers differ only in their model for the class densities f_k.
"""

from collections.abc import Iterator, Mapping
from typing import Any, Self

import numpy as np

from statlib._base import inputs
from statlib._base.display import Report, Table, dropped_note
from statlib.text import say

BLOCK = 2**15  # numbers per block of rows: small enough to stay in the processor's cache


class Classifier(Report):
    """``priors`` maps each class to its probability; by default, its share of the rows.

    After `fit`: ``classes`` (sorted), ``counts``, ``priors``, ``names`` and ``n_dropped``.
    """

    def __init__(self, priors: Any = None) -> None:
        self._stated_priors = priors
        self._fitted = False

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from features X, shape (n, p), and labels y. Incomplete rows are dropped."""
        self._fitted = False
        X, y = inputs.aligned(X, y)
        X, self.names = self._read(X, None)
        labelled = label_vector(y)
        (X, y), self.n_dropped = inputs.drop_missing(X, labelled)
        self.classes, codes = encode(y)
        if self.n_dropped:
            _require_every_class(labelled, self.classes)
        if len(self.classes) < 2 or X.shape[1] == 0:
            found = len(self.classes), X.shape[1]
            raise ValueError(
                say(
                    "Classifying needs at least two classes and one feature; got {} and {}.",
                    "分类至少需要两个类别和一个特征，实际为 {} 个类别、{} 个特征。",
                ).format(*found)
            )
        self.counts, self._width = np.bincount(codes), X.shape[1]
        self.priors = self._choose_priors()
        self._estimate(X, codes)
        self._fitted = True
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """P(k | x), shape (n, K), columns in the order of ``classes``; NaN for incomplete rows."""
        scores = self._scores(X)
        # Subtracting the largest score first keeps the exponentials from underflowing.
        scores -= scores.max(axis=0)
        np.exp(scores, out=scores)
        scores /= scores.sum(axis=0)
        return scores.T

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class of each row (the first, in a tie); None for incomplete rows."""
        scores = self._scores(X)
        best, unknown = self.classes[scores.argmax(axis=0)], np.isnan(scores[0])
        if unknown.any():
            best = best.astype(object)
            best[unknown] = None
        return best

    def _scores(self, X: Any) -> np.ndarray:
        """log π_k + log f_k(x), shape (K, n)."""
        X = self._new_rows(X)
        complete = inputs.complete_rows(X)
        known = X if complete.all() else X[complete]
        scores = np.empty((len(self.classes), len(known)))
        step = max(BLOCK // self._width, 1024)
        for start in range(0, len(known), step):
            scores[:, start : start + step] = self._log_density(known[start : start + step])
        scores += log(self.priors)[:, None]
        possible = np.isfinite(scores.max(axis=0))
        if not possible.all():
            row = np.flatnonzero(complete)[possible.argmin()]
            raise ValueError(
                say(
                    f"Row {row} (counting from 0) has probability zero in every class. "
                    "Check its values; for counts and categories, use smoothing > 0.",
                    f"第 {row} 行（从 0 起）在每个类别下的概率都是零。"
                    "请检查它的取值；对计数或分类特征，请取 smoothing > 0。",
                )
            )
        if known is X:
            return scores
        padded = np.full((len(self.classes), len(X)), np.nan)
        padded[:, complete] = scores
        return padded

    def _new_rows(self, X: Any) -> np.ndarray:
        """New data, with a table's columns matched by name. A flat X may be one row."""
        if not self._fitted:
            raise ValueError(say("Call fit(X, y) first.", "请先调用 fit(X, y)。"))
        flat = inputs.column_names(X) is None and np.ndim(X) == 1 and self._width > 1
        if flat:
            X = X.to_dict() if self.names and hasattr(X, "to_dict") else [X]
        X = self._read(X, self.names)[0]
        if X.shape[1] != self._width:
            raise ValueError(
                say(
                    f"The model has {self._width} features, but X has {X.shape[1]} columns.",
                    f"模型有 {self._width} 个特征，而 X 有 {X.shape[1]} 列。",
                )
            )
        return X

    def _choose_priors(self) -> np.ndarray:
        stated = self._stated_priors
        if stated is None:
            return self.counts / self.counts.sum()
        classes = self.classes.tolist()
        if isinstance(stated, Mapping) or hasattr(stated, "to_dict"):
            stated = [stated.get(k, np.nan) for k in classes]
        priors = inputs.vector(stated, "priors")
        if len(priors) != len(classes) or not (priors.min() >= 0 and abs(priors.sum() - 1) < 1e-5):
            raise ValueError(
                say(
                    f"priors needs a probability for each of {classes}, adding up to 1.",
                    f"priors 须为 {classes} 中的每个类别给出一个概率，且总和为 1。",
                )
            )
        return priors / priors.sum()

    def _by_class(self, X: np.ndarray, codes: np.ndarray) -> Iterator[np.ndarray]:
        """A copy of each class's rows in turn."""
        for k in range(len(self.classes)):
            # compress is the quicker, but copies all of an X that is stored by columns.
            yield X.compress(codes == k, axis=0) if X.flags.c_contiguous else X[codes == k]

    def _feature(self, j: int) -> str:
        return repr(self.names[j]) if self.names else f"X[:, {j}]"

    def _read(self, X: Any, names: list[Any] | None) -> tuple[np.ndarray, list[Any] | None]:
        return inputs.matrix(X, names)

    def _estimate(self, X: np.ndarray, codes: np.ndarray) -> None:
        """Estimate each f_k; ``codes`` holds each row's place in ``classes``."""
        raise NotImplementedError

    def _log_density(self, X: np.ndarray) -> np.ndarray:
        """log f_k(x), shape (K, n), up to a term that is the same for every class."""
        raise NotImplementedError

    def report(self) -> list[str | Table]:
        """The classes with their sizes and priors."""
        name = type(self).__name__
        if not self._fitted:
            return [say(f"{name}, not yet fitted", f"{name}，尚未拟合")]
        n, p = self.counts.sum(), self._width
        columns = {say("rows", "行数"): self.counts, say("prior", "先验概率"): self.priors}
        return [
            say(f"{name}: {n} rows, {p} feature{'s' * (p > 1)}", f"{name}：{n} 行，{p} 个特征"),
            Table(self.classes.tolist(), columns, corner=say("class", "类别")),
            dropped_note(self.n_dropped),
        ]


def log(probabilities: np.ndarray) -> np.ndarray:
    """The logarithm, with log 0 = −∞ and no warning."""
    with np.errstate(divide="ignore"):
        return np.log(probabilities)


def label_vector(y: Any) -> np.ndarray:
    """Labels of shape (n,). A single column of shape (n, 1) will do."""
    y = inputs.labels(y)
    if y.ndim == 0 or y.shape[1:] not in [(), (1,)]:
        raise ValueError(
            say(
                f"The labels must be one column; got shape {y.shape}.",
                f"类别标签应为一列，实际形状为 {y.shape}。",
            )
        )
    return y.ravel()


def encode(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sorted distinct labels, and each entry's place among them.

    >>> [part.tolist() for part in encode(np.array(["b", "a", "b"]))]
    [['a', 'b'], [1, 0, 1]]
    """
    if labels.dtype.kind == "i" and labels.size and 0 <= labels.min() <= labels.max() < 1000:
        seen = np.bincount(labels) > 0  # small codes can be counted, which beats sorting
        return seen.nonzero()[0], (seen.cumsum() - 1)[labels]
    entries = labels.tolist()
    try:
        distinct = sorted(set(entries))
    except TypeError:
        kinds = sorted({type(entry).__name__ for entry in entries})
        raise ValueError(
            say(
                f"The labels mix the types {kinds}; make them all text or all numbers.",
                f"标签混用了 {kinds} 等类型；请统一为文本或数值。",
            )
        ) from None
    place = {label: k for k, label in enumerate(distinct)}
    return np.array(distinct), np.fromiter(map(place.get, entries), np.intp, len(entries))


def _require_every_class(y: np.ndarray, kept: np.ndarray) -> None:
    if lost := sorted(set(y[~inputs.missing(y)].tolist()) - set(kept.tolist()), key=str):
        raise ValueError(
            say(
                f"Every row of class {lost[0]!r} has a missing value, which leaves it empty.",
                f"类别 {lost[0]!r} 的每一行都有缺失值，删去后该类别为空。",
            )
        )
