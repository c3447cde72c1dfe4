from django.urls import include, path

urlpatterns = [
    path("", include("accounts.urls")),
    path("", include("studio.voice.urls")),
    path("", include("studio.urls")),
    path("", include("monitoring.health.urls")),
    path("", include("monitoring.urls")),
]
