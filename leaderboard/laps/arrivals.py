"""Finds laps by when they arrived. Ids rise with time, so laps need no index on it."""

from bisect import bisect_left
from datetime import datetime

from leaderboard.infra import sql

# A search asks this about twenty times, and the ORM would spend longer writing it than SQL on it.
_IS_SINCE = "SELECT received_at >= %s FROM lap WHERE id >= %s ORDER BY id LIMIT 1"


def first_id_since(instant: datetime) -> int:
    """No lap with a lower id was received at or after `instant`."""

    def is_since(lap_id: int) -> bool:
        return bool(sql.run(_IS_SINCE, instant, lap_id)[0][0])

    last = sql.run("SELECT MAX(id) FROM lap")[0][0] or 0
    return bisect_left(range(last + 1), True, lo=1, key=is_since)
