"""Whether workers have fallen so far behind that new laps must wait."""

from datetime import datetime

from leaderboard import limits
from leaderboard.infra import sql
from leaderboard.infra.caches import Cache

_this_second: Cache[bool] = Cache(1)


def is_full(now: datetime) -> bool:
    second = int(now.timestamp())
    full = _this_second.get(second)
    if full is None:
        statement = "SELECT id FROM lap WHERE verdict = 'pending' ORDER BY id LIMIT 1 OFFSET %s"
        full = _this_second.put(second, bool(sql.run(statement, limits.BACKLOG_LAPS - 1)))
    return full
