"""The latest state of a board as a server-sent event, rendered once for all who follow it."""

import asyncio
from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

import msgspec
from msgspec import UNSET, UnsetType

from leaderboard import limits
from leaderboard.boards.medals import MedalTimes, medal_times
from leaderboard.infra import sql
from leaderboard.models import Board
from leaderboard.rankings import stores
from leaderboard.rankings.standings import Standing, standings_in
from leaderboard.rankings.window import RankQuery
from leaderboard.rulesets.timed_by import TimedBy

# Everything on which an event depends, for any number of boards in one statement.
_VERSIONS = sql.Batch(
    "id int",
    """
    SELECT board.id, board.revision, board.closes_at > %s, planned_at IS NOT NULL, room.revision
    FROM given JOIN board ON board.id = given.id LEFT JOIN room ON room.board_id = board.id
    """,
)


class BoardEvent(msgspec.Struct):
    """A board's state. `revision` rises with each change to its ranking, and `standings` has the
    top places. Only a room has `room_revision`, which rises with each change to the room itself.
    """

    board: str
    revision: int
    open: bool
    total: int
    medals: MedalTimes
    standings: list[Standing]
    room_revision: int | UnsetType = UNSET
    timed_by: TimedBy = UNSET


class Version(NamedTuple):
    revision: int
    is_open: bool = False
    is_planned: bool = False
    room_revision: int | None = None


class Rendered(NamedTuple):
    version: Version
    standings: list[Standing]
    text: bytes


class Feed:
    """A board that streams follow. One thread replaces `latest`, so it never goes back."""

    def __init__(self, board: Board) -> None:
        self.board = board
        self.latest = self.announced = Rendered(Version(-1), [], b"")
        self.announced_at = 0.0
        self.alarms: set[asyncio.Event] = set()  # one for each stream


def refresh(feeds: Collection[Feed], now: datetime) -> None:
    """Renders the feeds whose boards have changed."""
    rows = _VERSIONS.run([(feed.board.pk,) for feed in feeds], now)
    stored = {pk: Version(*version) for pk, *version in rows}
    for feed in feeds:
        # A round that passed unused is never stored.
        version = stored.get(feed.board.pk, Version(0))
        if version != feed.latest.version:
            feed.latest = _render(feed.board, version, now)


def _render(board: Board, version: Version, now: datetime) -> Rendered:
    top = RankQuery(limit=limits.STREAM_STANDINGS)
    window = stores.read(board, top, now, at_least=version.revision)
    standings = standings_in(board, window)
    event = BoardEvent(
        board=board.name,
        revision=window.revision,
        open=bool(version.is_open),
        total=window.total,
        medals=medal_times(board),
        standings=standings,
        room_revision=UNSET if version.room_revision is None else version.room_revision,
        timed_by=board.timed_by,
    )
    text = b"data: %b\n\n" % msgspec.json.encode(event)
    return Rendered(version._replace(revision=window.revision), standings, text)
