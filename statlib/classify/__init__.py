"""Classification by the Bayes rule (chapters 10 and 11). Needs NumPy alone."""

from statlib.classify.discriminant import LDA, QDA
from statlib.classify.judging import confusion_matrix, roc
from statlib.classify.naive_bayes import BernoulliNB, CategoricalNB, GaussianNB, MultinomialNB
from statlib.classify.words import word_counts

__all__ = [
    "LDA",
    "QDA",
    "BernoulliNB",
    "CategoricalNB",
    "GaussianNB",
    "MultinomialNB",
    "confusion_matrix",
    "roc",
    "word_counts",
]
