"""A trained classifier."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache
from typing import Self

from dialogue_apps.language.intents import storage
from dialogue_apps.language.intents.confidence import REJECT_BELOW, Calibration
from dialogue_apps.language.intents.meaning import Encoder, MeaningIndex, kernel
from dialogue_apps.language.intents.spelling import Spelling, exact_key, tokenize
from dialogue_apps.language.intents.wording import Floats, Postings, Vocabulary, WordingIndex

_CACHED_QUESTIONS = 128


@dataclass(frozen=True, slots=True)
class Guess:
    intent: str
    confidence: float
    rejected: bool


@dataclass(frozen=True, eq=False, repr=False)
class IntentModel:
    """Made by `train` or `from_bytes`. Threads may share one."""

    intents: tuple[str, ...]  # Of equals, the earlier wins.
    exact: Mapping[str, Sequence[int]]  # From an example's key to the positions of its intents.
    weights: Floats  # Intents by training sentences.
    calibration: Calibration
    wording: WordingIndex
    meaning: MeaningIndex | None

    def classify(self, text: str, among: Collection[str] | None = None) -> Guess:
        """The best of `among`, or of all intents. With none to choose from, the intent is ""."""
        expected = self._positions_of(among)
        if not expected:
            return Guess("", 0.0, rejected=True)
        tokens = tokenize(text)
        if not tokens:
            return Guess(self.intents[expected[0]], 0.0, rejected=True)
        for position in self.exact.get(exact_key(tokens), ()):
            if position in expected:
                return Guess(self.intents[position], 1.0, rejected=False)
        best, confidence = self.calibration.best(self._scores(text, tokens), expected)
        return Guess(self.intents[best], confidence, rejected=confidence < REJECT_BELOW)

    def to_bytes(self) -> bytes:
        vocabulary = self.wording.vocabulary
        header = {
            "intents": self.intents,
            "exact": self.exact,
            "calibration": asdict(self.calibration),
            "spelling": asdict(vocabulary.spelling),
            "rarities": vocabulary.rarities,
            "unseen_rarity": vocabulary.unseen_rarity,
            "encoder": self.meaning.encoder.digest if self.meaning else None,
        }
        arrays = {"weights": self.weights, **asdict(self.wording.postings)}
        if self.meaning:
            arrays["vectors"] = self.meaning.vectors
        return storage.dump(header, arrays)

    @classmethod
    def from_bytes(cls, data: bytes, encoder: Encoder | None = None) -> Self:
        """Raises `UnreadableModel` for damaged data, or an encoder other than the model's."""
        header, arrays = storage.load(data)
        _check_encoder(header["encoder"], encoder)
        spelling = Spelling(**header["spelling"])
        vocabulary = Vocabulary(spelling, header["rarities"], header["unseen_rarity"])
        postings = Postings(arrays["starts"], arrays["sentences"], arrays["values"])
        return cls(
            intents=tuple(header["intents"]),
            exact=header["exact"],
            weights=arrays["weights"],
            calibration=Calibration(**header["calibration"]),
            wording=WordingIndex(vocabulary, postings, size=arrays["weights"].shape[1]),
            meaning=MeaningIndex(encoder, arrays["vectors"]) if encoder else None,
        )

    @cached_property
    def _known_positions(self) -> Callable[[frozenset[str]], Sequence[int]]:
        intents = self.intents
        return lru_cache(_CACHED_QUESTIONS)(
            lambda among: [position for position, intent in enumerate(intents) if intent in among]
        )

    def _positions_of(self, among: Collection[str] | None) -> Sequence[int]:
        if among is None:
            return range(len(self.intents))
        return self._known_positions(frozenset(among))

    def _scores(self, text: str, tokens: Sequence[str]) -> list[float]:
        wording = self.wording.similarities(self.wording.vocabulary.spelling.words(tokens))
        meaning = self.meaning.similarities(text) if self.meaning else None
        scores: list[float] = (self.weights @ kernel(wording, meaning)).tolist()
        return scores


def _check_encoder(trained_with: str | None, encoder: Encoder | None) -> None:
    given = encoder.digest if encoder else None
    if given != trained_with:
        raise storage.UnreadableModel(
            f"The intent model was trained with {_describe(trained_with)} but is being opened "
            f"with {_describe(given)}. Restore the encoder it was trained with, or publish again."
        )


def _describe(digest: str | None) -> str:
    return "no encoder" if digest is None else f"encoder {digest[:12]}"
