"""Finds laps by the ids that clients use."""

import re
from collections.abc import Collection
from datetime import UTC, datetime
from typing import NamedTuple

from leaderboard import sql
from leaderboard.boards.ids import number_in
from leaderboard.boards.lookup import board_of
from leaderboard.models import Board, Lap
from leaderboard.models.laps import Status, status_of
from leaderboard.refusals import Refusal
from leaderboard.sharing import Shared

LAP_ID = re.compile("([0-9]{1,18})(-[0-9a-f]{8})?")  # see `Board.public_lap_id`

# Every client polls for its verdict, and the ORM takes a millisecond just to write this query.
_SUMMARIES = sql.Batch(
    "lap_id bigint",
    """
    SELECT id, board_id, player_id, time_ms, received_at, judged_at, verdict, disqualified_by_id,
        reason, tick, replayed_ms, splits_ms, path_hash,
        (SELECT accepts_until FROM board WHERE id = board_id),
        (SELECT name FROM player WHERE id = player_id),
        (SELECT country FROM player WHERE id = player_id),
        (SELECT is_bot FROM player WHERE id = player_id),
        (SELECT banned_until IS NOT NULL FROM player WHERE id = player_id),
        (SELECT revision FROM board WHERE id = board_id),
        (SELECT revision FROM board WHERE id = (SELECT part_of_id FROM board WHERE id = board_id))
    FROM given JOIN lap ON id = lap_id
    """,
    prepare=True,
)


class Summary(NamedTuple):
    """A lap without its inputs, with its player and its boards' revisions at the same instant."""

    id: int
    board_id: int
    player_id: int
    time_ms: int
    received_at: datetime
    judged_at: datetime | None
    verdict: str
    disqualified_by_id: int | None
    reason: str
    tick: int | None
    replayed_ms: int | None
    splits_ms: str
    path_hash: int | None
    accepts_until: datetime
    name: str
    country: str
    is_bot: bool
    was_banned: bool
    revision: int
    set_revision: int | None

    @property
    def board(self) -> Board:
        return board_of(self.board_id, self.accepts_until)

    @property
    def public_id(self) -> str:
        return self.board.public_lap_id(self.id)

    @property
    def status(self) -> Status:
        return status_of(self.verdict, self.disqualified_by_id is not None)


def id_in_link(text: str) -> str:
    """People paste a lap's link as often as its id."""
    return re.split("[?#]", text)[0].rstrip("/").rpartition("/")[2].lower()


def summaries(lap_ids: Collection[int]) -> list[Summary]:
    rows = _SUMMARIES.run([(lap_id,) for lap_id in lap_ids])
    return [Summary._make(map(_with_zone, row)) for row in rows]


def _with_zone(value: object) -> object:
    """SQLite's instants come without one."""
    return value.replace(tzinfo=value.tzinfo or UTC) if isinstance(value, datetime) else value


@Shared
def _summary(lap_ids: list[int]) -> list[Summary | None]:
    found = {summary.id: summary for summary in summaries(set(lap_ids))}
    return [found.get(lap_id) for lap_id in lap_ids]


def find_summary(public_id: str) -> Summary:
    public_id = public_id.strip().lower()
    public_id = str(number_in(public_id) or public_id)
    number = LAP_ID.fullmatch(public_id)
    if number and (lap := _summary(int(number[1]))) and lap.public_id == public_id:
        return lap
    raise Refusal("not_found", "No lap has that id.")


def whole_lap(summary: Summary) -> Lap:
    """The lap with its inputs, board and player."""
    return Lap.objects.select_related("board", "player").get(pk=summary.id)


def find_lap(public_id: str) -> Lap:
    return whole_lap(find_summary(public_id))
