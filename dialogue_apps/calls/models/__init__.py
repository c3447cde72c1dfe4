from dialogue_apps.calls.models.apps import App, Control, Environment, Offer, Snapshot, Version
from dialogue_apps.calls.models.log import Call, Entry, Uptime

__all__ = [
    "App",
    "Call",
    "Control",
    "Entry",
    "Environment",
    "Offer",
    "Snapshot",
    "Uptime",
    "Version",
]
