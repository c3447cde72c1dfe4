"""What a turn means, as an answer to the question that the call is waiting on."""

import re
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from dialogue_apps.engine.inputs import Hypothesis
from dialogue_apps.engine.script import Script
from dialogue_apps.engine.slot_filling import SlotReader
from dialogue_apps.engine.state import Question
from dialogue_apps.flow.format import BUILT_IN_INTENTS
from dialogue_apps.flow.variants import Variant
from dialogue_apps.language import slots
from dialogue_apps.language.intents import Guess

_OVERRIDES_SLOT = 0.7
"""The confidence at which "no, get me an agent" is a request rather than a no."""
_OVERRIDES_TEXT = 0.85
_DOUBTFUL = 0.5
_MOST_WORDS_IN_A_KEY = 3
_LONGEST_ECHO = 80
_WORD = re.compile(r"[\w'\N{RIGHT SINGLE QUOTATION MARK}]+")


@dataclass(frozen=True, slots=True)
class Reading:
    """One of: an intent, a key that leads somewhere, slot values, or a reply to a read-back."""

    intent: str | None = None
    key: str | None = None
    slots: dict[str, Any] = field(default_factory=dict)
    agrees: bool | None = None
    confidence: float = field(default=1, compare=False)


def asked_slot(variant: Variant, question: Question) -> str | None:
    """The slot that the prompt asks for. An open question asks for none in particular."""
    does = variant.does
    if does.opening and does.initiative != "system" and not question.heard:
        return None
    return next((name for name in does.slots if name not in question.heard), None)


class Listener:
    def __init__(
        self, script: Script, variant: Variant, question: Question, prompt: str, now: datetime
    ) -> None:
        self.script = script
        self.does = variant.does
        self.question = question
        self.prompt = prompt
        self.now = now
        self.asked = asked_slot(variant, question)
        self.reader = SlotReader(script, now)

    def hear(self, hypotheses: tuple[Hypothesis, ...]) -> Reading | None:
        """The reading with the most support. Hypotheses that agree add their confidences up."""
        weights = [
            1 / rank if hypothesis.confidence is None else hypothesis.confidence
            for rank, hypothesis in enumerate(hypotheses, start=1)
        ]
        scored = [
            (reading, weight)
            for (text, _), weight in zip(hypotheses, weights, strict=True)
            if (reading := self._read(text))
        ]
        total = max(1, sum(weights))
        best = None
        for reading, weight in scored:
            support = max(weight, sum(w for other, w in scored if other == reading) / total)
            confidence = support * reading.confidence
            if support >= self.does.confidence and (not best or confidence > best.confidence):
                best = replace(reading, confidence=confidence)
        return best

    def read_keypad(self, digits: str) -> Reading | None:
        key = digits.removesuffix("#") or digits
        if self.question.confirming:
            if agrees := slots.from_keypad("boolean", key, now=self.now):
                return Reading(agrees=bool(agrees.value))
        elif key in self.does.keys or digits in self.does.keys:
            return Reading(key=digits if digits in self.does.keys else key)
        elif self.asked and (values := _usable(self.reader.read_keypad(digits, self.asked))):
            return Reading(slots=values)
        return Reading(key=key) if key in self.script.flow.defaults.keys else None

    def _read(self, text: str) -> Reading | None:
        answer = self._read_back(text) if self.question.confirming else self._read_slots(text)
        listening_for = {*self.does.intents, *self.script.flow.defaults.intents, *BUILT_IN_INTENTS}
        guess = self.script.intents.classify(text, listening_for)
        if not guess.rejected and self._overrides(guess, answer, text):
            return Reading(intent=guess.intent, confidence=guess.confidence)
        if guess.intent == "agent" and not guess.rejected and self._is_free_text(answer):
            routes = {*self.does.intents, *self.script.flow.defaults.intents}
            if "agent" in routes:  # It may be a request or the answer, so have it confirmed.
                return Reading(intent="agent", confidence=min(guess.confidence, _DOUBTFUL))
        return answer or self._read_spoken_key(text)

    def _is_free_text(self, answer: Reading | None) -> bool:
        names = answer.slots if answer else ()
        return any(self.script.flow.variables[name].type == "text" for name in names)

    def _overrides(self, guess: Guess, answer: Reading | None, text: str) -> bool:
        if answer is None:
            return True
        if self._is_free_text(answer):
            return guess.confidence >= _OVERRIDES_TEXT
        if answer.slots and all(self.reader.is_implied(text, name) for name in answer.slots):
            return True
        # "Yes, thanks, bye" still answers the question.
        return guess.intent != "goodbye" and guess.confidence >= _OVERRIDES_SLOT

    def _read_slots(self, text: str) -> Reading | None:
        others = [name for name in self.does.form if name != self.asked]
        if self.does.initiative == "system":
            others = []
        others.sort(key=self.question.heard.__contains__)
        found = self.reader.read(text, self.asked, others)
        is_yes_or_no = self.asked and self.script.flow.variables[self.asked].type == "boolean"
        if not found and is_yes_or_no and len(text) <= _LONGEST_ECHO:
            found = self.reader.read(text := self._without_echo(text), self.asked, [])
        values = _usable(found)
        is_bad_correction = any(found[name] is None for name in found.keys() & self.question.heard)
        is_partial = self.does.initiative == "user" and len(values) < len(self.does.form)
        if not values or is_bad_correction or is_partial:
            return None
        # "OK, it's red" may well not be a yes.
        is_doubtful = (
            is_yes_or_no
            and values.get(self.asked or "")
            and self.reader.is_implied(text, self.asked or "")
        )
        return Reading(slots=values, confidence=_DOUBTFUL if is_doubtful else 1)

    def _without_echo(self, text: str) -> str:
        """Leaves "I'm" of "I'm at home", when the question was "Are you at home?"."""
        asked, words = set(_WORD.findall(self.prompt.casefold())), _WORD.findall(text.casefold())
        while len(words) > 1 and words[-1] in asked and not self._yes_or_no(" ".join(words)):
            words.pop()
        return " ".join(words)

    def _yes_or_no(self, text: str) -> slots.Mention | None:
        return slots.answer("boolean", text, now=self.now, language=self.script.flow.language)

    def _read_back(self, text: str) -> Reading | None:
        """A yes, a no, the value again, or a correction such as "no, Tuesday"."""
        heard = self.question.heard
        values = {} if self.question.intent else self.reader.read(text, None, list(heard))
        changed = {name: value for name, value in values.items() if value != heard[name]}
        if changed:
            return Reading(slots=changed) if changed == _usable(changed) else None
        agrees = self._yes_or_no(text)
        if agrees and not (agrees.value and agrees.implied):
            return Reading(agrees=bool(agrees.value))
        return Reading(agrees=True) if values and self.reader.says_only(text, [*values]) else None

    def _read_spoken_key(self, text: str) -> Reading | None:
        """Callers who are told to press 2 also say "two", and in a chat they type it."""
        if not 0 < len(text.split()) <= _MOST_WORDS_IN_A_KEY:
            return None
        if not text.strip(" 0123456789*#"):
            return self.read_keypad(text.replace(" ", ""))
        if self.does.keys and not self.question.confirming:
            said = slots.answer("digits", text, now=self.now, language=self.script.flow.language)
            if said and said.value in self.does.keys:
                return Reading(key=str(said.value))
        return None


def _usable(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
