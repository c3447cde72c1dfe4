"""One-time sign-in links."""

import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from accounts.keys import digest
from accounts.models import SignInLink

OWNER = "owner"
LINK_LIFETIME = timedelta(days=1)


def create_link_token() -> str:
    """For the owner, who has no password."""
    owner = User.objects.filter(username=OWNER).first() or User.objects.create_superuser(OWNER)
    token, now = secrets.token_urlsafe(24), timezone.now()
    SignInLink.objects.filter(expires_at__lt=now).delete()
    SignInLink.objects.create(user=owner, digest=digest(token), expires_at=now + LINK_LIFETIME)
    return token


def redeem(token: str) -> User | None:
    link = SignInLink.objects.filter(digest=digest(token), expires_at__gt=timezone.now()).first()
    # Of two requests that found the link, only one deletes it.
    return link.user if link and link.delete()[0] else None


def anyone_has_signed_in() -> bool:
    return User.objects.filter(last_login__isnull=False).exists()
