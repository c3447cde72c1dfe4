"""From scores to confidence.

An intent's odds are a power of its score. Its confidence is its share of all intents' odds plus
those of off-topic talk, which stand at a score called the intent's bar.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

REJECT_BELOW = 0.4

# An intent that the question does not listen for is possible, but less likely.
UNEXPECTED_ODDS = 0.25
# Beyond this, more examples no longer raise the scores of off-topic talk much.
SATURATING_EXAMPLES = 20


@dataclass(frozen=True)
class Calibration:
    steepness: float
    bars: Sequence[float]

    def best(self, scores: Sequence[float], expected: Sequence[int]) -> tuple[int, float]:
        """The position of the likeliest expected intent, and its confidence."""
        steepness = self.steepness
        odds = [score**steepness if score > 0 else 0.0 for score in scores]
        expected_odds = sum(map(odds.__getitem__, expected))
        total = expected_odds + UNEXPECTED_ODDS * max(sum(odds) - expected_odds, 0.0)
        best, confidence = expected[0], 0.0
        for at in expected:
            if odds[at] and (share := odds[at] / (total + self.bars[at] ** steepness)) > confidence:
                best, confidence = at, share
        return best, confidence


@dataclass(frozen=True)
class Scale:
    """How scores behave under one kernel.

    Fitted by likelihood on flows of 3 to 150 CLINC150 intents with 1 to 10 examples each, then
    made stricter, since what callers say is nearer to a flow than that set's off-topic rows.
    """

    steepness: float
    first_bar: float
    example_power: float
    intent_power: float
    # Acting on a built-in intent by mistake derails or ends the call, so it takes more evidence.
    built_in_bar: float

    def bar(self, examples: int, intents: int) -> float:
        """More examples, and more intents, each give off-topic talk more chances to match."""
        depth = math.pow(min(max(examples, 1), SATURATING_EXAMPLES), self.example_power)
        return self.first_bar * depth * math.pow(intents, self.intent_power)


WORDING_SCALE = Scale(
    steepness=2.6, first_bar=0.017, example_power=0.4, intent_power=0.25, built_in_bar=0.38
)
MEANING_SCALE = Scale(
    steepness=3.6, first_bar=0.031, example_power=0.45, intent_power=0.18, built_in_bar=0.4
)
