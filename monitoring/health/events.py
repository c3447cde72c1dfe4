"""What a destination is told."""

from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel


class AlertData(BaseModel):
    id: int | None = None
    """The same when an alert begins and when it ends."""
    app: str | None = None
    kind: str
    point: str | None = None
    title: str
    message: str
    began_at: datetime
    ended_at: datetime | None = None
    url: str | None = None


class Event(BaseModel):
    type: Literal["alert.began", "alert.ended", "alert.test"]
    timestamp: datetime
    data: AlertData


class Undelivered(Exception):
    """Its text is shown on the Health page, so it holds no address or secret."""

    def __init__(self, reason: str, *, is_final: bool = False) -> None:
        super().__init__(reason)
        self.is_final = is_final


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(int(seconds), UTC)


def trial_event(now: float) -> Event:
    data = AlertData(
        kind="test",
        title="This is a test alert",
        message="Nothing is wrong. Real alerts will reach you in the same way.",
        began_at=moment(now),
    )
    return Event(type="alert.test", timestamp=moment(now), data=data)
