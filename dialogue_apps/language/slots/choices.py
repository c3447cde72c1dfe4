"""One of a list of options, by name, by synonym or by position."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter

from dialogue_apps.language.word_cache import WordCache

from .mention import Mention
from .pack import Kinds, load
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
        self._ignored = self._pack.words["not_in_names"]
        self._ids = list(options)
        self._owners: defaultdict[_Name, set[str]] = defaultdict(set)
        self._lengths: defaultdict[str, set[int]] = defaultdict(set)  # By a name's first word.
        self._near: defaultdict[str, set[str]] = defaultdict(set)
        self._keys = WordCache(self._word_key)
        self._mended_keys = WordCache(self._mended)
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
        return utterance.mentions(self.read(utterance))

    def answer(self, text: str) -> Mention | None:
        utterance = Utterance(text, self._pack)
        return utterance.mention(self.read_answer(utterance))

    def read(self, utterance: Utterance) -> list[Reading]:
        return self._read(utterance, ("position",))

    def read_answer(self, utterance: Utterance) -> Reading | None:
        return choose(utterance, self._read(utterance, self._reply_positions))

    def _add(self, option: str, name: Utterance) -> None:
        tokens = self._content(name)
        keys = tuple(self._keys_of(tokens, self._keys))
        for spelling in {keys, ("".join(keys),)} if keys and keys[0].isalpha() else {keys}:
            if spelling:  # "wi-fi" is also written "wifi".
                self._owners[spelling].add(option)
                self._lengths[spelling[0]].add(len(spelling))
        for token in tokens:
            for variant in _typo_variants(token.word):
                self._near[variant].add(token.word)

    def _read(self, utterance: Utterance, positions: Kinds) -> list[Reading]:
        content = self._content(utterance)
        keys = self._keys_of(content, self._keys)
        named = self._named(utterance, keys)
        if not named and (mended := self._keys_of(content, self._mended_keys)) != keys:
            named = self._named(utterance, mended)
        if phrases := utterance.phrases(positions, rivals=("other",)):
            taken = {index for reading in named for index in range(reading.first, reading.last)}
            named += [
                Reading(p.first, p.last, self._at(int(p.fields["place"])), implied=True)
                for p in phrases
                if taken.isdisjoint(range(p.first, p.last))
            ]
        return sorted(named, key=attrgetter("first")) if len(named) > 1 else named

    def _named(self, utterance: Utterance, keys: list[str]) -> list[Reading]:
        """Names that do not overlap, longest first. One that two options share has no value."""
        names = [
            (-length, start, owners)
            for start, key in enumerate(keys)
            if key in self._lengths
            for length in self._lengths[key]
            if start + length <= len(keys)
            and (owners := self._owners.get(tuple(keys[start : start + length])))
        ]
        if not names:
            return []
        indices: Sequence[int] = range(len(keys))
        if len(keys) < len(utterance.tokens):
            indices = [at for at, t in enumerate(utterance.tokens) if t.word not in self._ignored]
        readings = []
        taken: set[int] = set()
        for negated_length, start, owners in sorted(names):
            if taken.isdisjoint(span := range(start, start - negated_length)):
                taken.update(span)
                shared = len(owners) > 1
                first, last = indices[start], indices[span[-1]] + 1
                readings.append(Reading(first, last, None if shared else min(owners), shared))
        return readings

    def _at(self, place: int) -> str | None:
        if place == 0 or abs(place) > len(self._ids):
            return None
        return self._ids[place - 1 if place > 0 else place]

    def _content(self, utterance: Utterance) -> list[Token]:
        """The tokens that tell names apart: "pay my bill" is "pay the bill"."""
        ignored = self._ignored
        return [t for t in utterance.tokens if t.word not in ignored] or utterance.tokens

    def _keys_of(self, tokens: list[Token], word_keys: Mapping[str, str]) -> list[str]:
        return [self._numeral_key(t) if t.digits else word_keys[t.word] for t in tokens]

    def _numeral_key(self, token: Token) -> str:
        return f"{token.digits}." if token.symbol in self._pack.ordinal_symbols else token.digits

    def _word_key(self, word: str) -> str:
        return self._singular(word.strip("~") or word)

    def _singular(self, word: str) -> str:
        for ending, replacement in self._pack.plurals.items():
            if word.endswith(ending) and len(word) - len(ending) + len(replacement) >= 3:
                return word.removesuffix(ending) + replacement
        return word

    def _mended(self, typed: str) -> str:
        key = self._keys[typed]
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
