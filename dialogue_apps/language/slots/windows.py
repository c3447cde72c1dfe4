"""Matches rules at each place in a text, and remembers the outcome for next time.

What matches at a place depends on a few symbols only: the one before it, and those that some
rule reads on to. Such windows recur even when whole texts do not, so they are kept in a tree
that grows as texts arrive. It holds no words or numbers, only the classes of them that the rules
tell apart.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .alphabet import EDGE, FIRST_WORD
from .patterns import CORE, IGNORED, Capture, Fragment

_MOST_WINDOWS = 10_000  # About 2 MB.


class Rule:
    def __init__(self, kind: str, pattern: Fragment) -> None:
        self.kind = kind
        self.pattern = pattern
        self.match = re.compile(pattern.source).match
        self.probe = re.compile(pattern.probe).fullmatch
        fields = [capture.field for capture in pattern.captures]
        self.core = fields.index(CORE) + 1 if CORE in fields else 0
        self.setters = [group for group, f in enumerate(fields, 1) if f not in (CORE, IGNORED)]


class Match(NamedTuple):
    """A rule's match. Its token positions count from the place where the rule was tried."""

    rank: int
    first: int
    last: int
    kind: str
    captures: tuple[tuple[Capture, int, int], ...]


Matches = tuple[Match, ...]


class _Window(dict[str, "_Window | Matches"]):
    """Leads by the next symbol to a longer window, or to the matches once every rule is settled."""

    __slots__ = ("matches", "symbols", "undecided")

    def __init__(self, symbols: str, undecided: Sequence[int], matches: Matches) -> None:
        self.symbols = symbols
        self.undecided = undecided
        self.matches = matches


class Matcher:
    """Threads may share one: at worst, two of them work out the same window."""

    def __init__(self, rules: Sequence[Rule], symbol_count: int) -> None:
        self._rules = rules
        patterns = [rule.pattern for rule in rules]
        self._classes = _classes({s for p in patterns for s in p.sets}, symbol_count)
        self._classes_behind = _classes({s for p in patterns for s in p.sets_behind}, symbol_count)
        self._starting = {
            symbol: [rank for rank, pattern in enumerate(patterns) if symbol in pattern.first]
            for symbol in set(self._classes)
        }
        self._forget()

    def classes_of(self, symbols: str) -> str:
        return f"{EDGE}{symbols}{EDGE}".translate(self._classes)

    def matches(self, classes: str) -> list[tuple[int, Matches]]:
        """Each place where rules match, with those matches in the order of the rules."""
        found = []
        roots, starting = self._roots, self._starting
        before = EDGE
        for place, symbol in enumerate(classes[1:]):
            if starting[symbol]:
                reached, ahead = roots[before], place
                while isinstance(reached, _Window):
                    window, ahead = reached, ahead + 1
                    try:
                        reached = window[classes[ahead]]
                    except KeyError:
                        reached = self._extend(window, classes[ahead])
                if reached:
                    found.append((place, reached))
            before = symbol
        return found

    def _forget(self) -> None:
        roots = {symbol: _Window(symbol, (), ()) for symbol in set(self._classes_behind)}
        self._roots: dict[str, _Window | Matches] = {
            symbol: roots[symbol.translate(self._classes_behind)] for symbol in self._starting
        }
        self._size = 0

    def _extend(self, window: _Window, symbol: str) -> _Window | Matches:
        symbols = window.symbols + symbol
        text, start = symbols.strip(EDGE), int(symbols[0] != EDGE)
        undecided, matches = [], window.matches
        for rank in window.undecided or self._starting[symbol]:
            rule = self._rules[rank]
            if symbol != EDGE and rule.probe(text + EDGE, start):
                undecided.append(rank)
            elif (match := rule.match(text, start)) and match[rule.core]:
                matches = tuple(sorted((*matches, _described(rank, rule, match))))
        window[symbol] = reached = _Window(symbols, undecided, matches) if undecided else matches
        self._size += 1
        if self._size > _MOST_WINDOWS:
            self._forget()
        return reached


def _described(rank: int, rule: Rule, match: re.Match[str]) -> Match:
    spans, place = match.regs, match.pos
    captures = [
        (rule.pattern.captures[group - 1], spans[group][0] - place, spans[group][1] - place)
        for group in rule.setters
        if spans[group][0] >= 0
    ]
    first, last = spans[rule.core]
    return Match(rank, first - place, last - place, rule.kind, tuple(captures))


def _classes(sets: Iterable[frozenset[str]], symbol_count: int) -> str:
    """A table for `str.translate`, from each symbol to the first that is in just the same sets."""
    memberships = [int(code >= FIRST_WORD) for code in range(symbol_count)]  # A bit for each set.
    for number, symbols in enumerate([*sets, EDGE], start=1):
        bit = 1 << number
        for code in map(ord, symbols):
            memberships[code] |= bit
    firsts: dict[int, int] = {}
    return "".join([chr(firsts.setdefault(bits, code)) for code, bits in enumerate(memberships)])
