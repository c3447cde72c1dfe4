"""How turns really ended in a simulation, which a call's log can only guess at."""

from dataclasses import dataclass

from callwise_client.turn_taking.timeline import DELIBERATE


@dataclass
class Tally:
    heard_out: int = 0
    latency: float = 0
    """In all, over the turns that were heard out."""
    cut_ins: int = 0
    false_cut_ins: int = 0

    def hear_out(self, latency: float) -> None:
        self.heard_out += 1
        self.latency += latency

    def cut_in(self, reason: str) -> None:
        self.cut_ins += 1
        self.false_cut_ins += reason not in DELIBERATE

    def add(self, other: "Tally") -> None:
        for name, value in vars(other).items():
            vars(self)[name] += value

    def figures(self) -> dict[str, float]:
        turns = self.heard_out + self.cut_ins
        return {
            "turns": turns,
            "latency_ms": round(1000 * self.latency / max(self.heard_out, 1)),
            "false_cut_ins": round(self.false_cut_ins / max(turns, 1), 4),
        }
