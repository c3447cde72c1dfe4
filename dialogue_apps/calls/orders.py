"""What people, and the safety check, have told an environment to do."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, StringConstraints, model_validator

from dialogue_apps.flow.fields import LABEL_PATTERN

Action = Literal[
    "pause", "resume", "pin", "unpin", "freeze", "unfreeze", "restore", "exclude", "include"
]
Words = Annotated[str, StringConstraints(max_length=500, pattern=LABEL_PATTERN)]

FIELDS: dict[Action, tuple[str, ...]] = {
    "pause": ("point", "alternative"),
    "resume": ("point", "alternative"),
    "pin": ("point", "alternative"),
    "unpin": ("point",),
    "freeze": (),
    "unfreeze": (),
    "restore": ("snapshot",),
    "exclude": ("start", "end"),
    "include": ("start", "end"),
}


class Order(BaseModel):
    """One control. Giving it again changes nothing more."""

    model_config = ConfigDict(extra="forbid")

    action: Action
    point: Words | None = None
    alternative: Words | None = None
    snapshot: int | None = None
    start: AwareDatetime | None = None
    end: AwareDatetime | None = None
    reason: Words | None = None

    @model_validator(mode="after")
    def _fits_its_action(self) -> Self:
        needed = FIELDS[self.action]
        if set(self.model_dump(exclude_none=True)) - {"action", "reason"} != set(needed):
            raise ValueError(f"'{self.action}' takes {' and '.join(needed) or 'nothing else'}")
        if self.start and self.end and self.start >= self.end:
            raise ValueError("The period must start before it ends")
        return self


@dataclass
class StandingOrders:
    """The sum of all orders so far."""

    paused: dict[tuple[str, str], str | None] = field(default_factory=dict)
    """By point and alternative. A pause for safety has its reason."""
    trusted: set[tuple[str, str]] = field(default_factory=set)
    """Resumed by a person after a pause for safety, and so not paused for it again."""
    pinned: dict[str, str] = field(default_factory=dict)
    frozen: bool = False
    excluded: list[tuple[float, float]] = field(default_factory=list)

    def add(self, order: Order, *, automatic: bool) -> None:
        point, alternative = arm = (order.point or "", order.alternative or "")
        match order.action:
            case "pause":
                self.paused[arm] = order.reason if automatic else None
            case "resume":
                if self.paused.pop(arm, None):
                    self.trusted.add(arm)
            case "pin":
                self.pinned[point] = alternative
            case "unpin":
                self.pinned.pop(point, None)
            case "freeze" | "unfreeze" | "restore":
                self.frozen = order.action != "unfreeze"
            case "exclude" | "include":
                assert order.start and order.end
                self._mark(order.start, order.end, excluded=order.action == "exclude")

    def for_policy(self) -> dict[str, Any]:
        paused: dict[str, list[str]] = {}
        for point, alternative in sorted(self.paused):
            paused.setdefault(point, []).append(alternative)
        return {"paused": paused, "pinned": self.pinned}

    def _mark(self, first: datetime, last: datetime, *, excluded: bool) -> None:
        start, end = first.timestamp(), last.timestamp()
        pieces = [p for a, b in self.excluded for p in ((a, min(b, start)), (max(a, end), b))]
        self.excluded = sorted([p for p in pieces if p[0] < p[1]] + [(start, end)] * excluded)
