"""Where a player or a time stands on a board, and how the board's times are spread."""

from datetime import datetime
from itertools import count

import msgspec

from leaderboard.boards.medals import MedalKind, medal_for, medal_times
from leaderboard.models import Board
from leaderboard.rankings import keys, sql_store, stores
from leaderboard.rankings.standings import Standing, not_ranked, standings_in
from leaderboard.rankings.window import RankQuery
from leaderboard.rulesets.timed_by import TimedBy

HISTOGRAM_BINS = 40


class PlayerRank(Standing):
    """A standing in context. The percentile is the share of players level with it or behind."""

    total: int
    percentile: float
    gap_to_next_ms: int | None
    gap_to_leader_ms: int
    timed_by: TimedBy = msgspec.UNSET


class ProjectedRank(msgspec.Struct):
    """What a time would earn if a new player sent it now."""

    rank: int
    total: int
    percentile: float
    medal: MedalKind | None
    timed_by: TimedBy = msgspec.UNSET


class Bin(msgspec.Struct):
    """The bests from `from_ms` up to, but not including, `to_ms`."""

    from_ms: int
    to_ms: int
    count: int


class Histogram(msgspec.Struct):
    """Bins are equally wide, except that the last also takes in the slowest times."""

    total: int
    bins: list[Bin]
    timed_by: TimedBy = msgspec.UNSET


def rank_of_player(
    board: Board,
    player: int,
    now: datetime,
    country: str = "",
    followed_by: int | None = None,
    leader_ms: int | None = None,
) -> PlayerRank:
    """A caller who has just read the leader's time saves a read by giving it."""
    query = RankQuery(player=player, shift=-1, limit=2, country=country, followed_by=followed_by)
    window = stores.read(board, query, now)
    if window.position is None:
        raise not_ranked()
    *ahead, mine = standings_in(board, window)[: window.position - window.start + 1]
    if leader_ms is None:
        top = stores.read(board, RankQuery(limit=1, country=country, followed_by=followed_by), now)
        leader_ms = keys.time_of(top.rows[0][0]) if top.rows else mine.time_ms
    return PlayerRank(
        **msgspec.structs.asdict(mine),
        total=window.total,
        percentile=_percentile(mine.rank, window.total),
        gap_to_next_ms=mine.time_ms - ahead[0].time_ms if ahead else None,
        gap_to_leader_ms=max(0, mine.time_ms - leader_ms),
        timed_by=board.timed_by,
    )


def projected_rank(
    board: Board, time_ms: int, now: datetime, country: str = "", followed_by: int | None = None
) -> ProjectedRank:
    query = RankQuery(keys.sort_key(time_ms + 1, 0), country=country, followed_by=followed_by)
    window = stores.read(board, query, now)
    rank, medal = window.start + 1, medal_for(time_ms, medal_times(board))
    return ProjectedRank(
        rank, window.total, _percentile(rank, window.total + 1), medal, board.timed_by
    )


def histogram(board: Board, country: str = "") -> Histogram:
    bands = sql_store.bands(board, country)
    total = sum(bests for _, bests in bands)
    if not total:
        return Histogram(0, [], board.timed_by)
    # A few very slow laps must not squeeze everyone else into one bin.
    seen = 0
    usual = next(band for band, bests in bands if (seen := seen + bests) >= 0.98 * total)
    fastest = bands[0][0]
    width = next(2**n for n in count() if usual // 2**n - fastest // 2**n < HISTOGRAM_BINS)
    first, last, width_ms = fastest // width, usual // width, width * keys.BAND_MS
    bins = [Bin(n * width_ms, (n + 1) * width_ms, 0) for n in range(first, last + 1)]
    for band, bests in bands:
        bins[min(band // width, last) - first].count += bests
    bins[-1].to_ms = max(bins[-1].to_ms, (bands[-1][0] + 1) * keys.BAND_MS)
    return Histogram(total, bins, board.timed_by)


def _percentile(rank: int, total: int) -> float:
    return 10_000 * (total - rank + 1) // total / 100
