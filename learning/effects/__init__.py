"""The default learner: what each alternative does near its decision, and far from it."""

from learning.effects.learner import Learned, learn
from learning.effects.summarising import summarise
from learning.effects.summary import Summary

__all__ = ["Learned", "Summary", "learn", "summarise"]
