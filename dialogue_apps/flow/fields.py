"""Field types that the parts of the format share."""

import json
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

MAX_TEXT = 20_000
MAX_REWARD = 1e12

NAME_PATTERN = r"^\w[\w-]*$"
VARIABLE_PATTERN = r"^[A-Za-z_][A-Za-z0-9_]*$"
APP_NAME_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_-]*$"
LABEL_PATTERN = r"^[^\x00-\x1f\x7f]+$"
KEYS_PATTERN = r"^[0-9*#]+$"


class Part(BaseModel):
    """A part of a document. Unknown fields are errors, since they are nearly always typos."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )


def _as_typed(value: Any) -> Any:
    return json.dumps(value) if isinstance(value, bool | int | float) else value


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple | dict | None) else [value]


def empty_if_null(value: Any) -> Any:
    return {} if value is None else value


def _text(max_length: int, pattern: str | None = None) -> StringConstraints:
    return StringConstraints(strip_whitespace=True, max_length=max_length, pattern=pattern)


Scalar = bool | int | float | str
Text = Annotated[str, _text(MAX_TEXT), BeforeValidator(_as_typed, json_schema_input_type=Scalar)]
Texts = Annotated[
    tuple[Text, ...], BeforeValidator(_as_list, json_schema_input_type=Text | list[Text])
]
Name = Annotated[str, _text(100, NAME_PATTERN), BeforeValidator(_as_typed)]
Names = Annotated[
    tuple[Name, ...], BeforeValidator(_as_list, json_schema_input_type=Name | list[Name])
]
VariableName = Annotated[str, _text(100, VARIABLE_PATTERN)]
AppName = Annotated[str, _text(64, APP_NAME_PATTERN), BeforeValidator(_as_typed)]
Keys = Annotated[str, _text(20, KEYS_PATTERN)]
RewardValue = Annotated[float, Field(ge=-MAX_REWARD, le=MAX_REWARD)]
Fraction = Annotated[float, Field(ge=0, le=1)]
