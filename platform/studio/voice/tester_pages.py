"""The voice client, for someone who is signed in and trying an app."""

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from dialogue_apps.calls.diaries import read_diary, write_diary
from dialogue_apps.calls.history import read_calls
from dialogue_apps.calls.models import App, Call, Environment
from dialogue_apps.examples.errands import Scenario, scenarios
from dialogue_apps.flow.format import Flow
from studio.voice.access import flow_of, hosted_sandbox, new_call_id, ticket
from studio.voice.observations import strategy_decision
from studio.voice.scenarios import diary_in_words, example_of, steps_in_words, today_for


def app_context(sandbox: Environment) -> dict[str, object]:
    """For the frame of any page about one hosted app."""
    return {
        "app": sandbox.app,
        "app_title": flow_of(sandbox).title or sandbox.app.name,
        "apps": App.objects.order_by("name").values_list("name", flat=True),
    }


@require_safe
def voice_page(request: HttpRequest, name: str) -> HttpResponse:
    sandbox = hosted_sandbox(name)
    flow = flow_of(sandbox)
    context = {
        "language": flow.language,
        "strategies": list(flow.turn_taking.options),
        "scenarios": [steps_in_words(scenario.errands) for scenario in _scenarios(flow)],
    }
    return render(request, "voice/tester.html", app_context(sandbox) | context)


@require_POST
def new_call(request: HttpRequest, name: str) -> JsonResponse:
    sandbox, call = hosted_sandbox(name), new_call_id("voice")
    if wanted := request.POST.get("scenario"):
        by_number = {str(n): found for n, found in enumerate(_scenarios(flow_of(sandbox)), 1)}
        if wanted not in by_number:
            raise Http404
        write_diary(sandbox.id, call, by_number[wanted].start)
    progress = reverse("voice_call", args=[name, call])
    return JsonResponse({**ticket(sandbox, call, Call.Channel.CHAT), "progress": progress})


@require_safe
@never_cache
def call_progress(request: HttpRequest, name: str, call: str) -> JsonResponse:
    """What the WebSocket does not tell: the strategy that the call drew, and its diary."""
    sandbox = hosted_sandbox(name)
    found = get_object_or_404(Call, environment=sandbox, name=call, channel=Call.Channel.CHAT)
    decision = strategy_decision(read_calls([found.id])[0])
    lone = flow_of(sandbox).turn_taking.strategy
    return JsonResponse(
        {
            "strategy": decision["alternative"] if decision else lone,
            "diary": diary_in_words(read_diary(sandbox.id, call)),
        }
    )


def _scenarios(flow: Flow) -> tuple[Scenario, ...]:
    return scenarios(example, today_for(flow)) if (example := example_of(flow)) else ()
