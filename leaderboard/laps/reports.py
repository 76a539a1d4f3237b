"""What a client is told about a lap."""

from datetime import datetime

import msgspec

from leaderboard.boards.lookup import board_of
from leaderboard.boards.medals import MedalKind, medal_for, medal_times
from leaderboard.fairplay.copies import COPY
from leaderboard.laps.lookup import Summary, summaries
from leaderboard.laps.verifying import REPLAY_FAILED
from leaderboard.models import Board, Lap
from leaderboard.models.laps import Status
from leaderboard.players.shapes import PlayerRef
from leaderboard.rankings import keys, redis_store, stores
from leaderboard.rankings.sync import TRUST
from leaderboard.rankings.window import Ask
from leaderboard.replay.verdicts import explain

ERASED = "player_deleted"
# By then no reader trusts a copy of the board from before the verdict was committed.
SURELY_RANKED_AFTER = 3 * TRUST

_SERVERS_REASONS = {
    COPY: "This lap follows exactly the path of an earlier lap, or of a medal's ghost.",
    REPLAY_FAILED: "The server could not replay this lap, and has set it aside for the operator.",
    ERASED: "The player was deleted before this lap was replayed.",
}


class LapReport(msgspec.Struct):
    """`time_ms` is the time sent. `rank` is the player's, and `best` says if this lap earns it."""

    id: str
    board: str
    player: PlayerRef
    status: Status
    time_ms: int
    received_at: datetime
    splits_ms: list[int] = []
    rank: int | None = None
    total: int | None = None
    best: bool = False
    medal: MedalKind | None = None
    path_hash: str | None = None
    reason: str | None = None
    detail: str | None = None
    tick: int | None = None
    replayed_ms: int | None = None


def lap_report(lap: Summary, now: datetime) -> LapReport:
    board = lap.board
    player = PlayerRef(lap.player_id, lap.name, lap.country or None, bool(lap.is_bot))
    report = LapReport(lap.public_id, board.name, player, lap.status, lap.time_ms, lap.received_at)
    if lap.judged_at is None:
        return report
    if lap.status == "verified":
        window = stores.read(board, Ask(player=lap.player_id, limit=1), now, at_least=lap.revision)
        # Unless Redis confirms the lap, another reader may still trust a copy without it.
        if (
            redis_store.holds(board, now)
            and not (window.from_redis and _redis_has_set(board, lap, now))
            and _is_recent(lap, now)
        ):
            report.status = "pending"
            return report
        report.total = window.total
        report.medal = medal_for(lap.time_ms, medal_times(board))
        if window.rows:
            report.rank = window.start + 1
            report.best = keys.lap_of(window.rows[0][0]) == lap.id
    if lap.reason:
        report.reason = lap.reason
        report.detail = reason_in_words(lap)
    report.splits_ms = splits_of(lap)
    report.path_hash = path_hash_text(lap.path_hash)
    report.tick, report.replayed_ms = lap.tick, lap.replayed_ms
    return report


def _is_recent(lap: Summary, now: datetime) -> bool:
    return lap.judged_at is not None and now < lap.judged_at + SURELY_RANKED_AFTER


def _redis_has_set(race: Board, lap: Summary, now: datetime) -> bool:
    if race.part_of_id is None or lap.set_revision is None:
        return True
    return stores.read(board_of(race.part_of_id), Ask(), now, at_least=lap.set_revision).from_redis


def not_yet_ranked(lap_ids: list[int], now: datetime) -> set[int]:
    """Those of these verified laps that must still be reported as pending."""
    laps = [lap for lap in summaries(lap_ids) if lap.status == "verified"]
    # Rankings are confirmed up to a board's revision, so one lap speaks for its whole board.
    recent = {lap.id for lap in laps if _is_recent(lap, now)}
    probes = {lap.board_id: lap for lap in sorted(laps, key=lambda lap: lap.id in recent)}
    behind = {board for board, lap in probes.items() if lap_report(lap, now).status == "pending"}
    return {lap.id for lap in laps if lap.board_id in behind} & recent


def reason_in_words(lap: Lap | Summary) -> str:
    return _SERVERS_REASONS.get(lap.reason) or explain(lap.reason, lap.tick, lap.replayed_ms)


def splits_of(lap: Lap | Summary) -> list[int]:
    return [int(split) for split in lap.splits_ms.split()]


def path_hash_text(path_hash: int | None) -> str | None:
    """As text, because JavaScript's numbers cannot hold 64 bits."""
    return None if path_hash is None else f"{path_hash % 2**64:016x}"
