"""Tells a process, within a second, that some event has been edited.

Caches of events' rounds have the edition in their keys. So keeping them right costs one query a
second, however many events there are.
"""

from contextlib import suppress
from datetime import datetime, timedelta

from django.db import DatabaseError
from django.db.models import Max

from leaderboard.infra.caches import Cache
from leaderboard.models import Event

TRUSTED_FOR = timedelta(seconds=1)

_known: Cache[tuple[int, datetime]] = Cache(1)


def cached_edition(now: datetime) -> int | None:
    known = _known.get("edition")
    return known[0] if known and abs(now - known[1]) < TRUSTED_FOR else None


def edition(now: datetime) -> int:
    if (cached := cached_edition(now)) is not None:
        return cached
    if known := _known.get("edition"):
        # The last answer serves other requests meanwhile, and this one if the database is down.
        _known.put("edition", (known[0], now))
        with suppress(DatabaseError):
            return _known.put("edition", (stored_edition(), now))[0]
        return known[0]
    return _known.put("edition", (stored_edition(), now))[0]


def stored_edition() -> int:
    return int(Event.objects.aggregate(last=Max("edition", default=0))["last"])


def forget_edition() -> None:
    """Lets the process that made an edit see it at once."""
    _known.clear()
