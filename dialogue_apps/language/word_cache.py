"""Remembers what was worked out about single words."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

_LONGEST_WORD = 30
_MOST_DIGITS = 2


class WordCache(dict[str, T]):
    """`cache[word]` is `compute(word)`, at the cost of a dictionary look-up. Threads may share one.

    It drops its oldest words when full, and keeps nothing that could be an account number.
    """

    def __init__(self, compute: Callable[[str], T], capacity: int = 4096) -> None:
        self._compute = compute
        self._capacity = capacity

    def __missing__(self, word: str) -> T:
        value = self._compute(word)
        if len(word) <= _LONGEST_WORD and _is_harmless(word):
            if len(self) >= self._capacity:
                for oldest in list(self)[: self._capacity // 8 + 1]:
                    self.pop(oldest, None)
            self[word] = value
        return value


def _is_harmless(word: str) -> bool:
    """Neither "4111" nor "four-one-one-one" is."""
    if word.isalpha():
        return True
    marks = sum(not character.isalnum() for character in word)
    return marks <= 2 and sum(map(str.isnumeric, word)) <= _MOST_DIGITS
