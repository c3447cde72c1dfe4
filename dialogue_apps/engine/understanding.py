"""What a turn means, as an answer to the question that the call is waiting on."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from dialogue_apps.engine.inputs import Hypothesis, Speech
from dialogue_apps.engine.script import Script
from dialogue_apps.engine.slot_filling import SlotReader
from dialogue_apps.engine.state import Question, State
from dialogue_apps.flow.expressions import ExpressionError
from dialogue_apps.flow.format import BUILT_IN_INTENTS
from dialogue_apps.flow.variants import Variant
from dialogue_apps.language import slots
from dialogue_apps.language.intents import Guess
from dialogue_apps.language.turn_taking import plain_words, small_words

MOST_ITEMS = 50
_OVERRIDES_SLOT = 0.7
"""The confidence at which "no, get me an agent" is a request rather than a no."""
_OVERRIDES_TEXT = 0.85
_DOUBTFUL = 0.5
_MOST_WORDS_IN_A_KEY = 3
_LONGEST_ECHO = 80
_LONGEST_REMEMBERED = 100
_MOST_REMEMBERED = 20_000


@dataclass(frozen=True, slots=True)
class Reading:
    """One of: an intent, a key that leads somewhere, slot values, or a reply to a read-back."""

    intent: str | None = None
    key: str | None = None
    slots: dict[str, Any] = field(default_factory=dict)
    agrees: bool | None = None
    confidence: float = field(default=1, compare=False)

    def with_confidence(self, confidence: float) -> "Reading":
        return Reading(self.intent, self.key, self.slots, self.agrees, confidence)


_READINGS: dict[Hashable, Reading | None] = {}


@dataclass(frozen=True, slots=True)
class Understood(Speech):
    """Speech that a probe has read, so that its commit agrees and need not read it again."""

    reading: Reading | None = None


def asked_slot(variant: Variant, question: Question) -> str | None:
    """The slot that the prompt asks for. An open question asks for none in particular."""
    does = variant.does
    if does.opening and does.initiative != "system" and not question.heard:
        return None
    return next(iter(question.missing(does.slots)), None)


def listed_items(variant: Variant, state: State) -> list[Any]:
    """What a question reads out, as values of the variable that takes its answer."""
    does, variables = variant.does, variant.flow.variables
    if not (does.read_out and does.into):
        return []
    items = list(variables[does.read_out].choices) or state.variables[does.read_out] or []
    if not isinstance(items, list) or len(items) > MOST_ITEMS:
        raise ExpressionError(f"'{does.read_out}' must be a list of at most {MOST_ITEMS} items.")
    try:
        return [variables[does.into].accept(item) for item in items if item not in (None, "")]
    except ValueError as error:
        raise ExpressionError(f"An item of '{does.read_out}' does not fit. {error}") from None


class Listener:
    def __init__(self, script: Script, variant: Variant, state: State, now: datetime) -> None:
        assert state.question
        self.script = script
        self.variant, self.does = variant, variant.does
        self.state, self.question = state, state.question
        self.now = now
        self.asked = asked_slot(variant, self.question)
        self._intents = {*self.does.intents, *script.flow.defaults.intents, *BUILT_IN_INTENTS}
        self.reader = SlotReader(script, now)
        self._situation = self._describe_situation()

    def hear(self, hypotheses: tuple[Hypothesis, ...], item: int | None = None) -> Reading | None:
        """The reading with the most support. Hypotheses that agree add their confidences up."""
        if len(hypotheses) == 1 and item is None:
            text, heard = hypotheses[0]
            support = 1 if heard is None else heard
            reading = self._recall(text) if support >= self.does.confidence else None
            return reading and reading.with_confidence(support * reading.confidence)
        weights = [
            1 / rank if hypothesis.confidence is None else hypothesis.confidence
            for rank, hypothesis in enumerate(hypotheses, start=1)
        ]
        scored = [
            (reading, weight)
            for (text, _), weight in zip(hypotheses, weights, strict=True)
            if (reading := self._recall(text) or self._read_pointing(text, item))
        ]
        total = max(1, sum(weights))
        supported = []
        for reading, weight in scored:
            support = max(weight, sum(w for other, w in scored if other == reading) / total)
            if support >= self.does.confidence:
                supported.append(reading.with_confidence(support * reading.confidence))
        return max(supported, key=self._merit, default=None)

    def _merit(self, reading: Reading) -> tuple[int, float]:
        """Under user initiative, only a sentence with every value in it is of use."""
        wants_all = self.does.initiative == "user" and reading.slots
        return len(reading.slots) - len(self.does.form) if wants_all else 0, reading.confidence

    def _read_pointing(self, text: str, item: int | None) -> Reading | None:
        """ "Yes" or "that one", said over an item of a list."""
        if item is None or self.question.confirming:
            return None
        items, agrees = listed_items(self.variant, self.state), self._yes_or_no(text)
        points = " ".join(plain_words(text)) in small_words(self.script.flow.language).pointers
        if item < len(items) and (points or (agrees and agrees.value and not agrees.implied)):
            return Reading(slots={self.asked or "": items[item]})
        return None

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

    def _describe_situation(self) -> Hashable | None:
        """All that a text's meaning depends on. None where readings must not be remembered."""
        question, variables = self.question, self.script.flow.variables
        types = {variables[name].type for name in self.does.slots}
        if self.script.sensitive or types & {"time", "datetime", "text", "digits"}:
            return None
        heard = repr(question.heard) if question.confirming else tuple(question.heard)
        echoed = self.state.last_said if "boolean" in types else ()
        prompt = tuple(said.text for said in echoed)
        return (
            self.variant,
            self.now.date(),
            self.asked,
            question.confirming,
            question.intent,
            heard,
            prompt,
        )

    def _recall(self, text: str) -> Reading | None:
        """Callers mostly say the same few things, and so do the starts of their sentences."""
        if self._situation is None or len(text) > _LONGEST_REMEMBERED:
            return self._read(text)
        key = (self._situation, text)
        try:
            return _READINGS[key]
        except KeyError:
            if len(_READINGS) >= _MOST_REMEMBERED:
                _READINGS.clear()
            reading = _READINGS[key] = self._read(text)
            return reading

    def _read(self, text: str) -> Reading | None:
        answer = self._read_back(text) if self.question.confirming else self._read_slots(text)
        if answer and answer.agrees is False and self._is_only_yes_or_no(text):
            return answer  # However much "no" resembles an intent's "no thanks".
        guess = self.script.intents.classify(text, self._intents)
        if not guess.rejected and self._overrides(guess, answer, text):
            return Reading(intent=guess.intent, confidence=guess.confidence)
        if guess.intent == "agent" and not guess.rejected and self._is_free_text(answer):
            routes = {*self.does.intents, *self.script.flow.defaults.intents}
            if "agent" in routes:  # It may be a request or the answer, so have it confirmed.
                return Reading(intent="agent", confidence=min(guess.confidence, _DOUBTFUL))
        return answer or self._read_spoken_key(text)

    def _is_only_yes_or_no(self, text: str) -> bool:
        found = self._yes_or_no(text)
        return bool(found and not plain_words(text[: found.start] + text[found.end :]))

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
        if not values or is_bad_correction:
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
        asked = {word for prompt in self.state.last_said for word in plain_words(prompt.text)}
        words = plain_words(text)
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
