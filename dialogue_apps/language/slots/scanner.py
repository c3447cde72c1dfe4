"""Finds the phrases of an utterance: the rule matches that together explain the most words."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from .patterns import CORE, IGNORED, Fragment
from .tokens import Token

Fields = dict[str, str]


class Rule:
    def __init__(self, kind: str, pattern: Fragment) -> None:
        self.kind = kind
        self.first = pattern.first
        self.captures = pattern.captures
        self.match = re.compile(pattern.source).match
        fields = [capture.field for capture in pattern.captures]
        self.core = fields.index(CORE) + 1 if CORE in fields else 0


class Phrase(NamedTuple):
    """A rule's match on the tokens `first` up to `last`, exclusive."""

    kind: str
    first: int
    last: int
    settings: list[tuple[str, str]]  # In the pattern's order; a field may come several times.
    fields: Fields


class Candidate(NamedTuple):
    first: int
    last: int
    rank: int
    rule: Rule
    match: re.Match[str]


class Scanner:
    """Matches rules against each other. Where two explain the same words, the earlier wins."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        starting: defaultdict[str, list[tuple[int, Rule]]] = defaultdict(list)
        for rank, rule in enumerate(rules):
            for symbol in rule.first:
                starting[symbol].append((rank, rule))
        self._starting = dict(starting)

    def candidates(self, symbols: str) -> Iterator[Candidate]:
        for position, symbol in enumerate(symbols):
            for rank, rule in self._starting.get(symbol, ()):
                if match := rule.match(symbols, position):
                    first, last = match.span(rule.core)
                    if first < last:
                        yield Candidate(first, last, rank, rule, match)

    def scan(self, symbols: str, tokens: Sequence[Token]) -> list[Phrase]:
        return [_phrase(candidate, tokens) for candidate in _best_cover(self.candidates(symbols))]


def _best_cover(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Weighted interval scheduling: most words covered, then fewest phrases, then best ranks."""
    ending: defaultdict[int, list[Candidate]] = defaultdict(list)
    for candidate in candidates:
        ending[candidate.last].append(candidate)
    position = max(ending, default=0)
    scores = [0] * (position + 1)
    chosen: dict[int, Candidate] = {}
    for last in range(1, position + 1):
        scores[last] = scores[last - 1]
        for candidate in ending.get(last, ()):
            worth = (last - candidate.first) * 100_000 - 1000 - candidate.rank
            if scores[candidate.first] + worth > scores[last]:
                scores[last], chosen[last] = scores[candidate.first] + worth, candidate
    cover = []
    while position > 0:
        if position in chosen:
            cover.append(chosen[position])
            position = chosen[position].first
        else:
            position -= 1
    return cover[::-1]


def _phrase(candidate: Candidate, tokens: Sequence[Token]) -> Phrase:
    settings = []
    spans = candidate.match.regs[1:]
    for (first, last), capture in zip(spans, candidate.rule.captures, strict=True):
        if first < 0 or capture.field in (CORE, IGNORED):
            continue
        if capture.constant is not None:
            value = capture.constant
        elif capture.table is not None:
            value = capture.table[tokens[first].word]
        else:
            value = "".join([token.digits for token in tokens[first:last]])
        settings.append((capture.field, value))
    return Phrase(candidate.rule.kind, candidate.first, candidate.last, settings, dict(settings))
