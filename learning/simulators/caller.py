"""A caller for any flow, who answers from its examples and slot types and has no preferences."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from random import Random
from typing import Any

from dialogue_apps.engine.inputs import End, Hypothesis, Keypad, Silence, Speech, Turn
from dialogue_apps.engine.script import intent_examples
from dialogue_apps.examples.planner import Entries
from dialogue_apps.flow.format import Flow
from dialogue_apps.flow.variables import Variable
from dialogue_apps.language.slots import speak

NOISE = ("the other one over there", "um", "hm so anyway", "sorry the dog")


@dataclass(frozen=True)
class Heard:
    """A reply, as far as a caller can tell. Each prompt has its text, module and style."""

    prompts: Sequence[Mapping[str, Any]]
    expect: Mapping[str, Any]


class Caller:
    misheard = 0.08
    silent = 0.03
    hangs_up = 0.01

    def __init__(self, flow: Flow, random: Random) -> None:
        self.flow = flow
        self.random = random
        self.entries: Entries = {}
        """What an example's back end holds for this caller at the start."""

    def context(self) -> dict[str, Any]:
        """Values for the variables that design points look at."""
        names = {name for module in self.flow.modules.values() for name in module.context}
        known = sorted(names & self.flow.variables.keys())
        return {name: self._value(self.flow.variables[name], 0) for name in known}

    def reply(self, heard: Heard, at: float) -> Turn | End:
        chance = self.random.random()
        if chance < self.hangs_up:
            return End(at)
        if chance < self.hangs_up + self.silent:
            return Silence(at)
        if chance < self.hangs_up + self.silent + self.misheard:
            return self.garbled(at)
        return self.answer(heard.expect, at)

    def say(self, text: str, at: float) -> Speech:
        return Speech(at, (Hypothesis(text, round(self.random.uniform(0.7, 1), 2)),))

    def garbled(self, at: float) -> Speech:
        confidence = round(self.random.uniform(0.05, 0.5), 2)
        return Speech(at, (Hypothesis(self.random.choice(NOISE), confidence),))

    def answer(self, expect: Mapping[str, Any], at: float) -> Turn:
        if expect["type"] == "confirmation":
            return self.say(speak(True, self.flow.language), at)
        if expect["type"] == "menu":
            if hints := expect.get("hints"):
                examples = {n.replace("_", " "): e for n, e in intent_examples(self.flow).items()}
                return self.say(self.random.choice(examples[self.random.choice(hints)]), at)
            return Keypad(at, self.random.choice(expect["keys"]))
        names = [expect["slot"]] if "slot" in expect else self._form_slots(expect["module"])
        values = [self._value(self.flow.variables[name], at) for name in names]
        words = [
            speak(
                value,
                self.flow.language,
                slot_type="duration" if self.flow.variables[name].type == "duration" else None,
            )
            for name, value in zip(names, values, strict=True)
        ]
        return self.say(", ".join(words), at)

    def _form_slots(self, name: str) -> list[str]:
        module = self.flow.modules[name]
        forms = (part.form for part in (module, *module.alternatives.values()))
        return list(dict.fromkeys(slot for form in forms for slot in form))

    def _value(self, variable: Variable, at: float) -> Any:
        random = self.random
        day = (datetime.fromtimestamp(at, UTC) + timedelta(random.randint(2, 20))).date()
        hour = random.randint(9, 16)
        low = variable.min if variable.min is not None else min(1, variable.max or 1)
        size = random.uniform(low, variable.max if variable.max is not None else low + 8)
        match variable.type:
            case "boolean":
                return random.random() < 0.5
            case "choice":
                return random.choice(list(variable.choices))
            case "digits":
                return "".join(
                    random.choices("0123456789", k=variable.length or max(1, round(size)))
                )
            case "date":
                return day.isoformat()
            case "time":
                return f"{hour:02}:30"
            case "datetime":
                return f"{day}T{hour:02}:30"
            case "time_range":
                return {"start": f"{hour:02}:00", "end": f"{hour + 2:02}:00"}
            case "text" | "data":
                return "it is about my order"
        return round(size) if variable.min is None or round(size) >= variable.min else size
