"""The learning loop in memory, with no database or worker, for simulations and benchmarks."""

from callwise_client.policy import Policy
from dialogue_apps.engine.conversation import Conversation
from dialogue_apps.engine.step import Program, settings_of
from learning.episodes import Log, from_logs, merge
from learning.learner import Lesson

_SMALLEST_BATCH = 20
_GROWTH = 0.04


class Rehearsal:
    """Learns after every 20 calls at first, and then whenever the log has grown by 4%."""

    def __init__(self, program: Program, seed: int) -> None:
        self.program = program
        self.policy = Policy()
        self._seed = seed
        self._opened = 0
        self._learned = 0
        self._episodes = from_logs([])
        self._unread: list[Log] = []

    def open(self, at: float) -> Conversation:
        self._opened += 1
        return Conversation(self.program, self.policy, f"{self._seed}:{self._opened}", at)

    def settle(self, call: Conversation) -> None:
        self._unread.append(call.log)
        if len(self._unread) >= max(_SMALLEST_BATCH, _GROWTH * self._learned):
            self.learn()

    def learn(self) -> Lesson:
        self._episodes = merge([self._episodes, from_logs(enumerate(self._unread, self._learned))])
        self._learned += len(self._unread)
        self._unread = []
        lesson = Lesson(self._episodes, settings_of(self.program).learning)
        self.policy = Policy(lesson.policy())
        return lesson
