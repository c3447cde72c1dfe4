import json
from dataclasses import replace
from importlib import resources

import pytest

from benchmarks.arena import WORLDS, make_world, simulate
from benchmarks.arena.peers import PEERS
from benchmarks.arena.report import score
from benchmarks.arena_learner import Learner


def test_the_arena_still_gives_the_stored_scores():
    stored = json.loads(resources.files("benchmarks.arena").joinpath("peers.json").read_text())
    expected = stored["scores"]["ts_forget"]["livebox"][0]
    assert score(PEERS["ts_forget"], "livebox", 0) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("name", WORLDS)
def test_the_default_learner_plays_every_world_repeatably(name):
    world = replace(make_world(name, 0), calls=200)
    assert simulate(world, Learner, 0) == simulate(world, Learner, 0)


def test_the_default_learner_loses_far_less_than_an_even_split():
    assert score(Learner, "livebox", 0) < score(PEERS["uniform"], "livebox", 0) / 2
