"""What is known at one micro-turn. Times are in seconds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Kind = Literal["nothing", "part", "enough", "objection", "dictating", "open"]
"""What a service makes of the words so far.

- nothing: it understands none of them.
- part: it understands some, and needs more.
- enough: they answer the question.
- objection: it understands, and already knows that it must refuse.
- dictating: they are the start of a value, such as three digits of ten.
- open: it cannot tell, as with free text or when there is no service to probe.
"""


class Word(NamedTuple):
    text: str
    start: float
    end: float


@dataclass(slots=True)
class Moment:
    prompt: str
    """What the caller is replying to."""
    words: Sequence[Word]
    """The turn so far, in lower case and without punctuation. Never empty."""
    question: str = ""
    """Names the question within its app."""
    expects: str = ""
    """The type of answer: a slot type, `menu`, `form` or `confirmation`."""
    kind: Kind = "open"
    response: str = ""
    """Names what the service would do next."""
    unchanged: int = 0
    """How many words have come since the service's response last changed."""
    confidence: float | None = None
    elapsed: float = 0
    """Since the call began."""
    hears_voice: bool = True
    """The client reports when the voice starts. Otherwise a word is noticed only once it has been
    recognised, so words have no length and every gap includes the next word."""
    earlier_pauses: Sequence[float] = ()
    """The longest pause in each of this caller's latest turns."""
    cues: Mapping[str, float] = field(default_factory=dict)
    """Acoustic measures from the client, under any names and on any scale."""
