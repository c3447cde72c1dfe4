"""Estimates a uniform policy's reward from a bandit's log, beside what uniform really earned.

    python -m benchmarks.off_policy BANDIT_LOG UNIFORM_LOG

Both are gzipped CSV files with the columns item, click and propensity.
"""

import argparse
import csv
import gzip
import json
import sys
from dataclasses import asdict

from learning.episodes import Episodes, from_logs
from learning.inference.off_policy import Evaluation, evaluate

_SHORT_LOG = 500


def read_log(path: str) -> tuple[Episodes, int]:
    """Also the number of items. Only the played item's probability is known, so it stands alone."""
    try:
        with gzip.open(path, "rt", encoding="utf-8-sig") as file:
            rows = [
                (r["item"], float(r["click"]), float(r["propensity"])) for r in csv.DictReader(file)
            ]
    except (OSError, KeyError, ValueError, TypeError) as error:
        sys.exit(f"{path}: expected gzipped CSV with item, click and propensity ({error!r})")
    shared = {"type": "decision_made", "point": "item", "revisions": [""], "context": ""}
    calls = (
        [
            {**shared, "alternative": item, "alternatives": [item], "probabilities": [propensity]},
            {"type": "reward_given", "value": click},
        ]
        for item, click, propensity in rows
    )
    return from_logs(enumerate([(0, events)] for events in calls)), len({row[0] for row in rows})


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.off_policy", description=__doc__)
    parser.add_argument("bandit", metavar="BANDIT_LOG")
    parser.add_argument("uniform", metavar="UNIFORM_LOG")
    parser.add_argument("--seed", type=int, default=0, help="unused: nothing here is random")
    options = parser.parse_args()
    (bandit, _), (uniform, items) = read_log(options.bandit), read_log(options.uniform)

    def of_uniform(log: Episodes) -> Evaluation:
        return evaluate([log], lambda _: [1 / items])

    found = {
        "estimate": of_uniform(bandit),
        "truth": of_uniform(uniform),
        "short_log": of_uniform(bandit.between(0, _SHORT_LOG)),
    }
    print(json.dumps({name: asdict(evaluation) for name, evaluation in found.items()}))


if __name__ == "__main__":
    main()
