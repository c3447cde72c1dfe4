"""What the pause model reads from a moment, in a time that does not grow with the turn.

A fact is a string that holds or does not. A measure is a number on any scale.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from callwise_client.turn_taking.moments import Moment
from callwise_client.turn_taking.word_classes import NUMBER, OPENERS, spelling, word_class

_RECENT_WORDS = 12
_OPENING_WORDS = 6
_PROMPT_WORDS = 7
_PROMPT_CHARACTERS = 80
_EARLIER_TURNS = 8
_SHORTEST_PAUSE = 0.15
_SLOW_CALLER = 1.2
_YES_OR_NO = ("boolean", "confirmation")
_NO_PUNCTUATION = str.maketrans("", "", '.,;:!?"()')
_START, _END = "^", "$"

RECOGNITION_LAG = 0.25
"""Roughly what a gap gains when the next word is noticed only once it has been recognised."""


def log_length(seconds: float) -> float:
    return math.log(max(seconds, 0) + 0.03)


def guess_log_length(spelt: str) -> float:
    """For a word that has seldom been heard."""
    return math.log(0.1 + 0.05 * len(spelt))


def features(
    moment: Moment, usual_lengths: Mapping[str, float], cues: Iterable[str]
) -> tuple[list[str], dict[str, float]]:
    """The moment's facts and measures, including those of the named `cues` that it has."""
    recent = moment.words[-_RECENT_WORDS:]
    spelt = [spelling(word.text) for word in recent]
    gaps = [after.start - word.end for word, after in pairwise(recent)]
    pause = _SHORTEST_PAUSE if moment.hears_voice else _SHORTEST_PAUSE + 2 * RECOGNITION_LAG
    phrase = len(gaps)
    while phrase and gaps[phrase - 1] <= pause:
        phrase -= 1

    facts = _service_facts(moment, spelt) + _word_facts(moment, spelt, phrase)
    facts += _prompt_facts(moment.prompt)
    measures: dict[str, float] = {
        "words": len(moment.words),
        "phrase words": len(recent) - phrase,
        "prompt length": len(moment.prompt),
    }
    if moment.hears_voice:
        stretch = [
            log_length(word.end - word.start) - (usual_lengths.get(text) or guess_log_length(text))
            for word, text in zip(recent[-6:], spelt[-6:], strict=True)
        ]
        measures["longest pause"] = max(gaps, default=0)
        measures["phrase length"] = recent[-1].end - recent[phrase].start
        measures["word length"] = recent[-1].end - recent[-1].start
        measures["stretch"] = stretch.pop()
        if stretch:
            measures["stretch before"] = stretch[-1]
            measures["usual stretch"] = sum(stretch) / len(stretch)
    elif gaps:
        measures["longest gap"] = max(gaps)
        measures["last gap"] = gaps[-1]
    if earlier := moment.earlier_pauses[-_EARLIER_TURNS:]:
        measures["longest earlier"] = max(earlier)
        measures["usual earlier"] = usual = sum(earlier) / len(earlier)
        if usual > _SLOW_CALLER:
            facts.append("caller slow")
    if moment.confidence is not None:
        measures["confidence"] = moment.confidence
    for name in cues:
        if math.isfinite(value := moment.cues.get(name, math.nan)):
            measures["cue " + name] = value
    return facts, measures


def _service_facts(moment: Moment, spelt: Sequence[str]) -> list[str]:
    kind = f"kind {moment.kind}"
    facts = ["always", kind]
    if not moment.hears_voice:
        facts.append(f"{kind} unheard")
    if moment.expects in _YES_OR_NO:
        facts.append(f"{kind} yes-or-no")
    if moment.expects:
        facts.append(f"{kind} expects {moment.expects}")
    if moment.question:
        facts.append(f"{kind} at {moment.question}")
    if moment.response:
        facts.append(f"{kind} at {moment.question} then {moment.response}")
    if moment.kind != "open":
        facts.append(f"{kind} unchanged {min(moment.unchanged, 4)}")
        facts.append(f"{kind} changed {not moment.unchanged} by {word_class(spelt[-1])}")
    if spelt[-1] == NUMBER:
        # People dictate in groups, whose sizes depend on what was asked for.
        facts.append(f"{kind} expects {moment.expects} numbers {spelt.count(NUMBER)}")
    return facts


def _word_facts(moment: Moment, spelt: Sequence[str], phrase: int) -> list[str]:
    """`phrase` is where in `spelt` the words since the last pause begin."""
    words = [_START, _START, *spelt]
    last, last_class = words[-1], word_class(words[-1])
    size = min(len(moment.words).bit_length(), 5)
    opening = [spelling(word.text) for word in moment.words[:_OPENING_WORDS]]
    # "Okay, so do you..." is a question as much as "Do you..." is.
    first, second, *_ = [word for word in opening if word not in OPENERS] + [_END, _END]
    head, next_to_head, *_ = *spelt[phrase : phrase + 2], _END
    pairs = [f"{word} {after}" for word, after in pairwise(words[1:])]
    return [
        f"last {last}",
        f"class {last_class}",
        f"before {words[-2]}",
        f"two {pairs[-1]}",
        f"three {words[-3]} {pairs[-1]}",
        f"classes {word_class(words[-2])} {last_class}",
        f"sized {min(size, 3)} {last}",
        f"sized-class {size} {last_class}",
        f"first {opening[0]}",
        f"opens {first}",
        f"opens-two {first} {second}",
        f"opens-classes {word_class(first)} {word_class(second)}",
        f"phrase {head}",
        f"phrase-classes {word_class(head)} {word_class(next_to_head)}",
        *[f"near {word}" for word in spelt[-8:-1]],
        *[f"pair {pair}" for pair in pairs[len(spelt) < len(moment.words) : -1]],
        *[f"skip {word} {last}" for word in spelt[-6:-2]],
    ]


def _prompt_facts(prompt: str) -> list[str]:
    ending = prompt[-_PROMPT_CHARACTERS:].lower().translate(_NO_PUNCTUATION).split()
    words = [spelling(word) for word in ending[-_PROMPT_WORDS:]] or [_START]
    return [
        f"prompt {words[-1]}",
        f"prompt-class {word_class(words[-1]) if len(words) <= 2 else 'long'}",
        *[f"prompt-pair {word} {after}" for word, after in pairwise(words)],
    ]
