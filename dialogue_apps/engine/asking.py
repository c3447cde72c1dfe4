"""Puts a question to the caller: the first time, after a miss, or as a read-back."""

from typing import Any

from dialogue_apps.engine.speaker import Speaker
from dialogue_apps.engine.state import Question
from dialogue_apps.engine.understanding import asked_slot, listed_items
from dialogue_apps.flow.expressions import condition
from dialogue_apps.flow.variants import Variant
from dialogue_apps.language.slots import speak

_MOST_OPTIONS_READ_OUT = 6
_MOST_HINTS = 100


class Asker:
    def __init__(self, speaker: Speaker, variant: Variant) -> None:
        self.speaker = speaker
        self.flow = speaker.script.flow
        self.variant = variant
        self.does = variant.does

    def question(
        self, heard: dict[str, Any], *, unsure: bool = False, denials: int = 0
    ) -> Question:
        conditions = {name: slot.when for name, slot in self.does.form.items() if slot.when}
        unneeded: frozenset[str] = frozenset()
        if conditions:
            values = self.speaker.ledger.values() | dict.fromkeys(self.does.form) | heard
            failed = {when for when in {*conditions.values()} if not condition(when).holds(values)}
            unneeded = frozenset(name for name, when in conditions.items() if when in failed)
        return Question(heard, unneeded, unsure, denials=denials)

    def ask(self, question: Question) -> None:
        if question.confirming:
            self._read_back(question)
        elif self.does.ask:
            self.speaker.say(self.variant, self.does.ask, audio=self.does.audio)
            self._read_out()
        else:
            slot = asked_slot(self.variant, question)
            source = self.does.form[slot].ask if slot else self.does.opening
            self.speaker.say(self.variant, source or "", extra=question.heard)
        self.listen(question)

    def ask_again(self, question: Question, *, silent: bool) -> None:
        """The designer's own reprompts, or else an apology that adds help the second time."""
        slot = asked_slot(self.variant, question)
        own = self.does.form[slot].reprompts if slot in self.does.form else ()
        reprompts = (silent and self.does.silence_reprompts) or own or self.does.reprompts
        if reprompts and not question.confirming:
            source = reprompts[min(question.failures, len(reprompts)) - 1]
            self.speaker.say(self.variant, source, extra=question.heard)
            self.listen(question)
            return
        apology = "silence" if silent else "not_understood"
        is_again = question.failures > 1
        self.speaker.say_built_in(self.variant, f"{apology}_again" if is_again else apology)
        self.ask(question)
        if is_again:
            self._help(question)

    def listen(self, question: Question) -> None:
        ledger = self.speaker.ledger
        ledger.state.question = question
        slot = None if question.confirming else asked_slot(self.variant, question)
        expect: dict[str, Any] = {
            "module": self.variant.module,
            "type": self._expected_type(question),
            "timeout": self.does.timeout,
        }
        details = {
            "slot": slot,
            "pause": self.does.pause,
            "length": slot and self.flow.variables[slot].length,
            "hints": self._options(question)[:_MOST_HINTS],
            "keys": [*self.does.keys],
            "recognizer": self.does.recognizer,
        }
        ledger.step.expect = expect | {name: value for name, value in details.items() if value}

    def _read_out(self) -> None:
        secret = self.does.read_out in self.speaker.hidden()
        for item, value in enumerate(listed_items(self.variant, self.speaker.ledger.state)):
            spoken = {"heard": self._spoken(self.does.into or "", value)}
            self.speaker.say(self.variant, "{{ heard }}.", extra=spoken, secret=secret, item=item)

    def _expected_type(self, question: Question) -> str:
        if question.confirming:
            return "confirmation"
        if slot := asked_slot(self.variant, question):
            return self.flow.variables[slot].type
        return "form" if self.does.form else "menu"

    def _options(self, question: Question) -> list[str]:
        if question.confirming:
            return []
        slot = asked_slot(self.variant, question)
        options = self.flow.variables[slot].choices if slot else self.does.intents
        return [option.replace("_", " ") for option in options]

    def _help(self, question: Question) -> None:
        expected, options = self._expected_type(question), self._options(question)
        if expected in ("boolean", "confirmation"):
            self.speaker.say_built_in(self.variant, "help_boolean")
        elif expected != "form" and 0 < len(options) <= _MOST_OPTIONS_READ_OUT:
            self.speaker.say_built_in(self.variant, "help_choice", ", ".join(options))
        elif expected in ("digits", "number"):
            self.speaker.say_built_in(self.variant, "help_keypad")

    def _read_back(self, question: Question) -> None:
        if question.intent in ("agent", "goodbye"):
            self.speaker.say_built_in(self.variant, f"confirm_{question.intent}")
        elif question.intent:
            self.speaker.say_built_in(self.variant, "confirm", question.intent.replace("_", " "))
        elif self.does.confirm_prompt:
            self.speaker.say(self.variant, self.does.confirm_prompt, extra=question.heard)
        else:
            needed = (name for name in self.does.slots if name not in question.unneeded)
            values = (self._spoken(name, question.heard[name]) for name in needed)
            secret = not self.speaker.hidden().isdisjoint(question.heard)
            self.speaker.say_built_in(self.variant, "confirm", ", ".join(values), secret=secret)

    def _spoken(self, slot: str, value: Any) -> str:
        is_duration = self.flow.variables[slot].type == "duration"
        now, language = self.speaker.ledger.now, self.flow.language
        return speak(value, language, now=now, slot_type="duration" if is_duration else None)
