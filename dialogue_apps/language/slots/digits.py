"""Strings of digits, such as a postcode or an account number."""

from .replies import choose
from .utterance import Reading, Setting, Utterance


def read_digits(utterance: Utterance, setting: Setting) -> list[Reading]:
    readings: list[Reading] = []
    for run in _runs(utterance):
        first, last = run[0].first, run[-1].last
        if not utterance.only("digit_filler", first, last):  # A lone "oh" is no zero.
            digits = "".join(str(group.value) for group in run)
            # The 2 in "my 2 cards" gives way to any other digits.
            counts = len(digits) == 1 and _is_before_noun(utterance, last)
            readings.append(Reading(first, last, digits, implied=counts))
    return readings


def answer_digits(utterance: Utterance, setting: Setting) -> Reading | None:
    readings = read_digits(utterance, setting)
    chosen = choose(utterance, readings)
    longest = max((len(str(reading.value)) for reading in readings), default=0)
    # "1 2 3 4, sorry, 5" mends a part, and there is no telling which.
    return chosen if chosen and 2 * len(str(chosen.value)) > longest else None


def _is_before_noun(utterance: Utterance, position: int) -> bool:
    following = [token.word for token in utterance.tokens[position : position + 1]]
    return any(w.isalpha() and w not in utterance.pack.words["follower"] for w in following)


def _runs(utterance: Utterance) -> list[list[Reading]]:
    runs: list[list[Reading]] = []
    for phrase in utterance.phrases(("digit_group",), rivals=("other",)):
        said = _spelled(utterance, phrase.last - 1)
        group = Reading.of(phrase, said * int(phrase.fields.get("times", 1)))
        if runs and utterance.only("digit_gap", runs[-1][-1].last, group.first):
            runs[-1].append(group)
        else:
            runs.append([group])
    return runs


def _spelled(utterance: Utterance, index: int) -> str:
    """A numeral's digits. Before more single digits, "eight hundred five" is 800 and 5."""
    token, following = utterance.tokens[index], utterance.tokens[index + 1 : index + 2]
    if len(token.digits) < 3 or not following or len(following[0].digits) != 1:
        return token.digits
    words = token.parts
    if len(words) > 2 and words[-2].word in utterance.pack.words["scale"]:
        unit = words[-1].digits
        return f"{int(token.digits) - int(unit)}{unit}"
    return token.digits
