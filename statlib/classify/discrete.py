r"""Naive Bayes for categories and counts (chapter: Naive Bayes).

Every probability is a smoothed share, with α = ``smoothing`` and m possible outcomes:

.. math:: \hat\theta = (\text{count} + \alpha) / (\text{total} + \alpha m)

The default α = 1 (Laplace's rule) keeps one unseen outcome from ruling a class out.
"""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from statlib._base import inputs
from statlib.classify.bayes import Classifier, encode, log
from statlib.text import say


class Smoothed(Classifier):
    """A classifier whose estimates are smoothed shares."""

    def __init__(self, smoothing: float = 1.0, priors: Any = None) -> None:
        if not 0 <= smoothing < np.inf:
            raise ValueError(
                say(
                    f"smoothing must be zero or more; got {smoothing}.",
                    f"smoothing 应为非负数，实际为 {smoothing}。",
                )
            )
        super().__init__(priors)
        self.smoothing = smoothing

    def _shares(self, counts: np.ndarray) -> np.ndarray:
        """Smoothed shares along the last axis."""
        counts = counts + self.smoothing
        return counts / counts.sum(axis=-1, keepdims=True)


class CategoricalNB(Smoothed):
    """Naive Bayes for features that are categories, written as text or as codes.

    ``categories[j]`` lists feature j's m_j values and ``probabilities[j]`` has shape (K, m_j).
    A value never seen in training says nothing about the class, and is passed over.

    >>> sky = ["rain", "rain", "sun", "sun", "sun", "rain"]
    >>> CategoricalNB().fit(sky, [0, 0, 0, 1, 1, 1]).predict_proba(["sun"]).round(3).tolist()
    [[0.4, 0.6]]
    """

    def _read(self, X: Any, names: list[Any] | None) -> tuple[np.ndarray, list[Any] | None]:
        if own := inputs.column_names(X):
            names = names or own
            columns = [np.atleast_1d(inputs.column(X, name)) for name in names]
            inputs.same_length(*columns)
            mixed = len({column.dtype for column in columns}) > 1
            return np.array(columns, dtype=object if mixed else None).T, names
        X = inputs.labels(X)
        if X.ndim > 2:
            raise ValueError(say("X needs shape (n, p).", "X 的形状应为 (n, p)。"))
        return X if X.ndim == 2 else X.reshape(-1, 1), None

    def _estimate(self, X: np.ndarray, codes: np.ndarray) -> None:
        self.categories, self.probabilities = [], []
        for column in X.T:
            categories, places = encode(np.ascontiguousarray(column))
            K, m = len(self.classes), len(categories)
            table = np.bincount(codes * m + places, minlength=K * m).reshape(K, m)
            self.categories.append(categories.tolist())
            self.probabilities.append(self._shares(table))
        self._logs = [
            dict(zip(categories, log(theta.T), strict=True))
            for categories, theta in zip(self.categories, self.probabilities, strict=True)
        ]

    def _log_density(self, X: np.ndarray) -> np.ndarray:
        total, nothing = np.zeros((len(X), len(self.classes))), np.zeros(len(self.classes))
        for j, logs in enumerate(self._logs):
            values, places = encode(np.ascontiguousarray(X[:, j]))
            total += np.array([logs.get(v, nothing) for v in values.tolist()]).take(places, axis=0)
            if unseen := [v for v in values.tolist() if v not in logs]:
                warnings.warn(
                    say(
                        "{} has values never seen in training, which were passed over: {}.",
                        "{} 含有训练时未出现的取值，已略过：{}。",
                    ).format(self._feature(j), unseen[:5]),
                    stacklevel=4,
                )
        return total.T


class CountClassifier(Smoothed):
    """A classifier of counts, such as those of `word_counts`."""

    def _read(self, X: Any, names: list[Any] | None) -> tuple[np.ndarray, list[Any] | None]:
        X, names = inputs.matrix(X.toarray() if hasattr(X, "toarray") else X, names)
        if np.fmin.reduce(X, axis=None, initial=0) < 0:
            raise ValueError(
                say(
                    "X has negative values, so it is not counts; for measurements use GaussianNB.",
                    "X 含有负数，不是计数；测量值请用 GaussianNB。",
                )
            )
        return X, names

    def _totals(self, X: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """The sum of each class's rows, shape (K, p)."""
        membership = codes == np.arange(len(self.classes))[:, None]
        return membership.astype(float) @ X.astype(float, copy=False)


class MultinomialNB(CountClassifier):
    r"""Naive Bayes for word counts; ``probabilities`` holds θ, shape (K, p).

    .. math:: \log f_k(x) = \sum_j x_j \log \theta_{kj} + \text{constant}

    >>> MultinomialNB().fit([[3, 0], [1, 2]], ["a", "b"]).probabilities.tolist()
    [[0.8, 0.2], [0.4, 0.6]]
    """

    def _estimate(self, X: np.ndarray, codes: np.ndarray) -> None:
        totals = self._totals(X, codes)
        if not (self.smoothing or totals.any(axis=1).all()):
            raise ValueError(
                say(
                    "Class {!r} has only zero counts; use smoothing > 0.",
                    "类别 {!r} 的计数全为零；请取 smoothing > 0。",
                ).format(self.classes[totals.any(axis=1).argmin()].item())
            )
        self.probabilities = self._shares(totals)

    def _log_density(self, X: np.ndarray) -> np.ndarray:
        return _log_product(self.probabilities, lambda terms: terms @ X.T)


class BernoulliNB(CountClassifier):
    r"""Naive Bayes for presence (any count above 0) and absence; θ is ``probabilities``, (K, p).

    .. math:: \log f_k(x) = \sum_j x_j \log \theta_{kj} + (1 - x_j) \log (1 - \theta_{kj})

    >>> BernoulliNB().fit([[3, 0], [1, 0], [0, 2], [1, 1]], list("aabb")).probabilities.tolist()
    [[0.75, 0.25], [0.5, 0.75]]
    """

    def _estimate(self, X: np.ndarray, codes: np.ndarray) -> None:
        present = self._totals(X > 0, codes)
        absent = self.counts[:, None] - present
        self.probabilities = self._shares(np.dstack([present, absent]))[:, :, 0]

    def _log_density(self, X: np.ndarray) -> np.ndarray:
        present = (X > 0).astype(float)

        def over_words(terms: np.ndarray) -> np.ndarray:
            there, absent = terms
            return (there - absent) @ present.T + absent.sum(axis=1, keepdims=True)

        return _log_product(np.array([self.probabilities, 1 - self.probabilities]), over_words)


def _log_product(theta: np.ndarray, total: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """total(log θ). Without smoothing θ can be 0: it rules a class out only where it is used."""
    never = theta == 0
    logs = total(np.log(theta + never))
    return np.where(total(never.astype(float)) > 0, -np.inf, logs) if never.any() else logs
