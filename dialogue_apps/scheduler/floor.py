"""One streamed call. The host passes on what the client says, and calls `tick` when it is due."""

from collections import deque
from collections.abc import Callable, Mapping
from typing import Any

from callwise_client.turn_taking.policy import Plan
from callwise_client.turn_taking.timeline import DELIBERATE, Reason, TimedTurn
from dialogue_apps.engine.inputs import Keypad, Silence, Speech
from dialogue_apps.flow.turn_taking import Timing
from dialogue_apps.language.turn_taking import plain_words, small_words
from dialogue_apps.scheduler.activity import Activity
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
        self._voice = Activity()
        self._reports_playback = False
        self._hearing: Hearing | None = None
        self.is_over = False
        self._speak(opening.reply, opening.turn, {})

    @property
    def deadline(self) -> float:
        """When `tick` is next due, unless the client says something first."""
        timing, hearing = self._timing, self._hearing
        if self._playback.is_last:
            return self._playback.sent_at + GRACE
        voice = self._voice
        held_until = voice.last_sound + timing.ceiling if voice.is_voiced else 0
        if hearing is None:
            due = min(self._timeout_at, self._overlap.ask_again_at)
            return max(due, min(held_until, due + timing.longest_turn))
        due = max(hearing.quiet_since + self._wait(hearing), held_until)
        return min(due, hearing.began_at + timing.longest_turn)

    @property
    def _timeout_at(self) -> float:
        return self._playback.ends_at + float(self._expect.get("timeout", _USUAL_TIMEOUT))

    def _wait(self, hearing: Hearing) -> float:
        lag = self._voice.words_due_by - hearing.quiet_since
        return max(hearing.plan.wait, min(lag, self._timing.ceiling))

    async def tick(self, at: float) -> None:
        timing, hearing = self._timing, self._hearing
        if at < self.deadline:
            return
        if self._playback.is_last:
            self.is_over = True
        elif hearing is None and self._overlap.ask_again_at < self._timeout_at:
            self._speak(self._reply, self.turn, {"reason": "again"})
        elif hearing is None:
            reply = await self._service.commit(Silence(at))
            self._speak(reply, self.turn + 1, {"reason": "timeout"})
        elif at >= hearing.began_at + timing.longest_turn:
            await self._answer(hearing, at, "limit")
        elif self._voice.is_voiced or hearing.plan.wait >= timing.ceiling:
            await self._answer(hearing, at, "ceiling")
        else:
            await self._answer(hearing, at, "silence")

    async def partial(self, turn: int, hypotheses: Hypotheses, at: float, cues: Cues) -> None:
        overlap, voice = self._overlap, self._voice
        began_at = max(voice.onset(at), self._playback.sent_at)
        if turn == self.turn - 1:
            voice.words(at)
            await overlap.late_words(hypotheses, at)
        elif turn != self.turn:
            return
        elif not (self._hearing or await overlap.admits(hypotheses, began_at, at)):
            voice.words(at)
        else:
            if not (self._hearing or overlap.item is not None):
                overlap.item = self._playback.item_at(began_at)
            await self._hear(overlap.wording.take(hypotheses), began_at, at, cues)

    def sound(self, at: float) -> None:
        self._voice.sound(at)
        if self._hearing:
            self._hearing.sound(at)

    def silence(self, since: float, cues: Cues) -> None:
        if self._voice.is_voiced:
            self._voice.silence(since)
            if hearing := self._hearing:
                hearing.silence(since, cues)
                self._plan(hearing)
                self._announce(hearing)

    async def end_of_turn(self, turn: int, at: float) -> None:
        if turn == self.turn and not self._hearing:
            await self._take_early_answer(at, is_certain=True)
        if turn == self.turn and self._hearing:
            await self._answer(self._hearing, at, "client")

    async def keys(self, turn: int, digits: str, at: float) -> None:
        if turn == self.turn and self._playback.can_stop and not self._playback.is_last:
            await self._overlap.stop(at)
            reply = await self._service.commit(Keypad(at, digits))
            self._speak(reply, turn + 1, {"reason": "client"})

    def playing(self, turn: int, position: int, at: float) -> None:
        self._reports_playback = True
        if turn == self.turn:
            self._playback.start(position, at)

    async def played(self, turn: int, at: float) -> None:
        if turn == self.turn:
            self._playback.end(at)
            await self._take_early_answer(at, is_certain=False)

    async def barge_in(self, turn: int, at: float) -> None:
        """The client wants to stop the prompts, whatever is said next."""
        if turn == self.turn and self._playback.is_playing and self._playback.can_stop:
            self._overlap.item = self._playback.item_at(at)
            await self._overlap.stop(at)

    async def _take_early_answer(self, at: float, *, is_certain: bool) -> None:
        if answer := await self._overlap.early_answer(at, is_certain=is_certain):
            await self._overlap.stop(at)
            await self._hear(answer, at, at, {})

    async def _hear(self, hypotheses: Hypotheses, began_at: float, at: float, cues: Cues) -> None:
        words = plain_words(hypotheses[0].text)
        if not words:  # The recogniser has thought better of it.
            self._hearing = None
            self._playback.postpone(at)
            return
        hearing = self._hearing = self._hearing or self._begin_hearing(began_at)
        hearing.hypotheses = hypotheses
        if words == hearing.words:
            return
        probe = await self._service.probe(Speech(at, hypotheses, self._overlap.item))
        hearing.add(words, probe, at, cues, voiced=self._voice.is_voiced)
        self._voice.words(at)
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
            self._voice.is_reported,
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
        self._send(
            {
                "type": "wait",
                "turn": self.turn,
                "heard": hearing.hypotheses[0].text,
                "understood": hearing.moments[-1].kind,
                "seconds": round(self._wait(hearing), 3),
            }
        )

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
        sent = self._overlap.wording.sent
        answered = Answered(at, reason, sent, text if is_open else "")
        details = {
            "reason": reason,
            "waited": timed.waited,
            "heard": text,
            "words": len(sent.split()),
        }
        self._voice.next_turn()
        self._speak(reply, self.turn + 1, details, None if reason == "client" else answered)

    def _speak(
        self, reply: Reply, turn: int, details: dict[str, Any], answered: Answered | None = None
    ) -> None:
        self.turn: int = turn
        self._reply: Reply = reply
        self._hearing = None
        self._expect: Mapping[str, Any] = reply.get("expect", {})
        self._playback: Playback = Playback(reply, self._clock(), reported=self._reports_playback)
        self._overlap: Overlap = Overlap(
            self.turn, self._playback, answered, self._small_words, self._service, self._send
        )
        self._send({"type": "speak", "turn": self.turn, **details, **reply})
