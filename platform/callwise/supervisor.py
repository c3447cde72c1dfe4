"""Keeps a worker running beside the web server, and never longer than it."""

import asyncio
import logging
import os
import subprocess
import sys
import threading

_RESTART_SECONDS = 2

logger = logging.getLogger(__name__)


async def supervise_worker() -> None:
    """Runs until it is cancelled."""
    command = [sys.executable, "-P", "-m", "callwise", "worker", "--supervised"]
    while True:
        # Its own session keeps Ctrl-C from reaching it before the calls in flight are answered.
        worker = await asyncio.create_subprocess_exec(
            *command, stdin=subprocess.PIPE, start_new_session=True
        )
        try:
            status = await worker.wait()
        finally:
            if worker.returncode is None:
                worker.kill()  # An update is safe to interrupt anywhere.
                await worker.wait()
        logger.error("The worker stopped with status %s, and will be started again.", status)
        await asyncio.sleep(_RESTART_SECONDS)


def exit_with_supervisor() -> None:
    """Standard input closes when the supervisor goes, even if it is killed."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
