"""Splits text into words, marks and digits, with spelling made regular."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace

from dialogue_apps.language.word_cache import WordCache

from .alphabet import CODE, OTHER_MARK, OTHER_WORD, Alphabet

_LETTER = r"[^\W\d_\u00bc-\u00be\u2150-\u215e]"
_LOOKALIKES = str.maketrans(
    dict.fromkeys("\u2018\u2019\u02bc`\u00b4", "'")
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
    | {chr(0xFF00 + offset): chr(0x20 + offset) for offset in range(1, 0x5F)}  # Full width.
)
_INVISIBLE = ("Mn", "Cf", "Sk")  # Combining accents, joiners, skin tones.


@dataclass(frozen=True, slots=True)
class Token:
    """Its offsets count from the last white space, so that texts can share their tokens."""

    start: int
    end: int
    word: str  # Empty for digits, and for a numeral of several words.
    symbol: str
    digits: str = ""
    parts: tuple["Token", ...] = ()  # Of a numeral of several words.


class Tokenizer:
    """A token that touches digits is spelled with a tilde on that side: "~:", "~h", "-~"."""

    def __init__(
        self,
        alphabet: Alphabet,
        spellings: Mapping[str, str],
        digit_words: Mapping[str, int],
        ordinal_suffixes: str,
        group_separator: str,
    ) -> None:
        self._alphabet = alphabet
        self._symbols = alphabet.words
        self._spellings = {
            variant: tuple(regular.split())
            for regular, variants in spellings.items()
            for variant in variants.split()
        }
        self._digits = {word: str(value) for word, value in digit_words.items()}
        comma = re.escape(group_separator)
        suffix = "|".join(ordinal_suffixes.split())
        self._pieces = re.compile(
            rf"(?P<word>(?:{_LETTER}\.){{1,3}}{_LETTER}\b\.?|{_LETTER}+(?:'{_LETTER}+)?)"
            rf"|(?P<digits>(?<![\d/])\d{{1,3}}(?:{comma}\d{{2,3}}){{0,5}}{comma}\d{{3}}(?!\d)|\d+)"
            rf"(?P<ordinal>(?i:{suffix})\b)?"
            r"|(?P<mark>\S)"
        ).finditer
        self.split = WordCache(self._split).__getitem__

    def knows(self, word: str) -> bool:
        return word in self._symbols

    def _split(self, text: str) -> tuple[Token, ...]:
        """The tokens of a text that has no white space."""
        if not text.isascii():
            text = text.translate(_LOOKALIKES)
        tokens: list[Token] = []
        for piece in self._pieces(text):
            if piece.lastgroup == "word":
                self._add_word(tokens, piece)
            elif piece.lastgroup == "mark":
                self._add_mark(tokens, piece)
            else:
                self._add_digits(tokens, piece)
        return tuple(tokens)

    def _numeral(self, start: int, end: int, digits: str, ordinal: bool = False) -> Token:
        return Token(start, end, "", self._alphabet.numeral(digits, ordinal), digits)

    def _add_word(self, tokens: list[Token], piece: re.Match[str]) -> None:
        start, end = piece.span()
        word = piece[0].casefold()
        if word not in self._spellings and not (word.isalpha() and word.isascii()):
            word = self._plain(word)
        if tokens and tokens[-1].end == start and not tokens[-1].word:
            if f"~{word}" in self._symbols:
                word = f"~{word}"
            elif word not in self._symbols and word not in self._spellings:
                tokens[-1] = replace(tokens[-1], symbol=CODE)
        for part in self._spellings.get(word) or (word or piece[0],):
            symbol = self._symbols.get(part, OTHER_WORD)
            tokens.append(Token(start, end, part, symbol, self._digits.get(part, "")))

    def _plain(self, word: str) -> str:
        """Without accents, dots or apostrophes. "Friday's" is Friday, but "o'clock" is whole."""
        letters = "".join(filter(str.isalpha, unicodedata.normalize("NFKD", word)))
        stem, _, ending = word.partition("'")
        possessive = len(ending) == 1 and stem in self._symbols and letters not in self._symbols
        return stem if possessive else letters

    def _add_digits(self, tokens: list[Token], piece: re.Match[str]) -> None:
        digits = piece["digits"]
        if not (digits.isascii() and digits.isdigit()):
            digits = "".join(str(int(digit)) for digit in digits if digit.isdecimal())
        token = self._numeral(*piece.span(), digits, ordinal=bool(piece["ordinal"]))
        if tokens and tokens[-1].end == token.start and tokens[-1].symbol == OTHER_WORD:
            token = replace(token, symbol=CODE)
        tokens.append(token)

    def _add_mark(self, tokens: list[Token], piece: re.Match[str]) -> None:
        start, end = piece.span()
        mark, before, after = piece[0], piece.string[start - 1 : start], piece.string[end : end + 1]
        if not mark.isascii():
            if unicodedata.category(mark) in _INVISIBLE:
                return
            if unicodedata.decomposition(mark).startswith("<fraction>"):
                tokens += self._fraction(start, mark)
                return
        if mark == "-" and before.isalnum() and after.isalpha():
            return  # "twenty-one", "30-minute"
        if after.isdecimal():
            attached = f"~{mark}" if before.isdecimal() else f"{mark}~"
            if attached in self._symbols and not before.isalpha():
                mark = attached
        tokens.append(Token(start, end, mark, self._symbols.get(mark, OTHER_MARK)))

    def _fraction(self, start: int, character: str) -> list[Token]:
        above, _, below = unicodedata.normalize("NFKD", character).partition("\u2044")
        return [
            self._numeral(start, start + 1, above),
            Token(start, start + 1, "~/", self._symbols.get("~/", OTHER_MARK)),
            self._numeral(start, start + 1, below or "1"),
        ]
