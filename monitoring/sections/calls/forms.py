"""What the Calls tab's forms post to."""

import re
from typing import get_args
from urllib.parse import parse_qsl

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from dialogue_apps.calls.annotating import annotate
from dialogue_apps.calls.models import Call
from dialogue_apps.calls.secrecy import caller_hash
from dialogue_apps.engine.inputs import AnnotateCutIn, AnnotateTurn, Annotation, ErrorKind
from dialogue_apps.engine.outputs import Refused
from monitoring.pages import back, find_side, refusal_page
from monitoring.scope import Scope
from monitoring.sections.calls.listing import search_parameters

_NUMBER_OR_ADDRESS = re.compile(r"\+?([ ().-]*[0-9]){7,}[ ().-]*|[^\s@]+@[^\s@]+")
_ERRORS = {kind: kind for kind in get_args(ErrorKind)} | {"": None}
_VERDICTS = {"right": True, "wrong": False, "": None}


@sensitive_post_parameters()
@require_POST
def search(request: HttpRequest, name: str) -> HttpResponse:
    """Posted, so that a caller's number is never in an address, a history or a server's log."""
    environment = find_side(request, name)
    text, field = request.POST.get("text", "").replace("\0", "").strip(), request.POST.get("in")
    try:
        query = dict(parse_qsl(request.POST.get("next", "").partition("?")[2]))
        scope = Scope.of(environment, query)
    except Refused as refusal:
        return refusal_page(request, name, refusal)
    asked = search_parameters(scope) | {"words": "", "ending": request.POST.get("ending", "")}
    # A number typed under the wrong heading must not reach the address either.
    is_caller = field == "caller" or _NUMBER_OR_ADDRESS.fullmatch(text[:200])
    is_call = Call.objects.filter(environment=environment, name=text).exists()
    if text and field == "call" and (is_call or not is_caller):
        return redirect(scope.link("calls", call=text[:200]))
    if text and is_caller:
        return redirect(
            scope.link("calls", **asked | {"caller": caller_hash(environment.id, text)})
        )
    return redirect(scope.link("calls", **asked | {"words": text[:200]}))


@require_POST
def annotate_turn(request: HttpRequest, name: str) -> HttpResponse:
    try:
        annotation = _annotation(request.POST.get("annotation", ""), request.user.get_username())
        annotate(find_side(request, name).id, request.POST.get("call", ""), annotation)
    except Refused as refusal:
        return refusal_page(request, name, refusal)
    response = back(request, name)
    response["Location"] += f"#turn-{annotation.turn}"
    return response


def _annotation(text: str, by: str) -> Annotation:
    """From a button's value, such as `3:error:noise`. With nothing at the end, it removes one."""
    if found := re.fullmatch(r"([0-9]{1,9}):(error|cut_in):(\w*)", text):
        turn, subject, value = int(found[1]), found[2], found[3]
        if subject == "error" and value in _ERRORS:
            return AnnotateTurn(turn, _ERRORS[value], by)
        if subject == "cut_in" and value in _VERDICTS:
            return AnnotateCutIn(turn, _VERDICTS[value], by)
    raise Refused("invalid_request", "There is no such annotation.")
