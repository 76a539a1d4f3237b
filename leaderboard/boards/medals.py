"""The times that win a board's medals."""

from typing import Literal

from leaderboard.infra import sql
from leaderboard.infra.caches import Cache
from leaderboard.models import Board

MedalKind = Literal["par", "gold", "silver", "bronze"]
MedalTimes = dict[MedalKind, int]

_planned: Cache[MedalTimes] = Cache(4096)

# A board of a studio's ruleset may be planned and have no medals, which is worth remembering too.
_MEDALS = """
    SELECT planned_at IS NOT NULL, medal.kind, time_ms
    FROM board LEFT JOIN medal ON medal.board_id = board.id WHERE board.id = %s ORDER BY time_ms
"""


def medal_times(board: Board) -> MedalTimes:
    """Fastest first. Empty for a set, and until the board has been planned."""
    if board.is_set:
        return {}
    times = _planned.get(board.nonce)
    if times is None:
        rows = sql.run(_MEDALS, board.pk)
        times = {kind: time_ms for _, kind, time_ms in rows if kind}
        if times or any(is_planned for is_planned, *_ in rows):
            _planned.put(board.nonce, times)
    return times


def medal_for(time_ms: int, times: MedalTimes) -> MedalKind | None:
    for kind, needed_ms in times.items():
        if time_ms <= needed_ms:
            return kind
    return None
