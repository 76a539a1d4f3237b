"""The one question that both stores answer."""

from typing import NamedTuple

import msgspec

Row = tuple[int, int, str, str, bool]  # sort key, player id, name, country, whether a bot


class RankQuery(msgspec.Struct, frozen=True):
    """Find an anchor, move by `shift` places, and take `limit` rows from there."""

    key: int = 0  # the anchor is the first row at or after this key,
    player: int | None = None  # or this player's row
    shift: int = 0
    limit: int = 0
    fill: bool = False  # at the board's end, move back until the window is full
    country: str = ""
    followed_by: int | None = None  # only this player and those they follow

    @property
    def scope(self) -> tuple[str, int | None]:
        return self.country, self.followed_by

    def start(self, position: int, total: int) -> int:
        start = position + self.shift
        return max(0, min(start, total - self.limit) if self.fill else start)


def own_row(player: int) -> RankQuery:
    return RankQuery(player=player, limit=1)


class Window(NamedTuple):
    """Places count from 0, within the filter."""

    revision: int
    total: int
    position: int | None  # the anchor's place; None if that player has no row
    start: int
    rows: list[Row]
    from_redis: bool = False
