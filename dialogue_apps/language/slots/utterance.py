"""A text made ready for reading, and the circumstances in which it was said."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import datetime
from itertools import accumulate, chain
from typing import NamedTuple

from .mention import Mention, Prefer, Value
from .pack import Kinds, Pack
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


class Setting(NamedTuple):
    now: datetime
    prefer: Prefer | None
    day_first: bool
    asked: bool  # The text is the reply to a question about the type being read.


class Utterance:
    def __init__(self, text: str, pack: Pack) -> None:
        self.pack = pack
        self.text = text
        self._words = list(chain.from_iterable(map(pack.tokenizer.split, text.split())))
        self.symbols = "".join([token.symbol for token in self._words])
        self.tokens = pack.numerals.join(self._words, self.symbols)
        if self.tokens is not self._words:
            self.symbols = "".join([token.symbol for token in self.tokens])
        self._phrases: dict[tuple[Kinds, Kinds], list[Phrase]] = {}
        self._sentences: list[int] = []
        self._origins: list[int] = []

    def phrases(self, kinds: Kinds, rivals: Kinds = ()) -> list[Phrase]:
        """The phrases of some kinds, except where a rival kind explains the words better.

        Of equals, the earlier kind wins. A rival comes last, unless it is placed among `kinds`.
        """
        if (found := self._phrases.get((kinds, rivals))) is None:
            found = self.pack.scanner(kinds, rivals).scan(self.symbols, self.tokens)
            self._phrases[kinds, rivals] = found
        return found

    def neighbours(self, kind: str, phrase: Phrase) -> list[Phrase]:
        """The cues of a kind just before and just after a phrase, within its sentence."""
        if not (cues := self.phrases((kind,))):
            return []
        if not self._sentences:
            ends = self.pack.words["sentence_end"]
            self._sentences = list(accumulate(int(token.word in ends) for token in self.tokens))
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
        return Mention(*self.span(reading), reading.value, reading.implied)

    def mentions(self, readings: Sequence[Reading]) -> list[Mention]:
        return list(filter(None, map(self.mention, self.valued(readings))))

    def valued(self, readings: Sequence[Reading]) -> list[Reading]:
        """Those that have a value, and text of their own: the tokens of "½" share a character."""
        kept: list[Reading] = []
        for reading in readings:
            overlaps = kept and self.span(kept[-1])[1] > self.span(reading)[0]
            if reading.value is not None and not overlaps:
                kept.append(reading)
        return kept

    def span(self, reading: Reading) -> tuple[int, int]:
        """Where a reading starts and ends in the text."""
        if not self._origins:
            self._locate()
        first, last = reading.first, reading.last
        start = self._origins[self._word_counts[first]] + self.tokens[first].start
        return start, self._origins[self._word_counts[last] - 1] + self.tokens[last - 1].end

    def _locate(self) -> None:
        """Notes where each word's offsets count from, and how many words precede each token."""
        text, split, origins = self.text, self.pack.tokenizer.split, self._origins
        end = 0
        for written in text.split():
            start = text.find(written, end)
            end = start + len(written)
            for _ in split(written):
                origins.append(start)
        self._word_counts: Sequence[int] = range(len(self.tokens) + 1)
        if self.tokens is not self._words:
            self._word_counts = [0, *accumulate([len(t.parts) or 1 for t in self.tokens])]
