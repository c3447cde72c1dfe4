"""The Calls tab: a search, one call, what was not understood, and annotated errors."""

from dataclasses import replace

from dialogue_apps.engine.outputs import Refused
from monitoring.scope import Scope
from monitoring.sections.calls import errors, listing, misunderstood, one_call
from monitoring.sheets import Sheet

ASSETS = ("monitoring/calls.css", "monitoring/calls.js")
_VIEWS = {
    "list": ("All calls", listing.build),
    "misunderstood": ("Not understood", misunderstood.build),
    "errors": ("Annotated errors", errors.build),
}


def build(scope: Scope) -> Sheet:
    if "call" in scope.query:
        return one_call.build(scope)
    view = scope.query.get("view", "list")
    if view not in _VIEWS:
        raise Refused("invalid_request", f"view: It must be one of {', '.join(_VIEWS)}.")
    sheet = _VIEWS[view][1](scope)
    views = [
        (label, scope.link("calls", view=None if key == "list" else key), key == view)
        for key, (label, _) in _VIEWS.items()
    ]
    return replace(sheet, context=sheet.context | {"views": views})
