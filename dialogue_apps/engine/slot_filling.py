"""Finds the values of one or several slots in one utterance."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from dialogue_apps.engine.script import Script
from dialogue_apps.language import slots
from dialogue_apps.language.slots import Mention
from dialogue_apps.language.slots.pack import load
from dialogue_apps.language.slots.parser import read, read_answer
from dialogue_apps.language.slots.utterance import Reading, Setting, Utterance


class SlotReader:
    def __init__(self, script: Script, now: datetime) -> None:
        self.script = script
        self.variables = script.flow.variables
        self.language = script.flow.language
        self.now = now
        self._pack, self._day_first = load(self.language)
        self._settings: dict[tuple[str, bool], Setting] = {}
        self._utterances: dict[str, Utterance] = {}
        self._answers: dict[tuple[str, str], Reading | None] = {}

    def read(self, text: str, asked: str | None, others: Sequence[str]) -> dict[str, Any]:
        """Values for the slot that was asked for, and for any others that the caller offers.

        One that was said but is out of bounds is None.
        """
        self._utterances.clear()  # A reader may be given text after text.
        self._answers.clear()
        others = [name for name in others if self.variables[name].type not in ("text", "boolean")]
        if asked and (not others or self.variables[asked].type == "text"):
            return self._accepted({asked: self._value(asked, text)})
        groups: dict[object, list[str]] = {}
        for name in ([asked] if asked else []) + others:
            variable = self.variables[name]
            groups.setdefault((variable.type, *variable.choices), []).append(name)
        claims = self._claims(text, asked, [names[0] for names in groups.values()])
        found: dict[str, Any] = {}
        for names in groups.values():
            own = [mention for mention, owner in claims if owner == names[0]]
            if len(own) > 1 and len(names) > 1:
                found |= {name: mention.value for name, mention in zip(names, own, strict=False)}
            elif own or names[0] == asked:
                foreign = [mention for mention, owner in claims if owner != names[0]]
                found[names[0]] = self._value(names[0], _blank(text, foreign))
        return self._accepted(found)

    def is_implied(self, text: str, name: str) -> bool:
        """Whether the value is only inferred, as no is from "I can't find it"."""
        reading = self._answer(name, text)
        return bool(reading and reading.implied)

    def says_only(self, text: str, names: Sequence[str]) -> bool:
        """Whether the text is values of these slots and nothing else, not even a question mark."""
        rest = _blank(text, [mention for mention, _ in self._claims(text, None, names)])
        return not any(character.isalnum() or character == "?" for character in rest)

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

    def _claims(
        self, text: str, asked: str | None, names: Sequence[str]
    ) -> list[tuple[Mention, str]]:
        """Gives each stretch of text to one slot: the longest mention's, else the first slot's."""
        mentions = [(mention, name) for name in names for mention in self.mentions(name, text)]
        if asked and (bare := self._utterance(text).mention(self._answer(asked, text))):
            mentions.insert(0, (bare, asked))  # "Eleven" is a time, if a time was asked for.
        taken: set[int] = set()
        claims = []
        for mention, name in sorted(mentions, key=lambda found: found[0].start - found[0].end):
            if taken.isdisjoint(span := range(mention.start, mention.end)):
                taken.update(span)
                claims.append((mention, name))
        return sorted(claims, key=lambda claim: claim[0].start)

    def mentions(self, name: str, text: str) -> list[Mention]:
        slot_type, utterance = self.variables[name].type, self._utterance(text)
        if slot_type == "choice":
            return utterance.mentions(self.script.choices[name].read(utterance))
        if slot_type == "text" or slot_type == "data":
            return []
        mentions = utterance.mentions(read(slot_type, utterance, self._setting(name, asked=False)))
        return [mention for mention in mentions if not mention.implied] or mentions

    def _value(self, name: str, text: str) -> Any:
        if self.variables[name].type in ("text", "data"):
            return text.strip() or None
        reading = self._answer(name, text)
        return reading.value if reading else None

    def _answer(self, name: str, text: str) -> Reading | None:
        if (name, text) not in self._answers:
            reading = self._parse_answer(name, self._utterance(text))
            self._answers[name, text] = reading if reading and reading.value is not None else None
        return self._answers[name, text]

    def _parse_answer(self, name: str, utterance: Utterance) -> Reading | None:
        slot_type = self.variables[name].type
        if slot_type == "text" or slot_type == "data":
            return None
        if slot_type == "choice":
            return self.script.choices[name].read_answer(utterance)
        return read_answer(slot_type, utterance, self._setting(name, asked=True))

    def _utterance(self, text: str) -> Utterance:
        if text not in self._utterances:
            self._utterances[text] = Utterance(text, self._pack)
        return self._utterances[text]

    def _setting(self, name: str, *, asked: bool) -> Setting:
        if (name, asked) not in self._settings:
            prefer = self.variables[name].prefer
            self._settings[name, asked] = Setting(self.now, prefer, self._day_first, asked)
        return self._settings[name, asked]

    def _accepted(self, found: dict[str, Any]) -> dict[str, Any]:
        return {name: self._in_bounds(name, v) for name, v in found.items() if v is not None}

    def _in_bounds(self, name: str, value: Any) -> Any:
        variable = self.variables[name]
        if variable.prefer:
            day, today = value[:10], self.now.date().isoformat()
            if day < today if variable.prefer == "future" else day > today:
                return None
        try:
            return variable.accept(value)
        except ValueError:
            return None


def _blank(text: str, mentions: Sequence[Mention]) -> str:
    for mention in mentions:
        text = text[: mention.start] + ",".ljust(mention.end - mention.start) + text[mention.end :]
    return text
