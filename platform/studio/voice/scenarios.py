"""The examples' scenarios and diaries, in words for a person."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any
from zoneinfo import ZoneInfo

from django.utils import timezone

from dialogue_apps.examples.errands import Errand
from dialogue_apps.examples.planner import Entries
from dialogue_apps.flow.format import EXAMPLE_BACKEND, Flow
from dialogue_apps.language.slots import speak


def example_of(flow: Flow) -> str:
    """The example whose back end the flow uses, if any. A renamed copy counts too."""
    addresses = (EXAMPLE_BACKEND.fullmatch(backend.url) for backend in flow.backends.values())
    return next((address[1] for address in addresses if address), "")


def today_for(flow: Flow) -> date:
    return timezone.localdate(timezone=ZoneInfo(flow.time_zone))


def steps_in_words(errands: Sequence[Errand]) -> list[str]:
    steps = []
    for position, errand in enumerate(errands):
        request, before = errand.request, errands[position - 1] if position else None
        wish = _wish(request)
        if before and before.clashes_with:
            if request["name"] == before.request["name"] and "day" in request:
                wish = f"make it {_when(request)} instead"
            wish = f"if that clashes with {speak(before.clashes_with)}, {wish}"
        elif any(earlier.request == request for earlier in errands[:position]):
            wish = f"then try again to {wish}"
        steps.append(f"{wish[0].upper()}{wish[1:]}.")
    return [*steps, "Say “that's all” to finish."]


def diary_in_words(entries: Entries) -> list[dict[str, str]]:
    in_order = sorted(entries.items(), key=lambda item: (item[1]["day"], item[1]["hours"]["start"]))
    return [{"name": speak(name).capitalize(), "when": _when(entry)} for name, entry in in_order]


def _wish(request: Mapping[str, Any]) -> str:
    name = f"“{speak(request['name'])}”"
    if request["action"] == "delete":
        return f"delete {name}"
    if request["action"] == "modify":
        return f"move {name} to {_when(request)}"
    return f"add {name} on {_when(request)}"


def _when(entry: Mapping[str, Any]) -> str:
    return f"{speak(entry['day'])}, {speak(entry['hours'])}"
