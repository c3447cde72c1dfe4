"""Finds the phrases of an utterance: the rule matches that together explain the most words."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

from .alphabet import NUMERALS
from .patterns import any_of
from .tokens import Token
from .windows import Match, Matcher, Rule

Fields = dict[str, str]
Settings = tuple[tuple[str, str], ...]

_CACHED_COVERS = 4096
_LONGEST_CACHED = 24
# Even the classes of its digits say something about a card number.
_has_long_number = re.compile(f"(?:{any_of(NUMERALS)}.?){{4}}", re.DOTALL).search


class Phrase(NamedTuple):
    """A rule's match on the tokens `first` up to `last`, exclusive."""

    kind: str
    first: int
    last: int
    settings: Settings  # In the pattern's order; a field may come several times.
    fields: Fields


_Candidate = tuple[int, int, Match]  # Where it ends, and the place where its rule was tried.


class Scanner:
    """Matches rules against each other. Where two explain the same words, the earlier wins.

    The rules of a rival kind compete for words, but give no phrases.
    """

    def __init__(self, rules: Sequence[Rule], rivals: Collection[str], symbol_count: int) -> None:
        self._matcher = Matcher(rules, symbol_count)
        self._cover_before = lru_cache(_CACHED_COVERS)(self._cover)
        self._rivals = rivals
        cues = [r.pattern.cues or r.pattern.first for r in rules if r.kind not in rivals]
        self._has_cue = re.compile(any_of(frozenset().union(*cues))).search

    def starts(self, symbols: str) -> Collection[int]:
        """Where matches begin, overlapping or not."""
        if not self._has_cue(symbols):
            return ()
        found = self._matcher.matches(self._matcher.classes_of(symbols))
        return {place + match.first for place, matches in found for match in matches}

    def scan(self, symbols: str, tokens: Sequence[Token]) -> list[Phrase]:
        if not self._has_cue(symbols):
            return []
        may_keep = len(symbols) <= _LONGEST_CACHED and not _has_long_number(symbols)
        cover = self._cover_before if may_keep else self._cover
        classes = self._matcher.classes_of(symbols)
        return [_phrase(place, match, tokens) for _, place, match in cover(classes)]

    def _cover(self, classes: str) -> Sequence[_Candidate]:
        candidates = [
            (place + match.last, place, match)
            for place, matches in self._matcher.matches(classes)
            for match in matches
        ]
        return [found for found in _best_cover(candidates) if found[2].kind not in self._rivals]


def _best_cover(candidates: list[_Candidate]) -> list[_Candidate]:
    """Weighted interval scheduling: most words covered, then fewest phrases, then best ranks."""
    if len(candidates) < 2:
        return candidates
    candidates.sort(key=itemgetter(0))
    scores = [0]  # Of the best cover up to each position.
    chosen: dict[int, _Candidate] = {}
    for candidate in candidates:
        last, place, match = candidate
        while len(scores) <= last:
            scores.append(scores[-1])
        first = place + match.first
        score = scores[first] + (last - first) * 100_000 - 1000 - match.rank
        if score > scores[last]:
            scores[last], chosen[last] = score, candidate
    cover = []
    position = len(scores)
    for candidate in reversed(chosen.values()):
        last, place, match = candidate
        if last <= position:
            cover.append(candidate)
            position = place + match.first
    return cover[::-1]


def _phrase(place: int, match: Match, tokens: Sequence[Token]) -> Phrase:
    settings = []
    for (field, value, table), first, last in match.captures:
        if table is not None:
            value = table[tokens[place + first].word]
        elif value is None:
            value = ""
            for token in tokens[place + first : place + last]:
                value += token.digits
        settings.append((field, value))
    first, last = place + match.first, place + match.last
    return Phrase(match.kind, first, last, tuple(settings), dict(settings))
