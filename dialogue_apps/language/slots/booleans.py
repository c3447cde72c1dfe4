"""Yes and no."""

from .replies import uncorrected
from .scanner import Phrase
from .utterance import Reading, Setting, Utterance

# "No, that's fine" is a no, and "okay, I don't want it" too.
_STRENGTHS = ("filler", "implied", "mild", "plain")


def read_booleans(utterance: Utterance, setting: Setting) -> list[Reading]:
    """One reading for each stance taken: "yes, that's right" is a single yes."""
    phrases = _after_doubt(utterance.scan("unsure", "neither", "yes", "no"))
    readings = [_reading(utterance, phrase) for phrase in phrases]
    strengths = {phrase.first: _strength(phrase) for phrase in phrases}
    standing = uncorrected(utterance, readings, "boolean_negation")
    strongest = max((strengths[reading.first] for reading in standing), default=0)
    stances: list[Reading] = []
    for reading in standing:
        if strengths[reading.first] < strongest:
            continue
        if not stances or stances[-1].value != reading.value:
            stances.append(reading)
        elif utterance.only("link", stances[-1].last, reading.first):
            stances[-1] = stances[-1]._replace(last=reading.last)
    return stances


def _reading(utterance: Utterance, phrase: Phrase) -> Reading:
    """An "okay" that merely opens a sentence only implies a yes."""
    reading = Reading.of(phrase, phrase.kind == "yes")
    words_after = sum(token.word.isalnum() for token in utterance.tokens[phrase.last :][:9])
    return (
        reading._replace(implied=True) if "filler" in phrase.fields and words_after > 2 else reading
    )


def _after_doubt(phrases: list[Phrase]) -> list[Phrase]:
    """Doubt takes back what came before it: "yeah, I do not know"."""
    stances: list[Phrase] = []
    for phrase in phrases:
        if phrase.kind == "unsure":
            stances.clear()
        elif phrase.kind != "neither":
            stances.append(phrase)
    return stances


def _strength(phrase: Phrase) -> int:
    name = next((name for name in _STRENGTHS if name in phrase.fields), "plain")
    return _STRENGTHS.index(name)
