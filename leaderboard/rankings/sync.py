"""Brings Redis up to date with SQL, whether it is behind, stale or empty.

Redis's copy of a board is trusted only for `TRUST` after it was last seen to match SQL. So a
writer that dies between its commit and its sync, or a Redis that thaws, misleads no reader for
longer than that.
"""

from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import QuerySet

from leaderboard.boards.lookup import boards_of
from leaderboard.infra import sql
from leaderboard.infra.redis_client import RedisUnavailable
from leaderboard.models import Board
from leaderboard.rankings import redis_store, sql_store

TRUST = timedelta(seconds=1)
CHANGES_PER_STEP = 2_000
REBUILDS_PER_STEP = 4

# Each change has a revision of its own, so a step may end anywhere. `> 0` picks the index.
# A planner that takes a new board for small would sort all of it if it could see the limit.
_CHANGES = f"""
    SELECT revision, {sql_store.ROW} FROM best
    WHERE board_id = %s AND revision > 0 AND revision > %s
    ORDER BY revision LIMIT (SELECT %s)
"""

# Names the history that a copy follows. Revisions alone cannot show that a restore has dropped
# some. But a dump is restored to a new database or table file, and a snapshot or a replica runs
# in a server that started at another time.
_ORIGIN = """
    SELECT concat_ws(' ', oid, pg_relation_filenode('best'),
        extract(epoch FROM pg_postmaster_start_time()))
    FROM pg_database WHERE datname = current_database()
"""


def sync(board: Board, now: datetime, most: int = CHANGES_PER_STEP) -> bool:
    """Copies up to `most` changes. True if Redis has caught up. Raises `RedisUnavailable`."""
    [(origin,)] = sql.run(_ORIGIN)
    held = redis_store.revision_of(board, origin)
    rows = sql.run(_CHANGES, board.pk, held, most)
    if not rows and held > sql_store.revision_of(board):
        redis_store.forget(board)  # Rows were put back by hand.
        return False
    whole = len(rows) < most
    if not whole:
        redis_store.ask_for_rebuild(board)
    revisions = (held, rows[-1][0] if rows else held)
    changes = [row[1:] for row in rows]
    if redis_store.apply(board, changes, origin, revisions, now + TRUST if whole else None, now):
        return whole
    # Another process was quicker, and may have copied from an older state of SQL.
    return whole and redis_store.revision_of(board, origin) >= revisions[1]


def live_boards(now: datetime) -> QuerySet[Board]:
    return Board.objects.filter(accepts_until__gt=now - redis_store.KEPT_AFTER_CLOSE)


def sync_soon(boards: list[Board], now: datetime) -> None:
    """Passes on a writer's changes. If that fails, readers fall back to SQL until it is fixed."""
    try:
        for board in boards:
            if redis_store.holds(board, now) and not sync(board, now):
                sync(board, now)  # once more, in case it only lost a race
    except RedisUnavailable:
        pass


def warm_boards(now: datetime) -> list[Board]:
    """Those that are rebuilt with no reader. Any other is copied again once somebody uses it."""
    return boards_of(None, now)


def rebuild_cold_boards(now: datetime) -> bool:
    """The job that rebuilds the boards that are too large for a reader to wait for."""
    if not settings.REDIS_URL:
        return False
    try:
        asked = live_boards(now).filter(pk__in=redis_store.take_rebuild_requests(REBUILDS_PER_STEP))
        caught_up = [sync(board, now) for board in {*warm_boards(now), *asked}]
    except RedisUnavailable:
        return False
    return not all(caught_up)
