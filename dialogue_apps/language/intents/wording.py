"""How much a text's wording resembles each training sentence.

A word is a vector of its stem and its runs of letters, so that a typo still matches in part, and
a text is the sum of its words. Each word's share of the result can therefore be cached.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from dialogue_apps.language.intents.spelling import Spelling
from dialogue_apps.language.word_cache import WordCache

Floats = NDArray[np.float32]

RUN_LENGTHS = (3, 4)
STEM_SHARE = 0.4
RARITY_POWER = 0.6
LENGTH_POWER = 0.15
COMMON_WORD_WEIGHT = 0.7
CACHE_BYTES = 8_000_000
CACHE_WORDS = 2048


@dataclass(frozen=True)
class Vocabulary:
    """The features seen in training, and how few intents use each."""

    spelling: Spelling
    rarities: Mapping[str, float]
    unseen_rarity: float

    def vector(self, word: str) -> tuple[dict[str, float], float]:
        """The word's features with their values, and the length of that vector."""
        stem, *runs = _features(word, self.spelling)
        weight = self.rarities.get(stem, self.unseen_rarity) * len(word) ** LENGTH_POWER
        if word in self.spelling.common:
            weight *= COMMON_WORD_WEIGHT
        rarities = [self.rarities.get(run, self.unseen_rarity) for run in runs]
        scale = weight * math.sqrt(1 - STEM_SHARE) / math.hypot(*rarities)
        vector = {run: rarity * scale for run, rarity in zip(runs, rarities, strict=True)}
        vector[stem] = weight * math.sqrt(STEM_SHARE)
        return vector, weight


@dataclass(frozen=True)
class Postings:
    """A sparse matrix: feature i has `values` in `sentences`, from starts[i] to starts[i + 1]."""

    starts: NDArray[np.int32]
    sentences: NDArray[np.int32]
    values: Floats


class WordingIndex:
    def __init__(self, vocabulary: Vocabulary, postings: Postings, size: int) -> None:
        self.vocabulary = vocabulary
        self.postings = postings
        self.size = size
        starts = postings.starts.tolist()
        self._spans = dict(zip(vocabulary.rarities, map(slice, starts, starts[1:]), strict=True))
        capacity = min(CACHE_WORDS, CACHE_BYTES // (4 * size + 1))
        self._overlaps = WordCache(self._overlap, capacity)

    def similarities(self, words: Iterable[str]) -> Floats:
        """About the cosine with each sentence: 0 for nothing in common, 1 for the same words."""
        total = np.zeros(self.size, np.float32)
        squared_length = 0.0
        for word in words:
            overlap, weight = self._overlaps[word]
            total += overlap
            squared_length += weight * weight
        total /= math.sqrt(squared_length) or 1.0
        return total

    def _overlap(self, word: str) -> tuple[Floats, float]:
        vector, weight = self.vocabulary.vector(word)
        overlap = np.zeros(self.size, np.float32)
        for feature, value in vector.items():
            if span := self._spans.get(feature):
                overlap[self.postings.sentences[span]] += value * self.postings.values[span]
        return overlap, weight


def index_wording(
    sentences: Sequence[Sequence[str]], groups: Sequence[Hashable], spelling: Spelling
) -> WordingIndex:
    """Index sentences, given as words. `groups` holds each one's intent or theme."""
    vocabulary = _build_vocabulary(sentences, groups, spelling)
    return WordingIndex(vocabulary, _build_postings(sentences, vocabulary), len(sentences))


def _features(word: str, spelling: Spelling) -> list[str]:
    """The stem, then the distinct runs of letters."""
    padded = f" {word} "
    runs = (padded[at : at + n] for n in RUN_LENGTHS for at in range(len(padded) - n + 1))
    return [f"={spelling.stem(word)}", *dict.fromkeys(runs)]


def _build_vocabulary(
    sentences: Sequence[Sequence[str]], groups: Sequence[Hashable], spelling: Spelling
) -> Vocabulary:
    # Counting groups, not sentences, keeps a word important when one intent uses it throughout.
    groups_by_word: dict[str, set[Hashable]] = defaultdict(set)
    for words, group in zip(sentences, groups, strict=True):
        for word in words:
            groups_by_word[word].add(group)
    groups_by_feature: dict[str, set[Hashable]] = defaultdict(set)
    for word, users in groups_by_word.items():
        for feature in _features(word, spelling):
            groups_by_feature[feature] |= users
    total = len(set(groups))
    rarities = {name: _rarity(len(users), total) for name, users in groups_by_feature.items()}
    return Vocabulary(spelling, rarities, _rarity(0, total))


def _rarity(users: int, total: int) -> float:
    return math.pow(1 + math.log((1 + total) / (1 + users)), RARITY_POWER)


def _build_postings(sentences: Sequence[Sequence[str]], vocabulary: Vocabulary) -> Postings:
    columns: dict[str, dict[int, float]] = {feature: {} for feature in vocabulary.rarities}
    word_vector = cache(vocabulary.vector)
    for number, words in enumerate(sentences):
        vectors = [word_vector(word) for word in words]
        length = math.hypot(*(weight for _, weight in vectors))
        for vector, _ in vectors:
            for feature, value in vector.items():
                column = columns[feature]
                column[number] = column.get(number, 0.0) + value / length
    return Postings(
        starts=np.cumsum([0, *map(len, columns.values())], dtype=np.int32),
        sentences=np.array([n for column in columns.values() for n in column], np.int32),
        values=np.array([v for column in columns.values() for v in column.values()], np.float32),
    )
