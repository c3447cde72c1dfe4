"""A benchmark for learners that choose among design alternatives in call flows."""

from benchmarks.arena.protocol import Learner, LearnerFactory, Point
from benchmarks.arena.simulate import Result, simulate
from benchmarks.arena.worlds import WORLDS, make_world

__all__ = ["WORLDS", "Learner", "LearnerFactory", "Point", "Result", "make_world", "simulate"]
