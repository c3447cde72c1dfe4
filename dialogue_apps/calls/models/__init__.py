from dialogue_apps.calls.models.apps import App, Environment, Offer, Snapshot, Version
from dialogue_apps.calls.models.log import Call, Entry, Uptime

__all__ = ["App", "Call", "Entry", "Environment", "Offer", "Snapshot", "Uptime", "Version"]
