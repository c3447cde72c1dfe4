"""Callers for the agenda and Majordomo examples, who have errands and check what is read back."""

from collections import deque
from collections.abc import Mapping
from datetime import date
from random import Random
from typing import Any

from dialogue_apps.engine.inputs import Turn
from dialogue_apps.examples.errands import Scenario
from dialogue_apps.flow.format import Flow
from dialogue_apps.language.slots import speak
from learning.simulators.caller import Caller, Heard

_VERBS = {"add": "add", "modify": "move", "delete": "delete"}


class PlannerCaller(Caller):
    def __init__(self, flow: Flow, random: Random, scenario: Scenario) -> None:
        super().__init__(flow, random)
        self.scenario, self.entries = scenario, scenario.start
        self._errands = deque(scenario.errands)
        self._noun = "event" if flow.name == "agenda" else "task"
        self._agreed = False

    def reply(self, heard: Heard, at: float) -> Turn:
        said = " ".join(prompt["text"] for prompt in heard.prompts)
        self._take_in(said)
        if heard.expect["type"] == "confirmation":
            self._agreed = self._is_right(said)
            return self.say("yes" if self._agreed else "no", at)
        if not self._errands:
            return self.say("that's all", at)
        request, slot = self._errands[0].request, heard.expect.get("slot")
        parts = _in_words(request)
        if slot:
            # Asked for a day although they want to delete, they put that right.
            return self.say(parts.get(slot, parts["action"]), at)
        link = "to" if request["action"] == "modify" else "on"
        when = f" {link} {parts['day']} {parts['hours']}" if "day" in parts else ""
        return self.say(f"{parts['action']} the {self._noun} {parts['name']}{when}", at)

    def _take_in(self, said: str) -> None:
        if not self._errands:
            return
        request, clash = self._errands[0]
        name, lowered = speak(request["name"]), said.lower()
        is_over = f"{name} is {'already' if request['action'] == 'add' else 'not'} in" in lowered
        is_refused = clash and f"clashes with {speak(clash)}" in lowered
        if is_over or is_refused or (self._agreed and said.startswith("Done")):
            self._errands.popleft()
        self._agreed = False

    def _is_right(self, read_back: str) -> bool:
        if not self._errands:
            return "that is all" in read_back or "end the call" in read_back
        request = self._errands[0].request
        wanted = [f"{_VERBS[request['action']]} {speak(request['name'])}"]
        if "day" in request:
            wanted += [f"{speak(request['day'])},", speak(request["hours"])]
        return all(part in read_back for part in wanted)


def _in_words(request: Mapping[str, Any]) -> dict[str, str]:
    parts = {"action": _VERBS[request["action"]], "name": speak(request["name"])}
    if "day" in request:
        day = date.fromisoformat(request["day"])
        start, end = (speak(request["hours"][side]).lower() for side in ("start", "end"))
        parts |= {"day": f"{day:%B} {ordinal(day.day)}".lower(), "hours": f"from {start} to {end}"}
    return parts


def ordinal(day: int) -> str:
    return f"{day}{'th' if 4 <= day <= 20 else {1: 'st', 2: 'nd', 3: 'rd'}.get(day % 10, 'th')}"
