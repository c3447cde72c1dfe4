"""What a step of the engine gives back."""

from dataclasses import dataclass, field, replace
from typing import Any

from dialogue_apps.engine.state import Choice, Prompt, State

Event = dict[str, Any]
"""An entry for the call log: a `type` and its fields. It never holds a sensitive value."""


class Refused(Exception):
    """A request that changes nothing. `code` is for programs, and the message for people."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


@dataclass(frozen=True, slots=True)
class BackendRequest:
    """An effect for the host to carry out, and to answer with a BackendResult."""

    backend: str
    url: str
    fields: dict[str, Any]


@dataclass(slots=True)
class Step:
    state: State
    events: list[Event] = field(default_factory=list)
    prompts: list[Prompt] = field(default_factory=list)
    expect: dict[str, Any] | None = None
    """What the flow is listening for."""
    transfer: Prompt | None = None
    """The destination; a Prompt because it too has a form that is fit for the log."""
    request: BackendRequest | None = None
    choice: Choice | None = None
    warnings: list[str] = field(default_factory=list)

    def after(self, earlier: "Step") -> "Step":
        """This step with an earlier one's output in front, as the answer to one request."""
        return replace(
            self,
            events=earlier.events + self.events,
            prompts=earlier.prompts + self.prompts,
            warnings=earlier.warnings + self.warnings,
        )

    def reply(self, *, masked: bool = False) -> dict[str, Any]:
        """As a channel gets it. Masked, it is fit for the log."""
        prompts = [prompt.describe(masked=masked) for prompt in self.prompts]
        optional = {
            "expect": self.expect,
            "outcome": self.state.outcome,
            "transfer": self.transfer and self.transfer.describe(masked=masked)["text"],
            "warnings": self.warnings,
        }
        return {
            "say": " ".join(prompt["text"] for prompt in prompts),
            "ended": bool(self.state.ended),
            "prompts": prompts,
        } | {name: value for name, value in optional.items() if value}

    @property
    def said(self) -> str:
        return " ".join(prompt.text for prompt in self.prompts)
