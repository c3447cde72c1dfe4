"""Run learners over worlds and seeds, and compare them with the best peer of each world."""

from collections.abc import Mapping, Sequence
from typing import TypedDict

import numpy as np

from benchmarks.arena.protocol import LearnerFactory
from benchmarks.arena.simulate import simulate
from benchmarks.arena.worlds import make_world

NULL = "null"

Scores = dict[str, list[float]]
"""World -> one score per seed: the regret, or in the null world the imbalance of traffic."""


class Entry(TypedDict):
    """One learner in one world. The null world has no best peer and no ratio."""

    mean: float
    error: float | None
    best_peer: str | None
    ratio: float | None


class Row(TypedDict):
    """One learner in every world, with the geometric mean of its ratios."""

    worlds: dict[str, Entry]
    ratio: float | None
    ratio_error: float | None


def score(factory: LearnerFactory, world: str, seed: int) -> float:
    """Run one learner once."""
    result = simulate(make_world(world, seed), factory, seed)
    return result.imbalance if world == NULL else result.regret


def _standard_error(values: Sequence[float]) -> float | None:
    return float(np.std(values, ddof=1) / np.sqrt(len(values))) if len(values) > 1 else None


def compare(scores: Scores, peers: Mapping[str, Scores]) -> Row:
    """Summarise `scores` against the peers' scores on the same seeds."""
    entries: dict[str, Entry] = {}
    ratios, log_errors = [], []
    for world, values in scores.items():
        mean = float(np.mean(values))
        entry = Entry(mean=mean, error=_standard_error(values), best_peer=None, ratio=None)
        entries[world] = entry
        if world != NULL:
            best_mean, best = min((float(np.mean(s[world])), name) for name, s in peers.items())
            entry["best_peer"], entry["ratio"] = best, mean / best_mean
            ratios.append(mean / best_mean)
            paired = np.divide(values, mean) - np.divide(peers[best][world], best_mean)
            log_errors.append(_standard_error(paired.tolist()))  # delta method
    if not ratios or min(ratios) <= 0:
        return Row(worlds=entries, ratio=None, ratio_error=None)
    ratio = float(np.exp(np.log(ratios).mean()))
    known = [error for error in log_errors if error is not None]
    error = ratio * float(np.linalg.norm(known)) / len(known) if known else None
    return Row(worlds=entries, ratio=ratio, ratio_error=error)


def _with_error(value: float | None, error: float | None, digits: int) -> str:
    if value is None:
        return "-"
    return f"{value:.{digits}f}" + ("" if error is None else f" ± {error:.{digits}f}")


def _cell(entry: Entry) -> str:
    if entry["ratio"] is None:
        return _with_error(entry["mean"], entry["error"], 2)
    return f"{_with_error(entry['mean'], entry['error'], 0)} ({entry['ratio']:.2f})"


def table(rows: Mapping[str, Row]) -> str:
    """Lay the rows out as a Markdown table."""
    worlds = next(iter(rows.values()))["worlds"]
    lines = [
        ["learner", *(f"{w} (imbalance)" if w == NULL else w for w in worlds), "geometric mean"],
        ["*best peer*", *(entry["best_peer"] or "-" for entry in worlds.values()), "-"],
    ]
    for name, row in rows.items():
        overall = _with_error(row["ratio"], row["ratio_error"], 2)
        lines.append([name, *map(_cell, row["worlds"].values()), overall])
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
