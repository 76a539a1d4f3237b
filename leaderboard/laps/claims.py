"""Hands pending laps to workers.

A claim only saves work: two workers that judge one lap agree, and the second changes nothing.
"""

from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import F

from leaderboard import sql
from leaderboard.models import Claim, Lap

LEASE = timedelta(seconds=4)
# How many laps share each attempt. They thin out until a lap that kills workers stands alone.
BATCH_SIZES = (1_000, 50, 1, 1)


class Work(NamedTuple):
    lap_id: int
    board_id: int
    inputs: bytes
    time_ms: int


# Statistics may say that few laps are pending, and the planner would then read and sort the whole
# backlog for each batch. `COUNT(*) < 1` and the sub-select for the limit keep it on the index.
_UNCLAIMED = """
    SELECT id, board_id, inputs, time_ms FROM lap
    WHERE verdict = 'pending' AND (SELECT COUNT(*) FROM claim WHERE lap_id = lap.id) < 1
    ORDER BY id LIMIT (SELECT %s)
"""

_CLAIM = sql.Batch(
    "lap_id bigint",
    """
    INSERT INTO claim (lap_id, attempts, expires_at) SELECT lap_id, 1, %s FROM given WHERE true
    ON CONFLICT DO NOTHING RETURNING lap_id
    """,
)


def claim_new(now: datetime) -> tuple[list[Work], bool]:
    """The oldest laps that no worker has tried, and whether more may be waiting."""
    found = sql.run(_UNCLAIMED, BATCH_SIZES[0])
    won = {lap_id for (lap_id,) in _CLAIM.run([row[:1] for row in found], now + LEASE)}
    return [Work(*row) for row in found if row[0] in won], len(found) == BATCH_SIZES[0]


def claim_abandoned(now: datetime) -> list[Work]:
    """Laps whose worker died or failed. The least suspect come first."""
    expired = Claim.objects.filter(expires_at__lte=now, attempts__lt=len(BATCH_SIZES))
    attempts = expired.order_by("attempts").values_list("attempts", flat=True).first()
    if attempts is None:
        return []
    alike = expired.filter(attempts=attempts)
    ids = list(alike.order_by("pk").values_list("pk", flat=True)[: BATCH_SIZES[attempts]])
    alike.filter(pk__in=ids).update(attempts=F("attempts") + 1, expires_at=now + LEASE)
    return _work(ids)


def exhausted(now: datetime) -> list[Work]:
    """The laps that have used up their attempts."""
    spent = Claim.objects.filter(expires_at__lte=now, attempts__gte=len(BATCH_SIZES))
    return _work(list(spent.values_list("pk", flat=True)[: BATCH_SIZES[0]]))


def _work(lap_ids: list[int]) -> list[Work]:
    laps = Lap.objects.filter(pk__in=lap_ids).values_list("id", "board_id", "inputs", "time_ms")
    return [Work(pk, board, bytes(inputs), time_ms) for pk, board, inputs, time_ms in laps]


def abandon(lap_ids: list[int], now: datetime) -> None:
    Claim.objects.filter(pk__in=lap_ids).update(expires_at=now)


def release(lap_ids: list[int]) -> None:
    if listed := ",".join(f"{lap_id:d}" for lap_id in lap_ids):
        sql.run(f"DELETE FROM claim WHERE lap_id IN ({listed})")
