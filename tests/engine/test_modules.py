import copy
from collections import Counter

import pytest

from callwise_client.policy import Policy
from dialogue_apps.engine.inputs import BackendResult, End, Hypothesis, Speech
from dialogue_apps.engine.outputs import Refused
from dialogue_apps.engine.step import step
from tests.flows import Talk


def test_runs_nest_and_return():
    talk = Talk("""
        variables: {n: {type: number, default: 0}}
        modules:
          a: {run: [b, c, b], next: z}
          b: {set: {n: "{{ n | plus: 1 }}"}, say: "b{{ n }}"}
          c: {say: c, run: [b], next: d}
          d: {say: d}
          z: {say: z, end: true}
    """)
    assert talk.said == "b1 c b2 d b3 z"


def test_a_branch_reads_context_and_the_clock():
    flow = """
        variables: {vip: boolean}
        modules:
          a:
            branch: [{when: vip, next: b}, {when: "weekday == 'monday' and hour < 13", next: c}]
            next: d
          b: {say: b, end: true}
          c: {say: c, end: true}
          d: {say: d, end: true}
    """
    later = Talk(flow).state.at + 3_600
    assert [Talk(flow, {"vip": "true"}).said, Talk(flow).said, Talk(flow, at=later).said] == list(
        "bcd"
    )
    assert Talk(flow, {"vipp": True}).step.warnings[0].endswith("Did you mean 'vip'?")
    with pytest.raises(Refused, match=r"context\.vip: It must be true or false"):
        Talk(flow, {"vip": "sometimes"})


REWARDED = """
    rewards: {resolved: 10, hangup: -10, second: -0.5, turn: -1}
    variables: {ok: boolean}
    modules:
      a: {ask: Ready?, into: ok, answers: {yes: b, no: c}}
      b: {outcome: resolved, ask: More?, into: ok, next: a}
      c: {outcome: resolved, reward: resolved, end: true}
"""


def test_hanging_up_after_resolved_is_not_a_hang_up():
    talk = Talk(REWARDED)
    talk.say("yes")
    talk.send(End(talk.state.at + 4))
    assert talk.state.ended == "completed"
    assert talk.rewards == [("second", -0.5), ("turn", -1), ("second", -2), ("resolved", 10)]


def test_an_outcomes_reward_is_given_once():
    talk = Talk(REWARDED)
    talk.say("no")
    assert talk.rewards.count(("resolved", 10)) == 1


def test_a_step_leaves_its_state_alone_and_repeats_exactly():
    talk = Talk(REWARDED)
    before, turn = copy.deepcopy(talk.state), Speech(talk.state.at + 1, (Hypothesis("yes"),))
    first, second = (step(talk.call.program, talk.state, turn, Policy()) for _ in range(2))
    assert (talk.state, first) == (before, second)
    assert first.state != before


def test_a_template_that_fails_takes_the_failure_path_once():
    flow = """
        variables: {n: number}
        defaults: {on_fail: b}
        modules:
          a: {say: "{{ 6 | divided_by: n }}", end: true}
          b: {say: Oops., next: a}
    """
    assert Talk(flow, {"n": 2}).said == "3"
    talk = Talk(flow, {"n": 0})
    assert talk.said.startswith("Oops. Sorry, I can't help")
    assert (len(talk.events("fault")), talk.state.outcome) == (2, "failed")


def points(module="", top=""):
    return f"""
        variables: {{ok: boolean, vip: boolean, frail: boolean}}
        rewards: {{resolved: 1}}
        exclude: frail
        modules:
          a:
            say: one
            next: b
            context: [vip]
            alternatives:
              one: {{}}
              two: {{say: two, voice: deep, audio: two.wav}}
              three: {{say: three, when: vip}}
            {module}
          b: {{ask: "?", into: {top or "ok"}, next: a}}
    """


def test_an_alternative_overrides_its_modules_fields():
    prompts = {Talk(points(), seed=str(n)).step.prompts[0] for n in range(20)}
    assert {(p.text, p.voice, p.audio) for p in prompts} == {
        ("one", None, None),
        ("two", "deep", "two.wav"),
    }


def test_traffic_follows_the_logged_probabilities():
    (decision,) = Talk(points(), {"vip": True}).events("decision_made")
    assert (decision["alternatives"], decision["context"]) == (
        ["one", "two", "three"],
        '{"vip":true}',
    )
    arms = [
        f"{a}@{r}" for a, r in zip(decision["alternatives"], decision["revisions"], strict=True)
    ]
    rows = {
        "": [dict.fromkeys(arms, 1)],
        '{"vip":true}': [dict(zip(arms, [0, 0.25, 0.75], strict=True))],
    }
    policy = Policy({"format": 1, "points": {"a": {"floor": 0.3, "rows": rows}}})
    talks = [Talk(points(), {"vip": True}, str(n), policy) for n in range(2_000)]
    expected = [0.1, 0.275, 0.625]
    assert talks[0].events("decision_made")[0]["probabilities"] == pytest.approx(expected)
    counts = Counter(talk.said.split()[0] for talk in talks)
    assert [counts[name] / 2_000 for name in decision["alternatives"]] == pytest.approx(
        expected, abs=0.03
    )


@pytest.mark.parametrize(("module", "decisions", "wordings"), [("", 1, 1), ("fresh: true", 11, 2)])
def test_a_call_keeps_its_alternative_unless_the_point_is_fresh(module, decisions, wordings):
    talk = Talk(points(module))
    assert len({talk.say("yes") for _ in range(10)}) == wordings
    assert len(talk.events("decision_made")) == decisions


def test_a_call_loses_an_alternative_that_is_no_longer_eligible():
    talks = (Talk(points(top="vip"), {"vip": True}, str(n)) for n in range(50))
    talk = next(talk for talk in talks if talk.said == "three ?")
    assert talk.say("no") in ("one ?", "two ?")


def test_an_excluded_call_gets_the_defaults_from_then_on():
    assert {Talk(points(), {"frail": True}, str(n)).said for n in range(20)} == {"one ?"}
    assert {Talk(points(top="frail"), seed=str(n)).say("yes") for n in range(20)} == {"one ?"}


def test_a_required_prompt_cannot_be_interrupted():
    talk = Talk("modules: {a: {say: We record., required: true, next: b}, b: {say: Hi, end: true}}")
    assert [prompt.interruptible for prompt in talk.step.prompts] == [False, True]


LOOKUP = """
    variables: {order: text, n: {type: number, default: 2}, day: date}
    backends:
      crm:
        url: "http://localhost/orders/{{ order }}?full=1"
        sample: {items: [{due: "2030-04-01"}]}
    modules:
      a:
        call: crm
        send: {n: "{{ n }}", label: "n{{ n }}", fixed: 3, zip: 02134}
        save: {day: items.0.due}
        next: b
        on_fail: c
      b: {say: "{{ day }}", end: true}
      c: {say: failed, end: true}
"""


@pytest.mark.parametrize(
    ("order", "path"), [("A1", "A1"), ("a/b?c=d#e", "a%2Fb%3Fc%3Dd%23e"), ("..", "%2E%2E")]
)
def test_a_callers_words_stay_one_piece_of_the_address(order, path):
    requests = []
    Talk(LOOKUP, {"order": order}, backend=lambda r, at: requests.append(r) or BackendResult(at))
    assert requests[0].url == f"http://localhost/orders/{path}?full=1"
    assert requests[0].fields == {"n": 2, "label": "n2", "fixed": 3, "zip": "02134"}


@pytest.mark.parametrize("data", [None, {}, {"items": []}, {"items": [{"due": "soon"}]}, "text"])
def test_an_answer_of_the_wrong_shape_takes_the_failure_path(data):
    assert Talk(LOOKUP).said == "2030-04-01"
    assert Talk(LOOKUP, backend=lambda _, at: BackendResult(at, data)).said == "failed"
