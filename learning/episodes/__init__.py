"""Calls as the learners see them."""

from learning.episodes.arrays import (
    CALL,
    DECISION,
    FACT,
    REWARD,
    Episodes,
    Floats,
    Indices,
    Menu,
    sum_by,
)
from learning.episodes.merging import merge
from learning.episodes.reading import BUILT_IN_KPIS, Log, from_logs

__all__ = [
    "BUILT_IN_KPIS",
    "CALL",
    "DECISION",
    "FACT",
    "REWARD",
    "Episodes",
    "Floats",
    "Indices",
    "Log",
    "Menu",
    "from_logs",
    "merge",
    "sum_by",
]
