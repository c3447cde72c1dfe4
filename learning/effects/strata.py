"""Decisions in strata: groups within which arms can fairly be compared."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learning.effects.grouping import groups_of, sum_rows
from learning.effects.parts import Parts
from learning.effects.summary import Rows
from learning.episodes import Floats, Indices


@dataclass(frozen=True)
class Strata:
    count: Floats
    """By stratum and arm."""
    sums: Floats
    """By stratum, arm and part."""

    @classmethod
    def of(cls, stratum: Indices, arm: Indices, values: Floats, shape: tuple[int, int]) -> "Strata":
        """From rows of `values`: a count, and then the sums of the parts."""
        table = sum_rows(stratum * shape[1] + arm, values, shape[0] * shape[1])
        table = table.reshape(*shape, values.shape[1])
        return cls(table[..., 0], table[..., 1:])

    @cached_property
    def shares(self) -> Floats:
        shares: Floats = self.count / np.maximum(self.count.sum(axis=1, keepdims=True), 1)
        return shares

    def scores(self) -> Floats:
        """By stratum, arm and part: the sum of the leads over the stratum's mean."""
        scores: Floats = self.sums - self.shares[..., None] * self.sums.sum(axis=1, keepdims=True)
        return scores

    def information(self, weights: Floats | float = 1) -> Floats:
        """The precision of the arms' effects, when each stratum has a baseline of its own."""
        count = self.count * weights
        information: Floats = np.diag(count.sum(axis=0)) - self.shares.T @ count
        return information


@dataclass(frozen=True)
class Timeline(Strata):
    """A stratum for each stretch of time and offer, in order of time."""

    rank: Indices
    offer: Indices

    def since(self, rank: int) -> "Timeline":
        start = np.searchsorted(self.rank, rank)
        return Timeline(
            self.count[start:], self.sums[start:], self.rank[start:], self.offer[start:]
        )


def counts_and_sums(rows: Rows, parts: Parts) -> Floats:
    count = rows["count"][:, None]
    return np.hstack([count, (rows["sums"] - count * parts.centre) @ parts.loadings])


def timeline_of(rows: Rows, values: Floats, arms: int) -> Timeline:
    stratum, first = groups_of(rows["rank"], rows["offer"])
    strata = Strata.of(stratum, rows["arm"], values, (len(first), arms))
    return Timeline(strata.count, strata.sums, rows["rank"][first], rows["offer"][first])
