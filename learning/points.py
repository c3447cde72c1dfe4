"""One design point's share of the episodes, indexed by state and arm."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learning.episodes import Episodes, Floats, Indices, Menu

MIN_DECISIONS_PER_CONTEXT = 30
MAX_CONTEXTS = 200


@dataclass(frozen=True)
class PointLog:
    """A state is a context that is common enough to learn about. State 0 holds all the rest."""

    name: str
    arms: list[str]
    contexts: list[str]
    """Of each state; that of state 0 is empty."""
    menus: list[Menu]
    menu_states: Indices
    menu_probabilities: Floats
    """A row for each menu, and a column for each arm: zero where it was not eligible."""
    rows: Indices
    """The positions of this point's decisions among all decisions."""
    menu: Indices
    arm: Indices

    @cached_property
    def state(self) -> Indices:
        return self.menu_states[self.menu]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.contexts), len(self.arms)

    @cached_property
    def cell(self) -> Indices:
        """For each decision, its state and arm as one number."""
        return self.state * len(self.arms) + self.arm

    def table(self, values: Floats | None = None) -> Floats:
        """The sums of `values`, or the counts of decisions, by state and arm."""
        sums = np.bincount(self.cell, values, len(self.contexts) * len(self.arms))
        return sums.astype(np.float64).reshape(self.shape)


def split_by_point(episodes: Episodes) -> list[PointLog]:
    menus_of: dict[str, list[int]] = defaultdict(list)
    used = np.bincount(episodes.decisions["menu"], minlength=len(episodes.menus))
    for position in np.flatnonzero(used):
        menus_of[episodes.menus[position].point].append(int(position))
    names = sorted(menus_of)
    point_of_menu = np.zeros(len(episodes.menus), np.uint16)
    for number, name in enumerate(names):
        point_of_menu[menus_of[name]] = number
    point_of_decision = point_of_menu[episodes.decisions["menu"]]
    by_point = np.argsort(point_of_decision, kind="stable")
    groups = np.split(by_point, np.cumsum(np.bincount(point_of_decision))[:-1])
    return [
        _point_log(episodes, name, menus_of[name], rows)
        for name, rows in zip(names, groups, strict=False)
    ]


def _point_log(episodes: Episodes, name: str, positions: list[int], rows: Indices) -> PointLog:
    menus = [episodes.menus[position] for position in positions]
    menu = np.searchsorted(positions, episodes.decisions["menu"][rows])
    arms = sorted({arm for offered in menus for arm in offered.arms})
    column = {arm: position for position, arm in enumerate(arms)}
    sizes = np.array([len(offered.arms) for offered in menus])
    columns = np.array([column[arm] for offered in menus for arm in offered.arms])
    probabilities = np.zeros((len(menus), len(arms)))
    probabilities[np.repeat(np.arange(len(menus)), sizes), columns] = [
        probability for offered in menus for probability in offered.probabilities
    ]
    contexts = _common_contexts(menus, np.bincount(menu).tolist())
    state = {context: position for position, context in enumerate(contexts)}
    return PointLog(
        name=name,
        arms=arms,
        contexts=contexts,
        menus=menus,
        menu_states=np.array([state.get(offered.context, 0) for offered in menus]),
        menu_probabilities=probabilities,
        rows=rows,
        menu=menu,
        arm=columns[(np.cumsum(sizes) - sizes)[menu] + episodes.decisions["played"][rows]],
    )


def _common_contexts(menus: list[Menu], uses: list[int]) -> list[str]:
    counts: dict[str, int] = defaultdict(int)
    for menu, count in zip(menus, uses, strict=True):
        counts[menu.context] += count
    common = [c for c, count in counts.items() if c and count >= MIN_DECISIONS_PER_CONTEXT]
    return ["", *sorted(common, key=lambda context: (-counts[context], context))[:MAX_CONTEXTS]]
