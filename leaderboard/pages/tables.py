"""A ranking as a page shows it: some rows, and the visitor's own place."""

from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from leaderboard.boards.medals import MedalTimes, medal_times
from leaderboard.models import Board
from leaderboard.rankings.player_rank import PlayerRank, rank_of_player
from leaderboard.rankings.standings import Page, Ranking, read_page
from leaderboard.refusals import Refusal
from trackgen.generate import track_of
from trackgen.track import AnyTrack

RACE_LEADERS = 5
SET_LEADERS = 10


class Table(NamedTuple):
    board: Board
    track: AnyTrack | None
    medals: MedalTimes
    ranking: Ranking
    behind: int  # added to a time, it gives the gap to the leader
    mine: PlayerRank | None
    open: bool


def read_table(board: Board, rows: Page, me: int | None, now: datetime) -> Table:
    ranking = read_page(board, rows, now)
    top = ranking.standings
    if top and top[0].rank > 1:
        top = read_page(board, Page(1, country=rows.country), now).standings
    return Table(
        board,
        None if board.is_set else track_of(board.spec),
        medal_times(board),
        ranking,
        -top[0].time_ms if top else 0,
        place_of(board, me, now, rows.country, top[0].time_ms if top else None),
        now < board.closes_at,
    )


def place_of(
    board: Board, player: int | None, now: datetime, country: str = "", leader_ms: int | None = None
) -> PlayerRank | None:
    with suppress(Refusal):  # that the player has no standing here
        if player is not None:
            return rank_of_player(board, player, now, country, leader_ms=leader_ms)
    return None
