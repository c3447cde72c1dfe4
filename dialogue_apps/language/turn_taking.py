"""The small words with which callers manage a conversation, in each language."""

import re
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import yaml

_WORD = re.compile(r"\w+(?:'\w+)?")


class SmallWords(NamedTuple):
    murmurs: frozenset[str]
    assents: frozenset[str]
    pointers: frozenset[str]
    corrections: frozenset[str]


@cache
def small_words(language: str) -> SmallWords:
    pack = files("dialogue_apps.language") / "packs" / language.partition("-")[0]
    lists = yaml.load((pack / "turn_taking.yaml").read_bytes(), yaml.CBaseLoader)
    return SmallWords(**{name: frozenset(words) for name, words in lists.items()})


def plain_words(text: str) -> list[str]:
    """In lower case and without punctuation, which recognisers add and revise as they go."""
    return _WORD.findall(text.casefold().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
