"""A text made ready for reading, and the circumstances in which it was said."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from .mention import Mention, Prefer, Value
from .pack import Pack
from .scanner import Phrase


class Reading(NamedTuple):
    """A value read from the tokens `first` up to `last`, exclusive."""

    first: int
    last: int
    value: Value | None  # None for what names no real value, such as "February 30".
    implied: bool = False

    @classmethod
    def of(cls, phrase: Phrase, value: Value | None) -> "Reading":
        return cls(phrase.first, phrase.last, value, "implied" in phrase.fields)


@dataclass(frozen=True, slots=True)
class Setting:
    now: datetime
    prefer: Prefer | None
    day_first: bool
    asked: bool  # The text is the reply to a question about the type being read.


class Utterance:
    def __init__(self, text: str, pack: Pack) -> None:
        self.pack = pack
        self.words = pack.tokenizer.split(text)
        self.tokens = pack.numerals.join(self.words)
        self.symbols = "".join([token.symbol for token in self.tokens])
        self._phrases: dict[tuple[str, ...], list[Phrase]] = {}

    def scan(self, *kinds: str) -> list[Phrase]:
        if kinds not in self._phrases:
            self._phrases[kinds] = self.pack.scanner(kinds).scan(self.symbols, self.tokens)
        return self._phrases[kinds]

    def phrases(self, *kinds: str, rivals: Sequence[str] = ()) -> list[Phrase]:
        """The phrases of some kinds, except where a rival kind explains the words better."""
        return [phrase for phrase in self.scan(*kinds, *rivals) if phrase.kind in kinds]

    def neighbours(self, kind: str, phrase: Phrase) -> list[Phrase]:
        """The cues of a kind just before and just after a phrase, within its sentence."""
        cues = self.scan(kind)
        index = bisect_right(cues, phrase.first, key=lambda cue: cue.first)
        near = cues[max(index - 1, 0) : index + 1]
        return [cue for cue in near if self._sentences[cue.first] == self._sentences[phrase.first]]

    def only(self, word_list: str, first: int, last: int) -> bool:
        """Whether every token in a stretch is on one of the pack's word lists."""
        words = self.pack.words[word_list]
        return all(self.tokens[index].word in words for index in range(first, last))

    def any(self, word_list: str, first: int, last: int) -> bool:
        words = self.pack.words[word_list]
        return any(token.word in words for token in self.tokens[first:last])

    def mention(self, reading: Reading | None) -> Mention | None:
        if reading is None or reading.value is None:
            return None
        start, end = self.tokens[reading.first].start, self.tokens[reading.last - 1].end
        return Mention(start, end, reading.value, reading.implied)

    def mentions(self, readings: Sequence[Reading]) -> list[Mention]:
        found: list[Mention] = []
        for mention in filter(None, map(self.mention, readings)):
            if not found or found[-1].end <= mention.start:  # The tokens of "½" share a character.
                found.append(mention)
        return found

    @cached_property
    def _sentences(self) -> list[int]:
        ends = self.pack.words["sentence_end"]
        return list(accumulate(int(token.word in ends) for token in self.tokens))
