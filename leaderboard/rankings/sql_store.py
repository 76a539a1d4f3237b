"""Rankings from SQL: the record, and the reader of last resort."""

from leaderboard import sql
from leaderboard.models import Board
from leaderboard.rankings import keys
from leaderboard.rankings.window import Ask, Row, Unchanged, Window

# The columns of a `Row`, from a best. Given a join, a planner may walk every player to find a few.
ROW = """
    sort_key, player_id, (SELECT name FROM player WHERE id = player_id), country,
    (SELECT is_bot FROM player WHERE id = player_id)
"""


def revision_of(board: Board) -> int:
    """0 for a board that is not stored."""
    found = sql.run("SELECT revision FROM board WHERE id = %s", board.pk)
    return int(found[0][0]) if found else 0


def bands(board: Board, country: str = "") -> list[tuple[int, int]]:
    """The number of bests in each band of times that has any, fastest first."""
    return sql.run(
        "SELECT band, bests FROM tally WHERE board_id = %s AND country = %s AND bests > 0 "
        "ORDER BY band",
        board.pk,
        country,
    )


def read(board: Board, ask: Ask, known_revision: int | None = None) -> Window:
    with sql.snapshot():
        revision = revision_of(board)
        if revision == known_revision:
            raise Unchanged
        ranking = _Ranking(board, ask)
        key = ask.key if ask.player is None else ranking.key_of(ask.player)
        if key is None:
            return Window(revision, ranking.total, None, 0, [])
        position = ranking.position(key)
        start = ask.start(position, ranking.total)
        return Window(revision, ranking.total, position, start, ranking.rows(start, ask.limit))


class _Ranking:
    """The bests within a filter. Tallies skip whole bands, so only one band is ever counted."""

    def __init__(self, board: Board, ask: Ask) -> None:
        self._bests = "FROM best WHERE board_id = %s"
        self._params: list[object] = [board.pk]
        if ask.followed_by is not None:
            # The LIMIT makes both planners start from the few follows, not from the board.
            self._bests = """FROM (
                SELECT * FROM best WHERE board_id = %s AND player_id IN (
                    SELECT followed_id FROM follow WHERE follower_id = %s UNION SELECT %s)
                LIMIT 1000000) AS best WHERE true"""
            self._params += [ask.followed_by] * 2
        if ask.country:
            self._bests += " AND country = %s"
            self._params.append(ask.country)
        # Each stretch is its lowest possible key and its number of rows.
        if ask.followed_by is None:
            self._stretches = [(band * keys.BAND, n) for band, n in bands(board, ask.country)]
        else:
            self._stretches = [(0, self._count(0, keys.LAST))]
        self.total = sum(size for _, size in self._stretches)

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
