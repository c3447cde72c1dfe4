"""The peers' stored scores. `python -m benchmarks.arena.baseline FILE` computes them afresh."""

import argparse
import json
import sys
from collections.abc import Sequence
from importlib import metadata, resources
from pathlib import Path

from benchmarks.arena.peers import PEERS
from benchmarks.arena.report import Scores, score
from benchmarks.arena.worlds import WORLDS

SEEDS = range(20)
COMMAND = "python -m benchmarks.arena.baseline peers.json"


def peer_scores(worlds: Sequence[str], seeds: Sequence[int]) -> dict[str, Scores]:
    """Return every peer's scores, running only the seeds that are not stored."""
    stored = json.loads(
        resources.files("benchmarks.arena").joinpath("peers.json").read_text("utf-8")
    )

    def look_up(peer: str, world: str, seed: int) -> float:
        if seed in SEEDS:
            return float(stored["scores"][peer][world][SEEDS.index(seed)])
        return score(PEERS[peer], world, seed)

    return {peer: {w: [look_up(peer, w, s) for s in seeds] for w in worlds} for peer in PEERS}


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.arena.baseline", description=__doc__
    )
    parser.add_argument("file", type=Path, help="where to write the scores")
    target = parser.parse_args().file
    versions = {name: metadata.version(name) for name in ("numpy", "vowpalwabbit", "mabwiser")}
    scores = {}
    for name, peer in PEERS.items():
        print(f"running {name}", file=sys.stderr)
        scores[name] = {w: [round(score(peer, w, seed), 2) for seed in SEEDS] for w in WORLDS}
    record = {"command": COMMAND, "versions": versions, "seeds": list(SEEDS), "scores": scores}
    target.write_text(json.dumps(record).replace("], ", "],\n") + "\n", "utf-8")


if __name__ == "__main__":
    main()
