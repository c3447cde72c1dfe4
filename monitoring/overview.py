"""Gathers an environment's latest results from the database."""

from dataclasses import dataclass
from functools import lru_cache

from callwise_client.policy import arm_key
from dialogue_apps.calls.catalog import load_policy
from dialogue_apps.calls.controls import standing_orders
from dialogue_apps.calls.models import Environment
from dialogue_apps.calls.offers import offered
from dialogue_apps.calls.orders import Order, StandingOrders
from dialogue_apps.flow.format import Flow
from dialogue_apps.flow.settings import CommonSettings
from learning.models import Update
from learning.results import Results
from monitoring.alerts import alerts
from monitoring.health.incidents import checked_alerts
from monitoring.points import Lineup, lineups_of, report_points
from monitoring.reports import ControlsReport, LoggedControl, PointsReport


@dataclass(frozen=True)
class Overview:
    report: PointsReport
    results: Results
    settings: CommonSettings
    lineups: dict[str, Lineup]


def overview(environment_id: int) -> Overview:
    environment = _environment(environment_id)
    stored = Update.objects.filter(environment=environment).values_list("results", flat=True)
    results = Results.model_validate_json(stored.first() or "{}")
    version, orders = environment.app.version, standing_orders(environment_id)
    settings, policy = environment.app.settings(), load_policy(environment.snapshot_id)
    if version and version.hosted:
        lineups = _hosted(version.document, policy.generation)
    else:
        lineups = _external(environment_id, results, orders)
    report = PointsReport(
        app=environment.app.name,
        sandbox=environment.sandbox,
        calls=results.calls,
        snapshot=environment.snapshot.number if environment.snapshot else None,
        frozen=orders.frozen,
        alerts=[*checked_alerts(environment_id), *alerts(results, orders, lineups, settings)],
        gains=results.gains,
        points=report_points(lineups, settings, results, policy),
    )
    return Overview(report, results, settings, lineups)


def control_log(environment_id: int) -> ControlsReport:
    environment = _environment(environment_id)
    return ControlsReport(
        snapshot=environment.snapshot.number if environment.snapshot else None,
        controls=[
            LoggedControl(at=row.at, by=row.by, order=Order.model_validate_json(row.order))
            for row in reversed(environment.controls.order_by("-id")[:100])
        ],
    )


def _environment(environment_id: int) -> Environment:
    environments = Environment.objects.select_related("app__version", "snapshot")
    unneeded = ("app__version__source", "app__version__intent_model", "snapshot__policy")
    return environments.defer(*unneeded).get(id=environment_id)


@lru_cache(maxsize=16)
def _hosted(document: str, generation: int) -> dict[str, Lineup]:
    return lineups_of(Flow.model_validate_json(document), generation)


def _external(environment_id: int, results: Results, orders: StandingOrders) -> dict[str, Lineup]:
    """An alternative that recent calls were no longer offered counts as retired."""
    lineups = {}
    for point, alternatives in offered(environment_id).items():
        found = results.points.get(point)
        situations = found.situations if found else []
        recent = {arm for situation in situations for arm in situation.arms}
        held_back = {arm_key(name) for at, name in orders.paused if at == point}
        retired = found.arms.keys() - recent - held_back if found and recent else set()
        arms = [arm for arm in map(arm_key, alternatives) if arm not in retired]
        lineups[point] = Lineup(arms, recent)
    return lineups
