"""Callers for the Livebox example. Their preferences are invented, and hidden from the learner.

They respond to what they hear, never to an alternative's id:

- A calm greeting makes them patient and clear; an expressive one irritates them.
- Those who want a technician tire of being asked other things first.
- "Please tell me whether ..." draws rambling answers; a calm question draws a clean yes or no.
- They make fewer mistakes if they have laid out the parts, and more if the power is already on
  or if they hear every step at once.
"""

from random import Random

from dialogue_apps.engine.inputs import End, Silence, Turn
from dialogue_apps.flow.format import Flow
from learning.simulators.caller import Caller, Heard

_YES = ("yes", "yes I am", "yeah", "yes that's right")
_NO = ("no", "no I'm not", "nope", "no sorry")
_DONE = ("yes", "done", "yes that's done", "okay")
_VISITS = ("tomorrow between two and four", "on Friday", "next Tuesday from 9 to 11")
_STEPS = ("filters", "dsl", "ethernet", "power", "everything")

_TEMPER = {"calm": 0.4, "neutral": 1.0, "expressive": 1.6}
"""By the greeting's style: a multiplier on mishearing and on hanging up."""
_AT_HOME_TROUBLE = {"calm": 0.03, "neutral": 0.22, "expressive": 0.32, "directive": 0.45}


class LiveboxCaller(Caller):
    def __init__(self, flow: Flow, random: Random) -> None:
        super().__init__(flow, random)
        need = random.choices(["technician", "away", "online", "install"], [25, 10, 10, 55])[0]
        self.facts = {
            "wants_technician": need == "technician",
            "at_home": need != "away",
            "has_internet": need == "online",
        }
        self.temper = 1.0
        self.mistake_rate = 0.15
        self.is_miswired = False
        self.was_misheard = False
        self.steps_done: set[str] = set()

    def reply(self, heard: Heard, at: float) -> Turn | End:
        module, trouble = heard.expect["module"], self._listen(heard)
        if self.random.random() < self._urge_to_hang_up(module):
            return End(at)
        if self.random.random() < trouble:
            self.temper *= 1.5
            self.was_misheard = True
            return Silence(at) if self.random.random() < 0.25 else self.garbled(at)
        self.was_misheard = False
        if heard.expect["type"] == "confirmation":
            return self.say("yes", at)
        if module in self.facts:
            return self.say(self.random.choice(_YES if self.facts[module] else _NO), at)
        if module == "book_visit" and "slot" not in heard.expect:
            return self.say(self.random.choice(_VISITS), at)
        if module == "check_light":
            return self.say("it's red" if self.is_miswired else "it's green", at)
        if module == "identify" or module in _STEPS:
            return self.say(self._follow_step(module), at)
        return self.answer(heard.expect, at)

    def _listen(self, heard: Heard) -> float:
        """Takes in the prompts, and returns the chance that the answer will not be understood."""
        trouble = None
        for prompt in heard.prompts:
            module, style = prompt.get("module"), prompt.get("style", "neutral")
            if module == "greet":
                self.temper = _TEMPER.get(style, 1)
            elif module == "overview":
                self.mistake_rate = 0.12
            elif module == "at_home":
                manner = style if prompt["text"].endswith("?") else "directive"
                if "at home" in prompt["text"]:
                    trouble = _AT_HOME_TROUBLE.get(manner, 0.22)
        return min(0.6, 0.05 * self.temper) if trouble is None else trouble

    def _urge_to_hang_up(self, module: str) -> float:
        kept_waiting = self.facts["wants_technician"] and module in ("at_home", "has_internet")
        return 0.02 * self.temper + 0.2 * kept_waiting + 0.25 * self.was_misheard

    def _follow_step(self, module: str) -> str:
        if self.random.random() < 0.06:
            return self.random.choice(("I can't find it", "hold on", "not yet"))
        if module == "identify":
            self.mistake_rate = 0.02
        else:
            rate = 0.7 if module == "everything" else self.mistake_rate
            self.is_miswired |= self.random.random() < rate * (
                1.6 if "power" in self.steps_done else 1
            )
            self.steps_done.add(module)
        return self.random.choice(_DONE)
