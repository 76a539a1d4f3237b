"""The one way to change events, so that no edit reaches a round that has opened."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet

from leaderboard.boards import editions, rounds
from leaderboard.boards.opening import catch_up
from leaderboard.boards.schedule import GRACE
from leaderboard.infra import sql
from leaderboard.models import Event, Round
from leaderboard.models.events import DAILY
from leaderboard.rankings.writer import rankings_lock
from leaderboard.refusals import Refusal

_SCHEDULE = ("repeat", "opens_at", "closes_at")


@contextmanager
def editing(now: datetime, events: QuerySet[Event] | None = None) -> Iterator[None]:
    """The transaction of a change to events, layouts or vehicles. Read what it changes within it.

    A round that has opened by the clock, but that nobody has asked for yet, is stored first.
    `events` are all that the change can reach, if that is known.
    """
    with sql.exclusive(sql.Lock.CALENDAR):
        rounds.current_round(DAILY, now)
        for event in (Event.objects if events is None else events).filter(next_round_at__lte=now):
            catch_up(event, now)
        yield
        transaction.on_commit(editions.forget_edition)


def save_event(event: Event, now: datetime) -> Round | None:
    """Call it within `editing`, once its layouts and vehicle are saved. Returns the open round."""
    note_schedule(event, Event.objects.filter(slug=event.slug).first(), now)
    save_events([event], now)
    return catch_up(event, now)


def note_schedule(event: Event, stored: Event | None, now: datetime) -> None:
    """A schedule that has no `opens_at` counts from when it was set."""
    if not stored or any(getattr(event, name) != getattr(stored, name) for name in _SCHEDULE):
        event.scheduled_at = now


def save_events(events: list[Event], now: datetime) -> None:
    """As `save_event` after `note_schedule`, in a few statements. It leaves rounds to the job."""
    edition = editions.stored_edition() + 1
    for event in events:
        event.edition, event.next_round_at = edition, now
    fields = [field.name for field in Event._meta.concrete_fields if not field.primary_key]
    Event.objects.bulk_create(
        events, update_conflicts=True, unique_fields=["slug"], update_fields=fields
    )


def end_event(event: Event, now: datetime) -> None:
    """Closes its round with the usual grace, and opens no other. Call it within `editing`."""
    if event.slug == DAILY:
        raise Refusal("nothing_to_do", "The daily race cannot be ended.")
    if event.ended_at:
        raise Refusal("nothing_to_do", f"{event.title} has already been ended.")
    # A machine whose clock is ahead may have opened the next round too.
    for round in Round.objects.filter(event=event.slug, closes_at__gt=now):
        closes_at = max(now, round.opens_at)
        hours = {"closes_at": closes_at, "accepts_until": closes_at + GRACE}
        Round.objects.filter(pk=round.pk).update(**hours)
        with rankings_lock():  # Its holder updates boards too, in another order.
            round.boards.update(**hours)
    event.ended_at = now
    save_event(event, now)
