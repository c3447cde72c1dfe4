"""Turns a module's templates into prompts, and keeps sensitive values out of the log."""

from collections.abc import Mapping
from typing import Any

from dialogue_apps.engine.ledger import Ledger
from dialogue_apps.engine.script import Script
from dialogue_apps.engine.state import Prompt
from dialogue_apps.flow.expressions import ExpressionError, template
from dialogue_apps.flow.variants import Variant

HIDDEN = "[hidden]"


class Speaker:
    def __init__(self, script: Script, ledger: Ledger) -> None:
        self.script = script
        self.ledger = ledger

    def say(
        self,
        variant: Variant | None,
        source: str,
        *,
        audio: str | None = None,
        extra: Mapping[str, Any] | None = None,
        secret: bool = False,
        item: int | None = None,
    ) -> None:
        """`extra` adds to the call's variables; `secret` hides all of `extra` from the log."""
        text, masked = self.render(source, extra or {}, secret=secret)
        if not text and not audio:
            return
        manner = variant.does if variant else self.script.flow.defaults
        self.play(
            Prompt(
                text=text,
                masked=masked,
                module=variant.module if variant else None,
                voice=manner.voice,
                style=manner.style,
                audio=audio,
                interruptible=not (variant and variant.does.required),
                item=item,
            )
        )

    def say_built_in(
        self, variant: Variant | None, name: str, heard: str = "", *, secret: bool = False
    ) -> None:
        self.say(variant, self.script.prompts[name], extra={"heard": heard}, secret=secret)

    def hidden(self) -> frozenset[str]:
        """The variables whose values stay out of the log."""
        return self.script.sensitive | self.ledger.state.tainted

    def play(self, prompt: Prompt) -> None:
        self.ledger.step.prompts.append(prompt)
        self.ledger.log("prompt_said", module=prompt.module, text=prompt.loggable)

    def render(
        self, source: str, extra: Mapping[str, Any], *, secret: bool = False
    ) -> tuple[str, str | None]:
        """The text, and its masked form if it reads a sensitive variable."""
        parsed = template(source, self.script.flow.language)
        if not parsed.reads:
            return parsed.render({}), None
        values = {**self.ledger.values(), **extra}
        text = parsed.render(values)
        hidden = parsed.reads & (self.hidden() | (extra.keys() if secret else set()))
        if not hidden:
            return text, None
        try:
            return text, parsed.render(values | dict.fromkeys(hidden, HIDDEN))
        except ExpressionError:
            return text, HIDDEN
