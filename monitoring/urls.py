from django.urls import path, re_path

from monitoring import api, pages
from monitoring.sections.calls import forms as call_forms

urlpatterns = [
    path("", pages.home, name="home"),
    path("apps/<slug:name>/", pages.section_page, name="app"),
    path("apps/<slug:name>/control", pages.control, name="control"),
    path("apps/<slug:name>/chat-token", pages.chat_token, name="chat_token"),
    path("apps/<slug:name>/calls/search", call_forms.search, name="search_calls"),
    path("apps/<slug:name>/calls/annotate", call_forms.annotate_turn, name="annotate"),
    path("apps/<slug:name>/<slug:section>/", pages.section_page, name="section"),
    path("api/v1/apps/<str:app>/points", api.points),
    path("api/v1/apps/<str:app>/controls", api.controls),
    path("api/v1/apps/<str:app>/reports/<str:section>", api.report),
    re_path("^api/", api.not_found),
]
