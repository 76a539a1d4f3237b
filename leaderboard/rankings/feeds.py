"""The latest state of a board as a server-sent event, rendered once for all who follow it."""

import asyncio
from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

import msgspec

from leaderboard import limits
from leaderboard.boards.medals import MedalTimes, medal_times
from leaderboard.infra import sql
from leaderboard.models import Board
from leaderboard.rankings import stores
from leaderboard.rankings.standings import Standing, standings_in
from leaderboard.rankings.window import RankQuery

# Everything on which an event depends, for any number of boards in one statement.
_VERSIONS = sql.Batch(
    "id int",
    "SELECT board.id, revision, closes_at > %s, planned_at IS NOT NULL FROM given "
    "JOIN board ON board.id = given.id",
)


class BoardEvent(msgspec.Struct):
    """A board's state. `revision` rises with each change to its ranking, and `standings` has the
    top places.
    """

    board: str
    revision: int
    open: bool
    total: int
    medals: MedalTimes
    standings: list[Standing]


class Version(NamedTuple):
    revision: int
    is_open: bool
    is_planned: bool


class Rendered(NamedTuple):
    version: Version
    standings: list[Standing]
    text: bytes


class Feed:
    """A board that streams follow. One thread replaces `latest`, so it never goes back."""

    def __init__(self, board: Board) -> None:
        self.board = board
        self.latest = self.announced = Rendered(Version(-1, False, False), [], b"")
        self.announced_at = 0.0
        self.alarms: set[asyncio.Event] = set()  # one for each stream


def refresh(feeds: Collection[Feed], now: datetime) -> None:
    """Renders the feeds whose boards have changed."""
    rows = _VERSIONS.run([(feed.board.pk,) for feed in feeds], now)
    stored = {pk: Version(revision, *map(bool, flags)) for pk, revision, *flags in rows}
    for feed in feeds:
        # A round that passed unused is never stored.
        version = stored.get(feed.board.pk, Version(0, False, False))
        if version != feed.latest.version:
            feed.latest = _render(feed.board, version, now)


def _render(board: Board, version: Version, now: datetime) -> Rendered:
    top = RankQuery(limit=limits.STREAM_STANDINGS)
    window = stores.read(board, top, now, at_least=version.revision)
    standings = standings_in(board, window)
    event = BoardEvent(
        board.name, window.revision, version.is_open, window.total, medal_times(board), standings
    )
    text = b"data: %b\n\n" % msgspec.json.encode(event)
    return Rendered(version._replace(revision=window.revision), standings, text)
