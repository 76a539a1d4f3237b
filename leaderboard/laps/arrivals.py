"""Finds laps by when they arrived. Ids rise with time, so laps need no index on it."""

from bisect import bisect_left
from datetime import datetime

from leaderboard.models import Lap


def first_id_since(instant: datetime) -> int:
    """No lap with a lower id was received at or after `instant`."""
    in_order = Lap.objects.order_by("pk")

    def is_since(lap_id: int) -> bool:
        return in_order.filter(pk__gte=lap_id).values_list("received_at", flat=True)[0] >= instant

    last = in_order.values_list("pk", flat=True).last() or 0
    return bisect_left(range(last + 1), True, lo=1, key=is_since)
