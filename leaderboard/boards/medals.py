"""The times that win a board's medals."""

from typing import Literal

from leaderboard.infra import sql
from leaderboard.infra.caches import Cache
from leaderboard.models import Board

MedalKind = Literal["par", "gold", "silver", "bronze"]
MedalTimes = dict[MedalKind, int]

_planned: Cache[MedalTimes] = Cache(4096)


def medal_times(board: Board) -> MedalTimes:
    """Fastest first. Empty for a set, and until the board has been planned."""
    if board.is_set:
        return {}
    times = _planned.get(board.nonce)
    if times is None:
        statement = "SELECT kind, time_ms FROM medal WHERE board_id = %s ORDER BY time_ms"
        times = dict(sql.run(statement, board.pk))
        if times:
            _planned.put(board.nonce, times)
    return times


def medal_for(time_ms: int, times: MedalTimes) -> MedalKind | None:
    for kind, needed_ms in times.items():
        if time_ms <= needed_ms:
            return kind
    return None
