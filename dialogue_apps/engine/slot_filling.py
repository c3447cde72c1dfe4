"""Finds the values of one or several slots in one utterance."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from operator import itemgetter
from typing import Any, cast

from dialogue_apps.engine.script import Script
from dialogue_apps.language import slots
from dialogue_apps.language.slots import Choices, Mention
from dialogue_apps.language.slots.pack import load
from dialogue_apps.language.slots.parser import Parser
from dialogue_apps.language.slots.utterance import Reading, Utterance

_FREE_TYPES = ("text", "data")
_UNBOUNDED_TYPES = frozenset({"boolean", "choice", "date", "time", "time_range"})
"""Their variables accept every value that a parser gives, just as it is."""

_Claim = tuple[int, int, str, Any]  # The start and end of some text, its slot, and its value.


class SlotReader:
    """Keep one for all the texts of a turn: it prepares each slot once."""

    def __init__(self, script: Script, now: datetime) -> None:
        self.script = script
        self.variables = script.flow.variables
        self.language = script.flow.language
        self.now = now
        self._today = now.date().isoformat()
        self._pack, _ = load(self.language)
        self._parsers: dict[str, Parser | Choices] = {}
        self._groups: dict[tuple[str | None, ...], dict[str, list[str]]] = {}
        self._latest: Utterance | None = None
        self._answers: dict[str, Reading | None] = {}  # In the latest utterance.

    def read(self, text: str, asked: str | None, others: Sequence[str]) -> dict[str, Any]:
        """Values for the slot that was asked for, and for any others that the caller offers.

        One that was said but is out of bounds is None.
        """
        if asked and self.variables[asked].type in _FREE_TYPES:
            return self._accepted({asked: text.strip() or None})
        if (groups := self._groups.get(key := (asked, *others))) is None:
            groups = self._groups[key] = self._grouped(asked, others)
        if asked and len(groups) == len(groups[asked]) == 1:
            answer = self._answer(asked, text)
            return self._accepted({asked: answer.value}) if answer else {}
        claims = self._claims(text, asked, groups)
        found: dict[str, Any] = {}
        for name, alike in groups.items():
            own, foreign = [], []
            for claim in claims:
                if claim[2] == name:
                    own.append(claim[3])
                else:
                    foreign.append(claim)
            if len(own) > 1 and len(alike) > 1:
                found.update(zip(alike, own, strict=False))
            elif own or name == asked:
                if foreign:
                    rest = Utterance(_blank(text, foreign), self._pack)
                    answer = self._parsers[name].answer_in(rest)
                else:
                    answer = self._answer(name, text)
                found[name] = answer.value if answer else None
        return self._accepted(found)

    def is_implied(self, text: str, name: str) -> bool:
        """Whether the value is only inferred, as no is from "I can't find it"."""
        if self.variables[name].type in _FREE_TYPES:
            return False
        answer = self._answer(name, text)
        return bool(answer and answer.value is not None and answer.implied)

    def says_only(self, text: str, names: Sequence[str]) -> bool:
        """Whether the text is values of these slots and nothing else, not even a question mark."""
        typed = [name for name in names if self.variables[name].type not in _FREE_TYPES]
        rest = _blank(text, self._claims(text, None, typed))
        return not any(character.isalnum() or character == "?" for character in rest)

    def mentions(self, name: str, text: str) -> list[Mention]:
        if self.variables[name].type in _FREE_TYPES:
            return []
        utterance = self._utterance(text)
        return utterance.mentions(self._stated(name, utterance))

    def read_keypad(self, digits: str, name: str) -> dict[str, Any]:
        variable, digits = self.variables[name], digits.removesuffix("#")
        if variable.type == "choice":
            by_position = {str(n): choice for n, choice in enumerate(variable.choices, start=1)}
            value = digits if digits in variable.choices else by_position.get(digits)
            return self._accepted({name: value})
        if variable.type == "text" or variable.type == "data":
            return self._accepted({name: digits or None})
        mention = slots.from_keypad(
            variable.type, digits, now=self.now, language=self.language, prefer=variable.prefer
        )
        return self._accepted({name: mention.value if mention else None})

    def _grouped(self, asked: str | None, others: Sequence[str]) -> dict[str, list[str]]:
        """The slots that take the same values, under the first of them."""
        offered = [n for n in others if self.variables[n].type not in (*_FREE_TYPES, "boolean")]
        groups: dict[object, list[str]] = {}
        for name in ([asked] if asked else []) + offered:
            variable = self.variables[name]
            groups.setdefault((variable.type, *variable.choices), []).append(name)
        return {names[0]: names for names in groups.values()}

    def _claims(self, text: str, asked: str | None, names: Iterable[str]) -> list[_Claim]:
        """Gives each stretch of text to one slot: the longest mention's, else the first slot's."""
        utterance = self._utterance(text)
        offers: list[_Claim] = []
        # "Eleven" is a time, if a time was asked for.
        if asked and (bare := self._answer(asked, text)) and bare.value is not None:
            offers.append((*utterance.span(bare), asked, bare.value))
        for name in names:
            for reading in self._stated(name, utterance):
                offers.append((*utterance.span(reading), name, reading.value))
        if len(offers) < 2:
            return offers
        taken = 0  # A bit for each character.
        claims = []
        for offer in sorted(offers, key=lambda offer: offer[0] - offer[1]):
            if not taken & (characters := (1 << offer[1]) - (1 << offer[0])):
                taken |= characters
                claims.append(offer)
        return sorted(claims, key=itemgetter(0))

    def _stated(self, name: str, utterance: Utterance) -> list[Reading]:
        """What is said of a slot. Values that are only implied give way, except among options."""
        parser = self._parsers.get(name) or self._prepare(name)
        readings = parser.find_in(utterance)
        if not readings:
            return readings
        readings = utterance.valued(readings)
        if len(readings) < 2 or isinstance(parser, Choices):
            return readings
        return [reading for reading in readings if not reading.implied] or readings

    def _answer(self, name: str, text: str) -> Reading | None:
        utterance = self._utterance(text)
        if name not in self._answers:
            parser = self._parsers.get(name) or self._prepare(name)
            self._answers[name] = parser.answer_in(utterance)
        return self._answers[name]

    def _utterance(self, text: str) -> Utterance:
        if self._latest is None or self._latest.text != text:
            self._latest, self._answers = Utterance(text, self._pack), {}
        return self._latest

    def _prepare(self, name: str) -> Parser | Choices:
        variable = self.variables[name]
        if variable.type == "choice":
            self._parsers[name] = self.script.choices[name]
        else:
            slot_type = cast(slots.SlotType, variable.type)
            self._parsers[name] = Parser(slot_type, self.now, self.language, variable.prefer)
        return self._parsers[name]

    def _accepted(self, found: dict[str, Any]) -> dict[str, Any]:
        return {name: self._in_bounds(name, v) for name, v in found.items() if v is not None}

    def _in_bounds(self, name: str, value: Any) -> Any:
        variable = self.variables[name]
        if prefer := variable.prefer:
            day = value[:10]
            if day < self._today if prefer == "future" else day > self._today:
                return None
        if variable.type in _UNBOUNDED_TYPES:
            return value
        try:
            return variable.accept(value)
        except ValueError:
            return None


def _blank(text: str, claims: Sequence[_Claim]) -> str:
    for start, end, _, _ in claims:
        text = text[:start] + ",".ljust(end - start) + text[end:]
    return text
