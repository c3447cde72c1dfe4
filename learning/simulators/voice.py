"""A simulated caller and voice client, who talk to the Scheduler word by word in virtual time."""

import re
from collections import deque
from collections.abc import Callable
from random import Random
from typing import Any

from dialogue_apps.engine.conversation import Conversation
from dialogue_apps.engine.inputs import End, Keypad, Listen, Speech, Start
from dialogue_apps.engine.script import Script
from dialogue_apps.engine.streaming import timing_of
from dialogue_apps.flow.turn_taking import Timing
from dialogue_apps.language.turn_taking import plain_words
from dialogue_apps.scheduler.floor import Scheduler
from dialogue_apps.scheduler.overlap import GRACE
from dialogue_apps.scheduler.service import Opening
from dialogue_apps.scheduler.strategies import Strategy
from learning.simulators.caller import Caller, Heard
from learning.simulators.hosting import MemoryService, run_now
from learning.simulators.manner import (
    SECONDS_PER_WORD,
    SECONDS_TO_REPLY,
    Manner,
    embroider,
    patience,
)
from learning.simulators.recogniser import Recogniser, Vocabulary
from learning.simulators.tally import Tally

_MOMENTUM = 0.8
"""A caller who is answered too soon still says their next word, if it was due this soon."""
_WORDS_TO_RECOGNISE_A_PROMPT = 2
_MOST_CORRECTIONS = 2
_SENTENCE_END = re.compile(r"(?<=[.?!]) ")


class VoiceCall:
    def __init__(
        self, call: Conversation, caller: Caller, vocabulary: Vocabulary, manner: Manner
    ) -> None:
        self._call, self._caller, self._manner = call, caller, manner
        self._random: Random = caller.random
        self._recogniser = Recogniser(vocabulary, manner.error_rate, self._random)
        self._now = call.state.at
        self._gives_up_at = self._now + patience(self._random)
        self._known_sentences: set[str] = set()
        self._echoed: str | None = None
        self.tally = Tally()

    def play(
        self,
        strategy_for: Callable[[Timing], Strategy],
        timing: Timing | None = None,
        *,
        probes: bool = True,
    ) -> Tally:
        """With no `timing`, the call draws its own, as a live one does."""
        call, script = self._call, self._call.program
        assert isinstance(script, Script)
        greeting = call.send(Start(self._now, self._caller.context())).reply()
        if timing is None:
            call.send(Listen(self._now))
            timing = timing_of(script, call.state)
        self._scheduler = Scheduler(
            MemoryService(call, script, probes=probes),
            Opening(greeting, language=script.flow.language),
            timing,
            strategy_for(timing),
            self._receive,
            lambda: self._now,
        )
        run_now(self._converse())
        return self.tally

    def _receive(self, message: dict[str, Any]) -> None:
        if message["type"] == "speak":
            self._reply, self._replied_at, self._is_stopped = message, self._now, False
            self._recogniser.restart()
            self._said: list[str] = []
        elif message["type"] == "stop":
            self._is_stopped = True
        elif message["type"] == "repeat":
            self._echoed = message["say"]

    async def _converse(self) -> None:
        while not self._reply["ended"]:
            reply, turn = self._reply, self._scheduler.turn
            await self._listen()
            if self._scheduler.turn != turn:
                continue
            meant = self._caller.reply(Heard(reply["prompts"], reply["expect"]), self._now)
            if isinstance(meant, End) or self._now >= self._gives_up_at:
                self._call.send(End(self._now))
                return
            if isinstance(meant, Keypad):
                await self._scheduler.keys(turn, meant.digits, self._now)
            elif isinstance(meant, Speech):
                text, again = (
                    " ".join(plain_words(meant.hypotheses[0].text)),
                    "Sorry" in reply["say"],
                )
                expects = reply["expect"]["type"]
                await self._utter(embroider(text, expects, self._random, was_misunderstood=again))
            else:
                await self._wait_for_reply(turn)

    async def _listen(self) -> None:
        """Until the prompts end, or the caller recognises their last sentence and barges in."""
        scheduler, turn, say = self._scheduler, self._scheduler.turn, self._reply["say"]
        prompts, last = self._reply["prompts"], _SENTENCE_END.split(say)[-1]
        ends_at = self._replied_at + SECONDS_PER_WORD * len(say.split())
        skipped = SECONDS_PER_WORD * (len(last.split()) - _WORDS_TO_RECOGNISE_A_PROMPT)
        is_known = last in self._known_sentences and prompts[-1]["interruptible"]
        self._known_sentences.add(last)
        scheduler.playing(turn, max(len(prompts) - 1, 0), self._now)
        if self._manner.barges_in and is_known and skipped > 0:
            await self._until(max(ends_at - skipped, self._replied_at + 1.5 * GRACE))
            await scheduler.barge_in(turn, self._now)
        else:
            await self._until(ends_at)
            await scheduler.played(turn, self._now)
            await self._until(self._now + SECONDS_TO_REPLY)

    async def _utter(self, words: list[str]) -> None:
        scheduler, reports_voice = self._scheduler, self._manner.reports_voice
        turn, to_say, corrections = scheduler.turn, deque(words), 0
        is_voiced = is_overlapping = False
        while to_say:
            if not is_voiced and reports_voice:
                scheduler.sound(self._now)
            await self._until(self._now + SECONDS_PER_WORD)
            if scheduler.turn != turn:
                self.tally.cut_in(self._reply["reason"])
                turn, is_overlapping = scheduler.turn, True
                scheduler.playing(turn, 0, self._now)
            await self._say_word(turn, to_say.popleft())
            if corrections < _MOST_CORRECTIONS and (again := self._correction()):
                to_say.extendleft(reversed(again))
                corrections += 1
            if is_overlapping and scheduler.turn == turn and not self._is_stopped:
                scheduler.silence(self._now, {})
                return
            gap = self._random.choice(self._manner.gaps) if to_say else 0
            if not (is_voiced := bool(to_say) and not gap):
                scheduler.silence(self._now, {})
            resumes_at = self._now + gap
            await self._until(resumes_at, unless_after=turn)
            if to_say and scheduler.turn != turn and resumes_at > self._replied_at + _MOMENTUM:
                self.tally.cut_in(self._reply["reason"])
                return
            self._now = resumes_at
        finished_at = self._now
        await self._wait_for_reply(turn)
        if not is_overlapping and self._reply["reason"] != "timeout":
            self.tally.hear_out(self._replied_at - finished_at)

    async def _say_word(self, turn: int, word: str) -> None:
        self._said.append(word)
        self._recogniser.hear(word)
        hypotheses = self._recogniser.hypotheses(self._manner.n_best)
        await self._scheduler.partial(turn, hypotheses, self._now, {})

    def _correction(self) -> list[str]:
        """After a wrong echo: "no", and the words again from that one."""
        echoed, self._echoed = self._echoed, None
        if echoed is None or echoed in self._said:
            return []
        places = [n for n, heard in enumerate(self._recogniser.heard) if echoed in heard.split()]
        return ["no", *self._said[places[-1] :]] if places else []

    async def _wait_for_reply(self, turn: int) -> None:
        while self._scheduler.turn == turn and not self._scheduler.is_over:
            await self._until(self._scheduler.deadline)

    async def _until(self, at: float, unless_after: int | None = None) -> None:
        """Lets time pass, but stops short if turn `unless_after` gets its answer."""
        scheduler = self._scheduler
        while (due := scheduler.deadline) <= at and not scheduler.is_over:
            if unless_after is not None and scheduler.turn != unless_after:
                return
            self._now = max(due, self._now)
            await scheduler.tick(self._now)
        if unless_after in (None, scheduler.turn):
            self._now = max(at, self._now)
