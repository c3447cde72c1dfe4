import json
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count
from pathlib import Path

import httpx
import psutil
import pytest

from benchmarks.server import Installation
from tests.served import AppClient
from tests.services import free_port, redis_server, wait_for

ROOT = Path(__file__).parents[2]
BEST = ["calm", "technician_first", "question_calm", "identify_first"]


def client(installation, server, app, *options):
    key = installation.run("key", "create", app, *options)
    return AppClient(httpx.Client(base_url=server.url, timeout=30), app, None, key)


def play(app, call):
    app.post(f"calls/{call}/rewards", key="r", value=int(app.decide(call) == "b"))
    app.post(f"calls/{call}/end")


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_the_demo_learns_in_its_sandbox_and_ctrl_c_leaves_nothing(tmp_path):
    installation = Installation(tmp_path)
    with installation.serving("demo") as server:
        app = client(installation, server, "livebox", "--test")

        def has_moved():
            points = app.points()["points"]
            shares = [{row["id"]: row["share"] for row in p["alternatives"]} for p in points]
            return sum(share[best] > 0.6 for share, best in zip(shares, BEST, strict=True)) >= 3

        wait_for(has_moved, 180)
        assert client(installation, server, "livebox").points()["calls"] == 0
        children = psutil.Process(server.process.pid).children(recursive=True)
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(30) == 0
        assert children and not any(map(is_running, children))
    with installation.serving("demo") as server:  # Calls that were cut off must not block it.
        app = client(installation, server, "livebox", "--test")
        before = len(
            {
                json.loads(row)["call"]
                for row in installation.run("export", "livebox", "--test").splitlines()
            }
        )
        wait_for(lambda: app.points()["calls"] > before)


def test_the_worker_is_restarted_and_never_outlives_its_server(tmp_path):
    installation = Installation(tmp_path)
    with installation.serving() as server:
        app, web = client(installation, server, "bot"), psutil.Process(server.process.pid)
        (first,) = wait_for(web.children)
        first.kill()
        play(app, 1)
        wait_for(lambda: app.points()["calls"] == 1)
        (second,) = web.children()
        web.kill()
        wait_for(lambda: not is_running(second))


def test_two_web_processes_and_two_workers_count_everything_once(installation):
    with (
        ThreadPoolExecutor(16) as pool,
        installation.serving() as first,
        installation.serving() as second,
    ):
        apps = [client(installation, server, "bot") for server in (first, second)]
        for calls in (range(100), range(100, 200)):
            list(pool.map(play, apps * 100, [call for call in calls for _ in apps]))
            wait_for(lambda calls=calls: apps[0].points()["calls"] == calls.stop)
        learned = apps[1].alternatives()
    assert (learned["a"]["observed"], learned["b"]["observed"]) == (0, 1)
    assert learned["b"]["calls"] > 120 and learned["b"]["share"] > 0.8
    kinds = [json.loads(row)["type"] for row in installation.run("export", "bot").splitlines()]
    assert [kinds.count(kind) for kind in ("decision_made", "reward_given", "call_ended")] == [
        200
    ] * 3


def test_an_acknowledged_turn_survives_a_kill(installation):
    installation.run("publish", "livebox")
    with installation.serving("serve", "--no-worker") as server:
        app = client(installation, server, "livebox")
        app.post("calls", id="1")
        answer = app.post("calls/1/turns", turn=1, silence=True)
        server.process.kill()
    with installation.serving("serve", "--no-worker") as server:
        app = client(installation, server, "livebox")
        assert app.post("calls/1/turns", turn=1, silence=True) == answer
        assert app.post("calls/1/turns", turn=2, text="operator")["transfer"] == "support"


def test_calls_go_on_without_redis_and_learning_catches_up(installation):
    if not shutil.which("redis-server"):
        pytest.skip("Redis is not installed")
    port, calls = free_port(), count()
    variables = {**installation.variables, "REDIS_URL": f"redis://127.0.0.1:{port}"}
    installation = replace(installation, variables=variables)
    with installation.serving() as server:
        app = client(installation, server, "bot")
        for total in (20, 40):  # The second Redis starts empty.
            for _ in range(20):
                play(app, next(calls))
            with redis_server(port):
                wait_for(lambda total=total: app.points()["calls"] == total, 120)
    assert not (installation.folder / "broker.sqlite3").exists()


def test_another_secret_is_refused(installation):
    installation.run("key", "create", "bot")
    environment = installation.environment() | {"CALLWISE_SECRET_KEY": "another"}
    command = [*installation.command, "link"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 1 and "created with another secret" in result.stderr


def test_a_wheel_runs_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), tmp_path / "site", "zip")
    # Without `site`, the link to the checkout is not followed, but the dependencies are found.
    libraries = [path for path in sys.path if path.endswith("site-packages")]
    variables = {"PYTHONPATH": ":".join([str(tmp_path / "site"), *libraries])}
    installation = Installation(tmp_path, variables, (sys.executable, "-S", "-P", "-m", "callwise"))
    installation.run("publish", "livebox")
    with installation.serving("serve", "--no-worker") as server:
        http = httpx.Client(base_url=server.url, follow_redirects=True)
        assert "Livebox installation" in http.get(installation.run("link")).text
        for path in ("static/monitoring/chat.js", "static/plotly/plotly.min.js", "healthz"):
            assert http.get(path).status_code == 200
        assert "Talk to Livebox" in http.get("apps/livebox/voice/").text
        assert http.get("static/voice/call.js").status_code == 200
        assert client(installation, server, "livebox").post("calls")["say"].startswith("Welcome")


def test_workers_ring_a_sandbox_and_the_scheduler_learns_there_alone(installation):
    installation.run("publish", "agenda")
    with installation.serving() as server:
        for _ in range(2):
            report = json.loads(
                installation.run("ring", "agenda", "--calls=60", "--seed=7", "--json")
            )
            assert report == {"simulated": True, "calls": 60, "seed": 7}
        sandbox, live = (client(installation, server, "agenda", *side) for side in (["--test"], []))

        def generations(app):
            rows = app.points()["points"][1]["alternatives"]
            return {row["revision"].partition(".")[2] for row in rows if row["id"] == "learned"}

        wait_for(lambda: "1" in generations(sandbox), 120)
        assert sandbox.points()["calls"] == 60
        assert (live.points()["calls"], generations(live)) == (0, {"0"})
