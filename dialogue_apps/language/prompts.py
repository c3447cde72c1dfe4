"""The prompts that the engine says on its own, in each language."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import yaml

_PACKS = files("dialogue_apps.language") / "packs"


@cache
def languages() -> tuple[str, ...]:
    return tuple(sorted(p.name for p in _PACKS.iterdir() if (p / "prompts.yaml").is_file()))


@cache
def built_in_prompts(language: str) -> Mapping[str, str]:
    source = (_PACKS / language.partition("-")[0] / "prompts.yaml").read_bytes()
    prompts: dict[str, str] = yaml.load(source, yaml.CBaseLoader)
    return prompts
