"""Chooses the store that answers: Redis when it can be trusted, or else SQL."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from django.db import DatabaseError

from leaderboard.infra.redis_client import RedisUnavailable
from leaderboard.models import Board
from leaderboard.rankings import redis_store, sql_store
from leaderboard.rankings.sync import sync
from leaderboard.rankings.window import RankQuery, Window

# A reader closes a small gap itself, and leaves a rebuild to the workers.
READER_SYNCS_CHANGES = 500


def read(board: Board, query: RankQuery, now: datetime, *, at_least: int = 0) -> Window:
    """A window at revision `at_least` or later."""
    return read_many(board, [query], now, at_least=at_least)[0]


def revision_of(board: Board, now: datetime) -> int:
    if redis_store.holds(board, now):
        return read(board, RankQuery(), now).revision
    return sql_store.revision_of(board)


def read_many(
    board: Board, queries: Sequence[RankQuery], now: datetime, *, at_least: int = 0
) -> list[Window]:
    """As `read` for each, from one state of the board and in one round trip to Redis."""
    if redis_store.holds(board, now) and all(query.followed_by is None for query in queries):
        with suppress(RedisUnavailable):
            windows = redis_store.read(board, queries, now)
            if not windows or windows[0].revision < at_least:
                windows = _read_after_sync(board, queries, now)
            if windows and windows[0].revision >= at_least:
                return windows
    return sql_store.read(board, queries)


def _read_after_sync(
    board: Board, queries: Sequence[RankQuery], now: datetime
) -> list[Window] | None:
    try:
        sync(board, now, READER_SYNCS_CHANGES)
    except DatabaseError:
        # No ranking can change without the database, so a copy that was ever whole will do.
        if windows := redis_store.read(board, queries, board.opens_at):
            return windows
        raise
    return redis_store.read(board, queries, now)
