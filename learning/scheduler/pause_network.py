"""Trains the pause model's weights, once its features have become matrices."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from callwise_client.turn_taking.pauses import KNOTS, places

Array = NDArray[np.float32]

HIDDEN_UNITS = 16
FACT_DROPOUT = 0.35
UNIT_DROPOUT = 0.15
HIDDEN_PENALTY = 60.0
MEASURE_PENALTY = 5.0
OUTPUT_PENALTY = 5.0
CURVE_PENALTY = 1.0
BATCH = 512
EPOCHS = 6
FEWEST_STEPS = 150
RATE = 0.01
CURVE_RATE = 0.1

# A feature can move all knots together as well as each alone, so that the many short pauses tell
# the model something about the few long ones.
_SHAPES = np.vstack([np.ones(len(KNOTS)), 1.5 * np.eye(len(KNOTS))]).astype(np.float32)


@dataclass(frozen=True)
class Examples:
    """One row for each gap."""

    facts: sparse.csr_array
    ranks: Array
    hears_voice: NDArray[np.bool_]
    prior: Array
    """The log odds of each bin before training."""
    possible: Array
    """How much of each bin agrees with what was seen."""
    may_be_over: Array


class Weights(NamedTuple):
    """Changes to the prior."""

    curves: Array
    direct_facts: Array
    direct_ranks: Array
    hidden_facts: Array
    hidden_ranks: Array
    output: Array


def train(examples: Examples, fact_penalties: Array, rng: np.random.Generator) -> Weights:
    """Maximises the penalised likelihood with Adam. The result's outputs are the knots."""
    count, facts = examples.facts.shape
    measures = examples.ranks.shape[1]
    weights = Weights(
        curves=np.zeros((2, examples.prior.shape[1]), np.float32),
        direct_facts=np.zeros((facts, len(_SHAPES)), np.float32),
        direct_ranks=np.zeros((measures, len(_SHAPES)), np.float32),
        hidden_facts=0.02 * rng.standard_normal((facts, HIDDEN_UNITS), np.float32),
        hidden_ranks=0.1 * rng.standard_normal((measures, HIDDEN_UNITS), np.float32),
        output=0.2 * rng.standard_normal((HIDDEN_UNITS, len(_SHAPES)), np.float32),
    )
    # A bin that is emptying has an ever smaller gradient, which a long memory would stall.
    optimisers = [_Adam(weights.curves, CURVE_RATE, memory=0.8)]
    optimisers += [_Adam(values, RATE, memory=0.99) for values in weights[1:]]
    bases = np.array([_basis(False), _basis(True)])
    per_epoch = math.ceil(count / BATCH)
    epochs = max(EPOCHS, math.ceil(FEWEST_STEPS / per_epoch))
    batches = (
        rows for _ in range(epochs) for rows in np.array_split(rng.permutation(count), per_epoch)
    )
    for step, rows in enumerate(batches):
        left = 1 - step / (epochs * per_epoch)
        slopes = _gradient(weights, examples, rows, bases, rng)
        pulls = _pulls(weights, fact_penalties)
        for adam, slope, pull in zip(optimisers, slopes, pulls, strict=True):
            adam.step(slope + pull / count, left)
    return weights._replace(
        direct_facts=weights.direct_facts @ _SHAPES,
        direct_ranks=weights.direct_ranks @ _SHAPES,
        output=weights.output @ _SHAPES,
    )


def _basis(hears_voice: bool) -> Array:
    """What each shape adds to each bin."""
    shares = np.zeros((len(KNOTS), len(where := places(hears_voice))), np.float32)
    for column, (knot, share) in enumerate(where):
        shares[knot : knot + 2, column] = 1 - share, share
    return _SHAPES @ shares


def _gradient(
    weights: Weights,
    examples: Examples,
    rows: NDArray[np.int64],
    bases: Array,
    rng: np.random.Generator,
) -> Weights:
    """Of the mean negative log likelihood of these rows."""
    facts, ranks, hears = examples.facts[rows], examples.ranks[rows], examples.hears_voice[rows]
    some_facts = facts.copy()
    some_facts.data *= _dropout(facts.data.shape, FACT_DROPOUT, rng)
    inputs = some_facts @ weights.hidden_facts + ranks @ weights.hidden_ranks
    gates = (inputs > 0) * _dropout(inputs.shape, UNIT_DROPOUT, rng)
    hidden = inputs * gates
    bends = facts @ weights.direct_facts + ranks @ weights.direct_ranks + hidden @ weights.output
    modes = np.stack([~hears, hears]).astype(np.float32)
    learned = (modes[:, :, None] * (bends @ bases + weights.curves[:, None])).sum(0)

    odds = np.exp(np.clip(examples.prior[rows] + learned, -30, 30))
    agreeing = odds * examples.possible[rows]
    by_bin = (
        odds / (1 + odds.sum(1))[:, None]
        - agreeing / (examples.may_be_over[rows] + agreeing.sum(1))[:, None]
    ) / len(rows)

    by_bend = (modes[:, :, None] * (by_bin @ bases.transpose(0, 2, 1))).sum(0)
    by_input = by_bend @ weights.output.T * gates
    return Weights(
        curves=modes @ by_bin,
        direct_facts=facts.T @ by_bend,
        direct_ranks=ranks.T @ by_bend,
        hidden_facts=some_facts.T @ by_input,
        hidden_ranks=ranks.T @ by_input,
        output=hidden.T @ by_bend,
    )


def _pulls(weights: Weights, fact_penalties: Array) -> Weights:
    """The gradient of the penalty for leaving the prior."""
    return Weights(
        # Bounded, so that a bin in which nobody ever resumes can empty.
        curves=np.tanh(weights.curves) * np.float32(CURVE_PENALTY),
        direct_facts=fact_penalties[:, None] * weights.direct_facts,
        direct_ranks=MEASURE_PENALTY * weights.direct_ranks,
        hidden_facts=HIDDEN_PENALTY * weights.hidden_facts,
        hidden_ranks=MEASURE_PENALTY * weights.hidden_ranks,
        output=OUTPUT_PENALTY * weights.output,
    )


def _dropout(shape: tuple[int, ...], share: float, rng: np.random.Generator) -> Array:
    return (rng.random(shape, np.float32) >= share).astype(np.float32) / np.float32(1 - share)


class _Adam:
    """Kingma and Ba's optimiser. It changes `values` in place."""

    def __init__(self, values: Array, rate: float, memory: float) -> None:
        self._values, self._rate, self._memory = values, rate, memory
        self._mean, self._square = np.zeros_like(values), np.zeros_like(values)
        self._steps = 0

    def step(self, slope: Array, share_of_rate: float) -> None:
        self._steps += 1
        self._mean += 0.1 * (slope - self._mean)
        self._square += (1 - self._memory) * (slope * slope - self._square)
        rate = self._rate * share_of_rate
        rate *= math.sqrt(1 - self._memory**self._steps) / (1 - 0.9**self._steps)
        self._values -= rate * self._mean / (np.sqrt(self._square) + 1e-6)
