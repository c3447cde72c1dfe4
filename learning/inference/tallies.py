"""What inference needs to know about a point. It adds up from batch to batch."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from learning.episodes import Episodes, Floats, Indices
from learning.inference.pairs import Pairs
from learning.points import PointLog, split_by_point

BLOCK_CALLS = 25
DECISIONS, CALLS, REWARD, EXPECTED, EXPECTED_VARIANCE = range(5)

Series = tuple[str, str]
"""A KPI's name, or "" for the reward; and a context such as "plan = pro", or "" for all calls."""
OVERALL: Series = ("", "")
COMPLETION: Series = ("resolved", "")

_MOST_VALUES = 12
_MOST_CONTEXT_CELLS = 5_000
_NEW_DEFAULT_AFTER = 20


@dataclass(frozen=True)
class Tally:
    arms: list[str]
    series: list[Series]
    pairs: Floats
    """By series, then SCORE, WEIGHT or SQUARES, then the two arms."""
    moments: Floats
    """By series: COUNT, SUM and CENTRED_SQUARES."""
    counts: Floats
    """By DECISIONS, CALLS, REWARD, EXPECTED or EXPECTED_VARIANCE, then arm."""
    traffic: Floats
    """A row for each block of calls: its number, and then each arm's decisions."""
    calls: int
    defaults: list[tuple[int, str]]
    """From which rank each arm was steadily listed first."""


def tally_points(episodes: Episodes, kpis: Collection[str]) -> dict[str, Tally]:
    returns = episodes.returns(gamma=1)
    return {p.name: _tally(episodes, p, returns[p.rows], kpis) for p in split_by_point(episodes)}


def _tally(episodes: Episodes, point: PointLog, rewards: Floats, kpis: Collection[str]) -> Tally:
    ranks, size = episodes.decisions["rank"][point.rows], len(point.arms)
    series = {OVERALL: rewards}
    for context, is_member in _contexts(point):
        series["", context] = np.where(is_member[point.menu], rewards, np.nan)
    for name in dict.fromkeys([*kpis, COMPLETION[0]]):
        if (kpi := episodes.kpis.get(name)) is not None and len(kpi):
            nearest = kpi[np.searchsorted(kpi["rank"], ranks).clip(max=len(kpi) - 1)]
            series[name, ""] = np.where(nearest["rank"] == ranks, nearest["value"], np.nan)
    odds = point.menu_probabilities
    sums = list(map(Pairs(point, ranks).sums, series.values()))
    uses = np.bincount(point.menu, minlength=len(odds))
    counts = [
        np.bincount(point.arm, minlength=size),
        np.bincount(np.unique(ranks * size + point.arm) % size, minlength=size),
        np.bincount(point.arm, rewards, size),
        uses @ odds,
        uses @ (odds * (1 - odds)),
    ]
    blocks, block = np.unique(ranks // BLOCK_CALLS, return_inverse=True)
    traffic = np.bincount(block * size + point.arm, minlength=len(blocks) * size)
    return Tally(
        arms=point.arms,
        series=list(series),
        pairs=np.array([pairs for pairs, _ in sums]),
        moments=np.array([moments for _, moments in sums]),
        counts=np.array(counts, float),
        traffic=np.column_stack([blocks, traffic.reshape(-1, size)]).astype(float),
        calls=int(np.count_nonzero(np.diff(ranks))) + 1,
        defaults=list(_defaults(point, ranks)),
    )


def _contexts(point: PointLog) -> Iterator[tuple[str, Indices]]:
    """Each value of each context variable that has few, with the menus that had it."""
    parsed = {text: json.loads(text) for text in {menu.context for menu in point.menus} if text}
    members: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for position, menu in enumerate(point.menus):
        for name, value in parsed.get(menu.context, {}).items():
            members[name][value if isinstance(value, str) else str(value).lower()].append(position)
    room = _MOST_CONTEXT_CELLS // len(point.arms) ** 2
    for name in sorted(members):
        if len(members[name]) <= min(_MOST_VALUES, room):
            room -= len(members[name])
            for value, positions in sorted(members[name].items()):
                yield f"{name} = {value}", np.bincount(positions, minlength=len(point.menus))


def _defaults(point: PointLog, ranks: Indices) -> Iterator[tuple[int, str]]:
    first = np.array([menu.default or menu.arms[0] for menu in point.menus])
    names, numbers = np.unique(first, return_inverse=True)
    listed = numbers[point.menu]
    starts = np.flatnonzero(np.diff(listed, prepend=-1))
    for start in starts[np.diff(starts, append=len(listed)) >= _NEW_DEFAULT_AFTER]:
        yield int(ranks[start]), str(names[listed[start]])


def add_up(tallies: Sequence[Tally]) -> Tally:
    """The tallies are in order of time."""
    arms = sorted({arm for tally in tallies for arm in tally.arms})
    series = sorted({one for tally in tallies for one in tally.series})
    pairs = np.zeros((len(series), 3, len(arms), len(arms)))
    moments, counts, traffic = np.zeros((len(series), 3)), np.zeros((5, len(arms))), []
    for (own_arms, own_series), alike in groupby(tallies, lambda t: (t.arms, t.series)):
        group, columns = list(alike), np.array([arms.index(arm) for arm in own_arms])
        rows = np.array([series.index(one) for one in own_series])
        pairs[np.ix_(rows, np.arange(3), columns, columns)] += sum(t.pairs for t in group)
        moments[rows] += sum(tally.moments for tally in group)
        counts[:, columns] += sum(tally.counts for tally in group)
        blocks = np.concatenate([tally.traffic for tally in group])
        traffic.append(np.zeros((len(blocks), 1 + len(arms))))
        traffic[-1][:, np.append(0, 1 + columns)] = blocks
    calls, defaults = sum(t.calls for t in tallies), [run for t in tallies for run in t.defaults]
    return Tally(arms, series, pairs, moments, counts, np.concatenate(traffic), calls, defaults)
