"""The rules of Khouzaimi et al., section 4.3. The fifth, the caller's barge-in, is in overlap."""

from collections.abc import Sequence

from callwise_client.turn_taking.moments import Moment
from callwise_client.turn_taking.policy import Plan
from dialogue_apps.flow.turn_taking import Timing

STABILITY_WORDS = 2
STABILITY_SECONDS = 0.6
"""Recognisers seldom revise what is this far back."""
_WORDS_BEFORE_LOST = {"boolean": 3, "confirmation": 3, "date": 4}
_MOST_WORDS_BEFORE_LOST = 6
_DOUBTFUL_WORD = 0.7


class Handcrafted:
    def __init__(self, timing: Timing) -> None:
        self._timing = timing

    def plan(self, moments: Sequence[Moment], pause: float) -> Plan:
        now, stable = moments[-1], _last_stable(moments)
        if stable and stable.kind == now.kind and self._timing.interrupt:
            limit = _WORDS_BEFORE_LOST.get(now.expects, _MOST_WORDS_BEFORE_LOST)
            if now.kind in ("objection", "enough") or (
                now.kind == "nothing" and len(stable.words) >= limit
            ):
                return Plan.interrupting(now.kind)
        wait = min(STABILITY_SECONDS, pause) if now.kind in ("objection", "enough") else pause
        is_doubtful = stable and self._timing.echo and _word_score(moments, stable) < _DOUBTFUL_WORD
        return Plan(wait, repeat=len(stable.words) - 1 if stable and is_doubtful else None)


def _last_stable(moments: Sequence[Moment]) -> Moment | None:
    """The latest partial result that has stood, unrevised, while the caller said more."""
    words = moments[-1].words
    for moment in reversed(moments):
        count = len(moment.words)
        if count <= len(words) - STABILITY_WORDS:
            return moment if moment.words[-1] == words[count - 1] else None
    return None


def _word_score(moments: Sequence[Moment], last: Moment) -> float:
    """Of a moment's last word, taking a confidence for the geometric mean of the words' scores."""
    count = len(last.words)
    if last.confidence is None:
        return 1
    before = next((m for m in reversed(moments) if len(m.words) == count - 1), None)
    if not (before and before.confidence):
        return last.confidence
    return last.confidence**count / max(before.confidence ** (count - 1), 1e-300)
