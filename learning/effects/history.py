"""All the summaries, regrouped by design point."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from learning.effects.features import FEATURES
from learning.effects.grouping import positions_by_group
from learning.effects.levels import Codes, Tally, Variable
from learning.effects.outliers import believable_limit
from learning.effects.summary import PAIRS, PRODUCTS, ROW, Rows, Summary
from learning.episodes import Floats, Indices

_CONTEXT_BATCHES = 200
_CONTEXT_ROWS = 300_000
"""Context is learned from the latest batches only, up to about this many rows."""


@dataclass(frozen=True)
class History:
    """One point's rows, in which `arm` is a position in `arms`."""

    point: str
    arms: list[str]
    blocks: Rows
    products: Floats
    cells: Rows
    codes: Codes
    """For each row of `cells`, its level of each variable."""
    variables: list[Variable]


def histories(summaries: Sequence[Summary]) -> Iterator[History]:
    summaries = sorted(
        (summary for summary in summaries if summary.arms), key=lambda s: s.blocks["rank"][0]
    )
    if not summaries:
        return
    index = _Index(summaries)
    blocks, block_rows = index.join([summary.blocks for summary in summaries], ROW)
    products, product_rows = index.join([summary.products for summary in summaries], PRODUCTS)
    recent, codes, variables = _recent_cells(summaries)
    cells, cell_rows = index.join(recent, ROW)
    for number, (point, arms) in enumerate(index.arms_of.items()):
        if len(block_rows[number]):
            matrix = np.zeros((FEATURES, FEATURES))
            matrix[PAIRS] = matrix.T[PAIRS] = products["sums"][product_rows[number]].sum(axis=0)
            own_blocks, own = blocks.take(block_rows[number]), cell_rows[number]
            yield History(point, arms, own_blocks, matrix, cells.take(own), codes[own], variables)


class _Index:
    """Translates each summary's numbering of arms into one for all."""

    def __init__(self, summaries: Sequence[Summary]) -> None:
        names = sorted({name for summary in summaries for name in summary.arms})
        number = {name: position for position, name in enumerate(names)}
        self.arms_of: dict[str, list[str]] = defaultdict(list)
        for point, arm in names:
            self.arms_of[point].append(arm)
        sizes = [len(arms) for arms in self.arms_of.values()]
        self._point = np.repeat(np.arange(len(sizes)), sizes)
        self._position = np.concatenate([np.arange(size) for size in sizes])
        self._numbers = [np.array([number[name] for name in s.arms]) for s in summaries]
        rewards = np.array([size for summary in summaries for size in summary.largest])
        self._limit = believable_limit(rewards, sum(summary.calls for summary in summaries))

    def join(self, tables: list[Rows], dtype: np.dtype[np.void]) -> tuple[Rows, list[Indices]]:
        """The latest summaries' tables as one, and the believable rows of each point."""
        rows = np.frombuffer(bytearray().join(table.view(np.uint8).data for table in tables), dtype)
        pairs = zip(self._numbers[-len(tables) :], tables, strict=True)
        arm = np.concatenate([numbers[table["arm"]] for numbers, table in pairs])
        rows["arm"] = self._position[arm]
        points = len(self.arms_of)
        point = np.where(rows["extreme"] <= self._limit, self._point[arm], points)
        return rows, positions_by_group(point, points + 1)


def _recent_cells(summaries: Sequence[Summary]) -> tuple[list[Rows], Codes, list[Variable]]:
    recent: list[tuple[dict[str, Tally], Rows, Codes]] = []
    size = 0
    for summary in reversed(summaries[-_CONTEXT_BATCHES:]):
        recent.insert(0, (summary.variables, *summary.cells()))
        size += len(recent[0][1])
        if size >= _CONTEXT_ROWS:
            break
    variables = {
        name: Variable.of(name, [tallies.get(name, []) for tallies, _, _ in recent])
        for name in sorted({name for tallies, _, _ in recent for name in tallies})
    }
    column = {name: position for position, name in enumerate(variables)}
    joined, start = np.zeros((size, len(variables)), np.uint8), 0
    for tallies, rows, codes in recent:
        for (name, tally), own in zip(tallies.items(), codes.T, strict=True):
            joined[start : start + len(rows), column[name]] = variables[name].recode(tally, own)
        start += len(rows)
    return [rows for _, rows, _ in recent], joined, list(variables.values())
