"""What a search asks of a call. Each criterion also gives the database a cheap first test."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import orjson
from django.db.models import Q

from callwise_client.policy import split_arm
from dialogue_apps.calls.history import CallLog
from dialogue_apps.engine.outputs import Event, Refused
from monitoring.rollups.segments import as_text, segment_name
from monitoring.rollups.story import Story, story_of
from monitoring.sections.calls.wording import ENDINGS, ERRORS, words_of

PARAMETERS = (
    *("words", "caller", "point", "alternative", "module", "ending"),
    *("from_module", "to_module", "annotated"),
)
LONGEST_PARAMETER = 200


@dataclass
class Candidate:
    log: CallLog

    @cached_property
    def story(self) -> Story:
        return story_of(self.log.entries)

    def events(self) -> Iterator[Event]:
        return (event for _, events in self.log.entries for event in events)

    def said(self, words: str) -> str | None:
        """The first of the caller's turns that holds these words."""
        turns = (words_of(event) for event in self.events() if event["type"] == "turn_taken")
        return next((text for text in turns if _plain(words) in _plain(text)), None)

    def is_in(self, segment: str) -> bool:
        values = ((name, as_text(value)) for name, value in self.story.context.items())
        return any(text and segment_name(name, text) == segment for name, text in values)


@dataclass(frozen=True)
class Criterion:
    label: str
    parameters: tuple[str, ...]
    holds: Callable[[Candidate], bool] = lambda call: True
    sieve: Q | None = None
    """Every call that meets the criterion has an entry that passes this."""


def criteria_of(query: Mapping[str, str]) -> list[Criterion]:
    """Raises Refused. The scan itself applies `caller` and `ending`, from the calls' own rows."""
    _check(query)
    found = []
    if "caller" in query:
        found.append(Criterion("From one caller", ("caller",)))
    if "words" in query:
        found.append(_said(query["words"]))
    if "annotated" in query:
        found.append(_annotated(query["annotated"]))
    if "point" in query:
        found.append(_decided(query["point"], query.get("alternative")))
    if "from_module" in query:
        found.append(_went(query["from_module"], query["to_module"]))
    if "module" in query:
        found.append(_reached(query["module"], is_last="ending" in query))
    if "ending" in query:
        found.append(Criterion(ENDINGS[query["ending"]], ("ending",)))
    return found


def _check(query: Mapping[str, str]) -> None:
    problems = [
        f"{name}: It must be at most {LONGEST_PARAMETER} characters."
        for name in PARAMETERS
        if len(query.get(name, "")) > LONGEST_PARAMETER
    ]
    for name, choices in (("ending", ENDINGS), ("annotated", ERRORS)):
        if name in query and query[name] not in choices:
            problems.append(f"{name}: It must be one of {', '.join(choices)}.")
    if "caller" in query and not re.fullmatch("[0-9a-f]{32}", query["caller"]):
        problems.append("caller: It must be a caller's hash. Type a number into the search box.")
    if "alternative" in query and "point" not in query:
        problems.append("alternative: It needs a 'point'.")
    if ("from_module" in query) != ("to_module" in query):
        problems.append("'from_module' and 'to_module' go together.")
    if problems:
        raise Refused("invalid_request", " ".join(problems))


def _said(words: str) -> Criterion:
    # SQLite ignores case in ASCII alone, and JSON escapes some punctuation.
    longest = max(re.findall("[a-z0-9]+", words.lower()), key=len, default="")
    sieve = Q(events__contains='"nbest"') & Q(events__icontains=longest)
    return Criterion(f"Said “{words}”", ("words",), lambda call: bool(call.said(words)), sieve)


def _annotated(kind: str) -> Criterion:
    return Criterion(
        f"Annotated: {ERRORS[kind].lower()}",
        ("annotated",),
        lambda call: kind in call.story.errors.values(),
        holding("turn_annotated"),
    )


def _decided(point: str, alternative: str | None) -> Criterion:
    def holds(call: Candidate) -> bool:
        played = [split_arm(arm)[0] for name, arm in call.story.arms if name == point]
        return alternative in played if alternative else bool(played)

    label = f"Got {alternative} at {point}" if alternative else f"Decided at {point}"
    sieve = holding(point) & holding(alternative, "alternative") if alternative else holding(point)
    return Criterion(label, ("point", "alternative"), holds, sieve)


def _went(source: str, target: str) -> Criterion:
    return Criterion(
        f"Went from {source} to {target}",
        ("from_module", "to_module"),
        lambda call: (source, target) in pairwise(call.story.path),
        holding(target),
    )


def _reached(module: str, *, is_last: bool) -> Criterion:
    return Criterion(
        f"Ended at {module}" if is_last else f"Entered {module}",
        ("module",),
        lambda call: module in (call.story.path[-1:] if is_last else call.story.path),
        holding(module),
    )


def holding(value: str, field: str | None = None) -> Q:
    """Entries in whose JSON this text is a whole value."""
    return Q(events__contains=(f'"{field}":' if field else "") + orjson.dumps(value).decode())


def _plain(text: str) -> str:
    return " ".join(text.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").split())
