"""Keys and sign-in links. Only digests are stored, so a copy of the database opens nothing."""

from django.conf import settings
from django.db import models


class ApiKey(models.Model):
    environment = models.ForeignKey("calls.Environment", models.CASCADE, related_name="keys")
    digest = models.CharField(max_length=64, unique=True)
    hint = models.CharField(max_length=4)
    """The key's last characters, by which a person can tell keys apart."""
    created_at = models.DateTimeField(auto_now_add=True)


class SignInLink(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()


class SecretCheck(models.Model):
    """One row, from which a server can tell whether it has this database's secret."""

    digest = models.CharField(max_length=64)
