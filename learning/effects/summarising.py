"""One batch of episodes in; its summary out."""

import zlib
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import TypeVar

import numpy as np

from learning.effects import levels, outliers
from learning.effects.features import RETURN, features_of
from learning.effects.grouping import groups_of, positions_by_group, sum_rows
from learning.effects.summary import PAIRS, PRODUCTS, ROW, Rows, Summary, pack_cells
from learning.episodes import Episodes, Floats, Indices, Menu

BLOCK_CALLS = 100
_OFFERS_PER_POINT = 8
_RARE_OFFERS = 0
_LARGEST_REWARD = 1e100
"""Its square, summed over any log, is still a finite number."""

_Key = TypeVar("_Key", bound=Hashable)
_ArmList = tuple[str, tuple[str, ...]]
"""A point and the arms that were eligible at it."""


def summarise(episodes: Episodes) -> Summary:
    episodes = _finite(episodes)
    sizes = outliers.call_sizes(episodes)
    extremes = outliers.extremes(sizes)
    used, menu = np.unique(episodes.decisions["menu"], return_inverse=True)
    menus = [episodes.menus[position] for position in used.tolist()]
    lists, listed = _numbered([(offered.point, offered.arms) for offered in menus])
    arms, arm = _arms_played(lists, listed[menu], episodes.decisions["played"])
    point = _numbered([name for name, _ in arms])[1][arm]

    rows = np.zeros(len(menu), ROW)
    rows["arm"], rows["offer"], rows["count"] = arm, _offers(lists, listed[menu]), 1
    rows["extreme"] = extremes[episodes.decision_calls]
    rows["sums"] = features_of(episodes, point, extremes == 0)
    rows["squares"] = (rows["sums"] @ RETURN) ** 2
    rows["rank"] = episodes.calls["rank"][episodes.decision_calls // BLOCK_CALLS * BLOCK_CALLS]
    variables, codes = _context_codes(menus, menu, episodes.decision_calls)
    return Summary(
        calls=len(episodes.calls),
        largest=outliers.largest(sizes).tolist(),
        arms=arms,
        variables=variables,
        blocks=_added_up(rows, rows["rank"])[0],
        products=_products(rows, point),
        packed_cells=_cells(rows, codes),
    )


def _finite(episodes: Episodes) -> Episodes:
    rewards = episodes.rewards.copy()
    rewards["value"] = np.nan_to_num(rewards["value"]).clip(-_LARGEST_REWARD, _LARGEST_REWARD)
    return Episodes(episodes.calls, episodes.decisions, rewards, episodes.menus)


def _numbered(keys: Sequence[_Key]) -> tuple[list[_Key], Indices]:
    numbers: dict[_Key, int] = {}
    positions = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)
    return list(numbers), positions


def _arms_played(
    lists: list[_ArmList], listed: Indices, played: Indices
) -> tuple[list[tuple[str, str]], Indices]:
    choice, first = groups_of(listed, played)
    pairs = zip(listed[first].tolist(), played[first].tolist(), strict=True)
    arms, arm = _numbered([(lists[n][0], lists[n][1][position]) for n, position in pairs])
    return arms, arm[choice]


def _offers(lists: list[_ArmList], listed: Indices) -> Indices:
    """Arms are compared within one offer, since eligibility may pick out the easy callers."""
    offers, offer = _numbered([(point, frozenset(arms)) for point, arms in lists])
    uses = np.bincount(offer[listed]).tolist()
    names = [zlib.crc32("\n".join(sorted(arms)).encode(errors="replace")) for _, arms in offers]
    kept: Counter[str] = Counter()
    for position in sorted(range(len(offers)), key=lambda p: (-uses[p], names[p])):
        kept[offers[position][0]] += 1
        if kept[offers[position][0]] > _OFFERS_PER_POINT:
            names[position] = _RARE_OFFERS
    return np.array(names, np.intp)[offer[listed]]


def _context_codes(
    menus: list[Menu], menu: Indices, call: Indices
) -> tuple[dict[str, levels.Tally], levels.Codes]:
    contexts, context_of_menu = _numbered([offered.context for offered in menus])
    context = context_of_menu[menu]
    calls = np.bincount(context[groups_of(context, call)[1]])
    variables, codes = levels.encode(contexts, calls.tolist())
    return variables, codes[context]


def _added_up(rows: Rows, *keys: Indices | levels.Codes) -> tuple[Rows, Indices]:
    group, first = groups_of(rows["arm"], rows["offer"], rows["extreme"], *keys)
    totals = rows[first]
    totals["count"] = np.bincount(group)
    totals["sums"] = sum_rows(group, rows["sums"], len(first))
    totals["squares"] = np.bincount(group, rows["squares"])
    return totals, first


def _cells(rows: Rows, codes: levels.Codes) -> bytes:
    if not codes.size:
        return pack_cells(rows[:0], codes[:0])
    cells, first = _added_up(rows, *codes.T)
    cells["rank"] = rows["rank"][0]
    return pack_cells(cells, codes[first])


def _products(rows: Rows, point: Indices) -> Rows:
    group, first = groups_of(point, rows["extreme"])
    products = np.zeros(len(first), PRODUCTS)
    products["arm"], products["extreme"] = rows["arm"][first], rows["extreme"][first]
    for number, positions in enumerate(positions_by_group(group, len(first))):
        features: Floats = rows["sums"][positions]
        products["sums"][number] = (features.T @ features)[PAIRS]
    return products
