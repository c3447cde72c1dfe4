from django.urls import include, path

from studio.voice import organiser_pages, participant_pages, tester_pages

_signed_in = [
    path("voice/", tester_pages.voice_page, name="voice"),
    path("voice/calls", tester_pages.new_call, name="voice_calls"),
    path("voice/calls/<slug:call>", tester_pages.call_progress, name="voice_call"),
    path("studies/", organiser_pages.studies, name="studies"),
    path("studies/<int:number>/", organiser_pages.study_report, name="study_report"),
    path("studies/<int:number>/dialogues.csv", organiser_pages.study_csv, name="study_csv"),
    path("studies/<int:number>/close", organiser_pages.close_study, name="close_study"),
]
_by_link = [
    path("", participant_pages.study_page, name="study"),
    path("next", participant_pages.next_dialogue, name="study_next"),
    path("<int:place>/ticket", participant_pages.dialogue_ticket, name="study_ticket"),
    path("<int:place>/typed", participant_pages.mark_typed, name="study_typed"),
    path("<int:place>/survey", participant_pages.answer_survey, name="study_survey"),
]
urlpatterns = [
    path("apps/<slug:name>/", include(_signed_in)),
    path("study/<int:number>/<slug:code>/", include(_by_link)),
]
