"""Sends the outbox. Each webhook has a thread while it is owed messages, so that a slow receiver
delays neither the job's lane nor another receiver.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

import structlog
from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.text import Truncator

from leaderboard.models import Delivery, Webhook
from leaderboard.webhooks.managing import disable
from leaderboard.webhooks.messages import body_of
from leaderboard.webhooks.posting import Outcome, post

THREAD_NAME = "webhook"
# If a worker dies while sending, another takes over after this long.
LEASE = timedelta(minutes=1)
# The wait after each failed attempt. After the last, the message is given up.
BACK_OFF = [timedelta(seconds=s) for s in (5, 30, 120, 600, 3_600, 4 * 3_600, 12 * 3_600, 86_400)]
LONGEST_BACKOFF = timedelta(minutes=10)

log = structlog.get_logger(__name__)
_database_turn = threading.Lock()


def send_webhooks(now: datetime) -> bool:
    """The job. A message may arrive twice, with the same id, but none is lost to a crash."""
    ready = Webhook.objects.filter(disabled_at=None, backoff_until__lte=now)
    free = ready.exclude(leased_until__gt=now)
    owed = free.filter(pk__in=_due(now).values("webhook"))
    for pk in owed.values_list("pk", flat=True):
        if free.filter(pk=pk).update(leased_until=now + LEASE):
            threading.Thread(target=_send_all, args=[pk], name=THREAD_NAME, daemon=True).start()
    return False


def _due(now: datetime) -> QuerySet[Delivery]:
    """A message about an event that has since been hidden waits until it is shown again."""
    return Delivery.objects.filter(due_at__lte=now).exclude(round__event__hidden=True)


def _send_all(webhook_id: int) -> None:
    try:
        while _send_next(webhook_id):
            pass
    except Exception:
        log.exception("sending to a webhook stopped", webhook=webhook_id)


def _send_next(webhook_id: int) -> bool:
    """Sends a test, or else the oldest message that is due. With none, it ends the lease."""
    with _database():
        now = timezone.now()
        due = _due(now).filter(webhook=webhook_id)
        due = due.filter(webhook__disabled_at=None, webhook__backoff_until__lte=now)
        oldest = due.select_related("webhook").order_by("id")
        delivery = oldest.filter(event=Delivery.Event.TEST).first() or oldest.first()
        Webhook.objects.filter(pk=webhook_id).update(leased_until=now + LEASE if delivery else None)
        if delivery is None:
            return False
        body = body_of(delivery, now)
    outcome = post(delivery, body, now)
    with _database(), transaction.atomic():
        _record(delivery, outcome, timezone.now())
    return True


@contextmanager
def _database() -> Iterator[None]:
    """However many threads are sending, they hold one connection at most, and none as they wait."""
    with _database_turn:
        try:
            yield
        finally:
            connection.close()


def _record(delivery: Delivery, outcome: Outcome, now: datetime) -> None:
    webhook, attempts, error = delivery.webhook, delivery.attempts + 1, outcome.error
    due_at, failures, backoff = None, 0, timedelta()
    if error:
        log.warning("a webhook failed", webhook=webhook.pk, attempts=attempts, error=error)
        if attempts <= len(BACK_OFF) and delivery.event != Delivery.Event.TEST:
            due_at = now + max(BACK_OFF[attempts - 1], outcome.retry_after)
        failures = webhook.failures + 1
        backoff = min(BACK_OFF[min(failures, len(BACK_OFF)) - 1], LONGEST_BACKOFF)
    Delivery.objects.filter(pk=delivery.pk).update(
        attempts=attempts,
        due_at=due_at,
        delivered_at=None if error else now,
        error=Truncator(error).chars(200),
    )
    # If the URL was changed meanwhile, this answer says nothing about the new receiver.
    same_receiver = Webhook.objects.filter(pk=webhook.pk, url=webhook.url)
    # Not `now` after a success: if the clock were ahead, that would hold up later messages.
    backoff_until = now + max(backoff, outcome.retry_after) if error else webhook.backoff_until
    if same_receiver.update(failures=failures, backoff_until=backoff_until) and outcome.is_gone:
        disable(webhook, now)
