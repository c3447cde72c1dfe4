"""Words heard during or just after a reply: are they the caller's next turn, or something less?"""

from collections.abc import Callable
from typing import Any, NamedTuple

from callwise_client.turn_taking.timeline import DELIBERATE, Reason
from dialogue_apps.engine.inputs import BargeIn, Speech, WentOn
from dialogue_apps.language.turn_taking import SmallWords, plain_words
from dialogue_apps.scheduler.playback import Playback
from dialogue_apps.scheduler.service import Service
from dialogue_apps.scheduler.wording import Hypotheses, Wording

Send = Callable[[dict[str, Any]], None]

GRACE = 1.0
"""Words that start within this many seconds of a reply continue the turn that it answered."""
_BREATH = 0.7
"""A longer gap separates words that were passed over from whatever follows them."""
_INSISTENT_WORDS = 6
_EARLY_ANSWER = 1.5
"""A bare "yeah" this close to the end of the question answers it."""


class Answered(NamedTuple):
    """The turn before, if it was we who ended it."""

    at: float
    reason: Reason
    word_count: int
    unfinished: str
    """Its text, if the same question is still open."""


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
        self._is_trailing = False
        self._passed_over_at = playback.sent_at
        self._backchannel: Hypotheses | None = None

    async def admits(self, hypotheses: Hypotheses, began_at: float, at: float) -> bool:
        """Whether these words take the floor. If they do, the prompts stop."""
        wording = self.wording
        if hypotheses[0].text.split() == wording.sent:
            return False
        if began_at - self._passed_over_at > _BREATH:
            wording.skip_so_far()
            self._is_trailing = False
        if began_at < self._playback.ends_at:
            await self._note_going_on(began_at)
        taken = wording.take(hypotheses)
        words = plain_words(taken[0].text)
        self._passed_over_at, self._backchannel = at, None
        # "Yes ... that's right" must not also answer the next question, which is still unheard.
        if not words or (self._is_trailing and len(words) < _INSISTENT_WORDS):
            return False
        return not self._playback.is_playing or await self._barges_in(taken, words, began_at, at)

    async def late_words(self, hypotheses: Hypotheses, at: float) -> None:
        """A partial result of the turn before, which crossed our reply."""
        if self._answered and len(hypotheses[0].text.split()) > self._answered.word_count:
            await self._note_going_on(at)

    async def early_answer(self, at: float) -> Hypotheses | None:
        """At the end of the prompts: what was taken for a backchannel, if it was the answer."""
        said, self._backchannel = self._backchannel, None
        is_recent = at - self._passed_over_at <= _EARLY_ANSWER
        return said if said and is_recent and await self._is_enough(said, at) else None

    async def stop(self, at: float) -> None:
        playback = self._playback
        if playback.is_playing:
            playback.end(at)
            self._send({"type": "stop", "turn": self._turn})
            played = max(at - playback.since, 0)
            await self._service.note(BargeIn(at, self._turn, playback.position, played))

    async def _barges_in(
        self, taken: Hypotheses, words: list[str], began_at: float, at: float
    ) -> bool:
        playback = self._playback
        if not playback.can_stop:
            self.wording.skip_so_far()
            return False
        self.item = playback.item_at(began_at)
        said = set(words) - self._small_words.murmurs
        if said <= self._small_words.assents and not (
            said and self.item is not None and await self._is_enough(taken, at)
        ):
            self._backchannel, self.item = taken if playback.is_at_question else None, None
            return False
        await self.stop(at)
        return True

    async def _is_enough(self, hypotheses: Hypotheses, at: float) -> bool:
        return (await self._service.probe(Speech(at, hypotheses, self.item))).kind == "enough"

    async def _note_going_on(self, at: float) -> None:
        answered, self._answered = self._answered, None
        if answered and at - self._playback.sent_at <= GRACE:
            self.wording.carried = answered.unfinished
            self._is_trailing, self._passed_over_at = not answered.unfinished, at
            after, deliberate = max(at - answered.at, 0), answered.reason in DELIBERATE
            await self._service.note(WentOn(at, self._turn - 1, after, deliberate))
