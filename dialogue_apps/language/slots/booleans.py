"""Yes and no."""

from .replies import uncorrected
from .scanner import Phrase
from .utterance import Reading, Setting, Utterance

# "No, that's fine" is a no, and "okay, I don't want it" too.
_STRENGTHS = ("filler", "implied", "mild", "plain")


def read_booleans(utterance: Utterance, setting: Setting) -> list[Reading]:
    """One reading for each stance taken: "yes, that's right" is a single yes."""
    phrases = _after_doubt(utterance.phrases(("unsure", "neither", "yes", "no")))
    if not phrases:
        return []
    readings = [_reading(utterance, phrase) for phrase in phrases]
    standing = uncorrected(utterance, readings, "boolean_negation")
    if len(standing) < 2:
        return standing
    strengths = {phrase.first: _strength(phrase) for phrase in phrases}
    strongest = max(strengths[reading.first] for reading in standing)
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
    if "filler" not in phrase.fields:
        return reading
    following = utterance.tokens[phrase.last : phrase.last + 9]
    is_opener = sum(token.word.isalnum() for token in following) > 2
    return reading._replace(implied=True) if is_opener else reading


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
