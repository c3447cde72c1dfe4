"""What the log's codes are called on the page."""

from dialogue_apps.engine.outputs import Event

ENDINGS = {
    "resolved": "Resolved",
    "transferred": "Transferred",
    "failed": "Failed",
    "hangup": "Hung up",
    "other": "No outcome",
}
IN_PROGRESS = "In progress"
ERRORS = {
    "noise": "Noise",
    "recognition": "Recognition error",
    "understanding": "Understanding error",
}
END_REASONS = {
    "completed": "The call ended",
    "hangup": "The caller hung up",
    "gave_up": "The app gave up",
    "limit": "The call reached its limit",
    "silence": "The call was closed after a long silence",
    "unknown": "The call was closed, and how it ended is not known",
}
FLOOR_REASONS = {
    "silence": "the pause was long enough",
    "answered": "the words were enough",
    "objection": "it interrupted to object",
    "lost": "it interrupted because it understood nothing",
    "ceiling": "it had waited as long as it may",
    "limit": "the turn was too long",
    "client": "the client ended the turn",
}
UNDERSTOOD = {
    "nothing": "Nothing",
    "part": "Part",
    "enough": "Enough",
    "objection": "Must object",
    "dictating": "A number, so far",
    "open": "Cannot tell",
}


def words_of(turn: Event) -> str:
    """What the recogniser thought likeliest. Hidden, silent and keypad turns have no words."""
    return str(turn["nbest"][0][0]) if turn.get("nbest") else ""
