"""A checked flow, made ready to run."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import cast, get_args

from dialogue_apps.engine.state import State
from dialogue_apps.flow.format import Flow
from dialogue_apps.flow.sensitivity import sensitive_variables
from dialogue_apps.flow.stack import returning_modules
from dialogue_apps.flow.variants import Variant, variants_of
from dialogue_apps.language.intents import IntentModel, built_in_examples
from dialogue_apps.language.prompts import built_in_prompts
from dialogue_apps.language.slots import Choices, SlotType, answer

_ANY_TIME = datetime(2030, 1, 1, tzinfo=UTC)


class Script:
    def __init__(self, flow: Flow, intents: IntentModel) -> None:
        self.flow = flow
        self.intents = intents
        self.variants = variants_of(flow)
        self.returning = returning_modules(self.variants)
        self.sensitive = sensitive_variables(flow, self.variants)
        self.prompts = {**built_in_prompts(flow.language), **flow.prompts}
        self.initial_values = {name: v.accept(v.default) for name, v in flow.variables.items()}
        self.choices = {
            name: Choices(variable.choices, flow.language)
            for name, variable in flow.variables.items()
            if variable.choices
        }
        for slot_type in {"boolean", "digits", *(v.type for v in flow.variables.values())}:
            if slot_type in get_args(SlotType):  # Compile its grammar before a caller waits for it.
                answer(cast(SlotType, slot_type), "1", now=_ANY_TIME, language=flow.language)

    def variant(self, module: str, alternative: str | None) -> Variant:
        return next(v for v in self.variants[module] if v.alternative == alternative)

    def waiting_variant(self, state: State) -> Variant:
        module = state.module or ""
        choice = state.chosen.get(module)
        return self.variant(module, choice.alternative if choice else None)


def intent_examples(flow: Flow) -> Mapping[str, Sequence[str]]:
    """What to train the flow's intent model on: its own examples and the built-in ones."""
    examples = {name: list(texts) for name, texts in built_in_examples(flow.language).items()}
    for name, texts in flow.intents.items():
        examples.setdefault(name, []).extend(filter(None, texts))
    return examples
