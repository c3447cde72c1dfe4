"""How a simulated caller talks: verbosity, pauses, barge-in and patience."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

SECONDS_PER_WORD = 0.3
SECONDS_TO_REPLY = 1.0
_OFF_TOPIC = 0.1
_REPEATS_ITSELF = 0.3
_USUAL_PATIENCE = 180
LONGEST_CALL = 2 * _USUAL_PATIENCE + 120
_ASIDES = (
    "sorry someone is at the door just now",
    "hello is this thing working or what",
    "well let me think about it for a bit",
    "put that down darling i am on the phone",
    "oh where did i leave my glasses this time",
)
_OPENINGS = ("", "i would like to", "please", "can you", "i want you to")
_ENDINGS = ("", "", "please", "if that is possible", "if you can please")
_AFTER = {"yes": ("", "that's right", "please"), "no": ("", "that's wrong", "not at all")}
_USUAL_GAPS = (0.0,) * 88 + (0.2,) * 4 + (0.4,) * 3 + (0.6, 0.7, 0.9, 1.2, 1.8)


@dataclass(frozen=True)
class Manner:
    """By default, callers pause and barge in, and their client reports when the voice stops."""

    error_rate: float = 0.15
    """The recogniser's word error rate, before its boost."""
    gaps: Sequence[float] = _USUAL_GAPS
    """The silence between two words is drawn from these, in seconds."""
    barges_in: bool = True
    reports_voice: bool = True
    n_best: int = 1
    """How many hypotheses the client passes on."""


def patience(random: Random) -> float:
    """The seconds after which a caller hangs up."""
    return 2 * _USUAL_PATIENCE / (1 + math.exp(-random.gauss(0, 1)))


def embroider(text: str, expects: str, random: Random, *, was_misunderstood: bool) -> list[str]:
    """The words that a caller really says when they mean `text`."""
    if random.random() < _OFF_TOPIC:
        return random.choice(_ASIDES).split()
    if was_misunderstood and random.random() < _REPEATS_ITSELF:
        return f"{text} i said {text}".split()
    if text in _AFTER:
        return f"{text} {random.choice(_AFTER[text])}".split()
    opening = random.choice(_OPENINGS) if expects == "form" and " the " in text else ""
    return f"{opening} {text} {random.choice(_ENDINGS)}".split()
