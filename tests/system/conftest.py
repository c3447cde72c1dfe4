"""Real servers, workers, databases and browsers."""

import shutil
import uuid

import psycopg
import pytest

from benchmarks.server import Installation
from tests.services import postgres_programs, postgres_server


@pytest.fixture(scope="session")
def postgres():
    if not postgres_programs():
        pytest.skip("PostgreSQL is not installed")
    with postgres_server() as url:
        yield url


@pytest.fixture(params=["sqlite", "postgresql"])
def installation(request, tmp_path):
    if request.param == "sqlite":
        return Installation(tmp_path)
    url, name = request.getfixturevalue("postgres"), f"test_{uuid.uuid4().hex}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return Installation(tmp_path, {"DATABASE_URL": f"{url.rpartition('/')[0]}/{name}"})


@pytest.fixture(scope="session")
def agenda_site(tmp_path_factory):
    """One server for the tests that talk to it, each in calls of its own."""
    installation = Installation(tmp_path_factory.mktemp("agenda"))
    installation.run("publish", "agenda")
    with installation.serving("serve", "--no-worker") as server:
        yield installation, server


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
    if not program:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()
