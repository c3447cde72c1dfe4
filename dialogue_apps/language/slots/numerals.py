"""Joins number words into whole numbers: "two hundred and six" becomes one token."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from .alphabet import CODE, NUMERALS, OTHER_WORD, Alphabet
from .patterns import any_of
from .tokens import Token

_LEAST_WITH_ROOM = 20  # "Twenty one" is one number, but "ten one" is two.


class _Run(NamedTuple):
    value: int
    last: int


@dataclass(frozen=True)
class NumeralJoiner:
    alphabet: Alphabet
    cardinals: Mapping[str, int]
    ordinals: Mapping[str, int]
    scales: frozenset[int]
    conjunctions: frozenset[str]
    decimal_points: frozenset[str]
    denominators: frozenset[str]

    def join(self, tokens: list[Token], symbols: str) -> list[Token]:
        """The same list, if there is nothing to join."""
        joined: list[Token] = []
        done = position = 0
        while opening := self._opening.search(symbols, position):
            first = opening.start()
            run = self._run(tokens, first)
            position = max(run.last, first + 1)
            if run.last > first + 1:
                joined += *tokens[done:first], self._numeral(tokens[first : run.last], run.value)
                done = run.last
        return joined + tokens[done:] if done else tokens

    @cached_property
    def _opening(self) -> re.Pattern[str]:
        """Finds the only places where `_run` can join anything."""
        words = self.alphabet.words
        small = self.alphabet.numerals(0, _LEAST_WITH_ROOM - 1, ordinal=False, two_digits=False)
        values = {**self.ordinals, **self.cardinals}
        scales = frozenset(words[word] for word in values if values[word] in self.scales)
        links = frozenset(words.get(word, OTHER_WORD) for word in self.conjunctions)
        large = any_of(NUMERALS - small)
        return re.compile(f"{any_of(small)}{any_of(scales)}|{large}{any_of(NUMERALS | links)}")

    def _numeral(self, parts: list[Token], value: int) -> Token:
        symbol = self.alphabet.numeral(str(value), ordinal=parts[-1].word in self.ordinals)
        return Token(parts[0].start, parts[-1].end, "", symbol, str(value), tuple(parts))

    def _value(self, token: Token) -> int | None:
        if token.word:
            return self.cardinals.get(token.word, self.ordinals.get(token.word))
        written = token.symbol != CODE and token.end - token.start == len(token.digits)
        return int(token.digits) if written and not token.digits.startswith("0") else None

    def _is_numerator(self, tokens: Sequence[Token], position: int) -> bool:
        return position + 1 < len(tokens) and tokens[position + 1].word in self.denominators

    def _run(self, tokens: Sequence[Token], first: int) -> _Run:
        """The longest numeral from `first`, kept as terms of falling size: [2000, 300, 6]."""
        opening = self._value(tokens[first])
        if not opening:
            return _Run(0, first)
        # In "two point five million" the scale belongs to the whole amount.
        decimals = first > 0 and tokens[first - 1].word in self.decimal_points
        terms, position = [opening], first + 1
        before_addition = _Run(opening, position)
        while position < len(tokens) and tokens[position - 1].word not in self.ordinals:
            skips = tokens[position].word in self.conjunctions and terms[-1] >= 100
            following = position + skips
            value = self._value(tokens[following]) if following < len(tokens) else None
            if not value or (skips and self._is_numerator(tokens, following)):
                break
            if tokens[following].word and value in self.scales:
                if skips or decimals:
                    break
                if not _scale(terms, value):
                    return before_addition  # "three hundred and two hundred"
            elif _has_room(terms[-1], value, tokens[position - 1], tokens[following]):
                if terms[-1] >= 100:
                    before_addition = _Run(sum(terms), position)
                terms.append(value)
            else:
                break
            position = following + 1
        return _Run(sum(terms), position)


def _has_room(term: int, value: int, previous: Token, token: Token) -> bool:
    """Whether `value` fits in the zeros that end `term`. Digits add only to a scale word."""
    if not previous.word or (not token.word and term < 100) or term < _LEAST_WITH_ROOM:
        return False
    return not term % 10 ** len(str(value))


def _scale(terms: list[int], scale: int) -> bool:
    """Multiplies the terms that are smaller than `scale`, if the result still fits."""
    larger = [term for term in terms if term >= scale]
    product = sum(terms[len(larger) :]) * scale
    if not product or (larger and larger[-1] % 10 ** len(str(product))):
        return False
    terms[:] = [*larger, product]
    return True
