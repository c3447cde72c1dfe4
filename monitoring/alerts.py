"""What someone should look at."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from zoneinfo import ZoneInfo

from callwise_client.policy import split_arm
from dialogue_apps.calls.orders import StandingOrders
from dialogue_apps.flow.problems import suggestion
from dialogue_apps.flow.settings import CommonSettings
from learning.episodes import BUILT_IN_KPIS
from learning.results import Results
from monitoring.points import Lineup
from monitoring.reports import Alert
from monitoring.sentences import amount

_CALLS_TO_EXPECT_A_KPI = 100


def alerts(
    results: Results,
    orders: StandingOrders,
    lineups: Mapping[str, Lineup],
    settings: CommonSettings,
) -> Iterator[Alert]:
    for point, lineup in lineups.items():
        yield from _pauses(point, [split_arm(arm)[0] for arm in lineup.arms], orders)
    for point, found in results.points.items():
        if names := ", ".join(f"'{split_arm(arm)[0]}'" for arm in found.mismatched):
            message = (
                f"The traffic of {names} does not match its probabilities. Are calls lost? "
                "Check that every call is logged, whichever alternative it gets."
            )
            yield Alert(kind="traffic_mismatch", point=point, message=message)
    for started_at, reward in results.absurd_rewards:
        when = datetime.fromtimestamp(started_at, ZoneInfo(settings.time_zone))
        message = f"The call that started at {when.isoformat()} earned {amount(reward)}."
        message += " If that is wrong, exclude it."
        yield Alert(kind="absurd_reward", subject=str(started_at), message=message)
    if results.points and results.calls >= _CALLS_TO_EXPECT_A_KPI:
        for name in sorted(settings.guardrails.keys() - {*results.kpis, *BUILT_IN_KPIS}):
            message = f"No call has had the KPI '{name}', so its guardrail does nothing."
            message += suggestion(name, BUILT_IN_KPIS)
            yield Alert(kind="unknown_kpi", subject=name, message=message)


def _pauses(point: str, names: list[str], orders: StandingOrders) -> Iterator[Alert]:
    for name in names:
        if reason := orders.paused.get((point, name)):
            message = f"'{name}' was paused for safety. {reason} Change it, or resume it."
            yield Alert(kind="paused", point=point, subject=name, message=message)
    if names and all((point, name) in orders.paused for name in names):
        message = "Every alternative is paused, so calls get the first all the same. Resume one."
        yield Alert(kind="all_paused", point=point, message=message)
