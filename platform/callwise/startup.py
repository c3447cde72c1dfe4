"""Brings Django up, on a database that is ready for use."""

import fcntl
import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.conf import settings
from django.core.management import call_command
from django.db import Error, connection
from django.db.migrations.executor import MigrationExecutor
from django.utils.crypto import salted_hmac

from callwise.data_folder import create_data_folder, data_folder
from callwise.failure import Failure

_MIGRATION_LOCK = 0xCA11_715E


def configure() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "callwise.settings"
    # Reading the log makes millions of short-lived objects, and almost no cycles.
    gc.set_threshold(200_000)
    os.umask(0o077)  # The database holds transcripts.
    try:
        create_data_folder()
    except OSError as error:
        raise Failure(f"Cannot use the data folder {data_folder()}: {error.strerror}.") from None
    try:
        django.setup()
    except ValueError as error:
        raise Failure(f"DATABASE_URL or CALLWISE_URL is not usable: {error}") from None


def open_database() -> None:
    """Migrates if need be."""
    configure()
    if not connection.features.can_return_rows_from_bulk_insert:
        raise Failure("callwise needs SQLite 3.35 or later, or PostgreSQL (set DATABASE_URL).")
    try:
        with _migration_lock():
            _migrate()
            _check_secret()
    except Error as error:
        raise Failure(f"Cannot open the database: {str(error).strip()}") from None


@contextmanager
def _migration_lock() -> Iterator[None]:
    """Several processes may start at once on a new database."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
            yield
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_MIGRATION_LOCK])
    else:
        with (data_folder() / "migrate.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield


def _migrate() -> None:
    executor = MigrationExecutor(connection)
    if unknown := executor.loader.applied_migrations.keys() - executor.loader.disk_migrations:
        app, name = min(unknown)
        raise Failure(f"A later callwise has migrated this database ({app}.{name}). Upgrade.")
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        call_command("migrate", verbosity=0, skip_checks=True)


def _check_secret() -> None:
    from accounts.models import SecretCheck

    digest = salted_hmac("callwise", "check", settings.SECRET_KEY, algorithm="sha256").hexdigest()
    if SecretCheck.objects.get_or_create(id=1, defaults={"digest": digest})[0].digest != digest:
        raise Failure(
            "This database was created with another secret. Set CALLWISE_SECRET_KEY to the text "
            "of secret.key from the data folder that first used it."
        )
