"""Accuracy and speed of the slot parser on a JSONL file of cases, beside a baseline.

    python -m benchmarks.slots FILE [--seed S]

The case format and the scoring rule are in docs/slots.md.
"""

import argparse
import json
import math
import random
import re
import sys
import time
import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from statistics import fmean
from typing import Any, get_args

from dateutil import parser as dateutil_parser
from text_to_num import alpha2digit

from dialogue_apps.language.slots import SlotType, UnknownLanguageError, find

SLOT_TYPES: dict[str, tuple[SlotType, ...]] = {name: (name,) for name in get_args(SlotType)}
SLOT_TYPES["temporal"] = ("date", "time", "datetime", "duration")


class CaseFileError(Exception):
    pass


@dataclass(frozen=True)
class Case:
    type: str
    text: str
    language: str
    now: datetime
    expected: list[list[object]]  # The accepted readings of each mention.


@dataclass(frozen=True)
class Score:
    accuracy: float
    accuracy_single: float | None
    """On the cases with at most one mention."""
    by_type: dict[str, float]
    microseconds_per_slot: float


Parser = Callable[[SlotType, Case], Sequence[object]]


def read_cases(path: Path) -> list[Case]:
    try:
        lines = path.read_text(encoding="utf-8").split("\n")
    except (OSError, UnicodeDecodeError) as error:
        raise CaseFileError(f"cannot read {path}: {error}") from error
    cases = []
    for number, line in enumerate(lines, start=1):
        try:
            if line.strip():
                cases.append(_case(json.loads(line)))
        except KeyError as error:
            raise CaseFileError(f"{path}, line {number}: no field {error}") from error
        except (ValueError, TypeError) as error:
            raise CaseFileError(f"{path}, line {number}: {error}") from error
    if not cases:
        raise CaseFileError(f"{path} holds no cases")
    return cases


def _case(row: Any) -> Case:
    if not isinstance(row, dict):
        raise TypeError("a case must be a JSON object")
    if row["type"] not in SLOT_TYPES:
        raise ValueError(f"unknown type {row['type']!r}")
    if not (isinstance(row["text"], str) and isinstance(row["lang"], str)):
        raise TypeError("text and lang must be strings")
    expected = [mention["values"] for mention in row["expected"]]
    if not all(isinstance(values, list) for values in expected):
        raise TypeError("values must be a list")
    now = datetime.fromisoformat(row["reference"])
    return Case(row["type"], row["text"], row["lang"], now, expected)


def product(slot_type: SlotType, case: Case) -> Sequence[object]:
    mentions = find(slot_type, case.text, now=case.now, language=case.language)
    return [mention.value for mention in mentions]


def baseline(slot_type: SlotType, case: Case) -> Sequence[object]:
    """text2num, then dateutil's fuzzy parser or a regular expression. It reads no durations."""
    text = alpha2digit(case.text, case.language[:2], threshold=0).lower()
    if slot_type == "boolean":
        word = re.search(r"\b(?:(yes|yeah|yep|sure|ok|okay)|no|nope|not)\b", text)
        return [bool(word[1])] if word else []
    if slot_type == "number":
        numbers = re.findall(r"-?\b\d+(?:,\d{3})*(?:\.\d+)?\b", text)
        return [float(number.replace(",", "")) for number in numbers]
    if slot_type == "ordinal":
        return [float(number) for number in re.findall(r"\b(\d+)(?:st|nd|rd|th)\b", text)]
    layout = {"date": "%Y-%m-%d", "time": "%H:%M:%S", "datetime": "%Y-%m-%d %H:%M:%S"}
    if slot_type not in layout:
        return []
    midnight = case.now.replace(hour=0, minute=0, second=0)
    try:
        moment = dateutil_parser.parse(text, default=midnight, fuzzy=True, ignoretz=True)
    except (ValueError, ArithmeticError):
        return []
    return [moment.strftime(layout[slot_type])]


def is_right(case: Case, found: Sequence[object]) -> bool:
    return len(found) == len(case.expected) and all(
        any(_same(case.type, value, reading) for reading in readings)
        for value, readings in zip(found, case.expected, strict=True)
    )


def _same(case_type: str, value: object, reading: object) -> bool:
    if isinstance(value, bool) or isinstance(reading, bool):
        return value is reading
    if isinstance(value, int | float) and isinstance(reading, int | float):
        return math.isclose(value, reading, rel_tol=1e-12)  # Cases give 15 digits of a third.
    if case_type in ("time", "datetime"):
        return _with_seconds(str(value)) == _with_seconds(str(reading))
    return value == reading


def _with_seconds(moment: str) -> str:
    return moment.replace("T", " ") + (":00" if moment.count(":") == 1 else "")


def score(parse: Parser, cases: Sequence[Case]) -> Score:
    for case in {case.language: case for case in cases}.values():
        parse("date", case)  # Loading a language is not timed.
    results = defaultdict(list)
    single, elapsed = [], 0.0
    for case in cases:
        started = time.perf_counter()
        found = [value for slot_type in SLOT_TYPES[case.type] for value in parse(slot_type, case)]
        elapsed += time.perf_counter() - started
        results[case.type].append(is_right(case, found))
        if len(case.expected) <= 1:
            single.append(is_right(case, found))
    slots = sum(len(SLOT_TYPES[case.type]) for case in cases)
    return Score(
        round(sum(map(sum, results.values())) / len(cases), 4),
        round(fmean(single), 4) if single else None,
        {name: round(fmean(results[name]), 4) for name in sorted(results)},
        round(elapsed / slots * 1e6, 1),
    )


def report(cases: Sequence[Case], ours: Score, theirs: Score) -> None:
    print(f"{'type':<12}{'cases':>6}{'callwise':>10}{'baseline':>10}")
    for name, accuracy in ours.by_type.items():
        count = sum(case.type == name for case in cases)
        print(f"{name:<12}{count:>6}{accuracy:>10.1%}{theirs.by_type[name]:>10.1%}")
    print(f"{'all':<12}{len(cases):>6}{ours.accuracy:>10.1%}{theirs.accuracy:>10.1%}")
    print(f"{'us a slot':<18}{ours.microseconds_per_slot:>10}{theirs.microseconds_per_slot:>10}")
    print(json.dumps({"cases": len(cases), **vars(ours), "baseline": vars(theirs)}))


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.slots", description=__doc__)
    parser.add_argument("file", type=Path, help="one case a line, as JSON")
    parser.add_argument("--seed", type=int, default=0, help="sets the order of the cases")
    options = parser.parse_args(arguments)
    try:
        cases = read_cases(options.file)
        random.Random(options.seed).shuffle(cases)
        ours = score(product, cases)
    except (CaseFileError, UnknownLanguageError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    with warnings.catch_warnings(action="ignore"):  # dateutil warns of unknown time zones.
        theirs = score(baseline, cases)
    report(cases, ours, theirs)
    return 0


if __name__ == "__main__":
    sys.exit(main())
