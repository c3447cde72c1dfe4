"""One turn's micro-turns. Serving and learning build their moments through the same code."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from callwise_client.turn_taking.moments import Kind, Moment, Word

Reason = Literal["silence", "answered", "objection", "lost", "ceiling", "limit", "client"]
"""Why the floor was taken. `answered`: the words were enough, and the caller may not be done."""
DELIBERATE = ("objection", "lost", "limit")
"""These mean to interrupt, so the caller's going on is no false cut-in."""


class MicroTurn(NamedTuple):
    """One change to the partial result. Times are seconds since the turn's first sound."""

    start: float
    end: float
    kept: int
    """How many of the earlier words still stand."""
    words: Sequence[str]
    confidence: float | None
    kind: Kind
    response: str
    cues: Mapping[str, float]


@dataclass(slots=True)
class TimedTurn:
    prompt: str
    question: str
    expects: str
    elapsed: float
    hears_voice: bool
    earlier_pauses: Sequence[float]
    micro_turns: list[MicroTurn] = field(default_factory=list)
    waited: float = 0
    """The silence between the last micro-turn and the answer."""
    reason: Reason = "silence"

    def describe(self, *, hidden: bool = False) -> dict[str, Any]:
        """As plain data for a log. A hidden turn keeps its outcome, and none of its words."""
        outcome = {"question": self.question, "waited": self.waited, "reason": self.reason}
        if hidden:
            return outcome
        return outcome | {
            "prompt": self.prompt,
            "expects": self.expects,
            "elapsed": self.elapsed,
            "hears_voice": self.hears_voice,
            "earlier_pauses": list(self.earlier_pauses),
            "micro_turns": list(map(list, self.micro_turns)),
        }

    @classmethod
    def from_description(cls, data: Mapping[str, Any]) -> "TimedTurn":
        timed = cls(*(data[name] for name in cls.__slots__))
        timed.micro_turns = list(map(MicroTurn._make, data["micro_turns"]))
        return timed

    def moments(self) -> Iterator[Moment]:
        moment = None
        for micro_turn in self.micro_turns:
            yield (moment := self.moment_after(moment, micro_turn))

    def moment_after(self, before: Moment | None, micro: MicroTurn) -> Moment:
        length = (micro.end - micro.start) / max(len(micro.words), 1)
        words = list(before.words[: micro.kept]) if before else []
        for position, text in enumerate(micro.words):
            start = micro.start + position * length
            words.append(Word(text, start, start + length))
        unchanged = 0
        if before and before.response == micro.response:
            unchanged = max(before.unchanged + len(words) - len(before.words), 0)
        return Moment(
            self.prompt,
            words,
            self.question,
            self.expects,
            micro.kind,
            micro.response,
            unchanged,
            micro.confidence,
            self.elapsed + micro.end,
            self.hears_voice,
            self.earlier_pauses,
            micro.cues,
        )

    def gaps(self) -> list[float]:
        """The silence after each micro-turn but the last."""
        return [max(after.start - before.end, 0) for before, after in pairwise(self.micro_turns)]

    def revised_texts(self) -> list[str]:
        """The partial results that a later one overruled."""
        return [
            " ".join(word.text for word in moment.words)
            for moment, after in zip(self.moments(), self.micro_turns[1:], strict=False)
            if after.kept < len(moment.words)
        ]
