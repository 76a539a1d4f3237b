"""Sealed rounds: a secret in the seed, whose hash is published before the round opens."""

import hashlib
import secrets
from datetime import date

from django.conf import settings

from leaderboard.boards.catalogue import RANDOM_TRACKS
from leaderboard.boards.schedule import next_period_start
from leaderboard.models import Event, Seal

ROUNDS_AHEAD = 7


def commitment(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def secret_for(event: Event, when: date, *, may_seal: bool) -> str:
    """The secret, or "". One whose hash may be out holds even after sealing is turned off."""
    if not RANDOM_TRACKS.keys() & event.tracks:
        return ""
    if may_seal and settings.RALLY_SEALED:
        fresh = {"secret": secrets.token_hex(16)}
        return Seal.objects.get_or_create(event=event.slug, date=when, defaults=fresh)[0].secret
    stored = Seal.objects.filter(event=event.slug, date=when)
    return stored.values_list("secret", flat=True).first() or ""


def coming_commitments(event: Event, first: date) -> dict[date, str]:
    """The hashes for the event's next rounds, of which the first opens on `first`."""
    dates = [first]
    while event.repeat and len(dates) < ROUNDS_AHEAD:
        dates.append(next_period_start(event.repeat, dates[-1]))
    sealed = {when: secret_for(event, when, may_seal=True) for when in dates}
    return {when: commitment(secret) for when, secret in sealed.items() if secret}
