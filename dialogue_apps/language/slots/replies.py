"""Picks the one value that a reply means, through its negations and self-corrections."""

from collections.abc import Sequence
from itertools import pairwise

from .alphabet import VALUE
from .utterance import Reading, Utterance


def choose(utterance: Utterance, readings: Sequence[Reading]) -> Reading | None:
    """The value that is left standing, or None if there is none or more than one."""
    standing = uncorrected(utterance, readings)
    if len(standing) < 2:
        return standing[0] if standing else None
    if not all(reading.implied for reading in standing):
        listed = _listed(utterance, standing)
        standing = [r for r in standing if not r.implied or r.first in listed]
    if standing and all(reading.value == standing[0].value for reading in standing):
        return standing[0]
    return None


def uncorrected(
    utterance: Utterance, readings: Sequence[Reading], negation: str = "negation"
) -> list[Reading]:
    """The readings that the caller neither ruled out nor replaced."""
    if not readings:
        return []
    symbols, positions = _masked(utterance, readings)
    negated = utterance.pack.scanner((negation,)).starts(symbols)
    if len(readings) == 1:
        return [] if positions[0] in negated else [readings[0]]
    corrections = utterance.pack.scanner(("correction",)).starts(symbols)
    standing: list[Reading] = []
    ruled_out: set[str] = set()
    for reading, position in zip(reversed(readings), reversed(positions), strict=True):
        if position in negated:
            ruled_out.add(str(reading.value))
        elif str(reading.value) not in ruled_out:
            standing.append(reading)
            if position in corrections:
                break
    return standing[::-1]


def _masked(utterance: Utterance, readings: Sequence[Reading]) -> tuple[str, list[int]]:
    """The utterance with one symbol for each reading, and where those symbols are."""
    symbols, positions, done = "", [], 0
    for reading in readings:
        symbols += utterance.symbols[done : reading.first] + VALUE
        positions.append(len(symbols) - 1)
        done = reading.last
    return symbols + utterance.symbols[done:], positions


def _listed(utterance: Utterance, readings: Sequence[Reading]) -> set[int]:
    """Where the readings begin that are offered side by side, as in "at 3 or 4"."""
    return {
        reading.first
        for left, right in pairwise(readings)
        if utterance.only("link", left.last, right.first)
        and utterance.any("alternative", left.last, right.first)
        for reading in (left, right)
    }
