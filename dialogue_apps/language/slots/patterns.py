"""Compiles a pack's phrase patterns (see docs/slots.md) to regular expressions over symbols."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from .alphabet import CODE, FIRST_WORD, VALUE, Alphabet

CORE = "[]"
IGNORED = ""
_MAX_REPEATS = 8  # No repeat is unbounded, so matching takes linear time.
_REPEATS = {"?": "?", "*": f"{{0,{_MAX_REPEATS}}}", "+": f"{{1,{_MAX_REPEATS}}}"}
_LEXEME = re.compile(r"'\S+?'|\{[^}]*\}|<\w+>|\w+=|!<(?!\w)|[()\[\]|?*+!^$]|[^\s()\[\]|?*+{<]+")
_NUMERAL = re.compile(r"#(?:(\d+)-(\d+))?(th)?")


class Capture(NamedTuple):
    """A group of the expression: sets `field` to a constant, a word's value, or the digits."""

    field: str
    constant: str | None = None
    table: Mapping[str, str] | None = None


@dataclass(frozen=True, slots=True)
class Fragment:
    source: str
    first: frozenset[str] = frozenset()  # The symbols that a match can begin with.
    optional: bool = True
    captures: tuple[Capture, ...] = ()
    single: bool = False  # Matches exactly one of `first`, and captures nothing.


class PatternCompiler:
    def __init__(
        self,
        alphabet: Alphabet,
        words: Mapping[str, str],
        values: Mapping[str, Mapping[str, object]],
        phrases: Mapping[str, str],
    ) -> None:
        self._alphabet = alphabet
        self._phrases = phrases
        self._named = {name: self._any_word(listed.split()) for name, listed in words.items()}
        self._named["word"] = Fragment(f"[^\\x00-\\u{FIRST_WORD - 1:04x}]", optional=False)
        self._named["code"] = _one_of(frozenset(CODE))
        for name, table in values.items():
            by_word = {word: str(value) for key, value in table.items() for word in key.split()}
            capture = Capture(name.partition("__")[0], table=by_word)
            self._named[name] = _captured(self._any_word(by_word), capture)

    def compile(self, pattern: str) -> Fragment:
        lexemes = _LEXEME.findall(pattern)[::-1]
        try:
            fragment = self._alternatives(lexemes)
        except (IndexError, KeyError) as error:
            raise ValueError(f"Cannot read the slot pattern {pattern!r}: {error}") from error
        if lexemes:
            raise ValueError(f"Unbalanced brackets in the slot pattern {pattern!r}")
        return fragment

    def _alternatives(self, lexemes: list[str]) -> Fragment:
        branches = [self._sequence(lexemes)]
        while lexemes and lexemes[-1] == "|":
            lexemes.pop()
            branches.append(self._sequence(lexemes))
        if len(branches) == 1:
            return branches[0]
        first = frozenset().union(*(branch.first for branch in branches))
        if all(branch.single for branch in branches):
            return _one_of(first)
        return Fragment(
            f"(?:{'|'.join(branch.source for branch in branches)})",
            first,
            any(branch.optional for branch in branches),
            tuple(capture for branch in branches for capture in branch.captures),
        )

    def _sequence(self, lexemes: list[str]) -> Fragment:
        items = []
        while lexemes and lexemes[-1] not in ("|", ")", "]"):
            item = self._item(lexemes)
            if lexemes and lexemes[-1] in _REPEATS:
                item = _repeated(item, lexemes.pop())
            items.append(item)
        if any(Capture(CORE) in item.captures for item in items):
            items = [_as_context(item) for item in items]
        return _joined(items)

    def _item(self, lexemes: list[str]) -> Fragment:
        lexeme = lexemes.pop()
        if lexeme in ("(", "["):
            inner = self._alternatives(lexemes)
            lexemes.pop()
            return inner if lexeme == "(" else _captured(inner, Capture(CORE))
        if lexeme in ("!", "!<"):
            inner = self._item(lexemes)
            opening = "(?!" if lexeme == "!" else "(?<!"
            return Fragment(f"{opening}{inner.source})", captures=inner.captures)
        if lexeme.endswith("=") and len(lexeme) > 1:
            return _captured(self._item(lexemes), Capture(lexeme[:-1]))
        return self._atom(lexeme)

    def _atom(self, lexeme: str) -> Fragment:
        if lexeme in ("^", "$"):
            return Fragment(r"\A" if lexeme == "^" else r"\Z")
        if lexeme == "@":
            return _one_of(frozenset(VALUE))
        if lexeme.startswith("{"):
            settings = [setting.partition("=") for setting in lexeme[1:-1].split()]
            captures = tuple(Capture(name, constant) for name, _, constant in settings)
            return Fragment("()" * len(captures), captures=captures)
        if lexeme.startswith("<"):
            name = lexeme[1:-1]
            if name not in self._named:
                self._named[name] = self.compile(self._phrases[name])
            return self._named[name]
        if numeral := _NUMERAL.fullmatch(lexeme):
            return self._numeral(*numeral.groups())
        return self._any_word([lexeme.strip("'")])

    def _numeral(self, low: str | None, high: str | None, suffix: str | None) -> Fragment:
        low, high = low or "0", high or "10000"
        symbols = self._alphabet.numerals(
            int(low), int(high), ordinal=bool(suffix), two_digits=len(low) == 2 and low[0] == "0"
        )
        return _one_of(symbols)

    def _any_word(self, words: Iterable[str]) -> Fragment:
        return _one_of(frozenset(map(self._alphabet.add, words)))


def _one_of(symbols: frozenset[str]) -> Fragment:
    ranges = []
    codes = enumerate(sorted(map(ord, symbols)))
    for _, run in groupby(codes, lambda pair: pair[1] - pair[0]):
        low, *rest = (re.escape(chr(code)) for _, code in run)
        ranges.append(f"{low}-{rest[-1]}" if rest else low)
    return Fragment(f"[{''.join(ranges)}]", symbols, optional=False, single=True)


def _captured(inner: Fragment, capture: Capture) -> Fragment:
    captures = (capture, *inner.captures)
    return replace(inner, source=f"({inner.source})", captures=captures, single=False)


def _as_context(item: Fragment) -> Fragment:
    """Words outside the square brackets must be there, but set no fields."""
    if Capture(CORE) in item.captures or not item.first:
        return item
    return replace(item, captures=(Capture(IGNORED),) * len(item.captures))


def _repeated(inner: Fragment, sign: str) -> Fragment:
    source = f"(?:{inner.source}){_REPEATS[sign]}"
    return replace(inner, source=source, optional=inner.optional or sign != "+", single=False)


def _joined(items: list[Fragment]) -> Fragment:
    if len(items) == 1:
        return items[0]
    first: frozenset[str] = frozenset()
    for item in items:
        first |= item.first
        if not item.optional:
            break
    return Fragment(
        "".join(item.source for item in items),
        first,
        all(item.optional for item in items),
        tuple(capture for item in items for capture in item.captures),
    )
