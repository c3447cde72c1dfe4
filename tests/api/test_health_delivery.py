import asyncio
import socket
import threading
from base64 import b64encode
from email import message_from_bytes, policy
from types import SimpleNamespace

import pytest
from aiosmtpd.controller import Controller
from django.core.exceptions import ImproperlyConfigured
from django.db import connection
from standardwebhooks import Webhook

from accounts.sign_in import create_link_token
from callwise.commands import alerts as command
from callwise.failure import Failure
from monitoring.health import watch as watching
from monitoring.health.destinations import destinations
from monitoring.health.incidents import record
from monitoring.health.models import Notice
from monitoring.health.notices import RETRY_SECONDS, deliver, queue_test
from monitoring.reports import Alert
from tests.health import Watch

SECRETS = ["whsec_" + b64encode(letter * 32).decode() for letter in (b"a", b"b")]
PAUSED = Alert(kind="paused", point="<b>é", message="'{{ x }}' <i>\r\nBcc: eve@example.com")


@pytest.fixture
def hook(backend, settings):
    settings.ALERT_WEBHOOK_URL = f"{backend.url}/private-path"
    settings.ALERT_WEBHOOK_SECRET = " ".join(SECRETS)
    return backend


@pytest.fixture
def inbox(settings):
    inbox = SimpleNamespace(mail=[], answer="250 OK")

    class Handler:
        async def handle_DATA(self, server, session, envelope):
            message = message_from_bytes(envelope.content, policy=policy.default)
            inbox.mail.append((envelope.rcpt_tos, message))
            return inbox.answer

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    smtp = Controller(Handler(), "127.0.0.1", port, server_hostname="test", ready_timeout=60)
    smtp.start()
    settings.ALERT_EMAIL_URL = (
        f"smtp://127.0.0.1:{port}?from=cw@example.com&to=a+b@example.com,c@example.com"
    )
    yield inbox
    smtp.stop()


def types(hook):
    return [request.body["type"] for request in hook.requests]


def test_a_flapping_cause_is_sent_once_as_it_begins_and_once_as_it_ends(server, hook, inbox):
    environment = server.external().environment
    for minute, is_wrong in enumerate([1, 1, 0, 0, 1, 0, 1] + [0] * 13, 1):
        record(environment, [PAUSED] * is_wrong, 60 * minute)
        deliver()
    assert types(hook) == ["alert.began", "alert.ended"]
    assert len({request.body["data"]["id"] for request in hook.requests}) == 1
    for request, secret in zip(hook.requests, SECRETS, strict=True):
        event = Webhook(secret).verify(request.content, dict(request.headers))
        assert event["data"]["message"] == PAUSED.message
    (recipients, began), (_, ended) = inbox.mail
    assert recipients == ["a+b@example.com", "c@example.com"]
    assert ended["Subject"] == "[callwise] Over: bot: An alternative was paused"
    assert (began.get_content_type(), began["Bcc"]) == ("text/plain", None)
    assert PAUSED.message in began.get_content() and PAUSED.point in began.get_content()


def test_only_what_concerns_live_calls_is_sent(server, hook):
    sandbox, watch = server.external(sandbox=True), Watch()
    sandbox.decide("a")
    record(sandbox.environment, [PAUSED], watch.now)
    watch.after(200, worker=False)
    for _ in range(2):
        watch.after(600)
    assert not Notice.objects.exists()
    for name in ("bot", "other"):
        server.app(name).decide("a")
    watch.after(200, worker=False)
    deliver(lambda: watch.now)
    assert [request.body["data"]["kind"] for request in hook.requests] == ["worker_stopped"]


def test_failures_are_retried_later_with_the_same_id_and_in_order(server, hook, inbox):
    app = server.external()
    hook.status, inbox.answer = 302, "451 Later"
    for now, alerts in ((1, [PAUSED]), (2, []), (700, [])):
        record(app.environment, alerts, now)
    for now in (1_000, 1_029, 1_034, 1_300):
        deliver(lambda now=now: now)
    assert (types(hook), len(inbox.mail)) == (["alert.began"] * 2, 2)
    assert "answered 451" in app.tables("health")["history"][0]["sent"]
    hook.status, inbox.answer = 204, "250 OK"
    for _ in range(3):
        deliver()
    assert types(hook) == ["alert.began"] * 3 + ["alert.ended"]
    assert len({request.headers["webhook-id"] for request in hook.requests}) == 2
    assert len({message["Message-ID"] for _, message in inbox.mail}) == 2


@pytest.mark.parametrize(("status", "attempts"), [(410, 1), (500, len(RETRY_SECONDS) + 1)])
def test_delivery_is_given_up_in_the_end(server, hook, status, attempts):
    hook.status = status
    record(server.external().environment, [PAUSED], 1)
    for day in range(1, 13):
        deliver(lambda day=day: day * 100_000)
    assert len(hook.requests) == attempts


def test_a_notice_that_one_process_is_sending_is_left_alone_by_another(
    transactional_db, hook, monkeypatch
):
    monkeypatch.setattr(watching, "_POLL_SECONDS", 0.01)
    hook.go.clear()
    queue_test(1)

    async def until_it_is_being_sent():
        job = asyncio.create_task(watching.keep_watch())
        assert await asyncio.to_thread(hook.received.wait, 60)
        job.cancel()

    connection.close()
    asyncio.run(until_it_is_being_sent())
    deliver()
    hook.go.set()
    for thread in threading.enumerate():
        if thread.name == "callwise-health":
            thread.join()
    assert (types(hook), Notice.objects.get().due_at) == (["alert.test"], None)


def test_the_page_sends_a_test_and_shows_no_secret(server, hook):
    server.external()
    server.http.get(f"/sign-in/{create_link_token()}")
    assert server.http.post("/apps/bot/test-alert").status_code == 403
    headers = {"X-CSRFToken": server.http.cookies["callwise_csrf"]}
    for _ in range(2):
        server.http.post("/apps/bot/test-alert", headers=headers)
    deliver()
    page = server.http.get("/apps/bot/health/").text
    assert types(hook) == ["alert.test"]
    assert "delivered." in page and "private-path" not in page


def test_the_command_says_what_came_of_each_test(hook, inbox, capsys, monkeypatch):
    monkeypatch.setattr(command, "configure", lambda: None)
    hook.status = 500
    with pytest.raises(Failure, match=r"Not sent by webhook .* answered 500"):
        command.send_test(None)
    assert "Sent by email to a+b@example.com" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("EMAIL_URL", "imap://u:hunter2@localhost?from=a@example.com&to=b@example.com"),
        ("EMAIL_URL", "smtps://u:hunter2@localhost?from=a@example.com"),
        ("EMAIL_URL", "smtps://u:hunter2/x@localhost?from=a@example.com&to=b@example.com"),
        ("EMAIL_URL", "smtps://u:hunter2@localhost?from=a@example.com&to=nobody"),
        ("EMAIL_URL", "smtp://u:hunter2@mail.invalid?from=a@example.com&to=b@example.com"),
        ("WEBHOOK_URL", "localhost/hunter2"),
        ("WEBHOOK_SECRET", ""),
        ("WEBHOOK_SECRET", "whsec_hunter2="),
    ],
)
def test_a_bad_setting_is_named_and_not_quoted(settings, name, value):
    settings.ALERT_WEBHOOK_URL, settings.ALERT_WEBHOOK_SECRET = "http://localhost", SECRETS[0]
    setattr(settings, f"ALERT_{name}", value)
    with pytest.raises(ImproperlyConfigured, match=f"CALLWISE_{name}") as refusal:
        destinations()
    assert "hunter2" not in str(refusal.value)
