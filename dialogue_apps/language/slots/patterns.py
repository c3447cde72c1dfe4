"""Compiles a pack's phrase patterns (see docs/slots.md) to regular expressions over symbols."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from .alphabet import CODE, EDGE, FIRST_WORD, VALUE, Alphabet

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
    # Given the start of a text and then EDGE, matches it all if `source` might read further.
    probe: str = ""
    first: frozenset[str] = frozenset()  # The symbols that a match can begin with.
    optional: bool = True
    captures: tuple[Capture, ...] = ()
    single: bool = False  # Matches exactly one of `first`, and captures nothing.
    one_token: bool = False  # Reads a single token, and nothing around it.
    cues: frozenset[str] = frozenset()  # Every match holds one of these, unless there are none.
    sets: frozenset[frozenset[str]] = frozenset()  # All that it tells symbols apart by.
    sets_behind: frozenset[frozenset[str]] = frozenset()  # Those of them that it looks back for.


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
        word = f"[^\\x00-\\u{FIRST_WORD - 1:04x}]"
        self._named["word"] = Fragment(word, _or_unknown(word), optional=False, one_token=True)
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
        cues = [branch.cues for branch in branches]
        return replace(
            _gathered(branches),
            source=f"(?:{'|'.join(branch.source for branch in branches)})",
            probe=f"(?:{'|'.join(branch.probe for branch in branches)})",
            first=first,
            optional=any(branch.optional for branch in branches),
            one_token=all(branch.one_token for branch in branches),
            cues=frozenset().union(*cues) if all(cues) else frozenset(),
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
        return _joined(items, self._alphabet)

    def _item(self, lexemes: list[str]) -> Fragment:
        lexeme = lexemes.pop()
        if lexeme in ("(", "["):
            inner = self._alternatives(lexemes)
            lexemes.pop()
            return inner if lexeme == "(" else _captured(inner, Capture(CORE))
        if lexeme == "!":
            return _not_before(self._item(lexemes))
        if lexeme == "!<":
            return _not_after(self._item(lexemes))
        if lexeme.endswith("=") and len(lexeme) > 1:
            return _captured(self._item(lexemes), Capture(lexeme[:-1]))
        return self._atom(lexeme)

    def _atom(self, lexeme: str) -> Fragment:
        if lexeme == "^":
            return Fragment(r"\A", r"(?:\A|\Z)")
        if lexeme == "$":
            return Fragment(r"\Z", f"{EDGE}?\\Z")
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


def any_of(symbols: frozenset[str]) -> str:
    """A regular expression for one of the symbols."""
    ranges = []
    codes = enumerate(sorted(map(ord, symbols)))
    for _, run in groupby(codes, lambda pair: pair[1] - pair[0]):
        low, *rest = (re.escape(chr(code)) for _, code in run)
        ranges.append(f"{low}-{rest[-1]}" if rest else low)
    return f"[{''.join(ranges)}]"


def _one_of(symbols: frozenset[str]) -> Fragment:
    source = any_of(symbols)
    return Fragment(
        source,
        _or_unknown(source),
        symbols,
        optional=False,
        single=True,
        one_token=True,
        cues=symbols,
        sets=frozenset({symbols}),
    )


def _or_unknown(token: str) -> str:
    return f"(?:{token}|{EDGE}?\\Z)"


def _not_before(inner: Fragment) -> Fragment:
    return replace(_gathered([inner]), source=f"(?!{inner.source})", probe=f"(?:{inner.probe}\\Z)?")


def _not_after(inner: Fragment) -> Fragment:
    if not inner.one_token:
        raise ValueError("A slot pattern can look back at one token only.")
    source = f"(?<!{inner.source})"
    return replace(_gathered([inner]), source=source, probe=source, sets_behind=inner.sets)


def _captured(inner: Fragment, capture: Capture) -> Fragment:
    captures = (capture, *inner.captures)
    return replace(inner, source=f"({inner.source})", captures=captures, single=False)


def _as_context(item: Fragment) -> Fragment:
    """Words outside the square brackets must be there, but set no fields."""
    if Capture(CORE) in item.captures or not item.first:
        return item
    return replace(item, captures=(Capture(IGNORED),) * len(item.captures))


def _repeated(inner: Fragment, sign: str) -> Fragment:
    return replace(
        inner,
        source=f"(?:{inner.source}){_REPEATS[sign]}",
        probe=f"(?:{inner.probe}){_REPEATS[sign]}",
        optional=inner.optional or sign != "+",
        single=False,
        one_token=False,
        cues=inner.cues if sign == "+" else frozenset(),
    )


def _joined(items: list[Fragment], alphabet: Alphabet) -> Fragment:
    if len(items) == 1:
        return items[0]
    first: frozenset[str] = frozenset()
    for item in items:
        first |= item.first
        if not item.optional:
            break
    return replace(
        _gathered(items),
        source="".join(item.source for item in items),
        probe="".join(item.probe for item in items),
        first=first,
        optional=all(item.optional for item in items),
        cues=max((item.cues for item in items), key=alphabet.rarity, default=frozenset()),
    )


def _gathered(parts: list[Fragment]) -> Fragment:
    """What a fragment takes from its parts, however it combines them."""
    return Fragment(
        "",
        captures=tuple(capture for part in parts for capture in part.captures),
        sets=frozenset().union(*(part.sets for part in parts)),
        sets_behind=frozenset().union(*(part.sets_behind for part in parts)),
    )
