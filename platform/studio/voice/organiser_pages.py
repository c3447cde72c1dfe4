"""Creating, reading and closing an app's studies."""

from urllib.parse import urlsplit

from django.conf import settings
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from studio.voice import dealing
from studio.voice.access import flow_of, hosted_sandbox
from studio.voice.intervals import FEWEST_PARTICIPANTS
from studio.voice.models import Study
from studio.voice.observations import ONLY_STRATEGY, observe
from studio.voice.report import report
from studio.voice.scenarios import example_of
from studio.voice.spreadsheet import as_csv
from studio.voice.study_form import StudyForm
from studio.voice.tester_pages import app_context


@require_http_methods(["GET", "HEAD", "POST"])
def studies(request: HttpRequest, name: str) -> HttpResponse:
    sandbox = hosted_sandbox(name)
    flow = flow_of(sandbox)
    example = example_of(flow)
    form = StudyForm(
        request.POST if request.method == "POST" else None, has_scenarios=bool(example)
    )
    if form.is_valid():
        study = Study.objects.create(environment=sandbox, example=example, **form.cleaned_data)
        return redirect("study_report", name, study.id)
    surveys = Count("participants__dialogues", Q(participants__dialogues__answers__isnull=False))
    context = {
        "form": form,
        "studies": Study.objects.filter(environment=sandbox)
        .annotate(surveys=surveys)
        .order_by("-id"),
        "strategies": list(flow.turn_taking.options),
        "example": example,
        "has_own_backends": not all(backend.is_example for backend in flow.backends.values()),
    }
    status = 422 if form.errors else 200
    return render(request, "voice/studies.html", app_context(sandbox) | context, status=status)


@require_safe
@never_cache
def study_report(request: HttpRequest, name: str, number: int) -> HttpResponse:
    study = _study(name, number)
    path = reverse("study", args=[study.id, study.code])
    link = settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)
    strategies = list(flow_of(study.environment).turn_taking.options) or [ONLY_STRATEGY]
    context = {
        "study": study,
        "link": link,
        "is_local": urlsplit(link).hostname in ("localhost", "127.0.0.1", "::1"),
        "is_secure": link.startswith("https:"),
        "dealt": dealing.dialogues_of(study).count(),
        "scenario_count": dealing.scenario_count(study),
        "dialogues_each": dealing.DIALOGUES_EACH,
        "dialogues_a_minute": dealing.DIALOGUES_A_MINUTE,
        "fewest_participants": FEWEST_PARTICIPANTS,
        "report": report(observe(study), strategies),
    }
    return render(request, "voice/report.html", app_context(study.environment) | context)


@require_safe
@never_cache
def study_csv(request: HttpRequest, name: str, number: int) -> HttpResponse:
    headers = {"Content-Disposition": f'attachment; filename="{name}-study-{number}.csv"'}
    return HttpResponse(
        as_csv(observe(_study(name, number))), "text/csv; charset=utf-8", headers=headers
    )


@require_POST
def close_study(request: HttpRequest, name: str, number: int) -> HttpResponse:
    still_open = Study.objects.filter(id=_study(name, number).id, closed_at=None)
    still_open.update(closed_at=timezone.now())
    return redirect("study_report", name, number)


def _study(name: str, number: int) -> Study:
    return get_object_or_404(Study, environment=hosted_sandbox(name), id=number)
