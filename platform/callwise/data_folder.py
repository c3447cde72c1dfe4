"""The folder that holds the SQLite database, the task queue and the secret."""

import os
import secrets
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

_SECRET_FILE = "secret.key"


def data_folder() -> Path:
    return Path(os.environ.get("CALLWISE_DATA") or "~/.callwise").expanduser().resolve()


def stored_secret(folder: Path) -> str:
    """Empty until the folder has been created, which Django refuses to sign anything with."""
    path = folder / _SECRET_FILE
    return path.read_text().strip() if path.exists() else ""


def create_data_folder() -> None:
    folder = data_folder()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if os.environ.get("CALLWISE_SECRET_KEY") or stored_secret(folder):
        return
    # Linking a finished file means that two first starts agree on one whole secret.
    with NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
        draft.write(secrets.token_urlsafe(48))
        draft.flush()
        os.fsync(draft.fileno())
        os.link(draft.name, folder / _SECRET_FILE)
