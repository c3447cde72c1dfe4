"""How much a text's meaning resembles each training sentence, by sentence vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from dialogue_apps.language.intents.spelling import MAX_CHARACTERS
from dialogue_apps.language.intents.wording import Floats

MEANING_SHARE = 0.8


class Encoder(Protocol):
    """Turns texts into sentence vectors."""

    @property
    def digest(self) -> str:
        """Changes whenever the vectors would."""

    def encode(self, texts: Sequence[str]) -> Floats:
        """One row for each text, which must not depend on the other texts."""


@dataclass(frozen=True)
class MeaningIndex:
    encoder: Encoder
    vectors: Floats

    def similarities(self, text: str) -> Floats:
        return np.ravel(self.vectors @ unit_vectors(self.encoder, [text]).T)


def unit_vectors(encoder: Encoder, texts: Sequence[str]) -> Floats:
    vectors: Floats = np.array(
        encoder.encode([text[:MAX_CHARACTERS] for text in texts]), np.float32
    )
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return vectors


def kernel(wording: Floats, meaning: Floats | None) -> Floats:
    """Squared similarity, which lets words count in pairs and makes faint likeness count little."""
    if meaning is None:
        return np.square(wording)
    blend = MEANING_SHARE * meaning + (1 - MEANING_SHARE) * wording
    return np.square(np.maximum(blend, 0), dtype=np.float32)
