"""Confusion matrices, ROC curves and word counts, by hand and against scikit-learn."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics
from sklearn.feature_extraction.text import CountVectorizer

from statlib import datasets
from statlib.classify import confusion_matrix, roc, word_counts, words

seeded = settings(derandomize=True, deadline=None, max_examples=25)
pairs = given(st.lists(st.tuples(st.integers(0, 2), st.integers(-1, 4)), max_size=20))


@seeded
@pairs
def test_confusion_matches_scikit_learn(rows):
    truth, predicted = np.transpose([(0, 0), (1, 1), *rows])
    result = confusion_matrix(truth, predicted)
    assert_array_equal(result.counts, metrics.confusion_matrix(truth, predicted))
    precision, recall, *_ = metrics.precision_recall_fscore_support(
        truth, predicted, zero_division=np.nan
    )
    assert_allclose([result.precision, result.recall], [precision, recall])
    assert_allclose([result.accuracy, 1 - result.error_rate], np.mean(truth == predicted))


@seeded
@pairs
def test_roc_matches_scikit_learn_with_ties(rows):
    truth, scores = np.transpose([(0, 0), (1, 1), *rows])
    curve = roc(truth, scores, positive=1)
    expected = metrics.roc_curve(truth == 1, scores, drop_intermediate=False)
    assert_allclose(
        [curve.false_positive_rate, curve.true_positive_rate, curve.thresholds], expected
    )
    assert_allclose(curve.auc, metrics.roc_auc_score(truth == 1, scores))


def test_missing_rows_are_counted():
    assert "1 row with" in repr(confusion_matrix(["a", "b", "b"], ["a", None, "b"]))
    curve = roc(["no", "yes", None, "no"], [1, 2, 3, np.nan])
    assert (curve.positive, curve.auc, curve.n_dropped) == ("yes", 1, 2)


@pytest.mark.parametrize(
    ("judge", "truth", "other", "cause"),
    [
        (confusion_matrix, ["a", "b"], [0, 1], "share no class"),
        (confusion_matrix, [0, 1], [0.2, 0.9], "share no class"),
        (confusion_matrix, [], [], "share no class"),
        (roc, [1, 1], [0.2, 0.9], "rows of others"),
        (roc, ["a", "b", "c"], [1, 2, 3], "positive="),
        (roc, [0, 1], [[0.8, 0.2], [0.1, 0.9]], "one column"),
    ],
)
def test_bad_input(judge, truth, other, cause):
    with pytest.raises(ValueError, match=cause):
        judge(truth, other)


def test_word_counts_match_scikit_learn():
    texts = datasets.columns("austen")["text"][::10]
    peer = CountVectorizer(token_pattern=r"[a-zà-ÿ]+(?:'[a-zà-ÿ]+)*")
    expected = peer.fit_transform(texts).toarray()
    counts, vocabulary = word_counts(texts)
    assert vocabulary == peer.get_feature_names_out().tolist()
    assert_array_equal(counts, expected)
    assert_array_equal(word_counts(texts, min_count=5).counts, expected[:, expected.sum(0) >= 5])


def test_what_a_word_is():
    found = word_counts("'Emma’s' café--用Python算 42_").vocabulary
    assert found == ["café", "emma's", "python", "用", "算"]
    assert word_counts(["", "b a B"], ["B", "c"]).counts.tolist() == [[0, 0], [2, 0]]


def test_word_counts_refusals(monkeypatch):
    with pytest.raises(ValueError, match="string"):
        word_counts(["a", None])
    with pytest.raises(ValueError, match="repeats"):
        word_counts(["a"], ["a", "A"])
    monkeypatch.setattr(words, "MAX_ENTRIES", 3)
    with pytest.raises(ValueError, match="min_count"):
        word_counts(["a", "b"])


def test_a_given_vocabulary_takes_no_min_count():
    with pytest.raises(ValueError, match="min_count"):
        word_counts(["a b a"], ["a", "b"], min_count=2)
