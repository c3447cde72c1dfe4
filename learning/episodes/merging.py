"""Joins episodes, and turns them into bytes and back."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from learning.episodes.arrays import CALL, DECISION, FACT, KPI, REWARD, Episodes, Menu
from learning.packing import pack, unpack


def merge(parts: Sequence[Episodes]) -> Episodes:
    """The parts must not share a call."""
    menus: dict[Menu, int] = {}
    decisions = []
    for part in parts:
        renumbered = part.decisions.copy()
        positions = np.array([menus.setdefault(menu, len(menus)) for menu in part.menus], np.int32)
        renumbered["menu"] = positions[renumbered["menu"]]
        decisions.append(renumbered)
    return Episodes(
        _by_rank([part.calls for part in parts], CALL),
        _by_rank(decisions, DECISION),
        _by_rank([part.rewards for part in parts], REWARD),
        list(menus),
        _by_rank([part.facts for part in parts], FACT),
        {
            name: _by_rank([part.kpis[name] for part in parts if name in part.kpis], KPI)
            for name in sorted({name for part in parts for name in part.kpis})
        },
    )


def to_bytes(episodes: Episodes) -> bytes:
    arrays = (episodes.calls, episodes.decisions, episodes.rewards, episodes.facts)
    head = [list(map(tuple, episodes.menus)), list(episodes.kpis)]
    return pack(head, [array.tobytes() for array in (*arrays, *episodes.kpis.values())])


def from_bytes(data: bytes) -> Episodes:
    (menus, names), (calls, decisions, rewards, facts, *kpis) = unpack(data)
    return Episodes(
        np.frombuffer(calls, CALL),
        np.frombuffer(decisions, DECISION),
        np.frombuffer(rewards, REWARD),
        [Menu(p, c, tuple(arms), tuple(odds), default) for p, c, arms, odds, default in menus],
        np.frombuffer(facts, FACT),
        {name: np.frombuffer(values, KPI) for name, values in zip(names, kpis, strict=True)},
    )


def _by_rank(arrays: list[NDArray[np.void]], dtype: np.dtype[np.void]) -> NDArray[np.void]:
    # Joining bytes is many times quicker than joining arrays of records.
    joined = np.frombuffer(b"".join(array.tobytes() for array in arrays), dtype)
    ranks = joined["rank"]
    return joined if np.all(ranks[1:] >= ranks[:-1]) else joined[np.argsort(ranks, kind="stable")]
