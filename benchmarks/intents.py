"""Intent accuracy and off-topic rejection, against a TF-IDF nearest neighbour.

python -m benchmarks.intents TRAIN TEST [--embeddings [NAME]]
"""

import argparse
import json
import math
import random
import re
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from scipy.stats import mannwhitneyu

from benchmarks.tables import read_table
from dialogue_apps.encoders import DEFAULT_EMBEDDINGS, EncoderUnavailable, load_encoder
from dialogue_apps.language.intents import Encoder, Guess, IntentModel, built_in_examples, train

OFF_TOPIC = "oos"

Examples = Mapping[str, Sequence[str]]
Classify = Callable[[str], Guess]


@dataclass(frozen=True)
class Row:
    text: str
    intent: str


class NearestNeighbour:
    """The baseline: the intent of the example with the highest TF-IDF cosine over words."""

    def __init__(self, examples: Examples) -> None:
        rows = [Row(text, intent) for intent, texts in examples.items() for text in texts]
        self._intents = [row.intent for row in rows]
        self._frequencies = Counter(word for row in rows for word in self._words(row.text))
        self._postings: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for number, row in enumerate(rows):
            for word, value in self._vector(row.text).items():
                self._postings[word].append((number, value))

    def classify(self, text: str) -> Guess:
        cosines = [0.0] * len(self._intents)
        for word, value in self._vector(text).items():
            for number, other in self._postings.get(word, ()):
                cosines[number] += value * other
        best = max(cosines)
        return Guess(self._intents[cosines.index(best)], best, rejected=False)

    def _vector(self, text: str) -> dict[str, float]:
        total = 1 + len(self._intents)
        vector = {
            word: count * (1 + math.log(total / (1 + self._frequencies[word])))
            for word, count in self._words(text).items()
        }
        length = math.hypot(*vector.values())
        return {word: value / length for word, value in vector.items()}

    @staticmethod
    def _words(text: str) -> Mapping[str, int]:
        return dict.fromkeys(re.findall(r"\w+", text.lower()), 1)


def read_rows(path: str) -> list[Row]:
    rows = [Row(**row) for row in read_table(path, ["text", "intent"])]
    for row in rows:
        if not row.text or not row.intent:
            sys.exit(f"{path}: the row with {row.text or row.intent!r} lacks its text or intent")
    if all(row.intent == OFF_TOPIC for row in rows):
        sys.exit(f"{path}: every row is off-topic ({OFF_TOPIC})")
    return rows


def group_examples(rows: Sequence[Row]) -> Examples:
    """A flow has no examples of off-topic text, so such rows are left out."""
    examples = defaultdict(list)
    for row in rows:
        if row.intent != OFF_TOPIC:
            examples[row.intent].append(row.text)
    return dict(examples)


def train_as_a_flow(examples: Examples, encoder: Encoder | None) -> IntentModel:
    built_in = built_in_examples("en")
    merged = {
        intent: [*built_in.get(intent, ()), *examples.get(intent, ())]
        for intent in [*built_in, *examples]
    }
    return IntentModel.from_bytes(train(merged, encoder=encoder).to_bytes(), encoder)


def measure(fit: Callable[[], Classify], rows: Sequence[Row]) -> dict[str, float]:
    started = time.perf_counter()
    classify = fit()
    trained = time.perf_counter()
    guesses = [classify(row.text) for row in rows]
    finished = time.perf_counter()
    return {
        **score(rows, guesses),
        "train_seconds": round(trained - started, 3),
        "microseconds_per_text": round((finished - trained) / len(rows) * 1e6, 1),
    }


def score(rows: Sequence[Row], guesses: Sequence[Guess]) -> dict[str, float]:
    pairs = list(zip(rows, guesses, strict=True))
    in_scope = [guess for row, guess in pairs if row.intent != OFF_TOPIC]
    off_topic = [guess for row, guess in pairs if row.intent == OFF_TOPIC]
    right = [guess for row, guess in pairs if row.intent == guess.intent]
    figures = {
        "accuracy": len(right) / len(in_scope),
        "accuracy_with_rejection": sum(not guess.rejected for guess in right) / len(in_scope),
    }
    if off_topic:
        figures["off_topic_recall"] = sum(guess.rejected for guess in off_topic) / len(off_topic)
        figures["off_topic_auroc"] = _auroc(in_scope, off_topic)
    return figures


def _auroc(in_scope: Sequence[Guess], off_topic: Sequence[Guess]) -> float:
    wins = mannwhitneyu([g.confidence for g in in_scope], [g.confidence for g in off_topic])
    return float(wins.statistic) / (len(in_scope) * len(off_topic))


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.intents", description=__doc__)
    parser.add_argument("train", help="CSV with the columns text and intent")
    parser.add_argument("test", help=f"the same; the intent {OFF_TOPIC} marks off-topic rows")
    parser.add_argument("--embeddings", nargs="?", const=DEFAULT_EMBEDDINGS, metavar="NAME")
    parser.add_argument("--seed", type=int, default=0, help="orders the test rows")
    return parser.parse_args(argv)


def main(argv: Sequence[str] | None = None) -> None:
    arguments = parse_arguments(argv)
    examples = group_examples(read_rows(arguments.train))
    rows = read_rows(arguments.test)
    if unknown := sorted({row.intent for row in rows} - {*examples, OFF_TOPIC}):
        sys.exit(f"{arguments.test}: {arguments.train} has no examples of {', '.join(unknown)}")
    random.Random(arguments.seed).shuffle(rows)
    try:
        encoder = load_encoder(arguments.embeddings) if arguments.embeddings else None
    except EncoderUnavailable as error:
        sys.exit(str(error))
    report = {
        **measure(lambda: train_as_a_flow(examples, encoder).classify, rows),
        "embeddings": arguments.embeddings,
        "intents": len(examples),
        "test_rows": len(rows),
        "baseline": measure(lambda: NearestNeighbour(examples).classify, rows),
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main()
