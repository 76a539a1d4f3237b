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
from leaderboard.models.events import FOREVER


def round_at(event: Event, last: Round | None, instant: datetime) -> Round:
    """The round that is due at `instant`, given the last one to close by then."""
    return unsaved_round(event, due_date(event, last, instant), last, instant)


def due_date(event: Event, last: Round | None, now: datetime) -> date:
    when = period_start(event.repeat, local_date(now if event.repeat else event.starts_at))
    # After a change of schedule, a round starts where the last one ended. After a move to a zone
    # further west, the local date may still be that of the last one.
    return max(when, local_date(last.closes_at), last.date + ONE_DAY) if last else when


def unsaved_round(
    event: Event, when: date, before: Round | None, now: datetime, after: Round | None = None
) -> Round:
    if event.repeat:
        opens_at = midnight(when)
        closes_at = after.opens_at if after else midnight(next_period_start(event.repeat, when))
    else:
        opens_at, closes_at = event.starts_at, event.closes_at or FOREVER
    if before:
        adjoins = before.repeat and next_period_start(before.repeat, before.date) == when
        opens_at = before.closes_at if event.repeat and adjoins else max(opens_at, before.closes_at)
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
