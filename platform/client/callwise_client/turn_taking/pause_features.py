"""What the pause model reads from a moment, in a time that does not grow with the turn."""

from collections.abc import Mapping

from callwise_client.turn_taking.moments import Moment
from callwise_client.turn_taking.word_classes import spelling, word_class

_YES_OR_NO = ("boolean", "confirmation")


def facts(moment: Moment) -> list[str]:
    words, kind = moment.words, moment.kind
    last = spelling(words[-1].text)
    before = spelling(words[-2].text) if len(words) > 1 else "^"
    closed = moment.expects in _YES_OR_NO
    return [
        "always",
        f"last {last}",
        f"pair {before} {last}",
        f"class {word_class(last)}",
        f"kind {kind}",
        f"kind closed {kind} {closed}",
        f"kind question {kind} {moment.question}",
        f"kind response {kind} {moment.response}",
    ]


def measures(moment: Moment, usual_lengths: Mapping[str, float]) -> dict[str, float]:
    words = moment.words
    return {"words": len(words), "length": words[-1].end - words[-1].start}
