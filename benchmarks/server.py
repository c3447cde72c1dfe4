"""Starts a real callwise server on a free loopback port, for benchmarks and tests."""

import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

_OWN_SETTINGS = ("CALLWISE_", "DATABASE_URL", "REDIS_URL", "DJANGO_SETTINGS_MODULE")


@dataclass(frozen=True)
class Server:
    url: str
    process: subprocess.Popen[str]
    banner: str


@dataclass(frozen=True)
class Installation:
    """A data folder. Settings come from `variables` alone, never from the caller's shell."""

    folder: Path
    variables: Mapping[str, str] = field(default_factory=dict)
    command: tuple[str, ...] = (sys.executable, "-P", "-m", "callwise")

    def run(self, *arguments: str) -> str:
        command = [*self.command, *arguments]
        return subprocess.check_output(command, env=self.environment(), text=True).strip()

    @contextmanager
    def serving(self, *arguments: str) -> Iterator[Server]:
        command = [*self.command, *(arguments or ["serve"]), "--port", "0"]
        with subprocess.Popen(
            command, env=self.environment(), stdout=subprocess.PIPE, text=True, cwd=self.folder
        ) as process:
            try:
                assert process.stdout
                banner = "".join(_until("Ctrl-C", process.stdout))
                if not (address := re.search(r"http://[\d.:]+", banner)):
                    raise RuntimeError("The server did not start.")
                yield Server(address[0], process, banner)
            finally:
                process.send_signal(signal.SIGTERM)

    def environment(self) -> dict[str, str]:
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(_OWN_SETTINGS)}
        return {**inherited, "CALLWISE_DATA": str(self.folder), **self.variables}


def _until(last: str, lines: Iterator[str]) -> Iterator[str]:
    for line in lines:
        yield line
        if last in line:
            return
