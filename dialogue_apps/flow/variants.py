"""A module as it runs under one alternative, and the ways out of it."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from pydantic import BaseModel

from callwise_client.policy import arm_key
from dialogue_apps.flow.format import Flow
from dialogue_apps.flow.modules import Alternative, Behaviour, Manner, Module
from dialogue_apps.flow.problems import Path
from dialogue_apps.flow.turn_taking import POINT

_BOOLEAN_ANSWERS = {"yes": True, "true": True, "no": False, "false": False}
_BLANK = Behaviour()
_MANNER = frozenset(Manner.model_fields)
_BEHAVIOUR = frozenset(Behaviour.model_fields)


class Exit(NamedTuple):
    """A way out of a module. With no target, it returns to the `run` that started the module."""

    field: Path
    target: str | None
    flow_wide: bool = False


@dataclass(frozen=True, eq=False)
class Variant:
    flow: Flow
    module: str
    alternative: str | None
    when: str | None
    written: dict[str, Any]
    """The module's fields under the alternative's, without the flow's defaults."""
    overrides: frozenset[str]
    does: Behaviour

    @cached_property
    def revision(self) -> str:
        """Names the content, to which evidence belongs. Stored logs depend on this recipe."""
        fields = self.written.keys() - {"note"}
        content = self.does.model_dump(mode="json", include=fields, exclude_unset=True)
        for ordered in {"form", "set"} & fields:
            content[ordered] = list(content[ordered].items())
        stated = {name: value for name, value in content.items() if value not in (None, {}, [])}
        return hashlib.sha256(json.dumps(stated, sort_keys=True).encode()).hexdigest()[:10]

    @property
    def arm(self) -> str:
        return arm_key(self.alternative or "", self.revision)

    @cached_property
    def answers(self) -> dict[Any, str]:
        """The module that each value of the slot leads to."""
        return {self.answer_value(text): target for text, target in self.does.answers.items()}

    def answer_value(self, text: str) -> Any:
        slot = self.flow.variables.get(self.does.into or "")
        is_boolean = slot is not None and slot.type == "boolean"
        return _BOOLEAN_ANSWERS.get(text.lower(), text) if is_boolean else text

    @cached_property
    def unrouted_answers(self) -> list[str]:
        """The yes, no or choices that `answers` leaves to `next`."""
        slot = self.flow.variables[self.does.into or ""]
        options = ["yes", "no"] if slot.type == "boolean" else slot.choices
        return [option for option in options if self.answer_value(option) not in self.answers]

    def path(self, *field: str | int) -> Path:
        """Where a field is written: in the alternative if it overrides it, else in the module."""
        if self.alternative and (not field or field[0] in self.overrides):
            return ("modules", self.module, "alternatives", self.alternative, *field)
        return ("modules", self.module, *field)

    def links(self) -> Iterator[tuple[Path, str]]:
        """Every module that this one names, with the field that names it."""
        does = self.does
        for field in ("answers", "intents", "keys"):
            for key, target in getattr(does, field).items():
                yield (field, key), target
        for position, case in enumerate(does.branch):
            yield ("branch", position, "next"), case.next
        for position, target in enumerate(does.run):
            yield ("run", position), target
        for field in ("on_fail", "next"):
            if target := getattr(does, field):
                yield (field,), target

    @cached_property
    def exits(self) -> list[Exit]:
        """The ways that a call can leave; for `run`, once its modules have returned."""
        does, defaults = self.does, self.flow.defaults
        if does.end or does.transfer:
            return []
        exits = [Exit(field, to) for field, to in self.links() if field[0] not in ("run", "next")]
        if not does.ask or (does.into and (not does.answers or self.unrouted_answers)):
            exits.append(Exit(("next",), does.next))
        if self.waits:
            for field in ("intents", "keys"):
                shared, own = getattr(defaults, field), getattr(does, field)
                exits += [Exit((field, k), to, True) for k, to in shared.items() if k not in own]
        if (self.waits or does.call) and defaults.on_fail and not does.on_fail:
            exits.append(Exit(("on_fail",), defaults.on_fail, True))
        return exits

    @cached_property
    def waits(self) -> bool:
        """Whether it always waits for the caller."""
        return bool(self.does.ask or self.does.form)

    def templates(self) -> Iterator[tuple[Path, str]]:
        does = self.does
        for field in ("say", "ask", "opening", "confirm_prompt", "transfer"):
            if text := getattr(does, field):
                yield (field,), text
        for field in ("reprompts", "silence_reprompts"):
            for position, text in enumerate(getattr(does, field)):
                yield (field, position), text
        for name, slot in does.form.items():
            for text in (slot.ask, *slot.reprompts):
                yield ("form", name), text
        for field in ("set", "send"):
            for name, text in getattr(does, field).items():
                if isinstance(text, str):
                    yield (field, name), text

    def conditions(self) -> Iterator[tuple[Path, str]]:
        if self.when is not None:
            yield ("when",), self.when
        for position, case in enumerate(self.does.branch):
            yield ("branch", position, "when"), case.when
        for name, slot in self.does.form.items():
            if slot.when is not None:
                yield ("form", name, "when"), slot.when


def variants_of(flow: Flow) -> dict[str, list[Variant]]:
    """Each module's variants, the default first. A plain module has one."""
    manner = _written(flow.defaults, _MANNER)
    return {
        name: [
            _variant(flow, manner, name, module, *alternative)
            for alternative in module.alternatives.items() or [(None, None)]
        ]
        for name, module in flow.modules.items()
    }


def arms_of(flow: Flow, generation: int) -> dict[str, dict[str, str | None]]:
    """Each design point's arms, the default first, with their conditions for being eligible.

    `generation` numbers the Scheduler's policy.
    """
    arms = {
        name: {variant.arm: variant.when for variant in variants}
        for name, variants in variants_of(flow).items()
        if flow.modules[name].alternatives
    }
    if revisions := flow.turn_taking.revisions(generation):
        arms[POINT] = dict.fromkeys(map(arm_key, revisions, revisions.values()))
    return arms


def _variant(
    flow: Flow,
    manner: dict[str, Any],
    name: str,
    module: Module,
    alternative: str | None,
    override: Alternative | None,
) -> Variant:
    written = _written(module, _BEHAVIOUR) | (_written(override, _BEHAVIOUR) if override else {})
    return Variant(
        flow=flow,
        module=name,
        alternative=alternative,
        when=override.when if override else None,
        written=written,
        overrides=frozenset(override.model_fields_set if override else ()),
        does=_BLANK.model_copy(update=manner | written),
    )


def _written(part: BaseModel, among: frozenset[str]) -> dict[str, Any]:
    return {name: getattr(part, name) for name in part.model_fields_set & among}
