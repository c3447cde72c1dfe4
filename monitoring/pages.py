"""An app's pages: one frame, with the filters, around any section's sheet."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from accounts.keys import Grant, page_token
from dialogue_apps.calls.controls import give
from dialogue_apps.calls.models import App, Call, Environment
from dialogue_apps.calls.orders import Order
from dialogue_apps.channels.errors import STATUSES
from dialogue_apps.channels.parsing import parse_body
from dialogue_apps.engine.outputs import Refused
from monitoring.export import csv_response
from monitoring.models import Counting
from monitoring.scope import FILTERS, PERIODS, USUAL_PERIOD, Scope
from monitoring.sections import SECTIONS
from monitoring.sheets import Sheet


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    first = App.objects.order_by("name").first()
    return redirect("app", first.name) if first else render(request, "monitoring/no_apps.html")


@require_safe
@never_cache
def section_page(request: HttpRequest, name: str, section: str = "overview") -> HttpResponse:
    """With `csv=TABLE`, that table. With `part=sheet`, what a page needs to refresh itself."""
    if section not in SECTIONS:
        raise Http404
    environment = find_side(request, name)
    try:
        scope = Scope.of(environment, {key: str(request.GET[key]) for key in request.GET})
        sheet = SECTIONS[section].build(scope)
        if "csv" in scope.query:
            return csv_response(name, sheet.tables, scope.query["csv"])
    except Refused as refusal:
        return refusal_page(request, name, refusal)
    with timezone.override(scope.zone):
        content = {"html": _drawn(sheet, scope, section), "figures": sheet.figures}
        if "part" in scope.query:
            return JsonResponse(content)
        return render(request, "monitoring/app.html", _frame(sheet, scope, section) | content)


@require_POST
def control(request: HttpRequest, name: str) -> HttpResponse:
    try:
        order = parse_body(request.POST.get("order", "").encode(), Order)
        give(find_side(request, name).id, order, by=request.user.get_username())
    except Refused as refusal:
        return refusal_page(request, name, refusal)
    return back(request, name)


@require_POST
def chat_token(request: HttpRequest, name: str) -> JsonResponse:
    sandbox = get_object_or_404(Environment, app__name=name, sandbox=True)
    return JsonResponse({"token": page_token(Grant(name, sandbox.id, True, Call.Channel.CHAT))})


def back(request: HttpRequest, name: str) -> HttpResponse:
    """To the page that a form was sent from."""
    address = request.POST.get("next", "")
    return (
        redirect(address)
        if url_has_allowed_host_and_scheme(address, None) and address.startswith("/")
        else redirect("app", name)
    )


def refusal_page(request: HttpRequest, name: str, refusal: Refused) -> HttpResponse:
    context = {"name": name, "message": str(refusal)}
    return render(request, "monitoring/refused.html", context, status=STATUSES[refusal.code])


def find_side(request: HttpRequest, name: str) -> Environment:
    """The one asked for; by default the live side, unless only the sandbox has had calls."""
    found = Environment.objects.select_related("app__version").filter(app__name=name)
    found = found.defer("app__version__source", "app__version__intent_model").order_by("sandbox")
    if len(found) != 2:
        raise Http404
    live, sandbox = found
    asked = request.GET.get("calls")
    if asked in ("live", "sandbox"):
        return live if asked == "live" else sandbox
    has_calls = [Call.objects.filter(environment=side).exists() for side in found]
    return sandbox if has_calls == [False, True] else live


def _own_parameters(scope: Scope) -> dict[str, str]:
    common = (*FILTERS, "calls", "csv", "part")
    return {name: value for name, value in scope.query.items() if name not in common}


def _drawn(sheet: Sheet, scope: Scope, section: str) -> str:
    recounting = Counting.objects.filter(environment=scope.environment, recount_from__gt=0)
    context = {
        "scope": scope,
        "app": scope.environment.app,
        "sandbox": scope.environment.sandbox,
        "tables": sheet.tables,
        "csv_link": scope.link(section, **_own_parameters(scope)) + "&csv=",
        "is_recounting": recounting.exists(),
        "template": sheet.template,
    }
    return render_to_string("monitoring/sheet.html", context | sheet.context)


def _frame(sheet: Sheet, scope: Scope, section: str) -> dict[str, Any]:
    app, own = scope.environment.app, _own_parameters(scope)
    return {
        "app": app,
        "title": scope.settings.title or app.name,
        "apps": App.objects.order_by("name").values_list("name", flat=True),
        "sandbox": scope.environment.sandbox,
        "hosted": bool(app.version and app.version.hosted),
        "scope": scope,
        "sheet": sheet,
        "section": section,
        "is_filtered": SECTIONS[section].is_filtered,
        "assets": SECTIONS[section].assets,
        "tabs": [(key, tab.label, scope.link(key)) for key, tab in SECTIONS.items()],
        "here": scope.link(section, **own),
        "sides": {s: scope.link(section, calls=s, context=None) for s in ("live", "sandbox")},
        "own_parameters": own,
        "periods": PERIODS,
        "period": scope.query.get("period", USUAL_PERIOD),
        "versions": app.versions.order_by("-number").values_list("number", flat=True)[:200],
        "channels": Call.Channel.values if scope.environment.sandbox else (),
    }
