"""Measure a learner's regret and compare it with the best peer in each world."""

import argparse
import json
import pkgutil
import re

from benchmarks.arena.baseline import peer_scores
from benchmarks.arena.report import compare, score, table
from benchmarks.arena.worlds import WORLDS


def seed_list(text: str) -> list[int]:
    """Read seeds written like `0-4,7`."""
    seeds: set[int] = set()
    for part in text.split(","):
        match = re.fullmatch(r"(\d+)(?:-(\d+))?", part)
        span = range(int(match[1]), int(match[2] or match[1]) + 1) if match else None
        if not span:
            raise argparse.ArgumentTypeError(f"expected seeds like 0-4,7, not {text!r}")
        seeds.update(span)
    return sorted(seeds)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.arena", description=__doc__)
    parser.add_argument("--learner", metavar="MODULE:CLASS", help="the learner to measure")
    parser.add_argument("--worlds", nargs="+", choices=list(WORLDS), default=list(WORLDS))
    parser.add_argument("--seeds", type=seed_list, default="0-19", help="default: %(default)s")
    parser.add_argument("--peers", action="store_true", help="show a row for every peer")
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    args = parser.parse_args()
    if not (args.learner or args.peers):
        parser.error("give --learner, --peers or both")

    try:
        factory = pkgutil.resolve_name(args.learner) if args.learner else None
    except (ImportError, AttributeError, ValueError) as error:
        parser.error(f"cannot load {args.learner}: {error}")
    if args.learner and not callable(factory):
        parser.error(f"{args.learner} is not a class; expected MODULE:CLASS")
    try:
        peers = peer_scores(args.worlds, args.seeds)
    except ModuleNotFoundError as error:
        parser.error(f"seeds outside 0-19 run the peers, which needs the package {error.name}")

    scores = dict(peers) if args.peers else {}
    if factory:
        scores[args.learner] = {w: [score(factory, w, s) for s in args.seeds] for w in args.worlds}
    rows = {name: compare(values, peers) for name, values in scores.items()}
    print(json.dumps({"seeds": args.seeds, "rows": rows}, indent=2) if args.json else table(rows))


if __name__ == "__main__":
    main()
