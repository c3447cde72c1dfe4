import re
from datetime import timedelta

import plotly.graph_objects as go
import pytest
from django.core.management import call_command
from django.utils import timezone

from accounts.models import SignInLink
from accounts.sign_in import create_link_token
from tests.served import AppClient, database_contents


def sign_in(server):
    return server.http.get(f"/sign-in/{create_link_token()}")


@pytest.mark.parametrize("path", ["/", "/apps/bot/", "/apps/bot/points/", "/apps/nope/"])
def test_pages_are_behind_sign_in_and_a_key_is_no_way_in(server, path):
    headers = {"Authorization": f"Bearer {server.external().key}"}
    assert server.http.get(path, headers=headers).url.path == "/sign-in/"


def test_a_link_works_once_and_expires(server):
    used, expired = create_link_token(), create_link_token()
    assert used not in database_contents()
    assert "No apps yet" in server.http.get(f"/sign-in/{used}").text
    server.http.cookies.clear()
    assert server.http.get(f"/sign-in/{used}").status_code == 403
    SignInLink.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert server.http.get(f"/sign-in/{expired}").status_code == 403


def test_the_chat_can_reach_the_sandbox_only(server):
    live = server.hosted("modules: {a: {say: Hi, end: true}}")
    csrf = re.search(r'data-csrf="(\w+)"', sign_in(server).text)[1]
    assert server.http.post("/apps/shop/chat-token").status_code == 403
    token = server.http.post("/apps/shop/chat-token", headers={"X-CSRFToken": csrf}).json()["token"]
    assert AppClient(server.http, "shop", None, token).post("calls")["say"] == "Hi"
    assert (
        live.events("call_started"),
        len(server.app("shop", sandbox=True).events("call_started")),
    ) == ([], 1)


def test_the_charts_are_valid_plotly_and_show_the_logs_figures(server):
    app = server.external()
    sign_in(server)
    assert "No live calls yet" in server.http.get("/apps/bot/").text
    chosen = [app.decide(call) for call in range(50)]
    for call in range(50):
        app.post(f"calls/{call}/rewards", key="r", value=call // 25)
        app.post(f"calls/{call}/end")
    app.learn()
    figures = server.http.get("/apps/bot/?part=sheet").json()["figures"]
    figures |= server.http.get("/apps/bot/points/?part=sheet").json()["figures"]
    assert go.Figure(figures["reward"]).data[-1].y == (0, 1)
    assert go.Figure(figures["point-0"]).data[0].y == (
        chosen[:25].count("a") / 25,
        chosen[25:].count("a") / 25,
    )


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", check=True, dry_run=True)
