"""Random inputs on random flows that pass the check: no call errors, sticks or loops."""

import json
from collections import Counter
from functools import cache
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from callwise_client.policy import Policy
from dialogue_apps.calls.records import Vault, open_vault
from dialogue_apps.compiling import compile_flow
from dialogue_apps.engine.conversation import Conversation
from dialogue_apps.engine.inputs import (
    BackendResult,
    End,
    Hypothesis,
    Keypad,
    Silence,
    Speech,
    Start,
)
from dialogue_apps.engine.script import Script
from dialogue_apps.flow.loading import load_flow
from dialogue_apps.flow.problems import FlowError
from tests.flows import MONDAY_NOON_UTC, load

TURN_LIMIT = 40
NOTICE = "We record calls."
SECRET = "730518"
INTENTS = {"billing": ["my bill", "an invoice"], "support": ["it is broken", "no internet"]}
VARIABLES = {
    "ok": "boolean",
    "plan": {"type": "choice", "choices": ["basic", "pro"]},
    "pin": {"type": "digits", "sensitive": True},
    **{kind: kind for kind in ["number", "ordinal", "date", "time", "time_range", "datetime"]},
    **{kind: kind for kind in ["duration", "text"]},
}
CONDITIONS = ["ok", "not ok", "number > 2", "plan == 'pro'", "date >= today", "text contains 'a'"]
SAID = [
    *[
        "yes",
        "no",
        "pro",
        "three",
        "the second",
        "tomorrow",
        "at 5 pm",
        "from 2 to 4",
        "ten minutes",
    ],
    *["Friday at noon for two", "no, Monday", "my bill", "it is broken", "agent", "repeat", "1"],
    *["goodbye", "um", "", "{{ pin }}", "year 9999", "1e999", "🙂", SECRET],
]


def random_behaviour(random, names):
    def to():
        return random.choice(names)

    def sometimes(chance, **fields):
        return fields if random.random() < chance else {}

    slot = random.choice(list(VARIABLES))
    listening = {
        "retries": random.randint(0, 2),
        "confirm": random.choice(["never", "unsure", "always"]),
        **sometimes(0.3, on_fail=to()),
        **sometimes(0.3, intents={random.choice([*INTENTS, "agent", "repeat"]): to()}),
        **sometimes(0.3, keys={"1": to()}),
        **sometimes(0.3, reprompts=["Again?"]),
    }
    form = {
        "form": dict.fromkeys(random.sample(list(VARIABLES), 2), "Well?"),
        "initiative": random.choice(["system", "user", "mixed"]),
        **sometimes(0.7, opening="Go on."),
    }
    action = random.choice(
        [
            {},
            {"say": NOTICE, "required": True},
            {"ask": "Well?", "into": slot, **listening},
            {"ask": "Well?", "into": "ok", "answers": {"yes": to()}, **listening},
            {"ask": "Well?", "intents": {"billing": to()}, "keys": {"2": to()}},
            form | listening,
            {"branch": [{"when": random.choice(CONDITIONS), "next": to()}]},
            {"run": [to() for _ in range(random.randint(1, 3))]},
            {"call": "crm", "save": {"number": "n"}, **sometimes(0.5, on_fail=to())},
            {"transfer": "desk"},
            {"end": True},
        ]
    )
    is_last = "end" in action or "transfer" in action
    return {
        **sometimes(0.4, say=f"{{{{ {slot} | spoken }}}}."),
        **sometimes(0.2, set={"number": "{{ number | plus: 1 }}", "text": f"is {{{{ {slot} }}}}"}),
        **sometimes(0.2, reward="sold"),
        **sometimes(0.1, outcome=random.choice(["resolved", "failed"])),
        **action,
        **sometimes(0 if is_last else 0.75, next=to()),
    }


def random_module(random, names):
    module = random_behaviour(random, names)
    if random.random() < 0.3:
        overrides = [{"say": "Hi."}, {"next": random.choice(names)}, {"next": None}, {"voice": "x"}]
        other = random.choice([*overrides, random_behaviour(random, names)])
        when = {"when": random.choice(CONDITIONS)} if random.random() < 0.5 else {}
        module |= {"alternatives": {"x": {}, "y": other | when}, "fresh": random.random() < 0.5}
    return module


def random_checked_flow(random):
    """Mutates a flow one module at a time, keeping the changes that pass the check."""
    names = [f"m{n}" for n in range(random.randint(2, 9))]
    document = {
        "name": "random",
        "start": "m0",
        "variables": VARIABLES,
        "intents": INTENTS,
        "rewards": {"sold": 1, "reject": -1, "second": -0.1},
        "limits": {"turns": TURN_LIMIT},
        "backends": {"crm": {"url": "http://localhost/{{ text }}"}},
        "modules": {name: {"end": True} for name in names},
    }
    checked = load_flow(json.dumps(document).encode(), "flow")
    for _ in range(30):
        change = {
            "modules": document["modules"] | {random.choice(names): random_module(random, names)}
        }
        if random.random() < 0.1:
            routes = [
                {"on_fail": random.choice(names)},
                {"intents": {"agent": random.choice(names)}},
            ]
            change = {"defaults": random.choice([*routes, {"keys": {"0": random.choice(names)}}])}
        try:
            changed = load_flow(json.dumps(document | change).encode(), "flow")
        except FlowError:
            continue
        if unreachable(changed) <= unreachable(checked):
            document, checked = document | change, changed
    return checked.flow


def unreachable(checked):
    return sum(warning.code == "unreachable" for warning in checked.warnings)


def random_input(random, at):
    kind = random.choices(["speech", "keys", "silence", "end"], [40, 6, 5, 1])[0]
    if kind == "speech":
        confidence = random.choice([None, None, random.random()])
        return Speech(
            at, tuple(Hypothesis(t, confidence) for t in random.sample(SAID, random.randint(1, 3)))
        )
    if kind == "keys":
        return Keypad(at, random.choice(["0", "1", "2", "#", "*", "0315", "1830#", SECRET]))
    return Silence(at) if kind == "silence" else End(at)


@cache
def intent_model():
    return compile_flow(load(f"intents: {INTENTS}\nmodules: {{a: {{end: true}}}}").flow).intents


def play(script, random):
    def backend(request, at):
        return BackendResult(at, *random.choice([({"n": 3},), ({"n": "x"},), (None, "Timed out.")]))

    call = Conversation(script, Policy(), str(random.random()), MONDAY_NOON_UTC, backend)
    step = call.send(Start(call.state.at))
    for _ in range(TURN_LIMIT):
        if call.state.ended:
            break
        assert step.expect and step.said, "The call is stuck: it is not over, and asks nothing."
        assert open_vault(Vault(call.state).seal()).state == call.state
        step = call.send(random_input(random, call.state.at + 3))
    return call


def test_no_call_errors_sticks_or_loops():
    seen = Counter()

    @settings(max_examples=200)
    @given(st.integers(0, 2**32))
    def check(seed):
        random = Random(seed)
        script = Script(random_checked_flow(random), intent_model())
        for _ in range(8):
            call = play(script, random)
            events = [event for _, events in call.log for event in events]
            kinds = Counter(event["type"] for event in events)
            assert (kinds["call_ended"], kinds["fault"]) == (1, 0)
            assert SECRET not in json.dumps([e for e in events if e["type"] != "reward_given"])
            seen.update(
                kinds
                + Counter(script.variants[e["module"]][0].does.kind for e in events if "via" in e)
            )

    check()
    # The flows must really exercise the engine.
    for kind in ("ask", "form", "branch", "run", "call", "transfer", "decision_made", "slot_heard"):
        assert seen[kind] > 50, kind
