"""The web application in the test's own process, and a client for it."""

import time
from contextlib import contextmanager

from django.db import connection
from starlette.testclient import TestClient

from accounts.keys import create_key
from callwise.asgi import create_application
from dialogue_apps.calls.catalog import ensure_app, publish_version
from dialogue_apps.calls.history import all_calls
from dialogue_apps.calls.models import Environment
from dialogue_apps.flow.loading import load_settings
from learning import updating
from learning.models import Update
from monitoring.rollups.folding import fold
from studio.publishing import publish
from tests.flows import load, without_holdout


class Served:
    def __init__(self, http):
        self.http = http

    @classmethod
    @contextmanager
    def start(cls):
        with TestClient(create_application(), base_url="http://localhost") as http:
            yield cls(http)

    def hosted(self, flow, **options):
        return self.app(publish(load(flow))[0].app.name, **options)

    def external(self, settings="", **options):
        source = without_holdout(settings).encode()
        publish_version("bot", load_settings(source, "bot.yaml"), source)
        return self.app("bot", **options)

    def app(self, name, sandbox=False):
        environment = ensure_app(name).environments.get(sandbox=sandbox)
        return AppClient(
            self.http, name, environment.id, create_key(environment.id, sandbox=sandbox)
        )


class AppClient:
    def __init__(self, http, name, environment_id, key):
        self.http, self.name, self.environment_id, self.key = http, name, environment_id, key

    def through(self, other_server):
        return AppClient(other_server.http, self.name, self.environment_id, self.key)

    def send(self, path, method="POST", **options):
        headers = {"Authorization": f"Bearer {self.key}"}
        return self.http.request(
            method, f"/api/v1/apps/{self.name}/{path}", headers=headers, **options
        )

    def post(self, path, **body):
        response = self.send(path, json=body)
        assert response.status_code == 200, response.text
        return response.json()

    def refusal(self, path, **body):
        response = self.send(path, json=body)
        return response.status_code, response.json()["error"]["code"]

    def decide(self, call, alternatives="ab", point="p", **more):
        body = {"point": point, "alternatives": list(alternatives), **more}
        return self.post(f"calls/{call}/decisions", **body)["alternative"]

    def points(self):
        return self.send("points", "GET").json()

    def alternatives(self, point=0):
        return {row["id"]: row for row in self.points()["points"][point]["alternatives"]}

    @property
    def environment(self):
        return Environment.objects.select_related("app__version").get(id=self.environment_id)

    def learn(self, after=0):
        """Does what the worker would do, `after` seconds from now."""
        Update.objects.update(seconds=0)
        updating.update(self.environment, time.time() + after)
        self.count()

    def count(self):
        while fold(self.environment):
            pass

    def tables(self, page, **query):
        response = self.send(f"reports/{page}", "GET", params=query)
        assert response.status_code == 200, response.text
        return response.json()["tables"]

    def events(self, kind):
        entries = (entry for call in all_calls(self.environment_id) for entry in call.entries)
        return [event for _, events in entries for event in events if event["type"] == kind]


def database_contents(prefix=""):
    """Every row of every table but the heartbeat's, as text."""
    with connection.cursor() as cursor:
        rows = []
        for table in connection.introspection.table_names():
            if table.startswith(prefix) and table != "calls_uptime":
                cursor.execute(f"SELECT * FROM {table}")
                rows += sorted(map(repr, cursor.fetchall()))
    return "\n".join(rows)
