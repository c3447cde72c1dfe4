"""From text to words and stems."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from dialogue_apps.language.word_cache import WordCache

# Bounds the work for one text, whatever a caller pastes.
MAX_CHARACTERS = 1000
SHORTEST_STEM = 3

# A word or an emoji: in a chat, a thumbs-up is an answer.
_TOKEN = re.compile(r"[^\W_]+(?:'[^\W_]+)*|[\u2600-\u27bf\U0001f300-\U0001faff]")
_ACCENTS = re.compile("[\u0300-\u036f]")


def tokenize(text: str) -> list[str]:
    """The words as written, in lower case and without accents."""
    text = text[:MAX_CHARACTERS]
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).replace("\u2019", "'")
    return _TOKEN.findall(text.casefold())


def exact_key(tokens: Sequence[str]) -> str:
    """The same for texts that differ only in case, punctuation and spacing."""
    return "".join(tokens).replace("'", "")


@dataclass(frozen=True)
class Spelling:
    """A language's rules. Each model carries its own copy, so packs are free to change."""

    expansions: Mapping[str, str] = field(default_factory=dict)
    endings: Sequence[Sequence[str]] = ()
    common: Sequence[str] = ()

    def words(self, tokens: Sequence[str]) -> list[str]:
        """The distinct words, with contractions written out."""
        return list(dict.fromkeys(chain.from_iterable(map(self._written_out.__getitem__, tokens))))

    @cached_property
    def _written_out(self) -> WordCache[list[str]]:
        return WordCache(self._write_out)

    def _write_out(self, token: str) -> list[str]:
        bare = token.replace("'", "")
        return (self.expansions.get(token) or self.expansions.get(bare, bare)).split()

    def stem(self, word: str) -> str:
        for ending, replacement in self.endings:
            if word.endswith(ending) and len(word) - len(ending) >= SHORTEST_STEM:
                word = word.removesuffix(ending) + replacement
                break
        # "cancelled" leaves "cancell", which has to meet "cancel".
        doubled = len(word) > SHORTEST_STEM and word[-1] == word[-2] and word[-1].isalpha()
        return word[:-1] if doubled else word
