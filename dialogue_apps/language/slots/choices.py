"""One of a list of options, by name, by synonym or by position."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from .alphabet import OTHER_WORD
from .mention import Mention
from .pack import load
from .replies import choose
from .tokens import Token
from .utterance import Reading, Utterance

_SHORTEST_WITH_TYPO = 5
_SHORTEST_WITH_WRONG_LETTER = 8  # Shorter words are often a letter apart: change, charge.
_LONGEST_WITH_TYPO = 30

_Name = tuple[str, ...]


class Choices:
    """Options, as id -> synonyms. The id counts as a name too, with underscores as spaces."""

    def __init__(self, options: Mapping[str, Sequence[str]], language: str = "en") -> None:
        self._pack, _ = load(language)
        self._ids = list(options)
        self._owners: defaultdict[_Name, set[str]] = defaultdict(set)
        self._lengths: defaultdict[str, set[int]] = defaultdict(set)  # By a name's first word.
        self._near: defaultdict[str, set[str]] = defaultdict(set)
        for option, synonyms in options.items():
            for name in (option.replace("_", " "), *synonyms):
                self._add(option, Utterance(name, self._pack))
        self._known = {key for name in self._owners for key in name}
        # Among the options 10 and 20, a bare "2" is a wrong number rather than the second.
        numeric = any(name[0].isdecimal() for name in self._owners)
        self._reply_positions = ("position", "position_reply") + (
            () if numeric else ("bare_place",)
        )

    def find(self, text: str) -> list[Mention]:
        utterance = Utterance(text, self._pack)
        return utterance.mentions(self._read(utterance, ("position",)))

    def answer(self, text: str) -> Mention | None:
        utterance = Utterance(text, self._pack)
        readings = self._read(utterance, self._reply_positions)
        return utterance.mention(choose(utterance, readings))

    def _add(self, option: str, name: Utterance) -> None:
        tokens = [token for _, token in self._content(name)]
        keys = tuple(map(self._key, tokens))
        for spelling in {keys, ("".join(keys),)} if keys and keys[0].isalpha() else {keys}:
            if spelling:  # "wi-fi" is also written "wifi".
                self._owners[spelling].add(option)
                self._lengths[spelling[0]].add(len(spelling))
        for token in tokens:
            for variant in _typo_variants(token.word):
                self._near[variant].add(token.word)

    def _read(self, utterance: Utterance, positions: tuple[str, ...]) -> list[Reading]:
        content = self._content(utterance)
        indices = [index for index, _ in content]
        named = self._named(indices, [self._key(token) for _, token in content])
        if not named:
            named = self._named(indices, [self._mended(token) for _, token in content])
        taken = {index for reading in named for index in range(reading.first, reading.last)}
        placed = [
            Reading(phrase.first, phrase.last, self._at(int(phrase.fields["place"])), implied=True)
            for phrase in utterance.phrases(*positions, rivals=("other",))
            if taken.isdisjoint(range(phrase.first, phrase.last))
        ]
        return sorted(named + placed, key=lambda reading: reading.first)

    def _named(self, indices: list[int], keys: list[str]) -> list[Reading]:
        """Names that do not overlap, longest first. One that two options share has no value."""
        readings = []
        taken: set[int] = set()
        spans = [
            range(start, start + length)
            for start, key in enumerate(keys)
            for length in self._lengths.get(key, ())
            if start + length <= len(keys)
        ]
        for span in sorted(spans, key=len, reverse=True):
            owners = self._owners.get(tuple(keys[span.start : span.stop]))
            if owners and taken.isdisjoint(span):
                taken.update(span)
                shared = len(owners) > 1
                first, last = indices[span[0]], indices[span[-1]] + 1
                readings.append(Reading(first, last, None if shared else min(owners), shared))
        return readings

    def _at(self, place: int) -> str | None:
        if place == 0 or abs(place) > len(self._ids):
            return None
        return self._ids[place - 1 if place > 0 else place]

    def _content(self, utterance: Utterance) -> list[tuple[int, Token]]:
        """The tokens that tell names apart: "pay my bill" is "pay the bill"."""
        tokens = list(enumerate(utterance.tokens))
        ignored = self._pack.words["not_in_names"]
        return [pair for pair in tokens if pair[1].word not in ignored] or tokens

    def _key(self, token: Token) -> str:
        if token.symbol in self._pack.ordinal_symbols:
            return f"{token.digits}."
        return token.digits or self._singular(token.word.strip("~") or token.word)

    def _singular(self, word: str) -> str:
        for ending, replacement in self._pack.plurals.items():
            if word.endswith(ending) and len(word) - len(ending) + len(replacement) >= 3:
                return word.removesuffix(ending) + replacement
        return word

    def _mended(self, token: Token) -> str:
        key = self._key(token)
        if token.symbol != OTHER_WORD or key in self._known:
            return key
        near = {
            self._singular(word)
            for variant in _typo_variants(token.word)
            for word in self._near.get(variant, ())
            if _is_typo(token.word, word)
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
