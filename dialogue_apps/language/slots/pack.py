"""Loads a language's words and phrase patterns from packs/LANGUAGE/slots/, once."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from .alphabet import Alphabet
from .numerals import NumeralJoiner
from .patterns import PatternCompiler
from .scanner import Scanner
from .tokens import Tokenizer
from .windows import Rule

Kinds = tuple[str, ...]


class UnknownLanguageError(ValueError):
    """There is no slot pack for the language."""


class Pack:
    def __init__(self, data: dict[str, dict[str, Any]]) -> None:
        numerals = data["numerals"]
        cardinals, ordinals = data["cardinals"], data["ordinals"]
        alphabet = Alphabet(cardinals, ordinals)
        compiler = PatternCompiler(alphabet, data["words"], data["values"], data["phrases"])
        self._rules = {
            kind: [Rule(kind, compiler.compile(pattern)) for pattern in patterns]
            for kind, patterns in data["rules"].items()
        }
        self._alphabet = alphabet
        self._scanners: dict[tuple[Kinds, Kinds], Scanner] = {}
        self.tokenizer = Tokenizer(
            alphabet,
            data["spellings"],
            cardinals | ordinals | dict.fromkeys(numerals["zeros"].split(), 0),
            numerals["ordinal_suffixes"],
            numerals["group_separator"],
        )
        self.numerals = NumeralJoiner(
            alphabet,
            cardinals,
            ordinals,
            scales=frozenset(cardinals[word] for word in data["words"]["scale"].split()),
            conjunctions=frozenset(numerals["conjunctions"].split()),
            decimal_points=frozenset(data["words"]["point"].split()),
            denominators=frozenset(" ".join(data["values"]["denominator"]).split()),
        )
        self.ordinal_symbols = compiler.compile("#th").first
        self.words = {name: frozenset(words.split()) for name, words in data["words"].items()}
        self.plurals: dict[str, str] = data["plurals"]
        self.speech = data["speech"]
        self.day_ranges: dict[str, list[str]] = data["day_ranges"]
        self.month_first_regions: list[str] = data["regions"]["month_first"]

    def scanner(self, kinds: Kinds, rivals: Kinds = ()) -> Scanner:
        """Rules rank in the order of `kinds`, and then of any `rivals` that are not among them."""
        if (scanner := self._scanners.get((kinds, rivals))) is None:
            rules = [rule for kind in dict.fromkeys(kinds + rivals) for rule in self._rules[kind]]
            scanner = self._scanners[kinds, rivals] = Scanner(rules, rivals, self._alphabet.size)
        return scanner


@lru_cache(maxsize=64)
def load(tag: str) -> tuple[Pack, bool]:
    """The pack for a tag such as "en-GB", and whether that region writes the day first."""
    language, *subtags = re.split("[-_]", tag.lower())
    region = next((subtag for subtag in subtags if len(subtag) == 2), "")
    pack = _read(language)
    return pack, region.upper() not in pack.month_first_regions


@cache
def _read(language: str) -> Pack:
    folder = files("dialogue_apps.language") / "packs" / language / "slots"
    if not (re.fullmatch("[a-z]{2,3}", language) and folder.is_dir()):
        raise UnknownLanguageError(f"There is no slot pack for the language {language!r}.")
    data: dict[str, dict[str, Any]] = {}
    for file in sorted(folder.iterdir(), key=lambda file: file.name):
        if file.name.endswith(".toml"):
            for section, entries in tomllib.loads(file.read_text(encoding="utf-8")).items():
                data.setdefault(section, {}).update(entries)
    return Pack(data)
