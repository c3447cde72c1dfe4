"""Score an end-of-turn policy against the best fixed silence timer."""

import argparse
import importlib
import json
from dataclasses import asdict
from pathlib import Path

from .data import load
from .score import STEPS, Result, score


def _describe(result: Result) -> str:
    line = f"{result.cut_in_rate:>4.0%} false cut-ins: timer {result.timer_ms:.0f} ms, policy "
    if result.policy_ms is None:
        return line + "never gets there (make patience 1 more cautious)"
    line += f"{result.policy_ms:.0f} ms"
    if result.ratio is not None:
        line += f", ratio {result.ratio:.3f}"
    if result.ratio_interval is not None:
        line += " (95% interval {:.3f} to {:.3f})".format(*result.ratio_interval)
    return line


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.turns", description=__doc__)
    parser.add_argument("--policy", required=True, metavar="module:Class")
    parser.add_argument("--data", required=True, type=Path, metavar="FILE")
    parser.add_argument("--steps", type=int, default=STEPS, help="how many patiences to try")
    parser.add_argument("--json", action="store_true", help="print the results as JSON")
    args = parser.parse_args()

    module, _, name = args.policy.partition(":")
    try:
        make_policy = getattr(importlib.import_module(module), name)
    except (AttributeError, ImportError, ValueError) as error:
        parser.error(f"cannot load {args.policy!r} as module:Class: {error}")
    try:
        turns = load(args.data)
        results = score(make_policy(), turns, args.steps)
    except (OSError, ValueError) as error:
        parser.error(str(error))

    if args.json:
        print(json.dumps({"turns": len(turns), "results": [asdict(r) for r in results]}))
    else:
        print(f"{len(turns)} turns in {len({turn.call for turn in turns})} calls")
        print("\n".join(map(_describe, results)))


if __name__ == "__main__":
    main()
