"""The learning loop in memory, with no database or worker, for simulations and benchmarks."""

from callwise_client.policy import Policy
from dialogue_apps.engine.conversation import Conversation
from dialogue_apps.engine.step import Program, settings_of
from dialogue_apps.examples.offline import OfflineBackends
from dialogue_apps.examples.planner import Entries
from dialogue_apps.flow.format import Flow
from learning.digests import BATCH_CALLS, Digest, Recipe
from learning.episodes import Episodes, Log, from_logs, merge
from learning.learner import Lesson


def calls_between_updates(so_far: int) -> float:
    return max(20, 0.04 * so_far)


class Rehearsal:
    def __init__(self, program: Program, seed: int) -> None:
        self.program = program
        self.policy = Policy()
        self.batches: dict[int, Episodes] = {}
        self._settings = settings_of(program)
        self._recipe = Recipe(tuple(self._settings.guardrails))
        self._digests: dict[int, Digest] = {}
        self._seed = seed
        self._opened = 0
        self._learned = 0
        self._unread: list[Log] = []

    def open(self, at: float, entries: Entries | None = None) -> Conversation:
        self._opened += 1
        backends = OfflineBackends(
            self._settings.backends if isinstance(self._settings, Flow) else {}, entries
        )
        return Conversation(self.program, self.policy, f"{self._seed}:{self._opened}", at, backends)

    def settle(self, call: Conversation) -> None:
        self._unread.append(call.log)
        if len(self._unread) >= calls_between_updates(self._learned):
            self.learn()

    def next_generation(self) -> None:
        """The Scheduler has a new policy, which starts with no evidence."""
        self.policy.generation += 1

    def learn(self) -> Lesson:
        episodes = from_logs(enumerate(self._unread, self._learned))
        self._learned += len(self._unread)
        self._unread = []
        return self.learn_from(episodes)

    def learn_from(self, episodes: Episodes) -> Lesson:
        """Takes in new calls, whose ranks must follow those before."""
        for number in sorted(set((episodes.facts["rank"] // BATCH_CALLS).tolist())):
            new = episodes.between(number * BATCH_CALLS, (number + 1) * BATCH_CALLS)
            self.batches[number] = (
                merge([self.batches[number], new]) if number in self.batches else new
            )
            self._digests[number] = Digest(self.batches[number], self._recipe)
        lesson = Lesson(
            dict(self._digests), dict(self.batches).__getitem__, self._settings, self._recipe
        )
        self.policy = Policy(lesson.policy() | {"scheduler": self.policy.generation})
        return lesson
