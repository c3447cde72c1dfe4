"""The product's settings, in a scratch data folder.

The tests run on SQLite, or on the PostgreSQL server named by TEST_DATABASE_URL.
"""

import atexit
import os
import shutil
import tempfile

_scratch = tempfile.mkdtemp(prefix="callwise-tests-")
atexit.register(shutil.rmtree, _scratch, ignore_errors=True)
for _name in ("REDIS_URL", "CALLWISE_URL", "CALLWISE_EMAIL_URL", "CALLWISE_WEBHOOK_URL"):
    os.environ.pop(_name, None)
os.environ["CALLWISE_DATA"] = _scratch
os.environ["CALLWISE_SECRET_KEY"] = "a secret for tests only"
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")

from callwise.settings import *  # noqa: E402, F403
from callwise.settings import DATABASES  # noqa: E402

# Threads must share the test database, which an in-memory one would not allow.
if not os.environ["DATABASE_URL"]:
    DATABASES["default"]["TEST"] = {"NAME": f"{_scratch}/tests.sqlite3"}
DATABASES["default"]["CONN_MAX_AGE"] = 0
