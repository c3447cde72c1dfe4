"""What another policy would have earned on logged calls, by weighing whole calls."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from learning.episodes import Episodes, Floats, Menu, sum_by

Target = Callable[[Menu], Sequence[float]]
"""The probability that the policy gives each arm on a menu."""

MIN_EFFECTIVE_CALLS = 100
MIN_EFFECTIVE_REWARDS = 20


@dataclass(frozen=True)
class Evaluation:
    calls: int
    logged: float
    """The reward per call that was really earned."""
    estimate: float | None
    """Self-normalised: steadier, and never outside the range of rewards."""
    interval: tuple[float, float] | None
    unnormalised: float
    effective_calls: float
    warning: str | None


def evaluate(batches: Iterable[Episodes], target: Target) -> Evaluation:
    weighed = [(_weights(episodes, target), episodes.totals) for episodes in batches]
    weights = np.concatenate([np.empty(0), *(own for own, _ in weighed)])
    rewards = np.concatenate([np.empty(0), *(totals for _, totals in weighed)])
    logged = float(rewards.mean()) if len(rewards) else 0
    if not weights.any():
        return Evaluation(len(rewards), logged, None, None, 0, 0, "No call went this policy's way.")
    estimate = float(weights @ rewards / weights.sum())
    errors = weights * (rewards - estimate)
    reach = 1.96 * float(np.sqrt(errors @ errors) / weights.sum())
    effective = _effective_size(weights)
    return Evaluation(
        calls=len(rewards),
        logged=logged,
        estimate=estimate,
        interval=(estimate - reach, estimate + reach),
        unnormalised=float(np.mean(weights * rewards)),
        effective_calls=effective,
        warning=_warning(effective, _effective_size(weights * (rewards != np.median(rewards)))),
    )


def _weights(episodes: Episodes, target: Target) -> Floats:
    ratios = [np.divide(target(menu), menu.probabilities) for menu in episodes.menus]
    starts = np.cumsum([0, *map(len, ratios)])[episodes.decisions["menu"]]
    played = np.concatenate([np.empty(0), *ratios])[starts + episodes.decisions["played"]]
    with np.errstate(divide="ignore"):
        return np.exp(sum_by(episodes.decision_calls, np.log(played), len(episodes.calls)))


def _effective_size(weights: Floats) -> float:
    return float(weights.sum() ** 2 / (weights @ weights)) if weights.any() else 0


def _warning(calls: float, unusual_rewards: float) -> str | None:
    if calls < MIN_EFFECTIVE_CALLS:
        return f"Too few effective samples to trust this: the log is worth {calls:.0f} such calls."
    if unusual_rewards < MIN_EFFECTIVE_REWARDS:
        return (
            f"Too few effective samples to trust this: it rests on {unusual_rewards:.0f} rewards."
        )
    return None
