from dialogue_apps.calls.models.apps import (
    App,
    Control,
    Diary,
    Environment,
    Generation,
    Offer,
    Snapshot,
    Version,
)
from dialogue_apps.calls.models.log import Call, Entry, Uptime

__all__ = [
    "App",
    "Call",
    "Control",
    "Diary",
    "Entry",
    "Environment",
    "Generation",
    "Offer",
    "Snapshot",
    "Uptime",
    "Version",
]
