"""Finding the context variables that change which arm is best, one after another."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from learning.effects.grouping import groups_of, sum_rows
from learning.effects.history import History
from learning.effects.parts import Parts
from learning.effects.shrinkage import Evidence, own_variances, shrink
from learning.effects.strata import Strata, counts_and_sums
from learning.effects.summary import Rows
from learning.episodes import Floats, Indices

_PRIOR_ODDS = 0.25
_CANDIDATES_AT_FULL_ODDS = 4
_MIN_CHANCE = 0.1
_NEIGHBOURS = 0.7
"""The correlation of effects between adjoining ranges of a number."""
_MAX_VARIABLES = 3
_MAX_CELLS = 200
_MAX_ARMS = 12


@dataclass(frozen=True)
class ContextEffects:
    """A cell is one level of each chosen variable. Arrays are by cell and arm."""

    chosen: tuple[int, ...]
    chance: float
    """That context matters at all."""
    shift: Floats
    extra_variance: Floats
    count: Floats


@dataclass(frozen=True)
class _Fit:
    means: Floats
    variances: Floats
    log_evidence: float


def context_effects(history: History, parts: Parts, effects: Floats, since: int) -> ContextEffects:
    """What context adds to `effects`, which are by arm and part."""
    chosen: tuple[int, ...] = ()
    shift, extra, count = np.zeros((3, 1, len(history.arms)))
    if not (history.cells["rank"] >= since).any():
        return ContextEffects(chosen, 0, shift, extra, count)
    table = _Table(history, parts, effects, since)
    chances, previous = [1.0], None
    while len(chosen) < _MAX_VARIABLES and (candidates := table.candidates(chosen)):
        trials = [table.trial((*chosen, candidate)) for candidate in candidates]
        best = int(np.argmax([log_odds for log_odds, _ in trials]))
        log_odds, fit = trials[best]
        prior_odds = _PRIOR_ODDS * min(1, _CANDIDATES_AT_FULL_ODDS / len(candidates))
        chance = chances[-1] * float(expit(log_odds + math.log(prior_odds)))
        if chance < _MIN_CHANCE:
            break
        previous = previous or table.fit(table.strata(()), np.ones((1, 1)))
        levels = history.variables[candidates[best]].levels
        shift, extra = shift.repeat(levels, axis=0), extra.repeat(levels, axis=0)
        shift[:, table.arms] += chance * (fit.means - previous.means.repeat(levels, axis=0))
        widening = fit.variances - previous.variances.repeat(levels, axis=0)
        extra[:, table.arms] += chance * np.maximum(widening, 0)
        chosen, previous = (*chosen, candidates[best]), fit
        chances.append(chance)
    if not chosen:
        return ContextEffects(chosen, 0, shift, extra, count)
    count = np.zeros(shift.shape)
    count[:, table.arms] = table.strata(chosen).count
    return ContextEffects(chosen, chances[1], shift, extra, count)


def cell_of(history: History, chosen: tuple[int, ...]) -> Indices:
    """For each of the history's rows by context, its cell."""
    cell = np.zeros(len(history.cells), np.intp)
    for variable in chosen:
        cell = cell * history.variables[variable].levels + history.codes[:, variable]
    return cell


class _Table:
    """The rows by context of the most served arms, since some call."""

    def __init__(self, history: History, parts: Parts, effects: Floats, since: int) -> None:
        self._history, self._parts = history, parts
        rows, is_recent = history.cells, history.cells["rank"] >= since
        served = np.bincount(rows["arm"], rows["count"] * is_recent, len(history.arms))
        self.arms = np.sort(np.argsort(-served, kind="stable")[:_MAX_ARMS])
        self._kept = is_recent & np.isin(rows["arm"], self.arms)
        rows, codes = rows[self._kept], history.codes[self._kept]
        self._arm = np.searchsorted(self.arms, rows["arm"])
        self._values = _less_baselines(rows, counts_and_sums(rows, parts), effects)
        self._varying = np.flatnonzero((codes != codes[:1]).any(axis=0)).tolist()

    def candidates(self, chosen: tuple[int, ...]) -> list[int]:
        unused = (variable for variable in self._varying if variable not in chosen)
        return [v for v in unused if math.prod(self._shape((*chosen, v))) <= _MAX_CELLS]

    def trial(self, chosen: tuple[int, ...]) -> tuple[float, _Fit]:
        """The log likelihood ratio for the last variable changing the effects, and that fit."""
        strata, shape = self.strata(chosen), self._shape(chosen)
        levels = np.indices(shape).reshape(len(shape), -1)
        columns = [np.ones((levels.shape[1], 1))]
        columns += [self._prior_root(v)[level] for v, level in zip(chosen, levels, strict=True)]
        without, fit = (self.fit(strata, np.hstack(used)) for used in (columns[:-1], columns))
        return fit.log_evidence - without.log_evidence, fit

    def strata(self, chosen: tuple[int, ...]) -> Strata:
        cell = cell_of(self._history, chosen)[self._kept]
        shape = math.prod(self._shape(chosen)), len(self.arms)
        return Strata.of(cell, self._arm, self._values, shape)

    def fit(self, strata: Strata, design: Floats) -> _Fit:
        """Each arm's effect in a cell is that cell's row of `design` times the arm's own terms."""
        (cells, arms), terms = strata.count.shape, design.shape[1]
        spread = np.einsum("ct,ab->catb", design, np.eye(arms)).reshape(cells, arms, terms * arms)
        centred = spread - strata.shares[:, None] @ spread
        flat = centred.reshape(cells * arms, -1)
        information = flat.T @ (flat * strata.count.reshape(-1, 1))
        scores = flat.T @ strata.sums.reshape(cells * arms, -1)
        evidence = Evidence(information[None], scores[None], np.zeros((1, 1)))
        posterior = shrink(evidence, self._parts)
        variances = own_variances(spread @ posterior.covariance @ spread.mT, strata.count)
        means = spread @ (posterior.means @ self._parts.weights)
        return _Fit(means, variances, posterior.log_evidence)

    def _shape(self, chosen: tuple[int, ...]) -> list[int]:
        return [self._history.variables[variable].levels for variable in chosen]

    def _prior_root(self, position: int) -> Floats:
        """An arm's effect in one level is taken to be about as large as its effect in all."""
        variable = self._history.variables[position]
        first = 1 + len(variable.description["categories"])
        root = np.eye(variable.levels)
        for level in range(first + 1, variable.levels):
            root[level] = _NEIGHBOURS * root[level - 1] + (1 - _NEIGHBOURS**2) ** 0.5 * root[level]
        return root


def _less_baselines(rows: Rows, values: Floats, effects: Floats) -> Floats:
    """Takes out what each batch and offer adds to all arms alike."""
    stratum, first = groups_of(rows["rank"], rows["offer"])
    count = values[:, :1]
    residuals = np.hstack([count, values[:, 1:] - count * effects[rows["arm"]]])
    totals = sum_rows(stratum, residuals, len(first))
    return np.hstack([count, values[:, 1:] - count * (totals[:, 1:] / totals[:, :1])[stratum]])
