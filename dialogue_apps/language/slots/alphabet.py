"""One character for each token, so that `re` can match phrases of words at the speed of C."""

from collections.abc import Mapping
from typing import NamedTuple

EDGE = "\x00"  # No token has it: it marks where a text, or the known part of one, ends.
OTHER_MARK = "\x01"
CODE = "\x02"  # Digits that are no quantity: part of "A1B2", or too many.
VALUE = "\x03"  # Stands for a whole mention while negations and corrections are read.
FIRST_MARK = 0x04
FIRST_NUMERAL = 0x100
FIRST_WORD = 0x300
OTHER_WORD = chr(FIRST_WORD)
NUMERALS = frozenset(map(chr, range(FIRST_NUMERAL, FIRST_WORD)))

MAX_DIGITS = 18
_NUMERAL_RARITY = 4


class Shape(NamedTuple):
    """All that a pattern can tell about a numeral. Values from 100 up are told apart by band."""

    value: int
    ordinal: bool = False
    padded: bool = False


def shape_of(digits: str, ordinal: bool) -> Shape:
    value = int(digits)
    if len(digits) <= 2:
        return Shape(value, ordinal, not ordinal and len(digits) == 2 and value < 10)
    if len(digits) == 4:
        return Shape(1000 if value < 1900 else 1900 if value < 2100 else 2100, ordinal)
    return Shape(100 if len(digits) == 3 else 10000, ordinal)


class Alphabet:
    """Gives out symbols while a pack is compiled, and is only read after that."""

    def __init__(self, cardinals: Mapping[str, int], ordinals: Mapping[str, int]) -> None:
        values = [*range(100), 100, 1000, 1900, 2100, 10000]
        shapes = [Shape(value, padded=True) for value in range(10)]
        shapes += [Shape(value, ordinal) for ordinal in (False, True) for value in values]
        self.shapes = {shape: chr(FIRST_NUMERAL + index) for index, shape in enumerate(shapes)}
        self.words: dict[str, str] = {}
        self._numerals = {symbol: shape for shape, symbol in self.shapes.items()}
        self._lengths = {VALUE: 0}
        self._next_mark = FIRST_MARK
        self._next_word = FIRST_WORD + 1
        # A number word has a symbol of its own: "second" and "one" are also plain words.
        for ordinal, table in ((False, cardinals), (True, ordinals)):
            for word, value in table.items():
                self.words[word] = symbol = chr(FIRST_NUMERAL + len(self._numerals))
                self._numerals[symbol] = shape_of(str(value), ordinal)

    def add(self, word: str) -> str:
        if word not in self.words:
            if word[-1].isalpha():
                self.words[word] = chr(self._next_word)
                self._next_word += 1
            else:
                self.words[word] = chr(self._next_mark)
                self._next_mark += 1
            self._lengths[self.words[word]] = len(word)
        return self.words[word]

    @property
    def size(self) -> int:
        return self._next_word

    def rarity(self, symbols: frozenset[str]) -> tuple[int, int]:
        """A guess at how seldom any of the symbols is said: short words are the common ones."""
        lengths = (self._lengths.get(symbol, _NUMERAL_RARITY) for symbol in symbols)
        return min(lengths, default=-1), -len(symbols)

    def numeral(self, digits: str, ordinal: bool) -> str:
        return CODE if len(digits) > MAX_DIGITS else self.shapes[shape_of(digits, ordinal)]

    def numerals(self, low: int, high: int, *, ordinal: bool, two_digits: bool) -> frozenset[str]:
        return frozenset(
            symbol
            for symbol, shape in self._numerals.items()
            if low <= shape.value <= high
            and shape.ordinal == ordinal
            and (shape.padded or shape.value >= 10 or not two_digits)
        )
