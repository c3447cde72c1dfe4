"""What a flow would make of a partial result: the engine runs, and its step is dropped."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from callwise_client.policy import Policy
from callwise_client.turn_taking.moments import Kind
from dialogue_apps.engine.inputs import BackendResult, Speech, Turn
from dialogue_apps.engine.outputs import BackendRequest, Step
from dialogue_apps.engine.script import Script
from dialogue_apps.engine.state import State
from dialogue_apps.engine.step import step
from dialogue_apps.engine.understanding import Listener, Reading, Understood
from dialogue_apps.flow.expressions import ExpressionError
from dialogue_apps.language.turn_taking import plain_words
from dialogue_apps.scheduler.service import UNKNOWN, Probe, question_name

AskBackend = Callable[[BackendRequest], Awaitable[BackendResult]]

_FILLER_WORDS = 2
_NOTHING = Probe("nothing", "rejected")
_DICTATING = Probe("dictating", "digits")


class Prober:
    """For one turn of one call. Partial results that mean the same share one run of the flow."""

    def __init__(self, script: Script, state: State, policy: Policy, ask: AskBackend) -> None:
        self._script, self._state, self._policy, self._ask = script, state, policy, ask
        self._variant = variant = script.waiting_variant(state)
        now = datetime.fromtimestamp(state.at, ZoneInfo(script.flow.time_zone))
        self._listener = Listener(script, variant, state, now)
        self._types = {name: script.flow.variables[name].type for name in variant.does.slots}
        self._digits = [name for name, kind in self._types.items() if kind == "digits"]
        self._probes: list[tuple[Reading, bool, Probe]] = []
        self._latest: Understood | None = None

    def with_reading(self, turn: Turn) -> Turn:
        """The turn to commit, already read if it is the one that was probed last."""
        latest = self._latest
        if not (latest and isinstance(turn, Speech)):
            return turn
        is_same = (turn.hypotheses, turn.item) == (latest.hypotheses, latest.item)
        return replace(latest, at=turn.at, timing=turn.timing) if is_same else turn

    async def probe(self, speech: Speech) -> Probe:
        try:
            reading = self._listener.hear(speech.hypotheses, speech.item)
        except ExpressionError:
            return UNKNOWN
        speech = self._latest = Understood(speech.at, speech.hypotheses, speech.item, None, reading)
        if self._digits and self._is_dictating(speech.hypotheses[0].text, reading):
            return _DICTATING
        if reading is None:
            return _NOTHING
        if "text" in map(self._types.get, reading.slots):
            return UNKNOWN  # Any words are an answer, so being understood says nothing.
        unsure = reading.confidence < self._variant.does.confirm_below
        for known, was_unsure, probe in self._probes:
            if was_unsure == unsure and known == reading:
                return probe
        probe = await self._run(speech, reading)
        self._probes.append((reading, unsure, probe))
        return probe

    def _is_dictating(self, text: str, reading: Reading | None) -> bool:
        """A number is over only when it can take no more digits."""
        if reading and reading.intent:
            return False
        question = self._listener.question
        for name in self._digits:
            variable = self._script.flow.variables[name]
            value = reading.slots.get(name) if reading else None
            if value is not None and len(value) == (variable.length or variable.max):
                continue
            if name == self._listener.asked:
                return True
            if name in question.heard and not question.confirming:
                continue
            mentions = self._listener.reader.mentions(name, text)
            if mentions and len(plain_words(text[mentions[-1].end :])) <= _FILLER_WORDS:
                return True
        return False

    async def _run(self, speech: Speech, reading: Reading) -> Probe:
        script, policy = self._script, self._policy
        result = step(script, self._state, speech, policy)
        while result.request and script.flow.backends[result.request.backend].read_only:
            answer = await self._ask(result.request)
            result = step(script, result.state, answer, policy).after(result)
        return Probe(
            self._kind(result, reading), _name_of(script, result), reading.intent == "agent"
        )

    def _kind(self, result: Step, reading: Reading) -> Kind:
        happened = {event["type"] for event in result.events}
        if happened & {"backend_failed", "fault"}:
            return "open"
        if "objection_raised" in happened:
            return "objection"
        question = result.state.question
        if question is None or "module_entered" in happened:
            return "part" if "input_rejected" in happened else "enough"
        was_open = bool(reading.slots) and self._listener.asked is None
        is_doubtful = question.confirming and question.intent is not None
        return "part" if is_doubtful or (was_open and not question.confirming) else "enough"


def _name_of(script: Script, result: Step) -> str:
    state, expect = result.state, result.expect
    if not (expect and state.question):
        return f"end:{state.outcome}" if state.ended else f"call:{state.module}"
    missing = state.question.missing(script.waiting_variant(state).does.slots)
    return f"{question_name(expect)}:{len(missing)}"
