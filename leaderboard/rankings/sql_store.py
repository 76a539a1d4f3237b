"""Rankings from SQL: the record, and the reader of last resort."""

from collections.abc import Sequence

from leaderboard.infra import sql
from leaderboard.models import Board
from leaderboard.rankings import keys
from leaderboard.rankings.window import RankQuery, Row, Window, own_row

# The columns of a `Row`, from a best. Given a join, a planner may walk every player to find a few.
ROW = """
    sort_key, player_id, (SELECT name FROM player WHERE id = player_id), country,
    (SELECT is_bot FROM player WHERE id = player_id)
"""

# For statements that are given a `board`: its number of bests, and how many are ahead of a key.
# Tallies skip the faster bands, so only the key's own band is counted.
TOTAL = "SELECT COALESCE(SUM(bests), 0) FROM tally WHERE board_id = given.board AND country = ''"
AHEAD_OF = f"""
    ({TOTAL} AND band < {{key}} / {keys.BAND}) + (
        SELECT COUNT(*) FROM best AS other WHERE other.board_id = given.board
            AND other.sort_key >= {{key}} / {keys.BAND} * {keys.BAND} AND other.sort_key < {{key}}
    )
"""

# `+ 0` keeps both planners off the indexes that lead with the board.
_OWN_ROWS = sql.Batch(
    "board int, player int",
    f"""
    SELECT {AHEAD_OF.format(key="best.sort_key")}, {ROW}
    FROM given JOIN best ON board_id = given.board AND player_id = given.player
    WHERE best.sort_key + 0 >= 0
    """,
)


_REVISIONS = sql.Batch("id int", "SELECT id, revision FROM given JOIN board USING (id)")


def revisions_of(boards: Sequence[int]) -> dict[int, int]:
    return dict(_REVISIONS.run([(pk,) for pk in boards]))


def revision_of(board: Board) -> int:
    """0 for a board that is not stored."""
    return revisions_of([board.pk]).get(board.pk, 0)


def bands(board: Board, country: str = "") -> list[tuple[int, int]]:
    """The number of bests in each band of times that has any, fastest first."""
    return sql.run(
        "SELECT band, bests FROM tally WHERE board_id = %s AND country = %s AND bests > 0 "
        "ORDER BY band",
        board.pk,
        country,
    )


def read(board: Board, queries: Sequence[RankQuery]) -> list[Window]:
    with sql.snapshot():
        revision = revision_of(board)
        if all(query.player and query == own_row(query.player) for query in queries):
            return _own_rows(board, revision, [query.player for query in queries])
        rankings = {scope: _Ranking(board, *scope) for scope in {query.scope for query in queries}}
        return [rankings[query.scope].window(revision, query) for query in queries]


def _own_rows(board: Board, revision: int, players: list[int | None]) -> list[Window]:
    """Each verdict needs its player's rank, so all of these are found by one statement."""
    total = sum(bests for _, bests in bands(board))
    found = _OWN_ROWS.run([(board.pk, player) for player in set(players)])
    windows = {row[1]: Window(revision, total, place, place, [tuple(row)]) for place, *row in found}
    return [windows.get(player) or Window(revision, total, None, 0, []) for player in players]


class _Ranking:
    """The bests within a filter. Tallies skip whole bands, so only one band is ever counted."""

    def __init__(self, board: Board, country: str, followed_by: int | None) -> None:
        self._bests = "FROM best WHERE board_id = %s"
        self._params: list[object] = [board.pk]
        if followed_by is not None:
            # The LIMIT makes both planners start from the few follows, not from the board.
            self._bests = """FROM (
                SELECT * FROM best WHERE board_id = %s AND player_id IN (
                    SELECT followed_id FROM follow WHERE follower_id = %s UNION SELECT %s)
                LIMIT 1000000) AS best WHERE true"""
            self._params += [followed_by] * 2
        if country:
            self._bests += " AND country = %s"
            self._params.append(country)
        # Each stretch is its lowest possible key and its number of rows.
        if followed_by is None:
            self._stretches = [(band * keys.BAND, n) for band, n in bands(board, country)]
        else:
            self._stretches = [(0, self._count(0, keys.LAST))]
        self.total = sum(size for _, size in self._stretches)

    def window(self, revision: int, query: RankQuery) -> Window:
        key = query.key if query.player is None else self.key_of(query.player)
        if key is None:
            return Window(revision, self.total, None, 0, [])
        position = self.position(key)
        start = query.start(position, self.total)
        return Window(revision, self.total, position, start, self.rows(start, query.limit))

    def key_of(self, player: int) -> int | None:
        found = sql.run(f"SELECT sort_key {self._bests} AND player_id = %s", *self._params, player)
        return found[0][0] if found else None

    def position(self, key: int) -> int:
        earlier = [stretch for stretch in self._stretches if stretch[0] < key]
        if not earlier:
            return 0
        return sum(size for _, size in earlier[:-1]) + self._count(earlier[-1][0], key)

    def rows(self, start: int, limit: int) -> list[Row]:
        for lowest, size in self._stretches if limit else ():
            if start < size:
                return self._rows_from(lowest, start, limit)
            start -= size
        return []

    def _count(self, lowest: int, below: int) -> int:
        statement = f"SELECT COUNT(*) {self._bests} AND sort_key >= %s AND sort_key < %s"
        return int(sql.run(statement, *self._params, lowest, below)[0][0])

    def _rows_from(self, lowest: int, skip: int, limit: int) -> list[Row]:
        # The first key is found on its own, as skipping within an index needs no table rows.
        ranked = f"{self._bests} AND sort_key >="
        first = f"SELECT sort_key {ranked} %s ORDER BY sort_key LIMIT 1 OFFSET %s"
        return sql.run(
            f"""
            SELECT {ROW} FROM (SELECT * {ranked} ({first}) ORDER BY sort_key LIMIT %s) AS page
            ORDER BY sort_key
            """,
            *self._params,
            *self._params,
            lowest,
            skip,
            limit,
        )
