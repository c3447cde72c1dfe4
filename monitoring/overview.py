"""Gathers an environment's latest results from the database."""

from dataclasses import dataclass
from functools import lru_cache

from callwise_client.policy import arm_key
from dialogue_apps.calls.catalog import load_policy
from dialogue_apps.calls.models import Environment
from dialogue_apps.calls.offers import offered
from dialogue_apps.flow.format import Flow
from learning.models import Update
from learning.results import Results
from monitoring.reports import PointsReport, arms_of, report_points


@dataclass(frozen=True)
class Overview:
    report: PointsReport
    results: Results


def overview(environment_id: int) -> Overview:
    environment = Environment.objects.select_related("app__version", "snapshot").get(
        id=environment_id
    )
    stored = Update.objects.filter(environment=environment).values_list("results", flat=True)
    results = Results.model_validate_json(stored.first() or "{}")
    version = environment.app.version
    if version and version.hosted:
        active = _hosted_arms(version.document)
    else:
        active = _external_arms(environment_id, results)
    report = PointsReport(
        app=environment.app.name,
        sandbox=environment.sandbox,
        calls=results.calls,
        snapshot=environment.snapshot.number if environment.snapshot else None,
        points=report_points(active, results, load_policy(environment.snapshot_id)),
    )
    return Overview(report, results)


@lru_cache(maxsize=16)
def _hosted_arms(document: str) -> dict[str, list[str]]:
    return arms_of(Flow.model_validate_json(document))


def _external_arms(environment_id: int, results: Results) -> dict[str, list[str]]:
    """An alternative that recent calls were no longer offered counts as retired."""
    active = {}
    for point, alternatives in offered(environment_id).items():
        found = results.points.get(point)
        recent = (
            {arm for situation in found.situations for arm in situation.arms} if found else set()
        )
        retired = found.arms.keys() - recent if found else set()
        active[point] = [arm for arm in map(arm_key, alternatives) if arm not in retired]
    return active
