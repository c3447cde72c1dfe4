"""The examples in the README and the docs are run as written."""

import json
import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from websockets.sync.client import connect

from benchmarks.server import Installation
from tests.flows import Talk, load

ROOT = Path(__file__).parents[2]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def test_the_readmes_requests_work(tmp_path):
    (tmp_path / "delivery.yaml").write_text(blocks("README.md", "yaml")[0])
    installation = Installation(tmp_path, {"PATH": f"{Path(sys.executable).parent}:{os.defpath}"})
    with installation.serving("serve", "--no-worker") as server:
        script = "".join(block for block in blocks("README.md", "sh") if "send " in block)
        command = ["bash", "-ec", script.replace("http://127.0.0.1:8000", server.url)]
        output = subprocess.check_output(command, cwd=tmp_path, env=installation.environment())
    _, booked, decided, _, ended = map(json.loads, output.splitlines()[1:])
    assert booked["say"].startswith("We will come on Tuesday")
    even, held_out = [("brief", 0.5), ("warm", 0.5)], ("brief", 1)
    assert (decided["alternative"], decided["probability"]) in (*even, held_out)
    assert ended["outcome"] == "resolved"


def test_the_bistro_takes_a_booking():
    talk = Talk(blocks("docs/flows.md", "yaml")[0])
    talk.say("I want to reserve a table")
    replies = [talk.say(text) for text in ("Friday", "7 pm", "four", "yes")]
    assert replies[-1] == "Your reference is B12. See you on Friday, March 15."


@pytest.mark.parametrize("page", ["README.md", *(f"docs/{p.name}" for p in ROOT.glob("docs/*.md"))])
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https:|#)([^)#]+)", (ROOT / page).read_text()):
        assert ((ROOT / page).parent / target).exists(), target


def test_the_pizzeria_becomes_incremental_without_django(tmp_path):
    (tmp_path / "pizzeria.py").write_text(blocks("docs/own-service.md", "python")[0])
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, "-m", "uvicorn", "pizzeria:app", "--fd", str(listener.fileno())]
        environment = Installation(tmp_path).environment()
        server = subprocess.Popen(
            command, cwd=tmp_path, env=environment, pass_fds=[listener.fileno()]
        )
        try:
            with connect(
                f"ws://127.0.0.1:{listener.getsockname()[1]}/call", open_timeout=60
            ) as line:

                def say(turn, *partials):
                    line.send(json.dumps({"type": "played", "turn": turn}))
                    for text in partials:
                        line.send(json.dumps({"type": "partial", "turn": turn, "text": text}))
                    return next(m for m in map(json.loads, line) if m["type"] == "speak")

                line.send(json.dumps({"type": "start"}))
                assert json.loads(line.recv())["say"] == "Which pizza?"
                refusal = say(1, "a diavola", "a diavola with extra")
                assert (refusal["reason"], refusal["say"][:17]) == (
                    "objection",
                    "Sorry, no diavola",
                )
                assert say(2, "marinara")["ended"]
        finally:
            server.terminate()
            server.wait()


def test_the_schedulers_example_settings_are_accepted():
    flow = load(blocks("docs/scheduler.md", "yaml")[0] + "modules: {a: {end: true}}").flow
    assert [(t.strategy, t.ceiling) for t in flow.turn_taking.options.values()] == [
        (strategy, 2.5) for strategy in ("timer", "handcrafted", "learned")
    ]
