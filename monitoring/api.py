"""The reporting API."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework.decorators import api_view
from rest_framework.exceptions import APIException
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.keys import Grant, bearer_token, find_grant
from dialogue_apps.calls.controls import give
from dialogue_apps.calls.models import Environment
from dialogue_apps.calls.orders import Order
from dialogue_apps.channels.errors import HEADERS, STATUSES, error_body
from dialogue_apps.channels.grants import check_grant
from dialogue_apps.channels.parsing import MAX_BODY_BYTES, parse_body
from dialogue_apps.engine.outputs import Refused
from monitoring.export import csv_response
from monitoring.overview import control_log, overview
from monitoring.reports import TablesReport
from monitoring.scope import Scope
from monitoring.sections import SECTIONS


@api_view(["GET"])
def points(request: Request, app: str) -> Response:
    return Response(overview(_grant(request, app).environment_id).report.model_dump(mode="json"))


@api_view(["GET", "POST"])
def controls(request: Request, app: str) -> Response:
    environment_id = _grant(request, app).environment_id
    if request.method == "POST":
        give(environment_id, parse_body(request.read(MAX_BODY_BYTES + 1), Order), by="API")
    return Response(control_log(environment_id).model_dump(mode="json", exclude_none=True))


@api_view(["GET"])
def report(request: Request, app: str, section: str) -> HttpResponse:
    """A page's tables, under the same filters and parameters as the page."""
    environments = Environment.objects.select_related("app__version")
    environment = environments.get(id=_grant(request, app).environment_id)
    if section not in SECTIONS:
        raise Refused("not_found", f"The reports are: {', '.join(SECTIONS)}.")
    scope = Scope.of(environment, request.query_params.dict())
    tables = SECTIONS[section].build(scope).tables
    if "csv" in scope.query:
        return csv_response(app, tables, scope.query["csv"])
    answer = TablesReport(
        sandbox=environment.sandbox,
        first_day=scope.first,
        last_day=scope.last,
        time_zone=scope.zone.key,
        tables={name: table.records() for name, table in tables.items()},
    )
    return Response(answer.model_dump(mode="json"))


def _grant(request: Request, app: str) -> Grant:
    return check_grant(find_grant(bearer_token(request.headers.get("Authorization", ""))), app)


@login_not_required
@csrf_exempt
def not_found(request: HttpRequest) -> JsonResponse:
    message = "There is no such request. /api/v1/openapi.json lists them all."
    return JsonResponse(error_body(Refused("not_found", message)), status=404)


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    """Gives DRF's errors the same shape as the call API's."""
    if isinstance(error, Refused):
        status = STATUSES[error.code]
        return Response(error_body(error), status, headers=HEADERS.get(status))
    if isinstance(error, APIException):
        return Response(error_body(Refused(error.default_code, str(error))), error.status_code)
    return None
