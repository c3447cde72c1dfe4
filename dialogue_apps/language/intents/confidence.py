"""From scores to confidence.

A score is measured in bars: at one bar, an intent is as likely as off-topic talk. Its odds against
off-topic talk are a power of the score, and its confidence is its share of all the odds.
"""

from collections.abc import Sequence

REJECT_BELOW = 0.4

STEEPNESS = 3.0
# An intent that the question does not listen for is possible, but less likely.
UNEXPECTED_ODDS = 0.25


def bar(examples: int, *, built_in: bool, embeddings: bool) -> float:
    """The raw score at which an intent with this many examples is as likely as off-topic talk."""
    # Acting on a built-in intent by mistake ends or derails the call, so it takes more evidence.
    if built_in:
        return 0.35
    return 0.2 if embeddings else 0.12


def confidence(scores: Sequence[float], best: int, expected: Sequence[int]) -> float:
    odds = [score**STEEPNESS if score > 0 else 0.0 for score in scores]
    expected_odds = sum(odds[position] for position in expected)
    unexpected_odds = UNEXPECTED_ODDS * (sum(odds) - expected_odds)
    return float(odds[best] / (1 + expected_odds + unexpected_odds))
