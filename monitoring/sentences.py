"""Verdicts and gains in words, for the page and the terminal."""

import json

from learning.inference.gain import Gain
from monitoring.reports import ContextReport, PointReport


def headline(point: PointReport | ContextReport) -> str:
    if point.verdict == "better":
        return f"{point.best} is better"
    if point.verdict == "no_useful_difference":
        return "No useful difference"
    return f"Undecided, {point.best} leads" if point.best else "Undecided"


def explanation(point: PointReport) -> str:
    if point.verdict == "better":
        return f"{point.best} has earned more than every other running alternative."
    if point.verdict == "no_useful_difference":
        names = ", ".join(point.tied)
        return f"{point.best} and {names} are within {amount(point.margin)} per call of each other."
    parts = []
    if point.cost is not None:
        parts.append(f"Choosing {point.best} now could cost at most {amount(point.cost)} per call.")
    if point.calls_needed:
        calls = f"{point.calls_needed:,} more calls{_days(point.days_needed)}"
        quicker = ", or fewer with aim: find_out" if point.aim == "earn" else ""
        parts.append(f"A verdict needs about {calls}{quicker}.")
    return " ".join(parts)


def _days(days: float | None) -> str:
    if days is None:
        return ""
    return " (a day or less)" if days < 1.5 else f" ({days:,.0f} days)"


def gain_in_words(gain: Gain) -> str:
    if gain.gain is None or gain.interval is None:
        return f"Too early to measure: {gain.held_out:,} of {gain.calls:,} calls were held out."
    low, high = gain.interval
    return (
        f"{amount(gain.gain, '+')} per call ({amount(low, '+')} to {amount(high, '+')}), "
        f"against {gain.held_out:,} held-out calls."
    )


def amount(value: float | None, sign: str = "") -> str:
    """Three significant digits, with no exponent at ordinary sizes."""
    return f"{float(f'{value or 0:.3g}'):{sign},.12g}"


def duration(seconds: float) -> str:
    """Roughly, in the largest unit of which there are at least two."""
    for unit, length in (("days", 86_400), ("hours", 3_600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{seconds:.0f} seconds"


def order(**fields: str | None) -> str:
    """A control, as a button's value."""
    return json.dumps({name: value for name, value in fields.items() if value is not None})
