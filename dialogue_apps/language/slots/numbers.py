"""Numbers and ordinals."""

import math

from .scanner import Fields
from .utterance import Reading, Setting, Utterance

_RIVALS = ("date", "time", "moment", "period", "other", "code")


def read_numbers(utterance: Utterance, setting: Setting) -> list[Reading]:
    """A number that is part of a date, a time or a duration is not a number of its own."""
    replies = ("number_reply",) if setting.asked else ()
    for rivals in ((*_RIVALS, "duration"), _RIVALS):
        phrases = utterance.phrases((*replies, "fraction", *rivals, "number"), rivals)
        readings = [Reading.of(p, amount(p.fields)) for p in phrases]
        # Failing any other number, "three nights" does answer "how many?".
        if not setting.asked or not all(reading.implied for reading in readings):
            break
    return readings


def read_ordinals(utterance: Utterance, setting: Setting) -> list[Reading]:
    kinds = ("ordinal", "ordinal_reply") if setting.asked else ("ordinal",)
    phrases = utterance.phrases(kinds, rivals=("other", "code"))
    return [Reading.of(phrase, amount(phrase.fields)) for phrase in phrases]


def amount(fields: Fields) -> int | float | None:
    """The value of a number's fields, or None if it has no finite value."""
    try:
        value = _magnitude(fields)
    except ArithmeticError:
        return None
    if not math.isfinite(value):
        return None
    return tidy(-value if "negative" in fields else value)


def tidy(value: int | float) -> int | float:
    """Drops the noise of binary fractions, and makes a whole value an int."""
    if isinstance(value, int):
        return value
    rounded = float(f"{value:.15g}")
    if not math.isfinite(rounded):
        return value
    return int(rounded) if rounded.is_integer() and abs(rounded) < 1e18 else rounded


def _magnitude(fields: Fields) -> int | float:
    whole = fields.get("whole", "0" if fields.keys() & {"decimals", "numerator"} else "1")
    value: int | float = int(whole)
    if "decimals" in fields:
        value = float(f"{whole}.{fields['decimals']}")
    if "hundredths" in fields:
        value += int(fields["hundredths"]) / 100
    if "numerator" in fields:
        share = int(fields["numerator"]) / int(fields["denominator"])
        value += share * (int(fields.get("share_of", 0)) or _last_scale(int(whole)))
    sign = -1 if "inverse" in fields else 1
    if "exponent" in fields:
        value *= 10.0 ** (sign * int(fields["exponent"]))
    if "power" in fields:
        value = math.pow(value, sign * int(fields["power"])) if value else 0
    return value * int(fields.get("scale", 1)) + int(fields.get("plus", 0))


def _last_scale(whole: int) -> int:
    """What the half is of in "a million and a half"."""
    scale = 1
    while whole and whole % (scale * 1000) == 0:
        scale *= 1000
    return scale
