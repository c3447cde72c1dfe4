"""The sentences that a model is trained on: the flow's examples, then the pack's."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto

from dialogue_apps.language.intents.pack import Examples, Pack
from dialogue_apps.language.intents.spelling import exact_key, tokenize


class Source(Enum):
    EXAMPLE = auto()
    NAME = auto()
    BACKGROUND = auto()
    NEAR_MISS = auto()


@dataclass(frozen=True)
class Sentence:
    text: str
    tokens: list[str]
    key: str
    source: Source
    group: str  # Its intent, or its theme in the pack.

    @property
    def intent(self) -> str | None:
        return self.group if self.source in (Source.EXAMPLE, Source.NAME) else None


def gather_sentences(examples: Examples, pack: Pack) -> list[Sentence]:
    sentences: list[Sentence] = []
    for intent in sorted(examples):
        name = _sentences([_name_as_text(intent)], Source.NAME, intent)
        sentences += _distinct([*_sentences(examples[intent], Source.EXAMPLE, intent), *name])
    for source, themes in (
        (Source.BACKGROUND, pack.background),
        (Source.NEAR_MISS, pack.near_misses),
    ):
        for theme, texts in themes.items():
            sentences += _sentences(texts, source, theme)
    return sentences


def _name_as_text(intent: str) -> str:
    return re.sub(r"[_.-]+|(?<=[a-z])(?=[A-Z])", " ", intent)


def _sentences(texts: Iterable[str], source: Source, group: str) -> Iterator[Sentence]:
    for text in texts:
        if tokens := tokenize(text):
            yield Sentence(text, tokens, exact_key(tokens), source, group)


def _distinct(sentences: Iterable[Sentence]) -> Iterable[Sentence]:
    first_by_key: dict[str, Sentence] = {}
    for sentence in sentences:
        first_by_key.setdefault(sentence.key, sentence)
    return first_by_key.values()
