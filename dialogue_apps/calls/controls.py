"""Logs controls, and publishes the policy snapshots that carry them to new calls."""

import logging
from copy import deepcopy
from typing import Any

import orjson
from django.db import transaction
from django.db.models import Max

from callwise_client.policy import FORMAT, split_arm
from dialogue_apps.calls.models import Control, Environment, Snapshot
from dialogue_apps.calls.offers import offered
from dialogue_apps.calls.orders import Order, StandingOrders
from dialogue_apps.engine.outputs import Refused
from dialogue_apps.flow.format import Flow
from dialogue_apps.flow.problems import suggestion
from dialogue_apps.flow.variants import arms_of

SAFETY = "safety check"

logger = logging.getLogger(__name__)


def standing_orders(environment_id: int) -> StandingOrders:
    orders = StandingOrders()
    for control in Control.objects.filter(environment_id=environment_id).order_by("id"):
        orders.add(Order.model_validate_json(control.order), automatic=control.by == SAFETY)
    return orders


@transaction.atomic
def give(environment_id: int, order: Order, by: str) -> None:
    """It holds for calls that start from now on."""
    environment = _locked(environment_id)
    before = standing_orders(environment_id)
    check(environment, order, before)
    after = deepcopy(before)
    after.add(order, automatic=by == SAFETY)
    source = environment.snapshot
    if order.snapshot is not None:
        source = environment.snapshots.get(number=order.snapshot)
    if _publish(environment, _learned(source), after) or after != before:
        environment.controls.create(order=order.model_dump_json(exclude_none=True), by=by)
        environment.instructions += 1
        environment.save(update_fields=["instructions"])


@transaction.atomic
def publish_learned(environment_id: int, policy: dict[str, Any]) -> None:
    environment, orders = _locked(environment_id), standing_orders(environment_id)
    if not orders.frozen:
        _publish(environment, _learned(environment.snapshot) | {"points": policy["points"]}, orders)


@transaction.atomic
def publish_scheduler_policy(environment_id: int, policy: dict[str, Any]) -> None:
    """It is new content for the learned strategy, which must earn its traffic again."""
    environment, orders = _locked(environment_id), standing_orders(environment_id)
    learned, text = _learned(environment.snapshot), orjson.dumps(policy).decode()
    current = environment.generations.filter(number=learned.get("scheduler", 0))
    if not (orders.frozen or current.filter(policy=text).exists()):
        number = (environment.generations.aggregate(last=Max("number"))["last"] or 0) + 1
        environment.generations.create(number=number, policy=text)
        _publish(environment, learned | {"scheduler": number}, orders)


def pause_for_safety(environment_id: int, point: str, alternative: str, reason: str) -> None:
    orders = standing_orders(environment_id)
    if (point, alternative) in {*orders.paused, *orders.trusted, *orders.pinned.items()}:
        return
    order = Order(action="pause", point=point, alternative=alternative, reason=reason)
    try:
        give(environment_id, order, SAFETY)
    except Refused:
        return  # It has been retired meanwhile, or is the only one left.
    logger.warning("Paused '%s' at '%s'. %s", alternative, point, reason)


def alternatives_of(environment: Environment) -> dict[str, list[str]]:
    settings = environment.app.settings()
    if not isinstance(settings, Flow):
        return offered(environment.id)
    arms = arms_of(settings, 0)
    return {point: [split_arm(arm)[0] for arm in arms[point]] for point in arms}


def _locked(environment_id: int) -> Environment:
    return Environment.objects.select_for_update(no_key=True).get(id=environment_id)


def check(environment: Environment, order: Order, orders: StandingOrders) -> None:
    if order.snapshot is not None and not (
        0 < order.snapshot < 2**63 and environment.snapshots.filter(number=order.snapshot).exists()
    ):
        raise Refused("unknown_snapshot", f"There is no snapshot {order.snapshot}.")
    point, name = order.point, order.alternative
    is_undoing = (
        (point, name) in orders.paused
        if order.action == "resume"
        else order.action == "unpin" and point in orders.pinned
    )
    if point is None or is_undoing:
        return
    points = alternatives_of(environment)
    if point not in points:
        raise Refused("unknown_point", f"There is no point '{point}'.{suggestion(point, points)}")
    if name is not None and name not in points[point]:
        hint = suggestion(name, points[point])
        raise Refused("unknown_alternative", f"'{point}' has no alternative '{name}'.{hint}")
    running = {other for other in points[point] if (point, other) not in orders.paused}
    if order.action == "pause" and running == {name}:
        raise Refused("control_conflict", f"'{name}' is the last alternative running at '{point}'.")
    if order.action == "pin" and name not in running:
        raise Refused("control_conflict", f"'{name}' is paused. Resume it first.")


def _learned(snapshot: Snapshot | None) -> dict[str, Any]:
    policy = orjson.loads(snapshot.policy) if snapshot else {"points": {}}
    return {part: policy[part] for part in ("points", "scheduler") if part in policy}


def _publish(environment: Environment, learned: dict[str, Any], orders: StandingOrders) -> bool:
    """Returns whether anything changed. A policy that has not keeps its number."""
    policy = {"format": FORMAT, **learned, "controls": orders.for_policy()}
    text = orjson.dumps(policy).decode()
    if environment.snapshot and environment.snapshot.policy == text:
        return False
    number = (environment.snapshots.aggregate(last=Max("number"))["last"] or 0) + 1
    environment.snapshot = environment.snapshots.create(number=number, policy=text)
    environment.save(update_fields=["snapshot"])
    return True
