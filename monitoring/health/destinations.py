"""Where the operator wants alerts to go."""

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from monitoring.health.mail import Mail
from monitoring.health.webhook import Webhook


def destinations() -> dict[str, Mail | Webhook]:
    found: dict[str, Mail | Webhook] = {}
    try:
        variable = "CALLWISE_EMAIL_URL"
        if settings.ALERT_EMAIL_URL:
            found["email"] = Mail.parse(settings.ALERT_EMAIL_URL)
        variable = "CALLWISE_WEBHOOK_URL"
        if settings.ALERT_WEBHOOK_URL:
            found["webhook"] = Webhook.parse(
                settings.ALERT_WEBHOOK_URL, settings.ALERT_WEBHOOK_SECRET
            )
    except ValueError as error:
        raise ImproperlyConfigured(f"{variable} is not usable: {error}") from None
    return found
