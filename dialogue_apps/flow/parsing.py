"""Validates a document against the format, and words the errors for a designer."""

from collections.abc import Iterator
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from dialogue_apps.flow import fields
from dialogue_apps.flow.document import Document
from dialogue_apps.flow.problems import FlowError, Path, Problem, suggestion

Model = TypeVar("Model", bound=BaseModel)

MAX_PROBLEMS = 100

_PATTERNS = {
    fields.NAME_PATTERN: "letters, digits, '_' and '-'",
    fields.APP_NAME_PATTERN: "plain letters, digits, '_' and '-'",
    fields.VARIABLE_PATTERN: "plain letters, digits and '_', starting with a letter",
    fields.KEYS_PATTERN: "the keys 0 to 9, * and #",
}
_SHAPES = {
    "model_type": "a mapping of names to values",
    "dict_type": "a mapping of names to values",
    "tuple_type": "a list",
    "string_type": "text",
}


def parse(document: Document, model: type[Model]) -> Model:
    try:
        return model.model_validate(document.data)
    except ValidationError as invalid:
        errors = invalid.errors(include_url=False)[:MAX_PROBLEMS]
        found = [document.locate(_problem(error, model)) for error in errors]
        raise FlowError(sorted(found, key=lambda problem: problem.line)) from None


def _problem(error: ErrorDetails, model: type[BaseModel]) -> Problem:
    path = tuple(step for step in error["loc"] if step != "[key]")
    given, details = error["input"], error.get("ctx", {})
    match error["type"]:
        case "extra_forbidden":
            name = str(path[-1])
            hint = suggestion(name, _fields_at(model, path[:-1]))
            if given is None and not hint:
                hint = " Inside { }, put quotes around text that holds a comma."
            return Problem("unknown_field", f"There is no field '{name}' here.{hint}", path)
        case "missing":
            return Problem("missing_field", f"The field '{path[-1]}' is missing.", path[:-1])
        case "literal_error":
            hint = suggestion(str(given), details["expected"].split("'")[1::2])
            message = f"Expected {details['expected']}, not '{given}'.{hint}"
        case "string_pattern_mismatch":
            message = f"{str(given)[:60]!r} may hold only {_PATTERNS[details['pattern']]}."
        case "value_error":
            message = str(details["error"])
        case shape if shape in _SHAPES:
            message = f"Expected {_SHAPES[shape]}, but found {_describe(given)}."
        case _:
            message = error["msg"].replace("Input should", "This should") + "."
    return Problem("bad_value", message, path)


def _describe(value: Any) -> str:
    if value is None:
        return "nothing"
    if isinstance(value, dict | list):
        return "a mapping" if isinstance(value, dict) else "a list"
    return f"'{str(value)[:60]}'"


def _fields_at(model: type[BaseModel], path: Path) -> list[str]:
    """The field names of the part at `path`, which is made of field names and collection keys."""
    steps = iter(path)
    for name in steps:
        annotation = model.model_fields[str(name)].annotation
        model = next(_models_in(annotation))
        if model is not annotation:
            next(steps, None)
    return list(model.model_fields)


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
