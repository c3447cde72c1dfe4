from collections import defaultdict

from django.db import OperationalError
from prometheus_client.parser import text_string_to_metric_families

from monitoring.health import metrics
from tests.health import Watch
from tests.streams import streaming

FLOW = """
turn_taking: {strategy: timer, pause: 30, ceiling: 30}
variables: {sure: boolean}
modules:
  a: {ask: "Shall we?", into: sure, next: b}
  b: {say: Goodbye., outcome: resolved, end: true}
"""


def scrape(server):
    """By name and then the labels' values, in the order of the labels' names."""
    response = server.http.get("/metrics", headers={"Authorization": "Bearer token"})
    found = defaultdict(float)
    for family in text_string_to_metric_families(response.text):
        for name, labels, value, *_ in family.samples:
            found[name.removeprefix("callwise_"), *map(labels.get, sorted(labels))] = value
    return found


def test_metrics_need_their_own_token(server, settings):
    def status(token):
        return server.http.get(
            "/metrics", headers={"Authorization": b"Bearer " + token}
        ).status_code

    settings.METRICS_TOKEN = ""
    assert status(b"") == 404
    settings.METRICS_TOKEN = "token"
    tokens = (b"", "é".encode(), server.external().key.encode(), b"token")
    assert list(map(status, tokens)) == [401, 401, 401, 200]


def test_metrics_count_traffic_and_read_the_database(server, settings, monkeypatch):
    settings.METRICS_TOKEN = "token"
    app, before = server.hosted(FLOW), scrape(server)
    with streaming(app) as call:
        call.send("played", turn=call.turn)
        call.partial("well")
        assert scrape(server)["open_streams",] == before["open_streams",] + 1
        call.say("yes please")
    app.learn()
    app.post("calls")
    server.http.post("/api/v1/apps/made-up/calls")
    app.count()
    Watch().after(200, worker=False)
    after = scrape(server)
    for key, more in {
        ("request_seconds_count", "start_call", "200"): 1,
        ("request_seconds_count", "start_call", "401"): 1,
        ("micro_turns_total",): 3,
        ("calls", "shop", "live", "resolved"): 1,
        ("calls", "shop", "live", "in_progress"): 1,
        ("unsettled_calls", "shop", "live"): 1,
        ("active_alerts", "shop", "live", "worker_stopped"): 1,
    }.items():
        assert after[key] - before[key] == more, key
    assert after["worker_heartbeat_age_seconds",] == float("inf")
    assert "made-up" not in repr(after)

    def fail(_):
        raise OperationalError

    monkeypatch.setattr(metrics, "last_beat", fail)
    without = scrape(server)
    assert (after["database_up",], without["database_up",]) == (1, 0)
    assert without["micro_turns_total",] == after["micro_turns_total",]
