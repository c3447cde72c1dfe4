"""The learners to beat, each with the one setting that did best over all worlds."""

from functools import partial

from benchmarks.arena.peers.cbrl import CBRL
from benchmarks.arena.peers.classic import ABTest, Thompson, Uniform
from benchmarks.arena.peers.libraries import LinTS, VowpalWabbit
from benchmarks.arena.protocol import LearnerFactory

PEERS: dict[str, LearnerFactory] = {
    "uniform": Uniform,
    "ab_test": partial(ABTest, z=2.0, cap=500),
    "ts_call": partial(Thompson, spread=0.75, prior=150, whole_call=True),
    "ts_to_go": partial(Thompson, spread=0.75, prior=150),
    "ts_forget": partial(Thompson, spread=0.5, half_life=2_000),
    "cbrl": partial(CBRL, tau=4.0, epsilon=0.05),
    "vw_epsilon": partial(VowpalWabbit, options="--epsilon 0.2 -l 0.05"),
    "vw_squarecb": partial(VowpalWabbit, options="--squarecb -l 0.05"),
    "mabwiser_lints": partial(LinTS, alpha=1.0, ridge=100.0),
}
