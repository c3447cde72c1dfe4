from django.urls import path, re_path

from monitoring import api, pages

urlpatterns = [
    path("", pages.home, name="home"),
    path("apps/<slug:name>/", pages.app_page, name="app"),
    path("apps/<slug:name>/results", pages.app_results, name="app_results"),
    path("apps/<slug:name>/chat-token", pages.chat_token, name="chat_token"),
    path("api/v1/apps/<str:app>/points", api.points),
    path("api/v1/apps/<str:app>/controls", api.controls),
    re_path("^api/", api.not_found),
]
