"""The caller's turn so far: its words, its silences, and when to answer it."""

from collections.abc import Mapping, Sequence

from callwise_client.turn_taking.moments import Moment
from callwise_client.turn_taking.policy import Plan
from callwise_client.turn_taking.timeline import MicroTurn, TimedTurn
from dialogue_apps.engine.inputs import Hypothesis
from dialogue_apps.scheduler.service import Probe


class Hearing:
    def __init__(self, timed: TimedTurn, began_at: float) -> None:
        self.timed, self.began_at = timed, began_at
        self.hypotheses: tuple[Hypothesis, ...] = ()
        self.words: list[str] = []
        self.moments: list[Moment] = []
        self.plan = Plan(0)
        self.quiet_since = began_at
        self._resumed_at: float | None = began_at

    def sound(self, at: float) -> None:
        if self._resumed_at is None:
            self._resumed_at = at

    def silence(self, at: float, cues: Mapping[str, float]) -> None:
        """Whatever was heard since the last words counts as part of them."""
        self._resumed_at, self.quiet_since = None, max(at, self.quiet_since)
        last = self.timed.micro_turns.pop()
        self.moments.pop()
        self._append(last._replace(end=self._time(self.quiet_since), cues=cues or last.cues))

    def add(
        self, words: list[str], probe: Probe, at: float, cues: Mapping[str, float], *, voiced: bool
    ) -> None:
        """`voiced`: the voice is still going, so no silence follows these words yet."""
        kept = _common_length(self.words, words)
        start = self._time(at if self._resumed_at is None else self._resumed_at)
        confidence = self.hypotheses[0].confidence
        end, kind, response = self._time(at), probe.kind, probe.response
        self._append(MicroTurn(start, end, kept, words[kept:], confidence, kind, response, cues))
        self.words, self.quiet_since, self._resumed_at = words, at, at if voiced else None

    def _append(self, micro_turn: MicroTurn) -> None:
        before = self.moments[-1] if self.moments else None
        self.timed.micro_turns.append(micro_turn)
        self.moments.append(self.timed.moment_after(before, micro_turn))

    def _time(self, at: float) -> float:
        return round(max(at - self.began_at, 0), 3)


def _common_length(before: Sequence[str], after: Sequence[str]) -> int:
    if after[: len(before)] == before:
        return len(before)
    pairs = enumerate(zip(before, after, strict=False))
    return next((n for n, (old, new) in pairs if old != new), min(len(before), len(after)))
