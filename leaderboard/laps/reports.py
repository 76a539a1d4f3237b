"""What a client is told about a lap."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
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
from leaderboard.rankings.window import RankQuery, Window, own_row
from leaderboard.rulesets.lap_times import lap_times
from leaderboard.rulesets.verdicts import explain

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
    lap_times_ms: list[int] | msgspec.UnsetType = msgspec.UNSET
    best_lap_ms: int | msgspec.UnsetType | None = msgspec.UNSET


def lap_report(lap: Summary, now: datetime) -> LapReport:
    return lap_reports([lap], now)[0]


def lap_reports(laps: Sequence[Summary], now: datetime) -> list[LapReport]:
    """Each board's ranking is read once for all of its laps."""
    by_board = defaultdict(list)
    for lap in laps:
        by_board[lap.board_id].append(lap)
    reports = {board: iter(_reports_on(group, now)) for board, group in by_board.items()}
    return [next(reports[lap.board_id]) for lap in laps]


def _reports_on(laps: list[Summary], now: datetime) -> Iterator[LapReport]:
    board, verified = laps[0].board, [lap for lap in laps if lap.status == "verified"]
    windows, is_confirmed = _own_rows(board, verified, now) if verified else ({}, True)
    medals = medal_times(board) if verified else {}
    for lap in laps:
        player = PlayerRef(lap.player_id, lap.name, lap.country or None, lap.is_bot)
        public_id = board.public_lap_id(lap.id)
        report = LapReport(public_id, board.name, player, lap.status, lap.time_ms, lap.received_at)
        window = windows.get(lap.id)
        if window and not is_confirmed and _is_recent(lap, now):
            report.status = "pending"
        elif lap.judged_at:
            _add_verdict(report, lap)
            if window:
                report.total, report.medal = window.total, medal_for(lap.time_ms, medals)
            if window and window.rows:
                report.rank = window.start + 1
                report.best = keys.lap_of(window.rows[0][0]) == lap.id
        times = lap_times(board.ruleset, report.splits_ms)
        yield msgspec.structs.replace(report, **times) if times else report


def _add_verdict(report: LapReport, lap: Summary) -> None:
    if lap.reason:
        report.reason, report.detail = lap.reason, reason_in_words(lap)
    report.splits_ms, report.path_hash = splits_of(lap), path_hash_text(lap.path_hash)
    report.tick, report.replayed_ms = lap.tick, lap.replayed_ms


def _own_rows(board: Board, laps: list[Summary], now: datetime) -> tuple[dict[int, Window], bool]:
    """The row of each lap's player, and whether every reader is sure to find these laps ranked.

    Unless Redis confirms that, another reader may still trust a copy without them.
    """
    queries = [own_row(lap.player_id) for lap in laps]
    windows = stores.read_many(board, queries, now, at_least=max(lap.revision for lap in laps))
    is_confirmed = windows[0].from_redis
    if is_confirmed and board.part_of_id:
        whole, revision = board_of(board.part_of_id), max(lap.set_revision or 0 for lap in laps)
        is_confirmed = stores.read(whole, RankQuery(), now, at_least=revision).from_redis
    by_lap = {lap.id: window for lap, window in zip(laps, windows, strict=True)}
    return by_lap, is_confirmed or not redis_store.holds(board, now)


def _is_recent(lap: Summary, now: datetime) -> bool:
    return lap.judged_at is not None and now < lap.judged_at + SURELY_RANKED_AFTER


def not_yet_ranked(lap_ids: list[int], now: datetime) -> set[int]:
    """Those of these verified laps that must still be reported as pending."""
    laps = summaries(lap_ids)
    reports = lap_reports(laps, now)
    return {lap.id for lap, report in zip(laps, reports, strict=True) if report.status == "pending"}


def reason_in_words(lap: Lap | Summary) -> str:
    return _SERVERS_REASONS.get(lap.reason) or explain(lap.reason, lap.tick, lap.replayed_ms)


def splits_of(lap: Lap | Summary) -> list[int]:
    return [int(split) for split in lap.splits_ms.split()]


def path_hash_text(path_hash: int | None) -> str | None:
    """As text, because JavaScript's numbers cannot hold 64 bits."""
    return None if path_hash is None else f"{path_hash % 2**64:016x}"
