"""Which of the recogniser's words count as the caller's turn."""

from collections.abc import Collection, Sequence

from dialogue_apps.engine.inputs import Hypothesis
from dialogue_apps.language.turn_taking import plain_words

Hypotheses = tuple[Hypothesis, ...]

_WORDS_TO_REACT = 3
"""A correction comes within this many words of the echo that it corrects."""


def letters(text: str) -> str:
    """What stays the same when a recogniser revises case, punctuation and spacing."""
    return "".join(plain_words(text)).replace("'", "")


class Wording:
    """A client sends everything heard since our last reply. Positions count its words."""

    def __init__(self, corrections: Collection[str]) -> None:
        self._corrections = corrections
        self.sent = ""
        self.carried = ""
        """The start of the sentence, if we cut in on it."""
        self._skipped = ""
        self._echoes: list[tuple[int, int]] = []
        self._struck: set[int] = set()

    def skip_so_far(self) -> None:
        self._skipped = letters(self.sent)

    def echo(self, position: int) -> str | None:
        """The word to repeat, given its place in the turn. None if it has been repeated."""
        words = self.sent.split()
        places = [n for n in self._kept(words) for _ in plain_words(words[n])]
        position -= len(plain_words(self.carried))
        if not 0 <= position < len(places) or any(n == places[position] for n, _ in self._echoes):
            return None
        self._echoes.append((places[position], len(words)))
        return words[places[position]]

    def take(self, hypotheses: Hypotheses) -> Hypotheses:
        """The hypotheses without the words that were skipped or corrected."""
        self.sent = hypotheses[0].text
        if self._echoes:
            self._strike_corrected(self.sent.split())
        if self._skipped and letters(self.sent)[:2] != self._skipped[:2]:
            self._skipped = ""  # The recogniser has withdrawn them.
        if not (self._skipped or self._struck or self.carried):
            return hypotheses
        return tuple(Hypothesis(self._trim(text), confidence) for text, confidence in hypotheses)

    def _strike_corrected(self, words: Sequence[str]) -> None:
        """After "35", "no, 25" replaces everything from the echoed word on."""
        last = len(words) - 1
        if words and last not in self._struck and letters(words[last]) in self._corrections:
            recent = [word for word, count in self._echoes if 0 <= last - count < _WORDS_TO_REACT]
            if recent and recent[-1] not in self._struck:
                self._struck.update(range(recent[-1], last + 1))

    def _kept(self, words: Sequence[str]) -> list[int]:
        """A word that is mostly within the skipped letters is a revision of them."""
        first, to_skip = 0, len(self._skipped)
        while first < len(words) and to_skip > (size := len(letters(words[first]))) / 2:
            first, to_skip = first + 1, to_skip - size
        return [n for n in range(first, len(words)) if n not in self._struck]

    def _trim(self, text: str) -> str:
        words = text.split()
        return " ".join([self.carried, *(words[n] for n in self._kept(words))]).strip()
