#!/usr/bin/env python3
"""Runs callwise from a checkout, in a .venv that it sets up on first use.

python3 manage.py demo          any `callwise` command
python3 manage.py test          pytest, with any of its arguments
python3 manage.py django ARGS   Django's own commands, such as makemigrations
"""

import hashlib
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"


def install(extras: str) -> None:
    """Does nothing if the same requirements are already installed."""
    pins = ROOT / "constraints.txt"
    wanted = (ROOT / "pyproject.toml").read_bytes() + pins.read_bytes() + bytes(ROOT)
    stamp = VENV / f"installed-{hashlib.sha256(wanted + extras.encode()).hexdigest()[:16]}"
    if stamp.exists():
        return
    print("Installing callwise's dependencies into .venv ...", file=sys.stderr)
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    try:
        if not (VENV / "bin" / "pip").exists():
            subprocess.run([sys.executable, "-m", "venv", VENV], check=True, stdout=sys.stderr)
        pip += ["--constraint", str(pins), "--editable", f"{ROOT}{extras}"]
        subprocess.run(pip, check=True, stdout=sys.stderr)
    except subprocess.CalledProcessError:
        sys.exit("The installation failed; the cause is above.")
    stamp.touch()


def is_installed_elsewhere(needed: str) -> bool:
    """Whether this checkout is already installed, editable, in an environment of someone's own."""
    found = find_spec("callwise")
    is_this_checkout = (
        found and found.origin and Path(found.origin).is_relative_to(ROOT / "platform")
    )
    return bool(is_this_checkout and find_spec(needed)) and Path(sys.prefix).resolve() != VENV


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 - this file runs before anything checks that
        sys.exit("callwise needs Python 3.11 or later.")
    command = ["-m", "callwise", *arguments]
    if arguments[:1] == ["test"]:
        command = ["-m", "pytest", *arguments[1:]]
        os.chdir(ROOT)
    elif arguments[:1] == ["django"]:
        command = ["-m", "django", *arguments[1:], "--settings", "callwise.settings"]
    python = sys.executable
    if not is_installed_elsewhere(command[1]):
        install("[dev]" if arguments[:1] == ["test"] else "")
        python = str(PYTHON)
    os.execv(python, [python, "-P", *command])


if __name__ == "__main__":
    main(sys.argv[1:])
