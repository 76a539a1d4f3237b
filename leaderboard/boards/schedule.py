"""The periods of repeating events, in the server's time zone. A week starts on Monday."""

from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from django.conf import settings

from leaderboard.models.events import Repeat

ONE_DAY = timedelta(days=1)
GRACE = timedelta(minutes=5)  # for which a round takes laps after it closes


def local_date(instant: datetime) -> date:
    return instant.astimezone(ZoneInfo(settings.RALLY_TIME_ZONE)).date()


def midnight(when: date) -> datetime:
    return datetime.combine(when, time(), ZoneInfo(settings.RALLY_TIME_ZONE)).astimezone(UTC)


def period_start(repeat: str, when: date) -> date:
    """The first date of the period that holds `when`."""
    if repeat == Repeat.MONTHLY:
        return when.replace(day=1)
    return when - timedelta(when.weekday()) if repeat == Repeat.WEEKLY else when


def next_period_start(repeat: str, when: date) -> date:
    longest_days = 31 if repeat == Repeat.MONTHLY else 7 if repeat == Repeat.WEEKLY else 1
    return period_start(repeat, period_start(repeat, when) + timedelta(longest_days))
