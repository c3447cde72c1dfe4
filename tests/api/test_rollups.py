from collections import Counter
from datetime import UTC, datetime

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dialogue_apps.calls import history
from dialogue_apps.calls.models import Call, Entry
from monitoring.models import Rollup
from monitoring.rollups import folding
from monitoring.scope import Scope

LOOPS = """
name: NAME
learning: {holdout: 0.3}
rewards: {resolved: 10, hangup: -10, reject: -1, second: -0.01}
variables: {plan: {type: choice, choices: [basic, pro]}, again: boolean, sure: boolean}
defaults: {retries: 1}
modules:
  a: {run: [ask, ask], next: more, context: [plan], alternatives: {twice: {}, once: {run: [ask]}}}
  ask: {ask: "Sure?", into: sure, answers: {no: ask}}
  more: {ask: "More?", into: again, answers: {yes: a, no: END}, keys: {0: desk}}
  END: {outcome: resolved, end: true}
  desk: {transfer: desk}
"""
CALLS = st.integers(0, 4)
STEPS = st.one_of(
    st.tuples(st.just("start"), CALLS, st.sampled_from([None, "basic", "pro"])),
    *[st.tuples(st.just("turn"), CALLS, st.sampled_from(["yes", "yes", "no", "what", "", "0"]))]
    * 4,
    st.tuples(st.just("end"), CALLS, st.floats(0, 5)),
    st.tuples(st.just("reward"), CALLS, st.floats(-5, 5)),
    st.tuples(st.sampled_from(["count", "count twice at once", "publish"]), CALLS, st.none()),
)


def scope_of(app, **query):
    return Scope.of(app.environment, {"period": "all", **query})


def stored(app):
    rows = Rollup.objects.filter(environment_id=app.environment_id)
    return {
        (*cell, name): value
        for *cell, counts in rows.values_list(*folding.Cell._fields, "counts")
        for name, value in orjson.loads(counts).items()
        if abs(value) > 1e-6
    }


def count_twice_at_once(app):
    """A second worker does the whole job while the first is between reading and writing."""
    read = history.read_calls

    def overtaken(ids):
        history.read_calls = read
        app.count()
        return read(ids)

    history.read_calls = overtaken
    try:
        app.count()
    finally:
        history.read_calls = read


def test_counts_add_up_under_every_filter_and_equal_a_recount(server):
    apps = iter(range(1_000))

    @settings(max_examples=10)
    @given(st.lists(STEPS, min_size=15, max_size=40))
    def check(steps):
        flow, turns = LOOPS.replace("NAME", f"app{next(apps)}"), Counter()
        app = server.hosted(flow.replace("END", "bye"))
        for number, (step, call, value) in enumerate(steps):
            if step in ("start", "turn") and call not in turns:
                app.post("calls", id=call, context={"plan": value if step == "start" else "pro"})
                turns[call] = 0
            if step == "turn":
                said = {"digits": value} if value == "0" else {"text": value}
                body = {"turn": turns[call] + 1, **said}
                turns[call] += app.send(f"calls/{call}/turns", json=body).is_success
            elif step == "end":
                app.send(f"calls/{call}/end", json={"kpis": {"score": value}})
            elif step == "reward":
                app.send(f"calls/{call}/rewards", json={"key": number, "value": value})
            elif step == "publish":
                server.hosted(flow.replace("END", f"bye{number}"))
            elif step.startswith("count"):
                app.count() if step == "count" else count_twice_at_once(app)
        app.count()
        check_balance(app)
        check_against_log(app)
        as_it_went = stored(app)
        folding.recount(app.environment_id)
        app.count()
        assert as_it_went == pytest.approx(stored(app), abs=1e-6)

    check()


def check_balance(app):
    versions = ["", *map(str, app.environment.app.versions.values_list("number", flat=True))]
    for version in versions:
        for context in ["", *scope_of(app).segments]:
            scope = scope_of(app, version=version, context=context, channel="api")
            flow, calls = scope.totals("flow"), scope.totals("calls")
            edges = flow.under("edge")
            for (module,), entered in flow.under("entered").items():
                arrived = sum(n for (_, to), n in edges.items() if to == module)
                left = sum(n for (source, _), n in edges.items() if source == module)
                ended = sum(flow.under("ended", module).values())
                assert entered == flow.get("start", module) + arrived
                assert entered == left + ended + flow.get("waiting", module)
            assert sum(flow.under("start").values()) == calls.get("calls")
            paths = scope.totals("paths")
            finished = [*paths.under("exit").values(), *paths.under("more").values()]
            assert sum(finished) == sum(flow.under("ended").values()) == calls.get("ended")


def check_against_log(app):
    scope, rows = scope_of(app), Call.objects.filter(environment_id=app.environment_id)
    calls, ended = scope.totals("calls"), rows.exclude(ended_at=None)
    assert (calls.get("calls"), calls.get("ended")) == (rows.count(), ended.count())
    assert calls.get("kpi", "resolved", "sum") == ended.filter(outcome="resolved").count()
    assert calls.get("kpi", "hangup", "sum") == ended.filter(ending="hangup").count()
    logs = history.read_calls(list(ended.values_list("id", flat=True)))
    events = [event for log in logs for _, events in log.entries for event in events]
    rewards = sum(event["value"] for event in events if event["type"] == "reward_given")
    assert calls.get("kpi", "reward", "sum") == pytest.approx(rewards, abs=1e-6)
    entered = Counter((event["module"],) for event in app.events("module_entered"))
    assert scope.totals("flow").under("entered") == entered


def calls_at(app, *moments):
    for moment in moments:
        app.decide(moment[:-6].replace(" ", "T"))
        at = datetime.fromisoformat(moment).timestamp()
        call = Call.objects.latest("id")
        Call.objects.filter(id=call.id).update(started_at=at)
        Entry.objects.filter(call=call).update(at=at)
    app.count()


def days(app, **query):
    query = {"from": "2026-10-24", "to": "2026-10-27"} | query
    return {row["day"]: row["calls"] for row in app.tables("overview", **query)["days"]}


def test_days_follow_the_apps_time_zone_across_a_clock_change(server):
    app = server.external("time_zone: Europe/Paris")
    # In Paris, 25 October 2026 lasts 25 hours: from 22:00 UTC the day before until 23:00 UTC.
    calls_at(
        app,
        *(f"2026-10-{moment}+00:00" for moment in ("24 21:59", "24 22:00", "25 22:59", "25 23:00")),
    )
    assert days(app) == {"2026-10-24": 1, "2026-10-25": 2, "2026-10-26": 1}
    start, end = scope_of(app, **{"from": "2026-10-25", "to": "2026-10-25"}).span
    assert (datetime.fromtimestamp(start, UTC).hour, end - start) == (22, 25 * 3_600)
    server.external("time_zone: UTC")
    assert folding.environments_to_count() == [app.environment_id]
    app.count()
    assert days(app) == {"2026-10-24": 2, "2026-10-25": 2}
    assert folding.environments_to_count() == []


def test_an_excluded_period_leaves_the_reports_and_can_come_back(server, monkeypatch):
    monkeypatch.setattr(folding, "CALLS_AT_ONCE", 2)
    app = server.external()
    calls_at(app, *(f"2026-10-25 0{hour}:00+00:00" for hour in range(5)))
    period = {"start": "2026-10-25T01:00Z", "end": "2026-10-25T03:00Z"}
    for action, left in (("exclude", 3), ("include", 5)):
        app.post("controls", action=action, **period)
        app.count()
        assert days(app) == {"2026-10-25": left}


def test_a_context_with_endless_values_gets_only_a_few_roll_ups(server):
    app = server.external()
    for call in range(20):
        app.decide(call, context={"customer": f"c{call}", "vip": call % 2 == 0, "age": call})
    app.count()
    assert Counter(name.split()[0] for name in scope_of(app).segments) == {"customer": 12, "vip": 2}
    assert scope_of(app, context="vip = true").totals("calls").get("calls") == 10


def test_sandbox_calls_change_no_live_report(server):
    live = server.external()
    server.app("bot", sandbox=True).decide("test")
    server.app("bot", sandbox=True).count()
    live.count()
    assert live.tables("overview")["days"] == []
    assert len(server.app("bot", sandbox=True).tables("overview")["days"]) == 1


def test_a_callers_number_in_a_context_is_no_filter(server):
    app = server.external()
    app.decide("c", context={"ani": "+33 6 12 34 56 78", "mail": "a@example.com", "plan": "pro "})
    app.count()
    assert scope_of(app).segments == ["plan = pro"]


def test_a_call_has_one_ending(server):
    app = server.hosted("""
        variables: {more: boolean}
        modules: {a: {outcome: failed, ask: "Anything else?", into: more, next: a}}
    """)
    app.post("calls", id="c")
    app.post("calls/c/end")
    app.count()
    (day,) = app.tables("overview")["days"]
    failed = next(row for row in app.tables("overview")["kpis"] if row["kpi"] == "Failed")
    assert (day["hangup"], failed["value"]) == (1, 0)


def test_a_point_is_broken_down_by_the_context_of_its_own_decision(server):
    app = server.external()
    for point, topic in (("first", "menu"), ("second", "billing")):
        app.decide("c", point=point, context={"topic": topic})
    app.post("calls/c/end")
    app.count()
    rows = app.tables("points", point="second")["contexts"]
    assert [row["context"] for row in rows] == ["topic = billing"]


def test_an_absurd_reward_that_is_taken_back_leaves_no_trace(server):
    app = server.external()
    for call in range(10):
        app.decide(call)
        app.post(f"calls/{call}/rewards", key="r", value=call % 2)
        app.post(f"calls/{call}/end", kpis={"tiny": call % 2 * 2e-5})
        app.count()
    before = app.tables("overview")["kpis"]
    assert before[-1]["value_low"] < before[-1]["value_high"]
    for value in (1e10, -1e10):
        app.post("calls/0/rewards", key=str(value), value=value)
        app.count()
    assert app.tables("overview")["kpis"][1] == pytest.approx(before[1])


def test_endless_kpi_names_do_not_crowd_out_the_first(server, monkeypatch):
    monkeypatch.setattr("monitoring.rollups.topics.MOST_REPORTED", 3)
    app = server.external()
    for call in range(5):
        app.decide(call)
        app.post(f"calls/{call}/end", kpis={"cost": 1, f"basket_{call}": 1})
    app.count()
    counted = {row["kpi"]: row["calls"] for row in app.tables("overview")["kpis"][-3:]}
    assert counted == {"basket_0": 1, "basket_1": 1, "cost": 5}
