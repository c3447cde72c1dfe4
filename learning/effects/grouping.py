"""Sums over groups of rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from learning.episodes import Floats, Indices

Flags = NDArray[np.bool_]


def groups_of(*columns: NDArray[Any]) -> tuple[Indices, Indices]:
    """Each row's group and each group's first row. Groups are sorted by the columns, in order."""
    order = np.lexsort(columns[::-1])
    is_first = np.zeros(len(order), np.bool_)
    is_first[:1] = True
    for column in columns:
        ordered = column[order]
        is_first[1:] |= ordered[1:] != ordered[:-1]
    group = np.empty(len(order), np.intp)
    group[order] = np.cumsum(is_first) - 1
    return group, order[is_first]


def sum_rows(group: Indices, values: Floats, size: int) -> Floats:
    width = values.shape[1]
    positions = group[:, None] * width + np.arange(width)
    sums = np.bincount(positions.ravel(), values.ravel(), size * width)
    return sums.astype(np.float64, copy=False).reshape(size, width)


def positions_by_group(group: Indices, size: int) -> list[Indices]:
    order = np.argsort(group, kind="stable")
    return np.split(order, np.cumsum(np.bincount(group, minlength=size))[:-1])[:size]
