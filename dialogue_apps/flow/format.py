"""The flow document as a whole."""

import re
from typing import Any, Literal

from pydantic import Field, JsonValue

from dialogue_apps.flow.fields import AppName, Name, Part, Text, Texts, VariableName
from dialogue_apps.flow.modules import Defaults, Module
from dialogue_apps.flow.settings import CommonSettings, PointSettings
from dialogue_apps.flow.turn_taking import POINT, TurnTaking
from dialogue_apps.flow.variables import Declaration

MAX_MODULES = 10_000
BUILT_IN_INTENTS = ("agent", "repeat", "goodbye")
EXAMPLE_BACKEND = re.compile(r"example:(agenda|majordomo)/(check|change|list)")
"""The addresses of the back ends that ship with the examples."""
_PLAIN = Module()


class Backend(Part):
    """An HTTP service that answers in JSON."""

    url: Text
    """Variables may fill in the path and query, never the host."""
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"] = "POST"
    timeout: float = Field(default=3, gt=0, le=30)
    """Seconds for the whole exchange."""
    read_only: bool = False
    """It changes nothing, so it is safe to call more than once."""
    secret_headers: dict[Name, VariableName] = {}
    """For each header, NAME in the server's environment variable CALLWISE_BACKEND_NAME."""
    sample: JsonValue = None
    """A typical answer, which simulated calls get instead of calling."""

    @property
    def is_example(self) -> bool:
        return self.url.startswith("example:")


class Flow(CommonSettings):
    """A callwise flow."""

    format: Literal[1] = 1
    name: AppName
    """The app's name, as used in the API."""
    language: Text = "en"
    """A language tag such as en or en-GB."""
    start: Name
    variables: dict[VariableName, Declaration] = Field(default={}, max_length=2_000)
    intents: dict[Name, Texts] = {}
    """A few example sentences for each intent."""
    embeddings: Text | None = None
    """A sentence model for intents: a model-hub id or a folder. Needs the embeddings extra."""
    backends: dict[Name, Backend] = {}
    prompts: dict[Name, Text] = {}
    """Your own wording for built-in prompts."""
    defaults: Defaults = Defaults()
    turn_taking: TurnTaking = TurnTaking()
    """When to speak, in streamed calls."""
    modules: dict[Name, Module] = Field(min_length=1, max_length=MAX_MODULES)

    def point(self, name: str) -> PointSettings:
        module = self.turn_taking if name == POINT else self.modules.get(name, _PLAIN)
        caps = {key: option.cap for key, option in module.alternatives.items() if option.cap}
        return PointSettings(aim=module.aim, caps=caps)


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **Flow.model_json_schema()}
