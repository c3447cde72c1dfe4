"""An app's page: its results, which refresh by themselves, and a chat."""

import math
from typing import Any
from zoneinfo import ZoneInfo

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from accounts.keys import Grant, page_token
from dialogue_apps.calls.models import App, Call, Environment
from monitoring import charts, sentences
from monitoring.overview import overview
from monitoring.reports import PointReport

_MOST_POINTS_CHARTED = 24


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    first = App.objects.order_by("name").first()
    return redirect("app", first.name) if first else render(request, "monitoring/no_apps.html")


@require_safe
def app_page(request: HttpRequest, name: str) -> HttpResponse:
    environment = _environment(request, name)
    app = environment.app
    context = {
        "app": app,
        "title": app.settings().title or app.name,
        "apps": App.objects.order_by("name").values_list("name", flat=True),
        "sandbox": environment.sandbox,
        "hosted": bool(app.version and app.version.hosted),
    }
    return render(request, "monitoring/app.html", context)


@require_safe
@never_cache
def app_results(request: HttpRequest, name: str) -> JsonResponse:
    environment = _environment(request, name)
    seen, app = overview(environment.id), environment.app
    results, zone = seen.results, ZoneInfo(seen.settings.time_zone)
    figures = {"reward": charts.reward_chart(results.periods, zone)} if results.periods else {}
    for position, point in enumerate(seen.report.points[:_MOST_POINTS_CHARTED]):
        found = results.points.get(point.id)
        if found and len(results.periods) > 1:
            figures[f"point-{position}"] = charts.traffic_chart(point, found, results.periods, zone)
    context = {
        "app": app,
        "sandbox": environment.sandbox,
        "report": seen.report,
        "results": results,
        "zone": zone.key,
        "gains": [(gain, sentences.gain_in_words(gain)) for gain in reversed(seen.report.gains)],
        "reward_decimals": _decimals([results.mean_reward]),
        "decided": sum(point.verdict == "better" for point in seen.report.points),
        "waiting": Call.objects.filter(environment=environment, rank=None).count(),
        "has_rewards": any(period.reward or period.error for period in results.periods),
        "points": [_point_card(n, point, figures) for n, point in enumerate(seen.report.points)],
    }
    with timezone.override(zone):
        html = render_to_string("monitoring/results.html", context)
    return JsonResponse({"html": html, "figures": figures})


@require_POST
def chat_token(request: HttpRequest, name: str) -> JsonResponse:
    sandbox = get_object_or_404(Environment, app__name=name, sandbox=True)
    return JsonResponse({"token": page_token(Grant(name, sandbox.id, True, Call.Channel.CHAT))})


def _environment(request: HttpRequest, name: str) -> Environment:
    """The one asked for; by default the live side, unless only the sandbox has had calls."""
    found = Environment.objects.select_related("app__version").filter(app__name=name)
    if len(found := found.order_by("sandbox")) != 2:
        raise Http404
    live, sandbox = found
    asked = request.GET.get("calls")
    if asked in ("live", "sandbox"):
        return live if asked == "live" else sandbox
    has_calls = [Call.objects.filter(environment=side).exists() for side in found]
    return sandbox if has_calls == [False, True] else live


def _point_card(position: int, point: PointReport, figures: dict[str, Any]) -> dict[str, Any]:
    chart = f"point-{position}"
    return {
        "point": point,
        "headline": sentences.headline(point),
        "explanation": sentences.explanation(point),
        "contexts": [
            f"Where {own.context}, {sentences.headline(own)}."
            for own in point.contexts
            if own.verdict == "better" and (own.best, "better") != (point.best, point.verdict)
        ],
        "chart": chart if chart in figures else None,
        "decimals": _decimals([row.estimate for row in point.alternatives]),
        "rows": [
            {"alternative": row, "colour": charts.colour(n, row.status), "percent": 100 * row.share}
            for n, row in enumerate(point.alternatives)
        ],
    }


def _decimals(values: list[float | None]) -> int:
    """Three significant digits for the largest, whatever the unit of reward."""
    largest = max((abs(value) for value in values if value), default=100)
    return min(6, max(0, 2 - math.floor(math.log10(largest))))
