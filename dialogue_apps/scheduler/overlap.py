"""Words heard during or just after a reply: are they the caller's next turn, or something less?"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from callwise_client.turn_taking.timeline import DELIBERATE, Reason
from dialogue_apps.engine.inputs import BargeIn, Speech, WentOn
from dialogue_apps.language.turn_taking import SmallWords, plain_words
from dialogue_apps.scheduler.playback import Playback
from dialogue_apps.scheduler.service import Probe, Service
from dialogue_apps.scheduler.wording import Hypotheses, Wording, letters

Send = Callable[[dict[str, Any]], None]

GRACE = 1.0
"""Words that start within this many seconds of a reply continue the turn that it answered."""
_BREATH = 1.0
"""A longer gap separates words that were passed over from whatever follows them."""
_EARLY_ANSWER = 1.5
"""A bare "yeah" this close to the end of the question answers it."""
_LATE_FINAL = 2.0
"""For this long, a recogniser may send the words that were answered once more."""


class Answered(NamedTuple):
    """The turn before, if it was we who ended it."""

    at: float
    reason: Reason
    sent: str
    """The client's text, as it then stood."""
    unfinished: str
    """What was committed, if the same question is still open."""


class Overlap:
    def __init__(
        self,
        turn: int,
        playback: Playback,
        answered: Answered | None,
        small_words: SmallWords,
        service: Service,
        send: Send,
    ) -> None:
        self._turn, self._playback, self._answered = turn, playback, answered
        self._small_words, self._service, self._send = small_words, service, send
        self.wording = Wording(small_words.corrections)
        self.item: int | None = None
        self.ask_again_at = math.inf
        """When to repeat the reply, if the caller has talked over its end."""
        self._is_trailing = False
        self._passed_over_at = playback.sent_at
        self._assent: Hypotheses | None = None

    async def admits(self, hypotheses: Hypotheses, began_at: float, at: float) -> bool:
        """Whether these words take the floor. If they do, the prompts stop."""
        wording, playback, text = self.wording, self._playback, letters(hypotheses[0].text)
        if text == letters(wording.sent):
            return False
        if began_at - self._passed_over_at > _BREATH:
            wording.skip_so_far()
            self._is_trailing = False
        if self._answered and began_at < playback.ends_at:
            if text == letters(self._answered.sent) and at - playback.sent_at <= _LATE_FINAL:
                wording.take(hypotheses)
                wording.skip_so_far()
                return False
            await self._note_going_on(began_at)
        taken = wording.take(hypotheses)
        self._passed_over_at, self._assent = at, None
        if playback.is_last or not letters(taken[0].text):
            return False
        if self._is_trailing and not (await self._probe(taken, at)).is_urgent:
            # "Yes ... that's right" must not also answer the next question, which is unheard.
            self.ask_again_at = at + _BREATH if at > playback.ends_at else math.inf
            return self._ignore("tail")
        self.ask_again_at = math.inf
        return not playback.is_playing or await self._barges_in(taken, began_at, at)

    async def late_words(self, hypotheses: Hypotheses, at: float) -> None:
        """A partial result of the turn before, which crossed our reply."""
        if self._answered:
            before, now = letters(self._answered.sent), letters(hypotheses[0].text)
            if now != before and now.startswith(before):
                await self._note_going_on(at)

    async def early_answer(self, at: float, *, is_certain: bool = False) -> Hypotheses | None:
        """What was taken for a backchannel during the question, if it was the answer."""
        said, is_recent = self._assent, at - self._passed_over_at <= _EARLY_ANSWER
        if not (said and (is_recent or is_certain)):
            return None
        self._assent = None
        return said if (await self._probe(said, at)).kind == "enough" else None

    async def stop(self, at: float) -> None:
        playback = self._playback
        if playback.is_playing:
            playback.end(at)
            self._send({"type": "stop", "turn": self._turn})
            played = max(at - playback.since, 0)
            await self._service.note(BargeIn(at, self._turn, playback.position, played))

    async def _barges_in(self, taken: Hypotheses, began_at: float, at: float) -> bool:
        playback = self._playback
        if not playback.can_stop:
            self.wording.skip_so_far()
            return self._ignore("required")
        self.item = playback.item_at(began_at)
        said = set(plain_words(taken[0].text)) - self._small_words.murmurs
        if said <= self._small_words.assents and not (
            said and self.item is not None and (await self._probe(taken, at)).kind == "enough"
        ):
            self._assent, self.item = taken if playback.is_at_question else None, None
            return self._ignore("backchannel")
        await self.stop(at)
        return True

    def _ignore(self, reason: str) -> bool:
        self._send({"type": "ignored", "turn": self._turn, "reason": reason})
        return False

    async def _probe(self, hypotheses: Hypotheses, at: float) -> Probe:
        return await self._service.probe(Speech(at, hypotheses, self.item))

    async def _note_going_on(self, at: float) -> None:
        answered, self._answered = self._answered, None
        if not answered or at - self._playback.sent_at > GRACE:
            return
        self.wording.carried = answered.unfinished
        self._is_trailing, self._passed_over_at = not answered.unfinished, at
        # Someone who speaks up while a back end is slow was not cut in on.
        if (after := max(at - answered.at, 0)) <= GRACE:
            deliberate = answered.reason in DELIBERATE
            await self._service.note(WentOn(at, self._turn - 1, after, deliberate))
