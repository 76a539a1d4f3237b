"""Whether workers have fallen so far behind with a queue that its new laps must wait."""

from datetime import datetime

from leaderboard import limits
from leaderboard.infra import sql
from leaderboard.infra.caches import Cache

_this_second: Cache[bool] = Cache(256)

_PAST_THE_LIMIT = """
    SELECT id FROM lap WHERE verdict = 'pending' AND queue = %s ORDER BY queue, id LIMIT 1 OFFSET %s
"""


def is_full(queue: int, now: datetime) -> bool:
    key = queue, int(now.timestamp())
    full = _this_second.get(key)
    if full is None:
        full = _this_second.put(key, bool(sql.run(_PAST_THE_LIMIT, queue, limits.BACKLOG_LAPS - 1)))
    return full
