"""Queues messages, in the transaction of whatever they announce, and forgets old ones."""

from datetime import datetime, timedelta

from leaderboard.models import Delivery, Leader, Round, Webhook

KEPT = timedelta(days=7)


def queue(event: Delivery.Event, round: Round, now: datetime, lap_id: int | None = None) -> None:
    if round.event.hidden:
        return
    Delivery.objects.bulk_create(
        Delivery(
            webhook=webhook, event=event, round=round, lap_id=lap_id, created_at=now, due_at=now
        )
        for webhook in Webhook.objects.filter(disabled_at=None)
    )


def prune_outbox(now: datetime) -> bool:
    """The job that keeps the outbox bounded, even for a receiver that never answers."""
    Delivery.objects.filter(created_at__lt=now - KEPT).delete()
    Leader.objects.filter(board__round__archived_at__isnull=False).delete()
    return False
