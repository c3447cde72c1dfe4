"""Writing small flows in tests, and talking to them."""

from functools import cache
from textwrap import dedent

from callwise_client.policy import Policy
from dialogue_apps.compiling import compile_flow
from dialogue_apps.engine.conversation import Conversation
from dialogue_apps.engine.inputs import Hypothesis, Keypad, Silence, Speech, Start
from dialogue_apps.examples.offline import OfflineBackends
from dialogue_apps.flow.loading import load_flow
from dialogue_apps.flow.problems import FlowError

MONDAY_NOON_UTC = 1_899_460_800  # 11 March 2030


def source(text):
    """Flows in tests are called `shop` and start at `a`, unless they say otherwise."""
    text = dedent(text).lstrip("\n")
    for field, value in (("name", "shop"), ("start", "a")):
        if f"\n{field}:" not in f"\n{text}":
            text += f"\n{field}: {value}"
    return without_holdout(text).encode()


def without_holdout(text):
    """A test that does not mention learning gets no holdout, so that every call draws."""
    return text if "learning:" in text else f"{text}\nlearning: {{holdout: 0}}"


def load(text):
    return load_flow(source(text), "flow.yaml")


def problems(text):
    try:
        return load(text).warnings
    except FlowError as error:
        return error.problems


@cache
def script(text):
    return compile_flow(load(text).flow)


class Talk:
    def __init__(self, text, context=None, seed="1", policy=None, at=MONDAY_NOON_UTC, backend=None):
        backends = OfflineBackends(script(text).flow.backends, others=backend)
        self.call = Conversation(script(text), policy or Policy(), seed, at, backends)
        self.send(Start(at, context or {}))

    def send(self, given):
        self.step = self.call.send(given)
        return self.step.said

    def say(self, text, confidence=None):
        return self.hear((text, confidence))

    def hear(self, *nbest):
        return self.send(Speech(self.state.at + 1, tuple(Hypothesis(*h) for h in nbest)))

    def press(self, digits):
        return self.send(Keypad(self.state.at + 1, digits))

    def stay_silent(self):
        return self.send(Silence(self.state.at + 1))

    @property
    def said(self):
        return self.step.said

    @property
    def state(self):
        return self.call.state

    def events(self, kind):
        return [event for _, events in self.call.log for event in events if event["type"] == kind]

    @property
    def rewards(self):
        return [(event["name"], event["value"]) for event in self.events("reward_given")]
