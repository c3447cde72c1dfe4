"""What a language pack gives the classifier."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

from dialogue_apps.language.intents.spelling import Spelling

Examples = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Pack:
    spelling: Spelling = field(default_factory=Spelling)
    built_in: Examples = field(default_factory=dict)
    background: Examples = field(default_factory=dict)
    near_misses: Examples = field(default_factory=dict)


def built_in_examples(language: str) -> Examples:
    """Examples of "agent", "repeat" and "goodbye"; none for a language without a pack."""
    return {intent: tuple(texts) for intent, texts in load_pack(language).built_in.items()}


def load_pack(language: str) -> Pack:
    """The pack for a tag such as "en-GB"; an empty one for a language that has none."""
    primary = re.split(r"[^a-z]", language.lower())[0]
    return _read_pack(primary) if len(primary) in (2, 3) else Pack()


@cache
def _read_pack(primary: str) -> Pack:
    file = files("dialogue_apps.language") / "packs" / primary / "intents.toml"
    if not file.is_file():
        return Pack()
    data = tomllib.loads(file.read_text(encoding="utf-8"))
    rules = data["spelling"]
    spelling = Spelling(rules["expansions"], rules["endings"], rules["common"].split())
    return Pack(spelling, data["built_in"], data["background"], data["near_misses"])
