"""Alerts by email, in plain text."""

from dataclasses import dataclass, field
from email.utils import parseaddr
from smtplib import SMTPException, SMTPResponseException
from urllib.parse import parse_qs, unquote, urlsplit

from django.core.exceptions import ValidationError
from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend
from django.core.validators import validate_email

from monitoring.health.events import Event, Undelivered

_PORTS = {"smtp": 25, "smtp+starttls": 587, "smtps": 465}
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_TIMEOUT = 15


@dataclass(frozen=True)
class Mail:
    scheme: str
    host: str
    port: int
    user: str
    password: str = field(repr=False)
    sender: str
    recipients: list[str]

    @classmethod
    def parse(cls, url: str) -> "Mail":
        """Raises ValueError, which never quotes the URL."""
        try:
            parts = urlsplit(url)
            port = parts.port
        except ValueError:
            raise ValueError("It is not a URL. Percent-encode the user and password.") from None
        if parts.scheme not in _PORTS or not parts.hostname:
            raise ValueError("It must start with smtp://, smtp+starttls:// or smtps:// and a host.")
        if parts.password and parts.scheme == "smtp" and parts.hostname not in _LOOPBACK:
            raise ValueError("A password needs smtp+starttls:// or smtps://.")
        query = parse_qs(parts.query.replace("+", "%2B"))  # As in ops+calls@example.com.
        recipients = [to.strip() for listed in query.get("to", []) for to in listed.split(",")]
        if set(query) != {"from", "to"} or not all(map(_is_address, query["from"] + recipients)):
            raise ValueError("It must end with ?from=ADDRESS&to=ADDRESS,ADDRESS.")
        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        port = port or _PORTS[parts.scheme]
        return cls(parts.scheme, parts.hostname, port, user, password, query["from"][0], recipients)

    def __str__(self) -> str:
        return ", ".join(self.recipients)

    def send(self, name: str, event: Event) -> None:
        server = EmailBackend(
            host=self.host,
            port=self.port,
            username=self.user,
            password=self.password,
            use_tls=self.scheme == "smtp+starttls",
            use_ssl=self.scheme == "smtps",
            timeout=_TIMEOUT,
        )
        domain = parseaddr(self.sender)[1].rpartition("@")[2].encode("idna").decode()
        headers = {"Message-ID": f"<{name}@{domain}>", "Auto-Submitted": "auto-generated"}
        message = EmailMessage(
            _subject(event), _body(event), self.sender, self.recipients, headers=headers
        )
        try:
            server.send_messages([message])
        except SMTPResponseException as error:
            raise Undelivered(f"The mail server answered {error.smtp_code}.") from error
        except SMTPException as error:
            raise Undelivered(f"The mail server refused it ({type(error).__name__}).") from error
        except OSError as error:
            raise Undelivered(f"No connection ({type(error).__name__}).") from error
        finally:
            server.fail_silently = True
            server.close()


def _is_address(text: str) -> bool:
    try:
        validate_email(parseaddr(text)[1])
    except ValidationError:
        return False
    return text.isprintable()


def _subject(event: Event) -> str:
    """Of users' text it holds only the app's name, which is a slug."""
    app = f"{event.data.app}: " if event.data.app else ""
    return f"[callwise] {'Over: ' if event.data.ended_at else ''}{app}{event.data.title}"


def _body(event: Event) -> str:
    alert, clock = event.data, "%d %b %Y, %H:%M UTC"
    facts = {
        "App": alert.app,
        "Design point": alert.point,
        "Began": alert.began_at.strftime(clock),
        "Ended": alert.ended_at and alert.ended_at.strftime(clock),
        "More": alert.url,
    }
    opening = "This alert is over. It last said:\n\n" if alert.ended_at else ""
    lines = "".join(f"{label}: {value}\n" for label, value in facts.items() if value)
    return f"{opening}{alert.message}\n\n{lines}"
