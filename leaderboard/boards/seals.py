"""Sealed days: a secret in the seed, whose hash is published before the day opens."""

import hashlib
import secrets
from datetime import date, timedelta

from django.conf import settings

from leaderboard.models import Seal

DAYS_AHEAD = 7


def commitment(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def secret_for(day: date, *, may_seal: bool) -> str:
    """The day's secret, or "". One whose hash may be out holds even after sealing is turned off."""
    if may_seal and settings.RALLY_SEALED:
        fresh = {"secret": secrets.token_hex(16)}
        return Seal.objects.get_or_create(date=day, defaults=fresh)[0].secret
    return Seal.objects.filter(date=day).values_list("secret", flat=True).first() or ""


def coming_commitments(today: date) -> dict[date, str]:
    days = [today + timedelta(ahead) for ahead in range(1, DAYS_AHEAD + 1)]
    return {day: commitment(secret) for day in days if (secret := secret_for(day, may_seal=True))}
