"""Fit a model to a flow's examples."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from dialogue_apps.language.intents.confidence import (
    MEANING_SCALE,
    WORDING_SCALE,
    Calibration,
    Scale,
)
from dialogue_apps.language.intents.corpus import Sentence, Source, gather_sentences
from dialogue_apps.language.intents.meaning import Encoder, MeaningIndex, kernel, unit_vectors
from dialogue_apps.language.intents.model import IntentModel
from dialogue_apps.language.intents.pack import Examples, Pack, load_pack
from dialogue_apps.language.intents.ridge import Flags, fit_ridge
from dialogue_apps.language.intents.wording import Floats, index_wording

PENALTY = 0.15
# The kernel value from which a background sentence counts as saying what an example says.
RESEMBLANCE = 0.6
# How far an intent's bar stays above the score of any background sentence held against it.
CLEARANCE = 1.3


def train(
    examples: Examples, *, language: str = "en", encoder: Encoder | None = None
) -> IntentModel:
    """Learn the intents. Time grows with the cube of the examples, memory with the square."""
    pack = load_pack(language)
    # A flow's own intents come first, so that they win a tie with a built-in one.
    intents = tuple(sorted(examples, key=lambda intent: (intent in pack.built_in, intent)))
    sentences = gather_sentences(examples, pack)
    words = [pack.spelling.words(sentence.tokens) for sentence in sentences]
    wording = index_wording(words, [(s.intent, s.group) for s in sentences], pack.spelling)
    meaning = None
    if encoder:
        meaning = MeaningIndex(encoder, unit_vectors(encoder, [s.text for s in sentences]))
    gram = kernel(
        np.array([wording.similarities(sentence) for sentence in words], np.float32),
        meaning.vectors @ meaning.vectors.T if meaning else None,
    )
    weights = _fit_weights(intents, sentences, gram, pack)
    scale = MEANING_SCALE if meaning else WORDING_SCALE
    return IntentModel(
        intents=intents,
        exact=_exact_matches(intents, sentences),
        weights=weights,
        calibration=_calibrate(intents, sentences, weights, scale, pack),
        wording=wording,
        meaning=meaning,
    )


def _fit_weights(
    intents: Sequence[str], sentences: Sequence[Sentence], gram: Floats, pack: Pack
) -> Floats:
    if not intents or not sentences:
        return np.zeros((len(intents), len(sentences)), np.float32)
    labels = np.array([sentence.intent for sentence in sentences], object)
    targets = np.array([labels == intent for intent in intents])
    ignored = np.array(
        [
            _not_held_against(sentences, gram[own], built_in=intent in pack.built_in)
            for intent, own in zip(intents, targets, strict=True)
        ]
    )
    return fit_ridge(gram, targets, ignored, PENALTY)


def _calibrate(
    intents: Sequence[str], sentences: Sequence[Sentence], weights: Floats, scale: Scale, pack: Pack
) -> Calibration:
    counts = Counter(sentence.intent for sentence in sentences)
    background = [at for at, s in enumerate(sentences) if s.source is Source.BACKGROUND]
    # Ridge leaves a sentence with target 0 a score of -penalty * weight: "no idea" keeps a little
    # for an intent "no". The bar has to clear that.
    leftovers = (-PENALTY * weights[:, background]).max(axis=1, initial=0).tolist()
    bars = [
        scale.built_in_bar
        if intent in pack.built_in
        else max(scale.bar(counts[intent], len(intents)), CLEARANCE * leftover)
        for intent, leftover in zip(intents, leftovers, strict=True)
    ]
    return Calibration(scale.steepness, bars)


def _not_held_against(sentences: Sequence[Sentence], likeness: Floats, built_in: bool) -> Flags:
    """The pack's sentences to ignore for one intent, given their likeness to its examples."""
    if built_in:
        return np.zeros(len(sentences), bool)
    resembling = np.flatnonzero(likeness.max(axis=0, initial=0) >= RESEMBLANCE).tolist()
    themes = {sentences[at].group for at in resembling if sentences[at].source is Source.BACKGROUND}
    return np.array(
        [
            s.source is Source.NEAR_MISS or (s.source is Source.BACKGROUND and s.group in themes)
            for s in sentences
        ]
    )


def _exact_matches(intents: Sequence[str], sentences: Sequence[Sentence]) -> dict[str, list[int]]:
    positions = {intent: position for position, intent in enumerate(intents)}
    matches: dict[str, list[int]] = {}
    for sentence in sentences:
        if sentence.source is Source.EXAMPLE:
            matches.setdefault(sentence.key, []).append(positions[sentence.group])
    return {key: sorted(owners) for key, owners in matches.items()}
