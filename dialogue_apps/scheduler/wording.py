"""Which of the recogniser's words count as the caller's turn."""

from collections.abc import Collection

from dialogue_apps.engine.inputs import Hypothesis
from dialogue_apps.language.turn_taking import plain_words

Hypotheses = tuple[Hypothesis, ...]

_WORDS_TO_REACT = 3
"""A correction comes within this many words of the echo that it corrects."""


class Wording:
    """A client sends everything heard since our last reply. Positions count its words."""

    def __init__(self, corrections: Collection[str]) -> None:
        self._corrections = corrections
        self.sent: list[str] = []
        self.carried = ""
        """The start of the sentence, if we cut in on it."""
        self._skipped = 0
        self._echoes: list[tuple[int, int]] = []
        self._struck: set[int] = set()

    def skip_so_far(self) -> None:
        self._skipped = len(self.sent)

    def echo(self, position: int) -> str | None:
        """The word to repeat, given its place in the turn. None if it has been repeated."""
        places = [n for n in self._kept(len(self.sent)) for _ in plain_words(self.sent[n])]
        position -= len(plain_words(self.carried))
        if not 0 <= position < len(places) or any(n == places[position] for n, _ in self._echoes):
            return None
        self._echoes.append((places[position], len(self.sent)))
        return self.sent[places[position]]

    def take(self, hypotheses: Hypotheses) -> Hypotheses:
        """The hypotheses without the words that were skipped or corrected."""
        self.sent = hypotheses[0].text.split()
        if self._echoes:
            self._strike_corrected()
        if not (self._skipped or self._struck or self.carried):
            return hypotheses
        return tuple(Hypothesis(self._trim(text), confidence) for text, confidence in hypotheses)

    def _strike_corrected(self) -> None:
        """After "35", "no, 25" replaces everything from the echoed word on."""
        last = len(self.sent) - 1
        if last in self._struck or "".join(plain_words(" ".join(self.sent[last:]))) not in (
            self._corrections
        ):
            return
        recent = [word for word, count in self._echoes if 0 <= last - count < _WORDS_TO_REACT]
        if recent and recent[-1] not in self._struck:
            self._struck.update(range(recent[-1], last + 1))

    def _kept(self, count: int) -> list[int]:
        return [n for n in range(self._skipped, count) if n not in self._struck]

    def _trim(self, text: str) -> str:
        words = text.split()
        return " ".join([self.carried, *(words[n] for n in self._kept(len(words)))]).strip()
