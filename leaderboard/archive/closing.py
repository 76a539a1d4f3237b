"""Archives a day once its last lap has a verdict. Nothing is copied or frozen."""

from datetime import datetime, timedelta

from django.db import transaction

from leaderboard.boards.calendar import GRACE
from leaderboard.models import Day, Delivery, Lap
from leaderboard.webhooks import outbox

# A lap admitted at the last instant may take this long to commit.
MARGIN = timedelta(seconds=5)
DAYS_PER_STEP = 10


def close_days(now: datetime) -> bool:
    """The job. Only the process that sets `archived_at` announces the day."""
    _reopen_days(now)
    due = Day.objects.filter(archived_at=None, accepts_until__lte=now - MARGIN)
    closed = 0
    for day in due.order_by("date")[:DAYS_PER_STEP]:
        boards = list(day.boards.values_list("pk", flat=True))
        if Lap.objects.filter(verdict="pending", board__in=boards).exists():
            continue
        with transaction.atomic():
            if due.filter(pk=day.pk).update(archived_at=now):
                outbox.queue(Delivery.Event.DAY_CLOSED, day.date, now)
        closed += 1
    return closed == DAYS_PER_STEP


def _reopen_days(now: datetime) -> None:
    """A clock that ran ahead may have archived a day that still takes laps. It is closed again
    when its time really comes.
    """
    early = Day.objects.filter(archived_at__isnull=False, closes_at__gt=now - GRACE)
    for day in early:
        with transaction.atomic():
            if early.filter(pk=day.pk).update(archived_at=None):
                unsent = Delivery.objects.filter(day=day, delivered_at=None)
                unsent.filter(event=Delivery.Event.DAY_CLOSED).delete()
