"""The reporting API."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework.decorators import api_view
from rest_framework.exceptions import APIException
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.keys import bearer_token, find_grant
from dialogue_apps.channels.errors import HEADERS, STATUSES, error_body
from dialogue_apps.channels.http import check_grant
from dialogue_apps.engine.outputs import Refused
from monitoring.overview import overview


@api_view(["GET"])
def points(request: Request, app: str) -> Response:
    grant = check_grant(find_grant(bearer_token(request.headers.get("Authorization", ""))), app)
    return Response(overview(grant.environment_id).report.model_dump())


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
