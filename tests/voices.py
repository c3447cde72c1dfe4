"""Talking to the Scheduler in virtual time."""

from callwise_client.policy import Policy
from callwise_client.turn_taking.policy import SchedulerPolicy
from dialogue_apps.engine.conversation import Conversation
from dialogue_apps.engine.inputs import Hypothesis, Start
from dialogue_apps.examples.offline import OfflineBackends
from dialogue_apps.flow.turn_taking import Timing
from dialogue_apps.scheduler.floor import Scheduler
from dialogue_apps.scheduler.service import Opening
from dialogue_apps.scheduler.strategies import strategy_for
from learning.simulators.hosting import MemoryService, run_now
from tests.flows import MONDAY_NOON_UTC, script


class Voice:
    """Each word takes 0.3 s. Prompts are over at once, unless the test says that they `play`."""

    def __init__(self, flow, using=None, *, entries=None, policy=None, pins=None, **timing):
        self.now, self.messages = float(MONDAY_NOON_UTC), []
        compiled, settings = script(flow), Timing(**timing)
        self.backends = OfflineBackends(compiled.flow.backends, entries)
        pinned = Policy({"format": 1, "points": {}, "controls": {"pinned": pins or {}}})
        self.call = Conversation(compiled, pinned, "1", self.now, self.backends)
        self.scheduler = Scheduler(
            MemoryService(self.call, compiled),
            Opening(self.call.send(Start(self.now)).reply()),
            settings,
            using or strategy_for(settings, SchedulerPolicy(policy)),
            self._receive,
            lambda: self.now,
        )

    def _receive(self, message):
        self.messages.append(message)
        if message["type"] == "speak":
            self.reply, self.words = message, []

    @property
    def turn(self):
        return self.scheduler.turn

    def wait(self, seconds):
        until = self.now + seconds
        while self.scheduler.deadline <= until and not self.scheduler.is_over:
            self.now = max(self.now, self.scheduler.deadline)
            run_now(self.scheduler.tick(self.now))
        self.now = until

    def hear(self, text, confidence=None, turn=None):
        hypotheses = (Hypothesis(text, confidence),)
        run_now(self.scheduler.partial(turn or self.turn, hypotheses, self.now, {}))

    def say(self, text, confidence=None):
        """Returns how many of the words were said before any answer."""
        turn = self.turn
        for count, word in enumerate(text.split()):
            self.wait(0.3)
            if self.turn != turn:
                return count
            self.words.append(word)
            self.hear(" ".join(self.words), confidence)
        return len(text.split())

    def play(self, prompt=0):
        self.scheduler.playing(self.turn, prompt, self.now)

    def played(self):
        run_now(self.scheduler.played(self.turn, self.now))

    def answer(self):
        turn = self.turn
        while self.turn == turn:
            self.wait(max(self.scheduler.deadline - self.now, 0))
        return self.reply

    def sent(self, kind):
        return [message for message in self.messages if message["type"] == kind]

    def events(self, kind):
        return [event for _, events in self.call.log for event in events if event["type"] == kind]
