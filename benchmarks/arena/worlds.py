"""The families of worlds. A seed draws one member of a family."""

from collections.abc import Callable
from zlib import crc32

import numpy as np
from numpy.random import Generator

from benchmarks.arena.builder import LATE, Builder
from benchmarks.arena.flow import Rewards, Step, World

CUSTOMER = {"customer": ("new", "returning")}
LINE = {"line": ("landline", "mobile", "voip")}
PERIOD = {"period": ("morning", "afternoon", "evening")}
PLAN = {"plan": ("basic", "premium")}

PAPER = Rewards(reject=-1, hang_up=-10, failure=-10, success=10, other_way=5)
TASK = Rewards(reject=-0.03, hang_up=0, failure=0, success=1)
SERVICE = Rewards(reject=-2, hang_up=-30, failure=-10, success=50)
SALE = Rewards(reject=-0.1, hang_up=0, failure=0, success=100)

_ROUGH_COST = np.array([0.015, 0.05, 1.0])  # share of a call's worth lost per unit of each harm


def livebox(rng: Generator) -> World:
    """The paper's application: greeting, order of questions, a prompt, installation strategy."""
    b = Builder(rng, {})
    steps = [
        b.step("p0", b.effects(3, b.size(inert=0.3)), b.rates(0.03), 1),
        b.step("p1", b.effects(2, b.size(inert=0.3)), b.rates(0.03), 2, other_way=0.25),
        b.step("p2", b.effects(4, b.size(inert=0.3)), b.rates(0.04), 3, other_way=0.35),
        b.step("p3", b.effects(5, 2.5 * b.size()), (rng.uniform(0.3, 0.5), 0.08), 4),
    ]
    return b.world({0: b.flow(steps, rng.uniform(0.75, 0.9), PAPER)}, calls=2_000, batch=20)


def deep(rng: Generator) -> World:
    """12 to 20 points in sequence; many hardly matter, and some are met by few callers."""
    b = Builder(rng, CUSTOMER)
    steps = []
    for n in range(rng.integers(12, 21)):
        effects = b.effects(int(rng.integers(2, 5)), b.size(inert=0.4))
        reach = rng.uniform(0.2, 0.6) if n and rng.random() < 0.3 else 1.0
        steps.append(b.step(f"p{n}", effects, b.rates(0.02), n + 1, reach=reach))
    return b.world({0: b.flow(steps, rng.uniform(0.85, 0.95), TASK)}, calls=5_000, batch=50)


def gated(rng: Generator) -> World:
    """The first point picks a branch; the more demanding it is, the more later mistakes cost.

    Branches share three design points, and the most demanding has a fourth of its own. With the
    later choices right, more demanding is usually better; with random ones it is usually worse.
    """
    b = Builder(rng, {})
    shared = [(b.effects(3, b.size()), b.rates(0.04)) for _ in range(3)]
    own = (b.effects(3, b.size()), b.rates(0.01))
    demands = rng.permutation([0.3, 1.0, 2.0])
    steps: list[Step] = []
    starts, end = [], 3 * len(shared) + 2
    for demand in demands:
        starts.append(len(steps) + 1)
        parts = [*shared, own] if demand == demands.max() else shared
        for n, (effects, rates) in enumerate(parts, start=1):
            right = (_ROUGH_COST @ effects[:, 0]).argmin()
            mistakes = demand * (effects - effects[..., [right]])
            after = end if n == len(parts) else len(steps) + 2
            steps.append(b.step(f"p{n}", mistakes, rates, after))
    gate = b.effects(3, 0.5)
    gate[LATE] -= rng.uniform(0.0, 0.1) * demands
    steps.insert(0, b.step("p0", gate, b.rates(0.03), starts))
    return b.world({0: b.flow(steps, rng.uniform(0.8, 0.9), SERVICE)}, calls=4_000, batch=40)


def contextual(rng: Generator) -> World:
    """Four context variables: two points depend on one, a third on two, and two on none."""
    b = Builder(rng, CUSTOMER | LINE | PERIOD | PLAN)
    steps = []
    for n, relevant in enumerate(rng.permutation([0, 0, 1, 1, 2])):
        count = int(rng.integers(2, 5))
        effects = b.effects(count, b.size(inert=0.2))
        for variable in rng.choice(list(b.context), relevant, replace=False):
            effects += b.effects(count, 1.5 * b.size(), by=str(variable))
        steps.append(b.step(f"p{n}", effects, b.rates(0.04), n + 1))
    return b.world({0: b.flow(steps, rng.uniform(0.8, 0.95), TASK)}, calls=8_000, batch=80)


def drift(rng: Generator) -> World:
    """Twice, the alternatives of one point in four swap places and all callers shift a little."""
    b = Builder(rng, CUSTOMER)
    calls, success = 10_000, rng.uniform(0.75, 0.9)
    effects = [b.effects(int(rng.integers(2, 5)), 1.5 * b.size()) for _ in range(4)]
    rates = [b.rates(0.05) for _ in effects]
    flows = {}
    for share in (0.0, rng.uniform(0.25, 0.45), rng.uniform(0.55, 0.75)):
        if share:
            changed = rng.integers(len(effects))
            effects[changed] = np.roll(effects[changed], 1, axis=-1)
            b.ease = b.ease + rng.normal(0, 0.2)
        steps = [b.step(f"p{n}", effects[n], rates[n], n + 1) for n in range(len(effects))]
        flows[int(share * calls)] = b.flow(steps, success, SERVICE)
    return b.world(flows, calls=calls, batch=50)


def rare(rng: Generator) -> World:
    """3 to 5% of calls end in a sale; at each point one alternative lifts that by 10 to 30%."""
    b = Builder(rng, LINE)
    steps, reaching = [], 1.0
    for n in range(2):
        count, rates = int(rng.integers(2, 5)), b.rates(0.06)
        effects = b.effects(count, 0.3)
        effects[LATE, :, rng.integers(count)] -= np.log(rng.uniform(1.1, 1.3))
        steps.append(b.step(f"p{n}", effects, rates, n + 1))
        reaching *= (1 - rates[1]) * (1 - steps[-1].slip.mean())
    success = rng.uniform(0.03, 0.05) / reaching / 1.2  # easy callers lift the mean by a fifth
    return b.world({0: b.flow(steps, success, SALE)}, calls=20_000, batch=100)


def null(rng: Generator) -> World:
    """No alternative differs from another, so regret is zero and only the balance is of note."""
    b = Builder(rng, CUSTOMER)
    steps = [b.step(f"p{n}", b.effects(n + 2, 0), b.rates(0.04), n + 1) for n in range(3)]
    return b.world({0: b.flow(steps, rng.uniform(0.6, 0.9), TASK)}, calls=3_000, batch=50)


WORLDS: dict[str, Callable[[Generator], World]] = {
    family.__name__: family for family in (livebox, deep, gated, contextual, drift, rare, null)
}


def make_world(name: str, seed: int) -> World:
    """Draw the member `seed` of the family `name`."""
    return WORLDS[name](np.random.default_rng([seed, crc32(name.encode())]))
