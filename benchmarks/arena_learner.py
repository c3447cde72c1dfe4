"""The product's default learner behind the arena's protocol. It only translates.

python -m benchmarks.arena --learner benchmarks.arena_learner:Learner
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from benchmarks.arena.protocol import Point
from callwise_client.policy import Policy, arm_key, context_key, draw
from learning.digests import BATCH_CALLS
from learning.effects import Summary, learn, summarise
from learning.episodes import Log, from_logs, merge


class Learner:
    def __init__(self, points: Sequence[Point], seed: int) -> None:
        self._seed = seed
        self._alternatives = {point.id: list(point.alternatives) for point in points}
        self._arms = {point.id: [arm_key(name) for name in point.alternatives] for point in points}
        self._policy = Policy()
        self._events: dict[int, list[dict[str, Any]]] = defaultdict(list)
        self._unread: list[tuple[int, Log]] = []
        self._ended = 0
        self._open_batch = from_logs([])
        self._summaries: dict[int, Summary] = {}

    def choose(self, call_id: int, point: str, context: Mapping[str, str]) -> str:
        alternatives, cell = self._alternatives[point], context_key(context)
        probabilities = self._policy.probabilities(point, cell, self._arms[point])
        played = draw(f"{self._seed}:{call_id}".encode(), point, 1, probabilities)
        self._events[call_id].append(
            {
                "type": "decision_made",
                "point": point,
                "alternative": alternatives[played],
                "alternatives": alternatives,
                "revisions": [""] * len(alternatives),
                "probabilities": probabilities,
                "context": cell,
            }
        )
        return alternatives[played]

    def reward(self, call_id: int, value: float) -> None:
        self._events[call_id].append({"type": "reward_given", "value": value})

    def end(self, call_id: int) -> None:
        events = [*self._events.pop(call_id, []), {"type": "call_ended", "reason": "completed"}]
        self._unread.append((self._ended, [(float(self._ended), events)]))
        self._ended += 1
        if self._ended % BATCH_CALLS == 0:
            self._take_in_unread()
            self._open_batch = from_logs([])

    def refit(self) -> None:
        self._take_in_unread()
        self._policy = Policy(learn(list(self._summaries.values())).policy)

    def _take_in_unread(self) -> None:
        if self._unread:
            self._open_batch = merge([self._open_batch, from_logs(self._unread)])
            self._summaries[self._unread[0][0] // BATCH_CALLS] = summarise(self._open_batch)
            self._unread = []
