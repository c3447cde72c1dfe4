"""A study as its participants see it. The link is all that they need, and it opens nothing else."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from dialogue_apps.calls.models import Call
from dialogue_apps.engine.outputs import Refused
from studio.voice import dealing
from studio.voice.access import flow_of, ticket
from studio.voice.models import Dialogue, Participant, Study
from studio.voice.scenarios import diary_in_words
from studio.voice.survey import SurveyForm

_COOKIE = "callwise_participant"
_REMEMBERED = timedelta(days=90)


@login_not_required
@require_safe
@never_cache
def study_page(request: HttpRequest, number: int, code: str) -> HttpResponse:
    """Whichever page comes next for this participant, so that reloading is always safe."""
    study = _study(number, code)
    participant = _participant(request, study)
    dialogue = participant.dialogues.latest("number") if participant else None
    if dialogue is None or dialogue.answers is not None:
        return _between_dialogues(request, study, dialogue.number if dialogue else 0)
    call = dealing.call_of(study, dialogue)
    if call and call.ended_at:
        return _page(request, study, "survey", dialogue=dialogue, form=SurveyForm())
    if call is None:
        if study.closed_at:
            return _between_dialogues(request, study, dialogue.number - 1)
        # Someone who comes back days later must not be asked for dates that have passed.
        dealing.set_scene(study, dialogue)
        dialogue.save(update_fields=["steps", "diary_before", "diary_wanted"])
    return _page(
        request,
        study,
        "dialogue",
        dialogue=dialogue,
        places=range(1, dealing.DIALOGUES_EACH + 1),
        is_resumed=call is not None,
        diary=diary_in_words(dialogue.diary_before or {}),
        language=flow_of(study.environment).language,
    )


@login_not_required
@require_POST
def next_dialogue(request: HttpRequest, number: int, code: str) -> HttpResponse:
    study = _study(number, code)
    return _move_on(request, study, _participant(request, study))


@login_not_required
@require_POST
def dialogue_ticket(request: HttpRequest, number: int, code: str, place: int) -> JsonResponse:
    study = _study(number, code)
    dialogue = _dialogue(request, study, place)
    call = dealing.call_of(study, dialogue)
    if call.ended_at if call else study.closed_at:
        raise Http404
    return JsonResponse(ticket(study.environment, dialogue.call, Call.Channel.STUDY))


@login_not_required
@require_POST
def mark_typed(request: HttpRequest, number: int, code: str, place: int) -> HttpResponse:
    dialogue = _dialogue(request, _study(number, code), place)
    Dialogue.objects.filter(id=dialogue.id, answers__isnull=True).update(typed=True)
    return HttpResponse(status=204)


@login_not_required
@require_POST
def answer_survey(request: HttpRequest, number: int, code: str, place: int) -> HttpResponse:
    study = _study(number, code)
    dialogue, form = _dialogue(request, study, place), SurveyForm(request.POST)
    call = dealing.call_of(study, dialogue)
    if dialogue.answers is not None or not (call and call.ended_at):
        return redirect("study", number, code)
    if not form.is_valid():
        return _page(request, study, "survey", 422, dialogue=dialogue, form=form)
    # Of two submissions that race, the first stands.
    Dialogue.objects.filter(id=dialogue.id, answers__isnull=True).update(answers=form.cleaned_data)
    return _move_on(request, study, dialogue.participant)


def _move_on(request: HttpRequest, study: Study, participant: Participant | None) -> HttpResponse:
    home = reverse("study", args=[study.id, study.code])
    response = redirect(home)
    try:
        dialogue = dealing.deal(study, participant)
    except Refused as refusal:
        if refusal.code != "study_busy":
            return response
        done = participant.dialogues.count() if participant else 0
        return _page(request, study, "welcome", 429, done=done, problem=str(refusal))
    response.set_signed_cookie(
        _COOKIE,
        str(dialogue.participant_id),
        salt=study.code,
        max_age=_REMEMBERED,
        path=home,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def _between_dialogues(request: HttpRequest, study: Study, done: int) -> HttpResponse:
    has_more = done < dealing.DIALOGUES_EACH and dealing.is_taking_dialogues(study)
    return _page(request, study, "welcome" if has_more else "thanks", done=done)


def _page(
    request: HttpRequest, study: Study, name: str, status: int = 200, **context: object
) -> HttpResponse:
    context |= {"study": study, "asked": dealing.DIALOGUES_EACH}
    return render(request, f"voice/{name}.html", context, status=status)


def _study(number: int, code: str) -> Study:
    study = get_object_or_404(Study.objects.select_related("environment__app__version"), id=number)
    if not constant_time_compare(code, study.code):
        raise Http404
    return study


def _participant(request: HttpRequest, study: Study) -> Participant | None:
    known = request.get_signed_cookie(_COOKIE, None, salt=study.code)
    return study.participants.filter(id=known).first() if known else None


def _dialogue(request: HttpRequest, study: Study, place: int) -> Dialogue:
    return get_object_or_404(Dialogue, participant=_participant(request, study), number=place)
