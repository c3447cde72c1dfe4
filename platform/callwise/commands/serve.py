"""Commands that run until they are stopped."""

import os
import socket
import warnings
from argparse import Namespace
from contextlib import suppress
from typing import TYPE_CHECKING

from callwise.addresses import base_url, remember_port, sign_in_link
from callwise.commands.alerts import check_destinations
from callwise.data_folder import data_folder
from callwise.failure import Failure
from callwise.startup import configure, open_database
from callwise.supervisor import exit_with_supervisor, supervise_worker

if TYPE_CHECKING:
    from callwise.asgi import Job

_SHUTDOWN_SECONDS = 35
"""Longer than any back end's timeout, so that turns in flight are answered."""


def serve(options: Namespace) -> None:
    listener = _listen(options.host, options.port)
    open_database()
    from accounts.sign_in import anyone_has_signed_in

    _run(listener, options, [], show_link=not anyone_has_signed_in())


def demo(options: Namespace) -> None:
    listener = _listen(options.host, options.port)
    open_database()
    from callwise.demo import prepare_demo

    _run(listener, options, prepare_demo(), show_link=True)


def worker(options: Namespace) -> None:
    if options.supervised:
        exit_with_supervisor()
        configure()
    else:
        open_database()
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    # Celery's advice is about pickled tasks and its own --uid option, and we use neither.
    warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
    from callwise.worker import run_worker

    run_worker()


def _listen(host: str, port: int) -> socket.socket:
    """Before anything else, so that a port in use is reported at once."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2_048)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise Failure(f"Cannot listen on {host}:{port}: {cause}. Try --port or --host.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _run(
    listener: socket.socket, options: Namespace, jobs: "list[Job]", *, show_link: bool
) -> None:
    import uvicorn
    from django.db import connection

    from callwise.asgi import create_application
    from dialogue_apps.channels.parsing import MAX_BODY_BYTES
    from monitoring.health.watch import keep_watch

    check_destinations()
    jobs.append(lambda _: keep_watch())
    if not options.no_worker:
        jobs.append(lambda _: supervise_worker())
    config = uvicorn.Config(
        create_application(jobs),
        access_log=False,
        log_config=None,
        server_header=False,
        timeout_keep_alive=75,
        ws_ping_interval=5,  # A dead socket must not go on reporting silence for long.
        ws_ping_timeout=10,
        ws_max_size=2 * MAX_BODY_BYTES,
        ws_per_message_deflate=False,  # Messages are tiny, and each stream would hold a compressor.
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    port = listener.getsockname()[1]
    remember_port(port)
    lines = [f"callwise is running at {base_url(port)}, with its data in {data_folder()}"]
    lines += [f"Sign in (the link works once): {sign_in_link(port)}"] if show_link else []
    connection.close()
    print(*lines, "Press Ctrl-C to stop.", sep="\n", flush=True)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
