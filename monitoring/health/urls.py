import time

from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_POST

from monitoring.health.notices import queue_test
from monitoring.pages import back


@require_POST
def send_test(request: HttpRequest, name: str) -> HttpResponse:
    queue_test(time.time())
    return back(request, name)


urlpatterns = [path("apps/<slug:name>/test-alert", send_test, name="test_alert")]
