"""Turn texts into the counts that naive Bayes reads (chapter 10: Naive Bayes)."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from statlib._base.checks import refusal, require
from statlib.text import HAN

# Chinese is written without spaces, so each of its characters counts as a word.
WORD = re.compile(rf"[^\W\d_{HAN}]+(?:'[^\W\d_{HAN}]+)*|[{HAN}]")
MAX_ENTRIES = 100_000_000


class WordCounts(NamedTuple):
    """``counts[i, j]`` is how often text i uses ``vocabulary[j]``."""

    counts: np.ndarray
    vocabulary: list[str]


def word_counts(
    texts: Iterable[str], vocabulary: Iterable[str] | None = None, min_count: int = 1
) -> WordCounts:
    """Count words, in lower case. The vocabulary is every word used `min_count` times, sorted.

    For new texts pass the training vocabulary, so that the columns keep their meaning.

    >>> counts, vocabulary = word_counts(["The cat sat.", "The dog, the cat"])
    >>> vocabulary, counts.tolist()
    (['cat', 'dog', 'sat', 'the'], [[1, 0, 1, 1], [1, 1, 0, 2]])
    >>> word_counts(["A dog barked"], vocabulary).counts.tolist()
    [[0, 1, 0, 0]]
    """
    require(
        vocabulary is None or min_count == 1,
        "min_count chooses a vocabulary, so it cannot go with a given one.",
        "min_count 用于选定词表，不能与给定的词表同用。",
    )
    documents = [_words(text) for text in ([texts] if isinstance(texts, str) else texts)]
    words = list(chain.from_iterable(documents))
    if vocabulary is None:
        vocabulary = sorted(word for word, count in Counter(words).items() if count >= min_count)
    vocabulary = list(vocabulary)
    place = {word.lower(): j for j, word in enumerate(vocabulary)}
    n, p = len(documents), len(vocabulary)
    require(len(place) == p, "The vocabulary repeats a word.", "词表中有重复的词。")
    require(
        n * p <= MAX_ENTRIES,
        f"{n} texts by {p} words is more than {MAX_ENTRIES:,} counts; raise min_count.",
        f"{n} 篇文本乘 {p} 个词，超过了 {MAX_ENTRIES:,} 个计数的上限；请调大 min_count。",
    )
    rows = np.repeat(np.arange(n), [len(document) for document in documents])
    columns = np.fromiter(map(place.get, words, repeat(-1)), np.intp, len(words))
    counts = np.bincount((rows * p + columns)[columns >= 0], minlength=n * p)
    return WordCounts(counts.reshape(n, p), vocabulary)


def _words(text: str) -> list[str]:
    if not isinstance(text, str):
        en = f"Every text must be a string; got {text!r}. Drop the missing ones first."
        raise refusal(en, f"每篇文本都应是字符串，实际遇到 {text!r}。请先删去缺失的文本。")
    return WORD.findall(text.lower().replace("’", "'"))
