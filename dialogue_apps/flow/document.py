"""Reads YAML or JSON into plain data, remembering the line of every value.

Only the parser's events are used, never its YAML 1.1 types: `yes`, `on`, `10:30` and `02134`
stay as they were typed, and the format decides what each field means.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import yaml

from dialogue_apps.flow.problems import FlowError, Path, Problem

MAX_BYTES = 5_000_000
MAX_DEPTH = 20
MAX_VALUES = 300_000

_NULLS = {"", "~", "null", "Null", "NULL"}
_JSON_LITERAL = re.compile(
    r"true|false|0|-?[1-9][0-9]{0,14}|-?(0|[1-9][0-9]{0,6})\.[0-9]{0,3}[1-9]"
)
_SURROGATE_PAIR = re.compile(rb"(?<!\\)\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w")


@dataclass(frozen=True)
class Document:
    file: str
    data: Any
    lines: dict[Path, int]

    def locate(self, problem: Problem) -> Problem:
        """The problem, at the line of its value or else of the nearest value around it."""
        path = problem.path
        while path not in self.lines:
            path = path[:-1]
        return replace(problem, file=self.file, line=self.lines[path])


def read_document(source: bytes, file: str) -> Document:
    if len(source) > MAX_BYTES:
        raise _refusal(file, 1, f"The file is larger than {MAX_BYTES:,} bytes.")
    if source.lstrip().startswith(b"{"):
        # JSON escapes an emoji as two halves, the one thing in JSON that libyaml refuses.
        source = _SURROGATE_PAIR.sub(lambda pair: json.loads(b'"%s"' % pair[0]).encode(), source)
    try:
        return _Builder(file, yaml.parse(source, Loader=yaml.CBaseLoader)).document()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise _refusal(file, line, _explain(error)) from None
    except yaml.reader.ReaderError as error:
        line = source.count(b"\n", 0, error.position) + 1
        raise _refusal(file, line, f"Save the file as UTF-8 text ({error.reason}).") from None


def _explain(error: yaml.MarkedYAMLError) -> str:
    message = f"This is not valid YAML or JSON: {error.problem}"
    if error.context and error.context_mark:
        message += f", {error.context} that starts on line {error.context_mark.line + 1}"
    return message + ". Indent with spaces, and quote text that holds ': ' or starts with '{{'."


def _refusal(file: str, line: int, message: str) -> FlowError:
    return FlowError([Problem("unreadable", message, file=file, line=line)])


def _line(event: yaml.Event) -> int:
    return event.start_mark.line + 1 if event.start_mark else 1


class _Builder:
    def __init__(self, file: str, events: Iterator[yaml.Event]) -> None:
        self.file = file
        self.events = events
        self.lines: dict[Path, int] = {(): 1}
        self.anchors: dict[str | None, tuple[Any, int]] = {}
        self.values = 0

    def document(self) -> Document:
        found = []
        for event in self.events:
            if isinstance(event, yaml.DocumentStartEvent):
                value = self._value(next(self.events), ())
                if value is not None:
                    found.append(value)
                if len(found) > 1:
                    raise self._refuse(event, "The file holds more than one document.")
        if not found:
            raise _refusal(self.file, 1, "The file is empty.")
        return Document(self.file, found[0], self.lines)

    def _value(self, event: yaml.Event, path: Path) -> Any:
        assert isinstance(event, yaml.NodeEvent)
        if len(path) > MAX_DEPTH:
            raise self._refuse(event, f"Values are nested more than {MAX_DEPTH} deep.")
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise self._refuse(event, f"The anchor '{event.anchor}' is not defined above.")
            value, size = self.anchors[event.anchor]
            self._count(event, size)
            return value
        before = self.values
        self._count(event, 1)
        if isinstance(event, yaml.ScalarEvent):
            value = _scalar(event)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self._sequence(path)
        else:
            value = self._mapping(path)
        if event.anchor:
            self.anchors[event.anchor] = value, self.values - before
        return value

    def _sequence(self, path: Path) -> list[Any]:
        items: list[Any] = []
        while not isinstance(event := next(self.events), yaml.SequenceEndEvent):
            self.lines[*path, len(items)] = _line(event)
            items.append(self._value(event, (*path, len(items))))
        return items

    def _mapping(self, path: Path) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise self._refuse(event, "Put quotes around text that starts with '{{'.")
            inner = (*path, event.value)
            if event.value in mapping:
                first = self.lines[inner]
                raise self._refuse(event, f"'{event.value}' is already given on line {first}.")
            self.lines[inner] = _line(event)
            mapping[event.value] = self._value(next(self.events), inner)
        return mapping

    def _count(self, event: yaml.Event, values: int) -> None:
        self.values += values
        if self.values > MAX_VALUES:
            raise self._refuse(event, f"The file holds more than {MAX_VALUES:,} values.")

    def _refuse(self, event: yaml.Event, message: str) -> FlowError:
        return _refusal(self.file, _line(event), message)


def _scalar(event: yaml.ScalarEvent) -> Any:
    """A number or boolean only where printing it gives back exactly what was typed."""
    if event.style:
        return event.value
    if event.value in _NULLS:
        return None
    return json.loads(event.value) if _JSON_LITERAL.fullmatch(event.value) else event.value
