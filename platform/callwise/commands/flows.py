"""Commands that only read a flow."""

import json
import re
import sys
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from callwise.failure import Failure
from dialogue_apps.examples import EXAMPLES
from dialogue_apps.flow.document import MAX_BYTES
from dialogue_apps.flow.format import json_schema
from dialogue_apps.flow.loading import CheckedFlow, load_flow
from dialogue_apps.flow.problems import FlowError, Problem, suggestion


def read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise Failure(f"Cannot read {path}: {error.strerror}.") from None


def read_flow(name: str) -> CheckedFlow:
    path = Path(name)
    if name in EXAMPLES and not path.is_file():
        path = EXAMPLES[name]
    elif not path.exists():
        hint = suggestion(name, EXAMPLES) or f" The examples are: {', '.join(EXAMPLES)}."
        raise Failure(f"There is no file or example '{name}'.{hint}")
    return load_flow(read_file(path), str(path))


def validate(options: Namespace) -> None:
    try:
        checked = read_flow(options.flow)
    except FlowError as error:
        errors = sum(problem.severity == "error" for problem in error.problems)
        _report(error.problems, f"Not valid: {count(errors, 'error')}.", options)
        sys.exit(1)
    modules = checked.flow.modules.values()
    points = sum(bool(module.alternatives) for module in modules)
    sizes = f"{count(len(modules), 'module')}, {count(points, 'design point')}"
    _report(checked.warnings, f"{checked.flow.name} is complete: {sizes}.", options)


def schema(options: Namespace) -> None:
    print(json.dumps(json_schema(), indent=2))


def pairs(option: str, given: list[str]) -> dict[str, str]:
    if bad := [pair for pair in given if not re.fullmatch(r".+=.+", pair)]:
        raise Failure(f"{option} takes NAME=VALUE, not '{bad[0]}'.")
    return dict(pair.split("=", 1) for pair in given)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _report(problems: list[Problem], summary: str, options: Namespace) -> None:
    if options.json:
        valid = all(problem.severity != "error" for problem in problems)
        print(json.dumps({"valid": valid, "problems": [asdict(p) for p in problems]}))
    else:
        print(*problems, summary, sep="\n")
