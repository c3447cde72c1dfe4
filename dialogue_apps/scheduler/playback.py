"""How far the client has got with a reply's prompts."""

from dialogue_apps.scheduler.service import Reply

_SECONDS_PER_WORD = 0.4
_LONGEST_PLAYBACK = 120
"""Beyond the estimate, for a client that starts a prompt and never says that it has finished."""
_REACTION = 0.5
"""Words that start this soon after an item of a list are a reaction to it."""


class Playback:
    def __init__(self, reply: Reply, at: float, *, reported: bool) -> None:
        """Without reports from the client, the prompts' length is guessed from their words."""
        self._prompts = reply.get("prompts") or [{"text": reply["say"]}]
        self._guessed_end = at + _SECONDS_PER_WORD * len(reply["say"].split())
        self._ended_at: float | None = None
        self.sent_at, self.is_reported = at, reported
        self.position, self.since = 0, at
        self.is_last = bool(reply.get("ended"))
        self._starts: dict[int, float] = {}

    @property
    def is_playing(self) -> bool:
        return self.is_reported and self._ended_at is None

    @property
    def is_at_question(self) -> bool:
        return self.position == len(self._prompts) - 1

    @property
    def can_stop(self) -> bool:
        """Stopping must not skip a required prompt that is still to come."""
        to_come = self._prompts[self.position :] if self.is_playing else ()
        return all(prompt.get("interruptible", True) for prompt in to_come)

    @property
    def ends_at(self) -> float:
        if self._ended_at is not None:
            return self._ended_at
        return max(self._guessed_end, self.since) + _LONGEST_PLAYBACK * self.is_reported

    def start(self, position: int, at: float) -> None:
        if self._ended_at is None:
            self.is_reported = True
            self.position, self.since = min(position, len(self._prompts) - 1), at
            self._starts[self.position] = at

    def end(self, at: float) -> None:
        if self._ended_at is None:
            self._ended_at = at

    def postpone(self, at: float) -> None:
        """The wait for an answer starts again."""
        self._ended_at = max(at, self._ended_at or at)

    def item_at(self, at: float) -> int | None:
        """The item of a spoken list that a caller who started talking then is pointing at."""
        if self._ended_at is not None and at > self._ended_at + _REACTION:
            return None
        started = [position for position, since in self._starts.items() if since <= at]
        position = max(started, default=0)
        item: int | None = self._prompts[position].get("item")
        return item - 1 if item and at - self._starts.get(position, at) < _REACTION else item
