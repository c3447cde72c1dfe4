"""The state of Khouzaimi, Laroche and Lefèvre (2017), section 5.2."""

import math
from collections.abc import Mapping

from callwise_client.turn_taking.moments import Moment

_WORD_BUMPS = (("few words", 0, 2), ("some words", 5, 3), ("many words", 10, 3))
_SCORE_BUMPS = (("low score", 0.25, 0.3), ("high score", 0.75, 0.3))


def paper_features(moment: Moment) -> dict[str, float]:
    """The pair of question and response is one indicator. The learner keeps the frequent ones."""
    score = 1 if moment.confidence is None else moment.confidence
    features = {
        "constant": 1.0,
        f"{moment.question} > {moment.kind} {moment.response}": 1.0,
        "time": 1 / (1 + math.exp((180 - moment.elapsed) / 60)),
    }
    for value, bumps in ((moment.unchanged, _WORD_BUMPS), (score, _SCORE_BUMPS)):
        for name, centre, width in bumps:
            features[name] = math.exp(-((value - centre) ** 2) / (2 * width**2))
    return features


class PaperValues:
    """The weights of Q(speak) - Q(wait)."""

    def __init__(self, weights: Mapping[str, float]) -> None:
        self._weights = weights

    def prefers_speaking(self, moment: Moment) -> bool:
        weight = self._weights.get
        return sum(weight(name, 0) * value for name, value in paper_features(moment).items()) > 0
