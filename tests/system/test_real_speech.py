"""Flite speaks, PocketSphinx listens, and the Scheduler of a real server ends the turns."""

import json
import shutil
import sqlite3
import subprocess
import time
import wave
from contextlib import closing
from datetime import date

import pytest
from websockets.sync.client import connect

from dialogue_apps.scheduler.overlap import GRACE

pocketsphinx = pytest.importorskip("pocketsphinx", reason="PocketSphinx is not installed")
pytestmark = pytest.mark.skipif(not shutil.which("flite"), reason="Flite is not installed")

RATE = 16_000
QUIET_AFTER = 0.4
"""Seconds without a voice before the client reports silence."""
GRAMMAR = """
#JSGF V1.0;
grammar agenda;
public <turn> = <request> | yes | no;
<request> = (add | move | delete) [a | the] <event> [on <day> from <hour> to <hour>];
<event> = dentist appointment | doctor appointment | team meeting | yoga class | birthday party;
<day> = monday | tuesday | wednesday | thursday | friday | saturday | sunday;
<hour> = one | two | three | four | five | six | seven | eight | nine | ten | eleven | twelve;
"""


def synthesise(text, folder):
    path = folder / "speech.wav"
    subprocess.run(["flite", "-voice", "rms", "-t", text, "-o", path], check=True)
    with wave.open(str(path)) as recording:
        assert recording.getframerate() == RATE
        return recording.readframes(recording.getnframes()) + bytes(
            round(1.5 * RATE)
        )  # Then quiet.


class Caller:
    def __init__(self, socket, decoder):
        self.socket, self.decoder, self.received = socket, decoder, []

    def send(self, kind, **fields):
        self.socket.send(json.dumps({"type": kind, **fields}))

    def next_reply(self):
        while True:
            self.received.append(message := json.loads(self.socket.recv(timeout=30)))
            assert message["type"] != "error", message
            if message["type"] == "speak":
                self.turn = message["turn"]
                return message

    def say(self, audio):
        """As a telephone line would: a frame at a time, and with no `end_of_turn`."""
        self.send("played", turn=self.turn)
        detector, text, voiced_at = pocketsphinx.Vad(), "", None
        size, began = detector.frame_bytes, time.monotonic()
        self.decoder.start_utt()
        for offset in range(0, len(audio) - size, size):
            frame, at = audio[offset : offset + size], offset / 2 / RATE
            time.sleep(max(began + at - time.monotonic(), 0))
            if detector.is_speech(frame):
                voiced_at = at
                self.send("sound")
            self.decoder.process_raw(frame)
            if (heard := self.decoder.hyp()) and heard.hypstr != text:
                self.send("partial", turn=self.turn, text=(text := heard.hypstr))
            if voiced_at is not None and at - voiced_at >= QUIET_AFTER:
                self.send("silence", seconds=at - voiced_at)
                voiced_at = None
        self.decoder.end_utt()
        return self.next_reply()


def test_a_spoken_request_ends_up_in_the_agenda(agenda_site, tmp_path):
    lines = ("add a dentist appointment on friday from two to four", "yes")
    request, agreement = (synthesise(line, tmp_path) for line in lines)
    (tmp_path / "agenda.gram").write_text(GRAMMAR.lstrip())
    decoder = pocketsphinx.Decoder(jsgf=str(tmp_path / "agenda.gram"), loglevel="FATAL")
    installation, server = agenda_site
    key = installation.run("key", "create", "agenda", "--test")
    with connect(f"ws{server.url[4:]}/api/v1/apps/agenda/calls/c/stream", proxy=None) as socket:
        caller = Caller(socket, decoder)
        caller.send("start", key=key, strategy="handcrafted")
        caller.next_reply()
        read_back = caller.say(request)
        time.sleep(GRACE)  # Any sooner, and the caller would be going on with the request.
        done = caller.say(agreement)
    assert done["say"].startswith("Done."), (read_back, done)
    assert {read_back["reason"], done["reason"]} <= {"silence", "ceiling", "answered"}
    understood = [m["understood"] for m in caller.received if m["type"] == "wait"]
    assert understood.index("part") < understood.index("enough")
    with closing(sqlite3.connect(installation.folder / "callwise.sqlite3")) as database:
        [entries] = database.execute("SELECT entries FROM calls_diary WHERE owner = 'c'").fetchone()
    event = json.loads(entries)["dentist_appointment"]
    assert f"{date.fromisoformat(event['day']):%A}" == "Friday"
    assert event["hours"] == {"start": "14:00", "end": "16:00"}
