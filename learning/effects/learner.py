"""Summaries in; a policy out. The same summaries always teach the same."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from callwise_client.policy import FORMAT
from learning.effects.beliefs import beliefs_about
from learning.effects.changes import latest_change
from learning.effects.history import histories
from learning.effects.parts import split_return, whole_return
from learning.effects.summary import Summary
from learning.effects.tables import table_of


@dataclass(frozen=True)
class Learned:
    policy: dict[str, Any]
    changes: dict[str, int]
    """Where a point's effects have changed: the rank of the first call after the change."""


def learn(summaries: Sequence[Summary], fast_points: Collection[str] = ()) -> Learned:
    """The aim at `fast_points` is to find out fast, and at the others to earn the most."""
    tables, changes = {}, {}
    for history in histories(summaries):
        whole = whole_return(history)
        if whole is None:
            continue  # A point without a table is split evenly.
        fast = history.point in fast_points
        # Verdicts are about the whole return, so that is what finding out must be sure of.
        beliefs = beliefs_about(history, whole if fast else split_return(history))
        tables[history.point] = table_of(history, beliefs, fast=fast)
        # Uneven traffic leaves few direct comparisons, so the arms' own levels may vouch too.
        expected = None if fast else beliefs.likely_start
        found = [latest_change(rows, len(history.arms), expected) for rows in beliefs.comparable]
        if ranks := [rank for rank in found if rank is not None]:
            changes[history.point] = max(ranks)
    return Learned({"format": FORMAT, "points": tables}, changes)
