"""Pages of a ranking: the top, a cursor's page, or the rows around a player."""

import re
from datetime import datetime

import msgspec

from leaderboard.boards.medals import MedalKind, medal_for, medal_times
from leaderboard.models import Board
from leaderboard.players.shapes import PlayerRef
from leaderboard.rankings import keys, stores
from leaderboard.rankings.window import RankQuery, Window
from leaderboard.refusals import Refusal
from leaderboard.rulesets.timed_by import TimedBy

# A direction, then a time in ms and a lap's id as one number.
_CURSOR = re.compile(r"([np])([0-9a-f]{16}|[0-7][0-9a-f]{16})")
_CURSOR_LAP_IDS = 2**43


class Standing(msgspec.Struct, gc=False):
    """A row of a ranking. On a set, `lap` is the latest of its laps."""

    rank: int
    player: PlayerRef
    time_ms: int
    lap: str
    medal: MedalKind | None


class Ranking(msgspec.Struct):
    """Ranks and the total count within the filter."""

    total: int
    standings: list[Standing]
    next: str | None
    previous: str | None
    timed_by: TimedBy = msgspec.UNSET


class Page(msgspec.Struct, frozen=True):
    """Which rows to read. At most one of `cursor`, `around` and `from_rank` is set."""

    limit: int
    cursor: str | None = None
    around: int | None = None
    from_rank: int | None = None
    country: str = ""
    followed_by: int | None = None

    @property
    def is_public(self) -> bool:
        return self.around is None and self.followed_by is None


def read_page(board: Board, page: Page, now: datetime) -> Ranking:
    query = query_for(page)
    return ranking_in(board, page, query, stores.read(board, query, now))


def ranking_in(board: Board, page: Page, query: RankQuery, window: Window) -> Ranking:
    """The page, from the window that answers its `query_for`."""
    if window.position is None:
        raise not_ranked()
    rows = window.rows
    if page.cursor and query.shift:
        rows = rows[: window.position - window.start]  # The first page back may be short.
    has_next = window.start + len(rows) < window.total
    has_previous = window.start > 0 and window.total > 0
    # A cursor is a place between keys, so paging neither skips nor repeats as laps arrive.
    next_key = rows[-1][0] + 1 if rows else query.key
    previous_key = rows[0][0] if rows else keys.LAST
    return Ranking(
        window.total,
        standings_in(board, window)[: len(rows)],
        _cursor("n", next_key) if has_next else None,
        _cursor("p", previous_key) if has_previous else None,
        board.timed_by,
    )


def _cursor(direction: str, key: int) -> str:
    return f"{direction}{keys.time_of(key) * _CURSOR_LAP_IDS + keys.lap_of(key):016x}"


def standings_in(board: Board, window: Window) -> list[Standing]:
    medals, public_id = medal_times(board), board.public_lap_id
    standings = []
    for rank, (key, player, name, country, is_bot) in enumerate(window.rows, window.start + 1):
        time_ms, lap = divmod(key, keys.LAP_IDS)
        who = PlayerRef(player, name, country or None, is_bot)
        standings.append(Standing(rank, who, time_ms, public_id(lap), medal_for(time_ms, medals)))
    return standings


def not_ranked() -> Refusal:
    return Refusal("not_ranked", "That player has no standing in this ranking.")


def query_for(page: Page) -> RankQuery:
    if (page.cursor is not None) + (page.around is not None) + (page.from_rank is not None) > 1:
        raise Refusal("malformed", "Give only one of cursor, around and from_rank.")
    key = shift = 0
    if page.cursor is not None:
        found = _CURSOR.fullmatch(page.cursor.strip().lower())
        if not found:
            raise Refusal("bad_cursor", "Use the `next` or `previous` of a ranking as the cursor.")
        time_ms, lap_id = divmod(int(found[2], 16), _CURSOR_LAP_IDS)
        key = keys.sort_key(time_ms, min(lap_id, keys.LAP_IDS - 1))
        shift = -page.limit if found[1] == "p" else 0
    elif page.around is not None:
        shift = -(page.limit // 2)
    elif page.from_rank is not None:
        shift = page.from_rank - 1
    fill = page.around is not None
    return RankQuery(key, page.around, shift, page.limit, fill, page.country, page.followed_by)
