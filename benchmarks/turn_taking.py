"""Train the Scheduler's pause model on recorded turns, and score it against a silence timer.

    python -m benchmarks.turn_taking TRAIN TEST [--seed S]
    python -m benchmarks.turn_taking FILE --cross-validate [--seed S]

The file format and the scoring rule are in benchmarks/turns/README.md.
"""

import argparse
import json
import math
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks import turns
from benchmarks.turn_files import Recording, TurnFileError, read_turns
from callwise_client.turn_taking.moments import Moment, Word
from callwise_client.turn_taking.pause_prior import EDGES
from callwise_client.turn_taking.pauses import Forecast, PauseModel
from learning.scheduler.pause_fitting import Gap, fit_pauses

LOWEST_PRICE, HIGHEST_PRICE = 0.5, 100
CEILING = EDGES[-1]

# A transcriber's full stop would give away the end of the turn. A final hyphen stays: it marks a
# word broken off, which a listener hears at once.
_OUTER_PUNCTUATION = re.compile(r"^\W+|[^\w-]+$")


class PausePolicy:
    """A pause model, as the scorer wants it. Patience sets the price of cutting in."""

    def __init__(self, model: PauseModel) -> None:
        self._model = model
        self._latest: tuple[Sequence[turns.Word], Forecast] | None = None

    def wait_ms(self, prompt: str, words: Sequence[turns.Word], patience: float) -> float:
        if self._latest is None or self._latest[0] is not words:
            self._latest = words, self._model.forecast(Moment(prompt, _as_heard(words)))
        price = LOWEST_PRICE * (HIGHEST_PRICE / LOWEST_PRICE) ** patience
        return 1000 * self._latest[1].wait(price, CEILING)


class _HeldOutPolicy:
    """Hands each turn to the policy that was trained without its group."""

    def __init__(self, recording: Recording, seed: int) -> None:
        rows = list(zip(recording.turns, recording.groups, strict=True))
        policies = {
            held_out: train([turn for turn, group in rows if group != held_out], seed)
            for held_out in set(recording.groups)
        }
        # The scorer does not say which turn it is asking about, but it passes on the same words.
        self._policies = {id(turn.words[0]): policies[group] for turn, group in rows}

    def wait_ms(self, prompt: str, words: Sequence[turns.Word], patience: float) -> float:
        return self._policies[id(words[0])].wait_ms(prompt, words, patience)


def _as_heard(words: Sequence[turns.Word]) -> list[Word]:
    return [Word(plain(word.text), word.start_ms / 1000, word.end_ms / 1000) for word in words]


def plain(text: str) -> str:
    """A transcript's word as a recogniser would give it."""
    text = text.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return text if text.isalpha() else _OUTER_PUNCTUATION.sub("", text)


def gaps_of(recorded: Sequence[turns.Turn]) -> list[Gap]:
    calls: dict[str, int] = {}
    gaps = []
    for turn in recorded:
        call, words = calls.setdefault(turn.call, len(calls)), _as_heard(turn.words)
        for count, pause_ms in enumerate([*turn.pauses_ms, math.inf], start=1):
            moment = Moment(turn.prompt, words[:count])
            gaps.append(Gap(moment, pause_ms / 1000, count < len(words), call))
    return gaps


def train(recorded: Sequence[turns.Turn], seed: int) -> PausePolicy:
    return PausePolicy(PauseModel(fit_pauses(gaps_of(recorded), seed)))


def _train_and_test(train_path: Path, test_path: Path, seed: int) -> dict[str, Any]:
    training, test = read_turns(train_path).turns, read_turns(test_path).turns
    print(f"Training on {_size(training)}, scoring on {_size(test)}.")
    if shared := len({turn.call for turn in training} & {turn.call for turn in test}):
        print(f"Note: the files share {shared} of their calls, which flatters the ratios.")
    return {"shared_calls": shared, **_score(train(training, seed), test)}


def _cross_validate(path: Path, seed: int) -> dict[str, Any]:
    recording = read_turns(path)
    groups = set(recording.groups)
    if None in groups or len(groups) < 2:
        raise TurnFileError(f"{path}: cross-validation needs two groups, and a group on every turn")
    print(f"Scoring {_size(recording.turns)}, holding out each of {len(groups)} groups.")
    return {"groups": len(groups), **_score(_HeldOutPolicy(recording, seed), recording.turns)}


def _size(recorded: Sequence[turns.Turn]) -> str:
    return f"{len(recorded):,} turns in {len({turn.call for turn in recorded}):,} calls"


def _score(policy: turns.Policy, recorded: Sequence[turns.Turn]) -> dict[str, Any]:
    figures: dict[str, Any] = {"turns": len(recorded)}
    for result in turns.score(policy, recorded):
        print(_describe(result))
        percent = round(100 * result.cut_in_rate)
        interval = result.ratio_interval
        figures |= {
            f"ratio_{percent}": _rounded(result.ratio, 4),
            f"ratio_{percent}_interval": interval and [round(end, 4) for end in interval],
            f"policy_ms_{percent}": _rounded(result.policy_ms, 1),
            f"timer_ms_{percent}": result.timer_ms,
        }
    return figures


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits)


def _describe(result: turns.Result) -> str:
    line = f"{result.cut_in_rate:>4.0%} false cut-ins: timer {result.timer_ms:.0f} ms, Scheduler "
    if result.policy_ms is None:
        return line + f"never that rare, even waiting up to {CEILING:.0f} s"
    line += f"{result.policy_ms:.0f} ms"
    if result.ratio is None:
        return line + " (no ratio: too few turns have a pause)"
    line += f", ratio {result.ratio:.3f}"
    if result.ratio_interval:
        line += " (95% interval {:.3f} to {:.3f})".format(*result.ratio_interval)
    return line


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.turn_taking",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("train", type=Path, help="one turn a line, as JSON; may be gzipped")
    parser.add_argument("test", type=Path, nargs="?", help="other speakers' turns")
    parser.add_argument("--cross-validate", action="store_true", help="hold out each `group`")
    parser.add_argument("--seed", type=int, default=0, help="for training")
    options = parser.parse_args(arguments)
    if options.cross_validate == (options.test is not None):
        parser.error("give either TRAIN and TEST, or one file and --cross-validate")
    if options.seed < 0:
        parser.error("the seed must not be negative")
    try:
        if options.cross_validate:
            figures = _cross_validate(options.train, options.seed)
        else:
            figures = _train_and_test(options.train, options.test, options.seed)
    except TurnFileError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    print(json.dumps(figures))
    return 0


if __name__ == "__main__":
    sys.exit(main())
