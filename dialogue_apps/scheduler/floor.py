"""One streamed call. The host passes on what the client says, and calls `tick` when it is due."""

from collections import deque
from collections.abc import Callable, Mapping
from typing import Any

from callwise_client.turn_taking.policy import Plan
from callwise_client.turn_taking.timeline import DELIBERATE, Reason, TimedTurn
from dialogue_apps.engine.inputs import Keypad, Silence, Speech
from dialogue_apps.flow.turn_taking import Timing
from dialogue_apps.language.turn_taking import plain_words, small_words
from dialogue_apps.scheduler.hearing import Hearing
from dialogue_apps.scheduler.overlap import GRACE, Answered, Overlap, Send
from dialogue_apps.scheduler.playback import Playback
from dialogue_apps.scheduler.service import Opening, Reply, Service, question_name
from dialogue_apps.scheduler.strategies import Strategy
from dialogue_apps.scheduler.wording import Hypotheses

Cues = Mapping[str, float]

MAX_MICRO_TURNS = 500
_USUAL_TIMEOUT = 6
_REMEMBERED_TURNS = 8
_PROMPT_CHARACTERS = 200


class Scheduler:
    """Methods that take a `turn` ignore what a client sent before it had our latest reply."""

    def __init__(
        self,
        service: Service,
        opening: Opening,
        timing: Timing,
        strategy: Strategy,
        send: Send,
        clock: Callable[[], float],
    ) -> None:
        self._service, self._timing, self._strategy = service, timing, strategy
        self._send, self._clock = send, clock
        self._small_words = small_words(opening.language)
        self._started_at = clock() - opening.elapsed
        self._earlier_pauses: deque[float] = deque(maxlen=_REMEMBERED_TURNS)
        self._hears_voice = self._reports_playback = False
        self._voice_since: float | None = None
        self._last_sound = 0.0
        self._hearing: Hearing | None = None
        self.is_over = False
        self.turn = opening.turn - 1
        self._speak(opening.reply, {})

    @property
    def deadline(self) -> float:
        """When `tick` is next due, unless the client says something first."""
        timing, hearing = self._timing, self._hearing
        if self._reply.get("ended"):
            return self._playback.sent_at + GRACE
        held_until = 0 if self._voice_since is None else self._last_sound + timing.ceiling
        if hearing is None:
            timeout: float = self._playback.ends_at + self._expect.get("timeout", _USUAL_TIMEOUT)
            return max(timeout, min(held_until, timeout + timing.longest_turn))
        due = max(hearing.quiet_since + hearing.plan.wait, held_until)
        return min(due, hearing.began_at + timing.longest_turn)

    async def tick(self, at: float) -> None:
        timing, hearing = self._timing, self._hearing
        if at < self.deadline:
            return
        if self._reply.get("ended"):
            self.is_over = True
        elif hearing is None:
            self._speak(await self._service.commit(Silence(at)), {"reason": "timeout"})
        elif at >= hearing.began_at + timing.longest_turn:
            await self._answer(hearing, at, "limit")
        elif self._voice_since is not None or hearing.plan.wait >= timing.ceiling:
            await self._answer(hearing, at, "ceiling")
        else:
            await self._answer(hearing, at, "silence")

    async def partial(self, turn: int, hypotheses: Hypotheses, at: float, cues: Cues) -> None:
        overlap = self._overlap
        if turn == self.turn - 1:
            await overlap.late_words(hypotheses, at)
        elif turn == self.turn:
            is_turn = self._hearing or await overlap.admits(hypotheses, self._onset(at), at)
            if is_turn and not self._reply.get("ended"):
                await self._hear(overlap.wording.take(hypotheses), at, cues)

    def sound(self, at: float) -> None:
        self._hears_voice, self._last_sound = True, at
        if self._voice_since is None:
            self._voice_since = at
        if self._hearing:
            self._hearing.sound(at)

    def silence(self, since: float, cues: Cues) -> None:
        was_voiced, self._voice_since = self._voice_since is not None, None
        if self._hearing and was_voiced:
            self._hearing.silence(since, cues)
            self._plan(self._hearing)
            self._announce(self._hearing)

    async def end_of_turn(self, turn: int, at: float) -> None:
        if turn == self.turn and self._hearing:
            await self._answer(self._hearing, at, "client")

    async def keys(self, turn: int, digits: str, at: float) -> None:
        if turn == self.turn and self._playback.can_stop and not self._reply.get("ended"):
            await self._overlap.stop(at)
            self._speak(await self._service.commit(Keypad(at, digits)), {"reason": "client"})

    def playing(self, turn: int, position: int, at: float) -> None:
        self._reports_playback = True
        if turn == self.turn:
            self._playback.start(position, at)

    async def played(self, turn: int, at: float) -> None:
        if turn == self.turn:
            self._playback.end(at)
            if not self._reply.get("ended") and (answer := await self._overlap.early_answer(at)):
                await self._hear(answer, at, {})

    async def barge_in(self, turn: int, at: float) -> None:
        """The client wants to stop the prompts, whatever is said next."""
        if turn == self.turn and self._playback.is_playing and self._playback.can_stop:
            self._overlap.item = self._playback.item_at(at)
            await self._overlap.stop(at)

    def _onset(self, at: float) -> float:
        """When the words that arrive now began."""
        since = self._voice_since
        return at if since is None else max(since, self._playback.sent_at)

    async def _hear(self, hypotheses: Hypotheses, at: float, cues: Cues) -> None:
        words = plain_words(hypotheses[0].text)
        if not words:  # The recogniser has thought better of it.
            self._hearing = None
            self._playback.postpone(at)
            return
        hearing = self._hearing = self._hearing or self._begin_hearing(self._onset(at))
        hearing.hypotheses = hypotheses
        if words == hearing.words:
            return
        probe = await self._service.probe(Speech(at, hypotheses, self._overlap.item))
        hearing.add(words, probe, at, cues, voiced=self._voice_since is not None)
        self._last_sound = at
        self._plan(hearing)
        if hearing.plan.interrupts:
            await self._answer(hearing, at, hearing.plan.reason)
        elif len(hearing.moments) >= MAX_MICRO_TURNS:
            await self._answer(hearing, at, "limit")
        else:
            self._announce(hearing)

    def _begin_hearing(self, at: float) -> Hearing:
        timed = TimedTurn(
            self._reply["say"][-_PROMPT_CHARACTERS:],
            question_name(self._expect),
            self._expect.get("type", ""),
            round(at - self._started_at, 3),
            self._hears_voice,
            tuple(self._earlier_pauses),
        )
        return Hearing(timed, at)

    def _plan(self, hearing: Hearing) -> None:
        """No strategy may cut into a number, or wait past the ceiling."""
        ceiling = self._timing.ceiling
        if hearing.moments[-1].kind == "dictating":
            hearing.plan = Plan(ceiling)
            return
        plan = self._strategy.plan(hearing.moments, self._expect.get("pause", self._timing.pause))
        hearing.plan = plan if plan.wait <= ceiling else plan._replace(wait=ceiling)

    def _announce(self, hearing: Hearing) -> None:
        plan = hearing.plan
        if plan.repeat is not None and (word := self._overlap.wording.echo(plan.repeat)):
            self._send({"type": "repeat", "turn": self.turn, "say": word})
        kind, seconds = hearing.moments[-1].kind, round(plan.wait, 3)
        self._send({"type": "wait", "turn": self.turn, "understood": kind, "seconds": seconds})

    async def _answer(self, hearing: Hearing, at: float, reason: Reason) -> None:
        timed, text = hearing.timed, hearing.hypotheses[0].text
        timed.waited, timed.reason = round(max(at - hearing.quiet_since, 0), 3), reason
        reply = await self._service.commit(
            Speech(at, hearing.hypotheses, self._overlap.item, timed)
        )
        self._earlier_pauses.append(round(max(timed.gaps(), default=0), 3))
        is_open = (
            hearing.moments[-1].kind in ("nothing", "part", "dictating")
            and reason not in DELIBERATE
            and reply.get("expect", {}).get("module") == self._expect.get("module")
        )
        count = len(self._overlap.wording.sent)
        answered = Answered(at, reason, count, text if is_open else "")
        details = {"reason": reason, "waited": timed.waited, "heard": text, "words": count}
        self._speak(reply, details, None if reason == "client" else answered)

    def _speak(
        self, reply: Reply, details: dict[str, Any], answered: Answered | None = None
    ) -> None:
        self.turn += 1
        self._reply, self._hearing = reply, None
        self._expect: Mapping[str, Any] = reply.get("expect", {})
        self._playback: Playback = Playback(reply, self._clock(), reported=self._reports_playback)
        self._overlap: Overlap = Overlap(
            self.turn, self._playback, answered, self._small_words, self._service, self._send
        )
        self._send({"type": "speak", "turn": self.turn, **details, **reply})
