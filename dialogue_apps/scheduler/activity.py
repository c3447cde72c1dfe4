"""What the client's voice detector says, and how far its recogniser lags behind it."""

_FIRST_LAG = 0.5
_LAG_MARGIN = 0.05
_LAG_MEMORY = 0.7
"""What is left of an earlier lag after each turn."""
_LONGEST_LAG = 1.2
"""A sound any earlier than this was noise, or other words."""


class Activity:
    def __init__(self) -> None:
        self.is_reported = False
        self.is_voiced = False
        self.last_sound = 0.0
        self._onset: float | None = None
        self._silent_at: float | None = None
        self._lag = _FIRST_LAG

    @property
    def words_due_by(self) -> float:
        """Until then, the words of a voice that has stopped may still be on their way."""
        return 0 if self._silent_at is None else self._silent_at + self._lag

    def sound(self, at: float) -> None:
        if not self.is_voiced and (self._onset is None or at - self._onset > _LONGEST_LAG):
            self._onset = at
        self.is_reported = self.is_voiced = True
        self.last_sound, self._silent_at = at, None

    def silence(self, since: float) -> None:
        self.is_voiced, self._silent_at = False, since

    def onset(self, at: float) -> float:
        """When words that arrive now began."""
        return at if self._onset is None or at - self._onset > _LONGEST_LAG else self._onset

    def words(self, at: float) -> None:
        self._onset, self.last_sound = None, at
        if self._silent_at is not None and at - self._silent_at <= _LONGEST_LAG:
            self._lag = max(self._lag, at - self._silent_at + _LAG_MARGIN)

    def next_turn(self) -> None:
        self._lag *= _LAG_MEMORY
