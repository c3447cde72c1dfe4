"""Adds to a flow's YAML or JSON, and leaves the rest as its designer wrote it."""

import json
import re
from contextlib import suppress

import yaml
from yaml import CollectionNode, MappingNode, Node, ScalarNode, SequenceNode

from dialogue_apps.engine.outputs import Refused
from dialogue_apps.flow.loading import CheckedFlow, load_flow
from dialogue_apps.flow.problems import FlowError

_NEEDS_NO_QUOTES = re.compile(r"(?!(?i:true|false|null|yes|no|on|off)$)[^\W\d_][\w ']*")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]\w\w")
_BYTE_ORDER_MARK = "\ufeff"


def with_example(source: bytes, intent: str, example: str) -> CheckedFlow:
    """Raises Refused unless the edited file, read again, differs by that example alone."""
    with suppress(FlowError, yaml.YAMLError, UnicodeError):
        expected = load_flow(source, "flow").flow.model_dump(mode="json")
        expected["intents"].setdefault(intent, []).append(example)
        text = source.decode()
        mark = _BYTE_ORDER_MARK if text.startswith(_BYTE_ORDER_MARK) else ""
        edited = mark + _Source(text.removeprefix(mark)).with_example(intent, example)
        checked = load_flow(edited.encode(), "flow")
        if checked.flow.model_dump(mode="json") == expected:
            return checked
    message = (
        f"The example cannot be added to '{intent}' without changing something else in the "
        "flow's file, as happens when a YAML anchor shares the list. Nothing was published. "
        "Add it to the file by hand."
    )
    raise Refused("invalid_request", message)


class _Source:
    def __init__(self, text: str) -> None:
        self.text = text
        self.newline = "\r\n" if "\r\n" in text else "\n"

    def with_example(self, intent: str, example: str) -> str:
        # libyaml refuses JSON's escaped emoji. A filler of the same length keeps the positions.
        root = yaml.compose(_SURROGATE.sub("______", self.text), Loader=yaml.CBaseLoader)
        assert root is not None
        quoted, name = _quoted(example), _quoted(intent)
        item = f"- {_scalar(example)}"
        block = [f"{_scalar(intent)}:", f"  {item}"]
        if (intents := _child(root, "intents")) is None:
            lines = ["intents:", *(f"  {line}" for line in block)]
            return self._append(root, f'"intents": {{{name}: [{quoted}]}}', lines)
        if (examples := _child(intents, intent)) is None:
            return self._append(intents, f"{name}: [{quoted}]", block)
        if isinstance(examples, SequenceNode):
            return self._append(examples, quoted, [item])
        # A lone example need not be in a list.
        start, end = examples.start_mark.index, self._end(examples)
        return f"{self.text[:start]}[{_quoted(examples.value)}, {quoted}]{self.text[end:]}"

    def _append(self, parent: Node, inline: str, lines: list[str]) -> str:
        """As `inline` between brackets, and as `lines` in an indented block."""
        text = self.text
        if not parent.value:
            closing = parent.end_mark.index - 1
            return text[:closing] + inline + text[closing:]
        last = parent.value[-1]
        first_part, last_part = last if isinstance(parent, MappingNode) else (last, last)
        start, end = first_part.start_mark.index, self._end(last_part)
        lead = text[text.rfind("\n", 0, start) + 1 : start]
        new_line = self.newline + lead.removesuffix(lead.lstrip())
        line_end = end + len(re.split(r"\r?\n", text[end:], maxsplit=1)[0])
        if not _is_bracketed(parent):
            return text[:line_end] + "".join(new_line + line for line in lines) + text[line_end:]
        if lead.strip() or parent.end_mark.index <= line_end:
            return f"{text[:end]}, {inline}{text[end:]}"
        # One item to a line, where a comment must stay beside its own.
        rest = text[end:line_end]
        before, after = ("", ",") if rest.lstrip().startswith(",") else (",", "")
        return text[:end] + before + rest + new_line + inline + after + text[line_end:]

    def _end(self, node: Node) -> int:
        """Just after its last character. A block's own end lies past the comments that follow."""
        while not (isinstance(node, ScalarNode) or _is_bracketed(node)):
            node = node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1]
        return len(self.text[: node.end_mark.index].rstrip())


def _is_bracketed(node: Node) -> bool:
    return isinstance(node, CollectionNode) and bool(node.flow_style)


def _child(mapping: Node, name: str) -> Node | None:
    return next((value for key, value in mapping.value if key.value == name), None)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _scalar(text: str) -> str:
    return text if _NEEDS_NO_QUOTES.fullmatch(text) else _quoted(text)
