import pytest

from accounts.sign_in import create_link_token
from dialogue_apps.calls.controls import pause_for_safety
from dialogue_apps.calls.models import Call, Uptime
from dialogue_apps.calls.settling import settle
from monitoring.health.heartbeat import WORKER, Pulse, beat, last_beat, stopped_worker
from monitoring.health.models import Incident
from monitoring.health.watch import check_if_due
from tests.health import Watch, kinds


def play(app, calls, **options):
    for call in calls:
        app.decide(call, **options)
        app.post(f"calls/{call}/end")


def test_a_stopped_worker_is_one_alert_with_a_history(server):
    app, watch = server.external(), Watch()
    play(app, "a")
    watch.after(30)
    watch.after(100, worker=False)
    assert kinds(app) == []
    for _ in range(3):
        watch.after(700, worker=False)
    assert kinds(app) == kinds(server.app("other", sandbox=True)) == ["worker_stopped"]
    first = app.tables("health")["checks"][0]
    assert (first["state"], bool(first["since"])) == ("Needs attention", True)
    server.http.get(f"/sign-in/{create_link_token()}")
    assert "has done nothing for 37 minutes" in server.http.get("/apps/bot/").text
    assert "1 thing needs attention" in server.http.get("/apps/bot/health/").text
    app.learn()
    for seconds, state in ((30, "Clearing"), (600, "Over")):
        watch.after(seconds)
        assert (kinds(app), [row["state"] for row in app.tables("health")["history"]]) == (
            [],
            [state],
        )


def test_a_worker_has_time_to_start_after_everything_was_down(db):
    Pulse()()
    assert last_beat(WORKER)
    beat(WORKER, 1_000)
    Uptime.objects.create(started_at=9_000, seen_at=9_200)
    assert (stopped_worker(9_100), stopped_worker(9_200).kind) == (None, "worker_stopped")


def test_only_one_process_gets_each_round(db):
    assert [check_if_due(now) for now in (5_000, 5_000, 5_029, 5_030, 100)] == [1, 0, 0, 1, 1]


@pytest.mark.parametrize(
    ("has_settled", "words"), [(True, "nothing has been learned"), (False, "not been taken in")]
)
def test_calls_that_wait_too_long_make_the_policy_stale_unless_frozen(server, has_settled, words):
    app, watch = server.external(), Watch()
    play(app, "a")
    if has_settled:
        settle(app.environment_id, 0, watch.now + 100)
    watch.after(400)
    assert kinds(app) == []
    watch.after(600)
    (alert,) = app.points()["alerts"]
    assert (alert["kind"], words in alert["message"]) == ("stale_policy", True)
    app.post("controls", action="freeze")
    watch.after(30)
    assert kinds(app) == []


@pytest.mark.parametrize("settings", ["", "learning: {wait: 9000}", "rewards: {no_callback: 1}"])
def test_being_idle_or_waiting_by_design_is_not_stale(server, settings):
    app, watch = server.external(settings), Watch()
    play(app, "a")
    app.learn()
    watch.after(4_000)
    watch.after(4_000)
    assert not Incident.objects.exists()


def test_a_call_that_is_kept_open_and_holds_up_the_others_is_named(server):
    app, watch = server.external(), Watch()
    app.decide("endless")
    play(app, range(20))
    for seconds in (3_700, 600):
        Call.objects.filter(name="endless").update(last_at=watch.now + seconds)
        watch.after(seconds)
    assert "The call 'endless' has been open for 72 minutes" in app.points()["alerts"][0]["message"]


def test_names_stay_text_on_the_page(server):
    app, watch, point = server.external(), Watch(), "=<script>"
    play(app, "a", point=point)
    pause_for_safety(app.environment_id, point, "b", "It did harm.")
    watch.after(30)
    server.http.get(f"/sign-in/{create_link_token()}")
    html = server.http.get("/apps/bot/health/?part=sheet").json()["html"]
    assert (html.count("=&lt;script&gt;"), "<script>" in html) == (2, False)
    assert "'=<script>" in server.http.get("/apps/bot/health/?csv=history").text
