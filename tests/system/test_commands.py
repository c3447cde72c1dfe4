import csv
import io
import json
import socket
import subprocess

import pytest

from benchmarks.server import Installation
from tests.flows import source
from tests.system.test_servers import client


@pytest.fixture
def callwise(tmp_path):
    def run(*arguments, typed=""):
        installation = Installation(tmp_path / "data")
        command, environment = [*installation.command, *arguments], installation.environment()
        return subprocess.run(
            command, env=environment, cwd=tmp_path, input=typed, capture_output=True, text=True
        )

    return run


def test_validate_gives_file_and_line_and_stores_nothing(callwise, tmp_path):
    (tmp_path / "shop.yaml").write_bytes(source("modules:\n  a: {next: bey}\n  bye: {end: true}"))
    result = callwise("validate", "shop.yaml")
    assert (result.returncode, result.stdout.splitlines()[0]) == (
        1,
        "shop.yaml:2: error: modules.a.next: There is no module 'bey'. Did you mean 'bye'?",
    )
    assert json.loads(callwise("validate", "livebox", "--json").stdout) == {
        "valid": True,
        "problems": [],
    }
    assert callwise("publish", "shop.yaml").returncode == 1
    assert not (tmp_path / "data").exists()


def test_chat_reads_a_turn_from_each_line(callwise, tmp_path):
    flow = """
        variables: {n: number, who: text}
        modules:
          a: {ask: "How many, {{ who }}?", into: n, next: b}
          b: {say: "{{ n }}.", next: a}
    """
    (tmp_path / "shop.yaml").write_bytes(source(flow))
    result = callwise("chat", "shop.yaml", "--context", "who=friend", typed="twelve\r\n\n/7#\n")
    assert result.stdout.splitlines() == [
        "How many, friend?",
        "12. How many, friend?",
        "Sorry, I didn't hear anything. How many, friend?",
        "7. How many, friend?",
        "[Call ended: hangup.]",
    ]


def test_a_simulation_is_seeded_and_labelled(callwise):
    runs = [callwise("simulate", "livebox", "--calls", "200", "--seed", s, "--json") for s in "112"]
    first, same, other = (json.loads(run.stdout) for run in runs)
    assert first == same != other
    assert (first["simulated"], sum(first["endings"].values())) == (True, 200)
    assert "1 simulated call," in callwise("simulate", "livebox", "--calls", "1").stdout


def test_publishing_the_same_flow_again_makes_no_version(callwise):
    assert callwise("publish", "livebox").stdout == "Published livebox, version 1.\n"
    assert json.loads(callwise("publish", "livebox", "--json").stdout)["changed"] is False


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["validate", "livbox"], "Did you mean 'livebox'?"),
        (["validate", "."], "Is a directory"),
        (["export", "nope"], "There is no app 'nope'"),
        (["key", "create", "my bot"], "cannot name an app"),
        (["key", "revoke", "cw_live_0"], "no such key"),
        (["link", "--data", "/dev/null/data"], "Cannot use the data folder"),
        (["simulate", "livebox", "--calls", "0"], "whole number"),
    ],
)
def test_a_failure_names_its_cause(callwise, arguments, words):
    result = callwise(*arguments)
    assert result.returncode != 0 and words in result.stderr and "Traceback" not in result.stderr


def test_a_port_in_use_is_reported(callwise):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in callwise("serve", "--port", str(taken.getsockname()[1])).stderr


def test_a_callers_words_stay_text_in_a_spreadsheet(tmp_path):
    installation = Installation(tmp_path)
    installation.run("publish", "livebox")
    with installation.serving("serve", "--no-worker") as server:
        app = client(installation, server, "livebox")
        app.post("calls", id="1")
        app.post("calls/1/turns", turn=1, text='=cmd("x"),\ny')
        app.post("calls/1/end")
    rows = list(
        csv.DictReader(io.StringIO(installation.run("export", "livebox", "--format", "csv")))
    )
    assert [row["text"] for row in rows if row["type"] == "turn_taken"] == ['\'=cmd("x"),\ny']
    assert [row["value"] for row in rows if row["name"] == "hangup"] == ["-10.0"]
    held_out = json.loads(rows[0]["details"])["held_out"]
    (decision,) = (row for row in rows if row["point"] == "bypass")
    assert float(decision["probability"]) == (1 if held_out else 0.5)


def test_controls_are_given_and_listed_in_the_apps_time_zone(callwise):
    callwise("publish", "livebox")
    callwise("control", "livebox", "pause", "greet", "calm", "--reason", "Too slow")
    callwise("control", "livebox", "exclude", "2030-01-01", "2030-01-01T12:00")
    assert "Did you mean 'greet'?" in callwise("control", "livebox", "pin", "gret", "calm").stderr
    assert "Write the time" in callwise("control", "livebox", "exclude", "1/2/30", "now").stderr
    paused, excluded = json.loads(callwise("control", "livebox", "log", "--json").stdout)[
        "controls"
    ]
    assert (paused["order"]["reason"], excluded["order"]["start"]) == (
        "Too slow",
        "2030-01-01T00:00:00+01:00",
    )
    assert "0 calls" in callwise("evaluate", "livebox", "--always", "greet=calm").stdout
