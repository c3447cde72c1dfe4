"""Every kind of alert, as people see it."""

from typing import NamedTuple

from monitoring.reports import AlertKind


class Kind(NamedTuple):
    check: str
    title: str
    all_well: str
    patience: float = 60
    """Seconds for which the cause must last before anyone is told."""


KINDS: dict[AlertKind, Kind] = {
    "worker_stopped": Kind(
        "Background worker", "The worker has stopped", "It is running.", patience=0
    ),
    "stale_policy": Kind(
        "Learning", "Learning has fallen behind", "It is keeping up with the calls.", patience=600
    ),
    "rewards_stopped": Kind(
        "Rewards", "Rewards have stopped arriving", "No reward has dried up.", patience=0
    ),
    "traffic_mismatch": Kind(
        "Traffic split",
        "Traffic does not match its probabilities",
        "No alternative gets more or fewer calls than it should.",
    ),
    "paused": Kind(
        "Safety", "An alternative was paused", "No alternative is paused for doing harm.", 0
    ),
    "all_paused": Kind(
        "Alternatives", "Every alternative is paused", "Every design point has one running."
    ),
    "absurd_reward": Kind(
        "Reward sizes", "A reward looks like a mistake", "No reward is far out of line."
    ),
    "unknown_kpi": Kind(
        "Guardrails", "A guardrail does nothing", "No guardrail is missing its figures."
    ),
}
FOUND_BY_CHECKS: tuple[AlertKind, ...] = ("worker_stopped", "stale_policy", "rewards_stopped")
"""The others follow from the latest results, so pages show them without waiting for a check."""
