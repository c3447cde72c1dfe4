"""Publishes a caller's words as an example of an intent."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST, require_safe

from dialogue_apps.calls.catalog import check_current
from dialogue_apps.calls.models import App, Version
from dialogue_apps.engine.outputs import Refused
from dialogue_apps.flow.format import BUILT_IN_INTENTS, Flow
from monitoring.pages import back, refusal_page
from monitoring.sections.calls.misunderstood import LONGEST_EXAMPLE, examples_of, wording_of
from studio.publishing import publish
from studio.source_editing import with_example


@require_POST
def add_example(request: HttpRequest, name: str) -> HttpResponse:
    """The page has one form for all its rows, and `row` says whose button was pressed."""
    app = get_object_or_404(App, name=name, version__hosted=True)
    row = request.POST.get("row", "")
    text, intent = (request.POST.get(f"{field}-{row}", "") for field in ("text", "intent"))
    try:
        _publish_example(app, request.POST.get("version", ""), intent, " ".join(text.split()))
    except Refused as refusal:
        return refusal_page(request, name, refusal)
    response = back(request, name)
    response["Location"] += f"#utterance-{row}" if row.isdecimal() and row.isascii() else ""
    return response


@require_safe
def flow_source(request: HttpRequest, name: str) -> HttpResponse:
    """For a designer whose own file lacks the examples that were added here."""
    app = get_object_or_404(App, name=name)
    source = bytes(get_object_or_404(Version, id=app.version_id, hosted=True).source)
    file = f"{name}.json" if source.lstrip().startswith(b"{") else f"{name}.yaml"
    headers = {"Content-Disposition": content_disposition_header(True, file) or ""}
    return HttpResponse(source, content_type="text/plain; charset=utf-8", headers=headers)


def _publish_example(app: App, seen_version: str, intent: str, text: str) -> None:
    flow = app.settings()
    assert app.version and isinstance(flow, Flow)
    if not (seen_version.isdecimal() and len(seen_version) < 10):
        raise _invalid("version: It must be a version's number.")
    check_current(app, int(seen_version))
    if intent not in (*flow.intents, *BUILT_IN_INTENTS):
        raise _invalid("Choose one of the flow's intents first.")
    if not (wording_of(text) and len(text) <= LONGEST_EXAMPLE and text.isprintable()):
        raise _invalid(f"An example is plain words, of up to {LONGEST_EXAMPLE} characters.")
    if owner := examples_of(flow).get(wording_of(text)):
        raise _invalid(f"That is already an example of '{owner}'.")
    publish(with_example(bytes(app.version.source), intent, text), replacing=int(seen_version))


def _invalid(message: str) -> Refused:
    return Refused("invalid_request", message)
