import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """Tests skip only for a missing part, and CI must have every part."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Skipped in CI: {report.longrepr[2]}"
    return report


@pytest.fixture
def server(transactional_db):
    """The web application in this process, on the test database."""
    from tests.served import Served

    with Served.start() as served:
        yield served


@pytest.fixture
def backend():
    from tests.mock_backend import mock_backend

    with mock_backend() as mock:
        yield mock
