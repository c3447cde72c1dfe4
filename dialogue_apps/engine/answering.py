"""Acts on a caller's turn: accepts it, confirms it, asks again, or gives up."""

from dataclasses import replace

from dialogue_apps.engine.asking import Asker
from dialogue_apps.engine.backends import build_check, read_objection
from dialogue_apps.engine.inputs import BackendResult, Keypad, Silence, Speech, Turn
from dialogue_apps.engine.speaker import HIDDEN
from dialogue_apps.engine.state import Question
from dialogue_apps.engine.transcript import log_turn
from dialogue_apps.engine.understanding import Listener, Reading, Understood
from dialogue_apps.engine.walker import Walker
from dialogue_apps.flow.expressions import template
from dialogue_apps.flow.variants import Exit, Variant

_COULD_QUOTE_A_SECRET = ("text", "digits", "number", "ordinal", "duration")


class Answerer:
    def __init__(self, walker: Walker, variant: Variant, question: Question) -> None:
        self.walker = walker
        self.script, self.ledger, self.speaker = walker.script, walker.ledger, walker.speaker
        self.state = walker.ledger.state
        self.variant, self.does = variant, variant.does
        self.question = question
        self.asker = Asker(walker.speaker, variant)

    def take(self, turn: Turn) -> None:
        self.state.turn += 1
        self.state.misses += 1
        hidden = log_turn(self.script, self.ledger, self.variant, turn)
        self.ledger.automatic_reward("turn")
        if isinstance(turn, Silence):
            self._miss(silent=True)
        else:
            self._act(self._read(turn), hidden)

    def _read(self, turn: Speech | Keypad) -> Reading | None:
        if isinstance(turn, Understood):
            return turn.reading
        listener = Listener(self.script, self.variant, self.state, self.ledger.now)
        if isinstance(turn, Keypad):
            return listener.read_keypad(turn.digits)
        return listener.hear(turn.hypotheses, turn.item)

    def take_check(self, result: BackendResult) -> None:
        question = replace(self.question, checking=False)
        try:
            objection = read_objection(self.variant, result)
        except ValueError as error:
            self.ledger.log("backend_failed", backend=self.does.check, cause=str(error))
            self.walker.fail(self.variant)
            return
        self.ledger.log("backend_answered", backend=self.does.check)
        if objection is None:
            self._go_on(question)
            return
        self.ledger.log("objection_raised", module=self.variant.module)
        address = template(self.script.flow.backends[self.does.check or ""].url)
        secret = not self.speaker.hidden().isdisjoint({*question.heard, *address.reads})
        self.speaker.say(self.variant, "{{ heard }}", extra={"heard": objection.say}, secret=secret)
        kept = {name: v for name, v in question.heard.items() if name not in objection.ask_again}
        unsure = bool(kept) and question.unsure
        self.asker.ask(self.asker.question(kept, unsure=unsure, denials=question.denials))

    def _act(self, reading: Reading | None, hidden: bool) -> None:
        if reading is None:
            self._miss(silent=False)
        elif reading.key is not None:
            self._route("keys", reading.key)
        elif reading.intent is not None:
            self._consider(reading.intent, reading.confidence)
        elif reading.slots:
            self._fill(reading, hidden)
        elif not reading.agrees:
            self._denied()
        elif self.question.intent:
            self._follow(self.question.intent)
        else:
            self._accept(self.question)

    def _miss(self, *, silent: bool) -> None:
        self.ledger.log("timed_out" if silent else "input_rejected", module=self.variant.module)
        self.ledger.automatic_reward("timeout" if silent else "reject")
        question = replace(self.question, failures=self.question.failures + 1)
        if question.failures > self.does.retries:
            self.walker.fail(self.variant)
        else:
            self.asker.ask_again(question, silent=silent)

    def _consider(self, intent: str, confidence: float) -> None:
        self.ledger.log("intent_heard", intent=intent, confidence=round(confidence, 3))
        is_own = intent in self.does.intents and not self.does.slots
        doubtful = self.does.confirm != "never" and confidence < self.does.confirm_below
        is_harmless = intent == "repeat" or (
            intent == "agent" and not self._exit("intents", intent)
        )
        said_twice = intent == self.question.intent
        if (doubtful or (is_own and self.does.confirm == "always")) and not (
            is_harmless or said_twice
        ):
            self.asker.ask(replace(self.question, confirming=True, intent=intent))
        else:
            self._follow(intent)

    def _follow(self, intent: str) -> None:
        if self._exit("intents", intent):
            self._route("intents", intent)
        elif intent == "goodbye":
            self.speaker.say_built_in(self.variant, "goodbye")
            self.ledger.hang_up()
        elif intent == "repeat":
            for prompt in self.state.last_said:
                self.speaker.play(prompt)
            self.asker.listen(self.question)
        else:
            self.speaker.say_built_in(self.variant, "no_agent")
            self.asker.ask(self.question)

    def _exit(self, field: str, name: str) -> Exit | None:
        return next((way for way in self.variant.exits if way.field == (field, name)), None)

    def _route(self, field: str, name: str) -> None:
        way_out = self._exit(field, name)
        assert way_out is not None
        self.state.misses = 0
        self.walker.leave(way_out)

    def _fill(self, reading: Reading, hidden: bool) -> None:
        before = self.question
        for name, value in reading.slots.items():
            if hidden and self.script.flow.variables[name].type in _COULD_QUOTE_A_SECRET:
                self.state.tainted |= {name}
            if name in self.speaker.hidden():
                value = HIDDEN
            confidence = round(reading.confidence, 3)
            self.ledger.log("slot_heard", slot=name, value=value, confidence=confidence)
        question = self.asker.question(
            before.heard | reading.slots,
            unsure=before.unsure or reading.confidence < self.does.confirm_below,
            denials=before.denials,
        )
        if self.does.check:
            self.state.question = replace(question, checking=True, failures=before.failures)
            self.ledger.step.request = build_check(self.variant, self.ledger.values(), question)
            self.ledger.log("backend_requested", backend=self.does.check)
        else:
            self._go_on(question)

    def _go_on(self, question: Question) -> None:
        is_incomplete = bool(question.missing(self.does.slots))
        if is_incomplete and self.does.initiative == "user":
            blank = self.asker.question({}, denials=question.denials)
            self.question = replace(blank, failures=self.question.failures)
            self._miss(silent=False)
            return
        self.state.misses = 0
        if is_incomplete:
            self.asker.ask(replace(question, failures=0))
        elif self.does.confirm == "always" or (self.does.confirm == "unsure" and question.unsure):
            self.asker.ask(replace(question, confirming=True, failures=0))
        else:
            self._accept(question)

    def _denied(self) -> None:
        self.ledger.log("confirmation_denied", module=self.variant.module)
        self.ledger.automatic_reward("reject")
        denials = self.question.denials + 1
        if denials > self.does.retries:
            self.walker.fail(self.variant)
            return
        self.speaker.say_built_in(self.variant, "denied")
        kept = self.question.heard if self.question.intent else {}
        question = self.asker.question(
            kept, unsure=bool(kept) and self.question.unsure, denials=denials
        )
        is_complete = bool(kept) and not question.missing(self.does.slots)
        self.asker.ask(replace(question, confirming=is_complete))

    def _accept(self, question: Question) -> None:
        self.state.misses = 0
        values = question.heard | dict.fromkeys(question.unneeded)
        self.state.variables = self.state.variables | values
        into = self.does.into or ""
        if self.does.answers and into in self.speaker.hidden():
            # The name of the way out would tell the answer.
            self.walker.leave(
                Exit(("answers",), self.variant.answers.get(values[into], self.does.next))
            )
            return
        for text in self.does.answers:
            if self.variant.answer_value(text) == values[into]:
                self._route("answers", text)
                return
        self.walker.leave(Exit(("next",), self.does.next))
