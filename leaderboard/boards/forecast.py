"""The date and hours of a round that is not stored yet. They follow from the round before it."""

from datetime import date, datetime

from leaderboard.boards.schedule import (
    GRACE,
    ONE_DAY,
    local_date,
    midnight,
    next_period_start,
    period_start,
)
from leaderboard.models import Event, Round
from leaderboard.models.events import DAILY, FOREVER


def round_at(event: Event, last: Round | None, instant: datetime) -> Round:
    """The round that is due at `instant`, given the last one to close by then."""
    return unsaved_round(event, due_date(event, last, instant), last, instant)


def due_date(event: Event, last: Round | None, now: datetime) -> date:
    when = period_start(event.repeat, local_date(now if event.repeat else event.starts_at))
    if last is None:
        return when
    # After an end or a change of schedule, a round starts on the date on which the last one closed.
    # But after a move west, a whole period closes on the eve of the next, which is then due.
    closed_on, following = local_date(last.closes_at), next_period_start(last.repeat, last.date)
    start = following if closed_on + ONE_DAY == following else closed_on
    return max(when, start, last.date + ONE_DAY)


def unsaved_round(
    event: Event, when: date, before: Round | None, now: datetime, after: Round | None = None
) -> Round:
    if event.repeat:
        opens_at = midnight(when)
        closes_at = after.opens_at if after else midnight(next_period_start(event.repeat, when))
    else:
        opens_at, closes_at = event.starts_at, event.closes_at or FOREVER
    if before:
        # A day meets the day before it. So does any round that is due ahead of its date, or a
        # request that read the clock a moment sooner would find a gap, and open a round in it.
        is_next_day = event.slug == DAILY and before.date + ONE_DAY == when
        adjoins = is_next_day or now < opens_at
        opens_at = before.closes_at if adjoins else max(opens_at, before.closes_at)
    return Round(
        event=event,
        date=when,
        repeat=event.repeat,
        is_permanent=event.is_permanent,
        tracks=event.tracks,
        vehicle=event.vehicle,
        ruleset=event.ruleset,
        laps=event.laps,
        opens_at=min(opens_at, now),  # It is open, even if it had to take tomorrow's date.
        closes_at=closes_at,
        accepts_until=closes_at + GRACE,
    )
