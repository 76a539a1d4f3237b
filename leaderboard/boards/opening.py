"""Stores rounds that are due before anyone asks for them, and notes when each event's next is."""

import time
from datetime import datetime

from django.db.models import QuerySet

from leaderboard.boards.rounds import current_round, find_event, next_opening
from leaderboard.infra import sql
from leaderboard.models import Event, Round
from leaderboard.models.events import DAILY

EVENTS_PER_STEP = 20
# SQLite's writers poll for their turn, so transactions with no gap would keep laps waiting.
PAUSE_S = 0.015


def open_rounds(now: datetime) -> bool:
    """The job that opens rounds ahead of their first visitors, so that their medals are ready."""
    current_round(DAILY, now)
    return open_due(Event.objects.all(), now)


def open_due(events: QuerySet[Event], now: datetime) -> bool:
    """Catches up a few of these events, each in a transaction. Returns whether more may be due."""
    due = events.filter(next_round_at__lte=now).order_by("next_round_at")
    slugs = list(due.values_list("slug", flat=True)[:EVENTS_PER_STEP])
    for done, slug in enumerate(slugs):
        time.sleep(PAUSE_S if done else 0)
        with sql.exclusive(sql.Lock.CALENDAR):
            catch_up(find_event(slug), now)
    return len(slugs) == EVENTS_PER_STEP


def catch_up(event: Event, now: datetime) -> Round | None:
    """Stores the round that is due, and notes when the next is. It needs the calendar's lock."""
    current = current_round(event.slug, now)
    event.next_round_at = next_opening(event, now)
    Event.objects.filter(slug=event.slug).update(next_round_at=event.next_round_at)
    return current
