"""Variables: their types, and which values each accepts."""

import json
import math
from datetime import date, datetime, time
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, JsonValue, TypeAdapter

from dialogue_apps.flow.fields import MAX_TEXT, Name, Part, Text, Texts

VariableType = Literal[
    "boolean",
    "choice",
    "number",
    "ordinal",
    "digits",
    "date",
    "time",
    "time_range",
    "datetime",
    "duration",
    "text",
    "data",
]
NUMERIC_TYPES = ("number", "ordinal", "duration")

_BOOLEAN = TypeAdapter(bool)


def _choices_with_synonyms(value: Any) -> Any:
    if isinstance(value, list):
        return {choice if isinstance(choice, str) else json.dumps(choice): () for choice in value}
    if isinstance(value, dict):
        return {choice: () if words is None else words for choice, words in value.items()}
    return value


class Variable(Part):
    """Something that a call knows: a slot, context from the caller's system, or a result."""

    type: VariableType
    default: JsonValue = None
    """The value at the start of a call."""
    sensitive: bool = False
    """Keeps the value, and whatever is said about it, out of the call log."""
    choices: Annotated[
        dict[Text, Texts],
        BeforeValidator(
            _choices_with_synonyms, json_schema_input_type=list[Text] | dict[Name, Texts | None]
        ),
    ] = Field(default={}, max_length=5_000)
    """For a choice: its options, each with other ways to say it."""
    min: float | None = None
    """The smallest number, or the fewest digits."""
    max: float | None = None
    """The largest number, or the most digits."""
    length: int | None = Field(default=None, ge=1, le=100)
    """For digits: exactly how many."""
    prefer: Literal["future", "past"] | None = None
    """For a date: which Monday a bare "Monday" is."""

    def accept(self, value: Any) -> Any:
        """The value in this variable's own form. Raises ValueError, which never quotes it."""
        if value is None or (value == "" and self.type != "text"):
            return None
        try:
            accepted = self._convert(value)
        except (ValueError, TypeError, KeyError, OverflowError):
            raise ValueError(f"It must be {self.expectation()}.") from None
        if not self._within_bounds(accepted):
            raise ValueError(f"It must be {self.expectation()}.")
        return accepted

    def expectation(self) -> str:
        if self.type == "choice":
            return "one of " + ", ".join(list(self.choices)[:20])
        limits = (("exactly", self.length), ("at least", self.min), ("at most", self.max))
        stated = " and ".join(f"{word} {limit:g}" for word, limit in limits if limit is not None)
        return _EXPECTATIONS[self.type] + (f" ({stated})" if stated else "")

    def _convert(self, value: Any) -> Any:
        match self.type:
            case "boolean":
                return _BOOLEAN.validate_python(value)
            case "number" | "ordinal" | "duration":
                return _number(value)
            case "date":
                return date.fromisoformat(value).isoformat()
            case "time":
                return _time(value)
            case "datetime":
                moment = datetime.fromisoformat(value)
                return f"{moment.date()}T{_time(moment.time().isoformat())}"
            case "time_range":
                return {"start": _time(value["start"]), "end": _time(value["end"])}
            case "data":
                return value
        if isinstance(value, dict | list):
            raise TypeError
        text = value if isinstance(value, str) else json.dumps(value)
        if self.type == "choice" and text not in self.choices:
            return {choice.casefold(): choice for choice in self.choices}[text.casefold()]
        if len(text) > MAX_TEXT or (self.type == "digits" and text.strip("0123456789")):
            raise ValueError
        return text

    def _within_bounds(self, value: Any) -> bool:
        if self.type not in (*NUMERIC_TYPES, "digits"):
            return True
        size = len(value) if self.type == "digits" else value
        return (
            (self.length is None or size == self.length)
            and (self.min is None or size >= self.min)
            and (self.max is None or size <= self.max)
        )


def _type_alone(value: Any) -> Any:
    return {"type": value} if isinstance(value, str) else value


Declaration = Annotated[
    Variable, BeforeValidator(_type_alone, json_schema_input_type=VariableType | Variable)
]

_EXPECTATIONS = {
    "boolean": "true or false",
    "number": "a number",
    "ordinal": "a number",
    "duration": "a number of seconds",
    "digits": "a string of digits",
    "date": "a date such as 2030-03-15",
    "time": "a time such as 18:35",
    "datetime": "a date and time such as 2030-03-15T18:35",
    "time_range": "a start and an end time",
    "text": f"text of at most {MAX_TEXT:,} characters",
    "data": "JSON data",
}


def _number(value: Any) -> int | float:
    number = float(value)
    if isinstance(value, bool) or not math.isfinite(number):
        raise ValueError
    return int(number) if number.is_integer() and abs(number) <= 2**53 else number


def _time(value: str) -> str:
    moment = time.fromisoformat(value.zfill(5)).replace(tzinfo=None)
    return moment.isoformat("seconds" if moment.second else "minutes")
