"""Registers the points and alternatives that external apps offer, within limits."""

from collections import defaultdict

from dialogue_apps.calls.models import Offer
from dialogue_apps.calls.store import Store
from dialogue_apps.engine.inputs import Decide
from dialogue_apps.engine.outputs import Refused

MAX_POINTS = 500
MAX_ALTERNATIVES_EVER = 200


def offered(environment_id: int) -> dict[str, list[str]]:
    """Each point's alternatives, in the order in which they were first offered."""
    points = defaultdict(list)
    offers = Offer.objects.filter(environment_id=environment_id).order_by("id")
    for point, alternative in offers.values_list("point", "alternative"):
        points[point].append(alternative)
    return dict(points)


class Offers:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._known: dict[int, dict[str, set[str]]] = {}

    async def unregistered(self, environment_id: int, given: Decide) -> tuple[tuple[str, str], ...]:
        known = self._known.get(environment_id, {}).get(given.point, set())
        if known.issuperset(given.alternatives):
            return ()
        stored = await self._store.read(offered, environment_id)
        points = self._known[environment_id] = {point: set(ids) for point, ids in stored.items()}
        if given.point not in points and len(points) >= MAX_POINTS:
            raise Refused("limit_reached", f"An app has at most {MAX_POINTS} points.")
        known = points.get(given.point, set())
        if len(known.union(given.alternatives)) > MAX_ALTERNATIVES_EVER:
            message = f"A point has at most {MAX_ALTERNATIVES_EVER:,} alternatives in its lifetime."
            raise Refused("limit_reached", message + " Use ids that stay the same between calls.")
        return tuple((given.point, name) for name in given.alternatives if name not in known)
