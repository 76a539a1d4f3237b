"""Chooses the store that answers: Redis when it can be trusted, or else SQL."""

from datetime import datetime

from django.db import DatabaseError

from leaderboard.models import Board
from leaderboard.rankings import redis_store, sql_store
from leaderboard.rankings.sync import sync
from leaderboard.rankings.window import Ask, Window
from leaderboard.redis_link import RedisAway
from leaderboard.sharing import Shared

# A reader mends a small gap itself, and leaves a rebuild to the workers.
READER_SYNCS_CHANGES = 500


def read(
    board: Board, ask: Ask, now: datetime, *, known_revision: int | None = None, at_least: int = 0
) -> Window:
    """A window at revision `at_least` or later. Raises `Unchanged` at `known_revision`."""
    if ask.followed_by is None and redis_store.holds(board, now):
        try:
            window = redis_store.read(board, ask, now, known_revision)
            if window is None or window.revision < at_least:
                window = _read_after_sync(board, ask, now, known_revision)
            if window is not None and window.revision >= at_least:
                return window
        except RedisAway:
            pass
    return sql_store.read(board, ask, known_revision)


@Shared
def _sync_together(asks: list[tuple[Board, datetime]]) -> list[bool]:
    """Every reader finds at once that a board's trust has run out, and one check does for all."""
    latest = dict(sorted(asks, key=lambda ask: ask[1]))
    caught_up = {board: sync(board, now, READER_SYNCS_CHANGES) for board, now in latest.items()}
    return [caught_up[board] for board, _ in asks]


def _read_after_sync(board: Board, ask: Ask, now: datetime, known: int | None) -> Window | None:
    try:
        _sync_together((board, now))
    except DatabaseError:
        # No ranking changes while the database is away, so a copy that was ever whole will do.
        if window := redis_store.read(board, ask, board.opens_at, known):
            return window
        raise
    return redis_store.read(board, ask, now, known)
