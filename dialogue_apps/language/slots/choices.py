"""One of a list of options, by name, by synonym or by position."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from dialogue_apps.language.word_cache import WordCache

from .mention import Mention
from .pack import Kinds, load
from .replies import choose
from .tokens import Token
from .utterance import Reading, Utterance

_SHORTEST_WITH_TYPO = 5
_SHORTEST_WITH_WRONG_LETTER = 8  # Shorter words are often a letter apart: change, charge.
_LONGEST_WITH_TYPO = 30

_CACHED_STRETCHES = 1024
_LONGEST_CACHED = 16

_Name = tuple[str, ...]


class _Term(NamedTuple):
    """All that matters about a token. A key that is in no name is empty."""

    key: str
    mended: str  # The key, once a typing mistake is put right.
    ignored: bool


class Choices:
    """Options, as id -> synonyms. The id counts as a name too, with underscores as spaces."""

    def __init__(self, options: Mapping[str, Sequence[str]], language: str = "en") -> None:
        self._pack, _ = load(language)
        self._ignored = self._pack.words["not_in_names"]
        self._ids = list(options)
        self._owners: defaultdict[_Name, set[str]] = defaultdict(set)
        self._lengths: defaultdict[str, set[int]] = defaultdict(set)  # By a name's first word.
        self._near: defaultdict[str, set[str]] = defaultdict(set)
        for option, synonyms in options.items():
            for name in (option.replace("_", " "), *synonyms):
                self._add(option, Utterance(name, self._pack))
        self._known = {key for name in self._owners for key in name}
        self._terms = WordCache(self._term)
        spells_numbers = any(key.isdecimal() for key in self._known)  # So it could keep a PIN.
        self._named_before = lru_cache(0 if spells_numbers else _CACHED_STRETCHES)(self._named)
        # Among the options 10 and 20, a bare "2" is a wrong number rather than the second.
        numeric = any(name[0].isdecimal() for name in self._owners)
        self._reply_positions = ("position", "position_reply") + (
            () if numeric else ("bare_place",)
        )

    def find(self, text: str) -> list[Mention]:
        utterance = Utterance(text, self._pack)
        return utterance.mentions(self.find_in(utterance))

    def answer(self, text: str) -> Mention | None:
        utterance = Utterance(text, self._pack)
        return utterance.mention(self.answer_in(utterance))

    def find_in(self, utterance: Utterance) -> list[Reading]:
        return self._read(utterance, ("position",))

    def answer_in(self, utterance: Utterance) -> Reading | None:
        return choose(utterance, self._read(utterance, self._reply_positions))

    def _add(self, option: str, name: Utterance) -> None:
        # Small words tell no names apart: "pay my bill" is "pay the bill".
        tokens = [token for token in name.tokens if token.word not in self._ignored] or name.tokens
        keys = tuple(self._key(self._spelled(token)) for token in tokens)
        for spelling in {keys, ("".join(keys),)} if keys and keys[0].isalpha() else {keys}:
            if spelling:  # "wi-fi" is also written "wifi".
                self._owners[spelling].add(option)
                self._lengths[spelling[0]].add(len(spelling))
        for token in tokens:
            for variant in _typo_variants(token.word):
                self._near[variant].add(token.word)

    def _read(self, utterance: Utterance, positions: Kinds) -> list[Reading]:
        named = self._named_in(utterance.tokens)
        if not (phrases := utterance.phrases(positions, rivals=("other",))):
            return named
        taken = {index for reading in named for index in range(reading.first, reading.last)}
        placed = [
            Reading(phrase.first, phrase.last, self._at(int(phrase.fields["place"])), implied=True)
            for phrase in phrases
            if taken.isdisjoint(range(phrase.first, phrase.last))
        ]
        return sorted(named + placed, key=attrgetter("first"))

    def _named_in(self, tokens: list[Token]) -> list[Reading]:
        """Looks only at the stretch that holds words of names, since such stretches recur."""
        known = self._terms
        terms = [known[self._spelled(t) if t.digits else t.word] for t in tokens]
        places = [place for place, term in enumerate(terms) if term.mended]
        if not places:
            return []
        start, end = places[0], places[-1] + 1
        named = self._named_before if end - start <= _LONGEST_CACHED else self._named
        keeps_all = terms[start].ignored and all(term.ignored for term in terms)
        return [
            Reading(start + first, start + last, option, shared)
            for first, last, option, shared in named(tuple(terms[start:end]), keeps_all)
        ]

    def _named(self, terms: tuple[_Term, ...], keeps_all: bool) -> Sequence[Reading]:
        places = [place for place, term in enumerate(terms) if keeps_all or not term.ignored]
        named = self._names(places, [terms[place].key for place in places])
        named = named or self._names(places, [terms[place].mended for place in places])
        return sorted(named, key=attrgetter("first"))

    def _names(self, places: list[int], keys: list[str]) -> list[Reading]:
        """Names that do not overlap, longest first. One that two options share has no value."""
        readings = []
        taken: set[int] = set()
        spans = [
            range(start, start + length)
            for start, key in enumerate(keys)
            if key in self._lengths
            for length in self._lengths[key]
            if start + length <= len(keys)
        ]
        for span in sorted(spans, key=len, reverse=True):
            owners = self._owners.get(tuple(keys[span.start : span.stop]))
            if owners and taken.isdisjoint(span):
                taken.update(span)
                shared = len(owners) > 1
                first, last = places[span[0]], places[span[-1]] + 1
                readings.append(Reading(first, last, None if shared else min(owners), shared))
        return readings

    def _at(self, place: int) -> str | None:
        if place == 0 or abs(place) > len(self._ids):
            return None
        return self._ids[place - 1 if place > 0 else place]

    def _spelled(self, token: Token) -> str:
        if token.symbol in self._pack.ordinal_symbols:
            return f"{token.digits}."
        return token.digits or token.word

    def _term(self, word: str) -> _Term:
        key, mended = (k if k in self._known else "" for k in (self._key(word), self._mended(word)))
        return _Term(key, mended, word in self._ignored)

    def _key(self, word: str) -> str:
        return self._singular(word.strip("~") or word)

    def _singular(self, word: str) -> str:
        for ending, replacement in self._pack.plurals.items():
            if word.endswith(ending) and len(word) - len(ending) + len(replacement) >= 3:
                return word.removesuffix(ending) + replacement
        return word

    def _mended(self, typed: str) -> str:
        key = self._key(typed)
        if self._pack.tokenizer.knows(typed) or key in self._known:
            return key
        near = {
            self._singular(word)
            for variant in _typo_variants(typed)
            for word in self._near.get(variant, ())
            if _is_typo(typed, word)
        }
        return near.pop() if len(near) == 1 else key


def _typo_variants(word: str) -> Iterator[str]:
    """The word, and the word less any one letter but the first. Near misses share a variant."""
    if _SHORTEST_WITH_TYPO <= len(word) <= _LONGEST_WITH_TYPO:
        yield word
        for index in range(1, len(word)):
            yield word[:index] + word[index + 1 :]


def _is_typo(typed: str, word: str) -> bool:
    if len(typed) != len(word):
        return True  # They share a variant, so one letter was dropped or added.
    wrong = [index for index, letter in enumerate(typed) if letter != word[index]]
    if len(wrong) == 1:
        return len(word) >= _SHORTEST_WITH_WRONG_LETTER
    return len(wrong) == 2 and wrong[1] == wrong[0] + 1 and sorted(typed) == sorted(word)
