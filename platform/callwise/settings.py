"""Django's and Celery's settings, from the environment. Reading them writes nothing."""

import os
from importlib.resources import files
from typing import Any
from urllib.parse import urlsplit

import dj_database_url

from callwise.data_folder import data_folder, stored_secret

DATA_FOLDER = data_folder()
SECRET_KEY = os.environ.get("CALLWISE_SECRET_KEY") or stored_secret(DATA_FOLDER)
PUBLIC_URL = os.environ.get("CALLWISE_URL", "").rstrip("/")
ALERT_EMAIL_URL = os.environ.get("CALLWISE_EMAIL_URL", "")
ALERT_WEBHOOK_URL = os.environ.get("CALLWISE_WEBHOOK_URL", "")
ALERT_WEBHOOK_SECRET = os.environ.get("CALLWISE_WEBHOOK_SECRET", "")
METRICS_TOKEN = os.environ.get("CALLWISE_METRICS_TOKEN", "").strip()

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if _public_host := urlsplit(PUBLIC_URL).hostname:
    ALLOWED_HOSTS.append(f"[{_public_host}]" if ":" in _public_host else _public_host)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https:")
SESSION_COOKIE_NAME = "callwise_session"
CSRF_COOKIE_NAME = "callwise_csrf"

_database: dict[str, Any] = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": DATA_FOLDER / "callwise.sqlite3",
}
if _url := os.environ.get("DATABASE_URL"):
    _database = dict(dj_database_url.parse(_url))
if _database["ENGINE"].endswith("sqlite3"):
    _database["OPTIONS"] = {
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
        # A transaction that starts as a read cannot wait for the write lock.
        "transaction_mode": "IMMEDIATE",
        "timeout": 10,
    }
else:
    _database["OPTIONS"] = {"connect_timeout": 5, **_database.get("OPTIONS", {})}
DATABASES = {"default": _database | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "accounts",
    "dialogue_apps.calls",
    "learning",
    "monitoring",
    "monitoring.health",
    "studio.voice",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "callwise.urls"
LOGIN_URL = "sign_in"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {"context_processors": ["django.contrib.auth.context_processors.auth"]},
    }
]
TIME_ZONE = "UTC"
USE_I18N = False

STATIC_URL = "/static/"
STATICFILES_DIRS = [("plotly", str(files("plotly") / "package_data"))]
WHITENOISE_USE_FINDERS = True

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "EXCEPTION_HANDLER": "monitoring.api.handle_exception",
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}

BROKER_FILE = None if os.environ.get("REDIS_URL") else DATA_FOLDER / "broker.sqlite3"
CELERY_BROKER_URL = os.environ.get("REDIS_URL") or f"sqla+sqlite:///{BROKER_FILE}"
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
