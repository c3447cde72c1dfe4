"""Call logs written out by hand."""

from learning.episodes import from_logs


def decision(point, played, offered="ab", probabilities=None, context=""):
    return {
        "type": "decision_made",
        "point": point,
        "alternative": played,
        "alternatives": list(offered),
        "revisions": [""] * len(offered),
        "probabilities": probabilities or [1 / len(offered)] * len(offered),
        "context": context,
    }


def reward(value):
    return {"type": "reward_given", "name": None, "value": value}


END = {"type": "call_ended", "reason": "completed"}


def episodes(*calls):
    """Each call is a list of events, or of (time, event)."""
    logs = ([(e[0], [e[1]]) if isinstance(e, tuple) else (0, [e]) for e in call] for call in calls)
    return from_logs(enumerate(logs))
