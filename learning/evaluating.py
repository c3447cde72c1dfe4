"""Evaluates a stored policy on an environment's settled calls."""

import math
from collections.abc import Mapping

from callwise_client.controls import Controls
from callwise_client.policy import split_arm
from dialogue_apps.calls import controls
from dialogue_apps.calls.catalog import load_policy
from dialogue_apps.calls.models import Environment
from dialogue_apps.calls.orders import Order, StandingOrders
from learning.batches import load_episodes
from learning.digests import Recipe
from learning.episodes import Episodes, Menu
from learning.inference.off_policy import Evaluation, evaluate
from learning.models import Batch
from learning.updating import recipe_of


def evaluate_policy(
    environment: Environment,
    number: int | None,
    always: Mapping[str, str],
    since: float,
    until: float,
) -> tuple[Evaluation, bool]:
    """Also says whether the snapshot was published after the first of the calls.

    The policy chooses among what each call was offered. A call that was not offered one of
    `always` says nothing about it, and gets no weight.
    """
    orders = [Order(action="pin", point=p, alternative=name) for p, name in always.items()]
    for order in (*orders, *([Order(action="restore", snapshot=number)] if number else [])):
        controls.check(environment, order, StandingOrders())
    snapshot = environment.snapshots.get(number=number) if number else environment.snapshot
    policy, settings = load_policy(snapshot.id if snapshot else None), environment.app.settings()
    paused = {
        point: names for point, names in policy.controls.paused.items() if point not in always
    }
    policy.controls = Controls({"paused": paused, "pinned": {**policy.controls.pins, **always}})

    def target(menu: Menu) -> list[float]:
        arms = {split_arm(arm)[0]: arm for arm in menu.arms}
        odds = policy.odds(menu.point, menu.context, arms, settings.point(menu.point).caps)
        can_follow = always.get(menu.point) in (None, *arms)
        return [odds.get(name, 0) * can_follow for name in arms]

    outside = [(-math.inf, since), (until, math.inf)]
    recipe = Recipe(excluded=[*recipe_of(environment).excluded, *outside])
    numbers = Batch.objects.filter(environment=environment, revision__gt=0).values_list(
        "number", flat=True
    )
    starts: list[float] = []

    def load(batch: int) -> Episodes:
        episodes = recipe.usable(load_episodes(environment.id, batch))
        starts.extend(episodes.calls["started_at"][:1])
        return episodes

    found = evaluate(map(load, list(numbers)), target)
    uses_learning = not always.keys() >= controls.alternatives_of(environment).keys()
    return found, bool(
        uses_learning
        and snapshot
        and snapshot.published_at.timestamp() > min(starts, default=math.inf)
    )
