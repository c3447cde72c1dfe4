"""Where people reach this server."""

from django.conf import settings
from django.urls import reverse

from callwise.data_folder import data_folder

_PORT_FILE = "port"


def remember_port(port: int) -> None:
    (data_folder() / _PORT_FILE).write_text(str(port))


def base_url(port: int | None = None) -> str:
    remembered = data_folder() / _PORT_FILE
    local_port = port or (remembered.read_text() if remembered.exists() else 8000)
    return settings.PUBLIC_URL or f"http://127.0.0.1:{local_port}"


def sign_in_link(port: int | None = None) -> str:
    from accounts.sign_in import create_link_token

    return base_url(port) + reverse("sign_in_link", "accounts.urls", [create_link_token()])
