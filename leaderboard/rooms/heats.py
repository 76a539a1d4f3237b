"""The rules of a heat: its start, its laps and its end. Change one only in a `changing_room`."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import NamedTuple

from leaderboard import limits
from leaderboard.infra import sql
from leaderboard.models import Board, Heat, HeatResult, Member, Room
from leaderboard.refusals import Refusal
from leaderboard.rooms.results import Result, results_of

COUNTDOWN = timedelta(seconds=4)
ALLOWANCE = timedelta(seconds=5)  # for a lap to arrive, beyond its own time
SHORTEST_CUT_OFF = timedelta(seconds=30)
CUT_OFF_SHARE = 0.25  # of the winner's time

_RECORD = sql.Batch(
    "id bigint, lap_id bigint, arrived_at timestamptz, late boolean",
    """
    UPDATE heat_result SET lap_id = given.lap_id, arrived_at = given.arrived_at, late = given.late
    FROM given WHERE heat_result.id = given.id
    """,
)


class Finish(NamedTuple):
    """A stored lap that came with a heat's ticket."""

    result: HeatResult
    lap_id: int
    time_ms: int
    arrived_at: datetime


def running_heat(room: Room) -> Heat | None:
    return room.heats.filter(number=room.heat_count, ended_at=None).first()


def refusal_to_start(room: Room, now: datetime) -> Refusal | None:
    if now + COUNTDOWN >= room.board.closes_at:
        return Refusal("room_closed", f"Room {room.code} has closed.")
    if room.heat_count >= limits.HEATS_PER_ROOM:
        detail = f"The room has had {limits.HEATS_PER_ROOM} heats. Go on in a new room."
        return Refusal("limit_reached", detail)
    return None


def begin(room: Room, racers: Collection[Member], now: datetime) -> Heat:
    room.heat_count += 1
    room.next_heat_at = None
    room.members.update(ready=False)
    # A ticket holds its start in whole milliseconds.
    starts_at = now + COUNTDOWN - timedelta(microseconds=now.microsecond % 1000)
    heat = room.heats.create(number=room.heat_count, starts_at=starts_at)
    HeatResult.objects.bulk_create(
        HeatResult(heat=heat, player_id=racer.player_id) for racer in racers
    )
    return heat


def cut_off(heat: Heat, results: list[Result]) -> datetime | None:
    """When the heat stops waiting for others, once it has a winner."""
    if not results or not results[0].place:
        return None
    winning = timedelta(milliseconds=results[0].time_ms or 0)
    return heat.starts_at + winning + max(SHORTEST_CUT_OFF, winning * CUT_OFF_SHARE)


def deadline(heat: Heat, results: list[Result], board: Board) -> datetime:
    """When the heat ends, unless its racers are all done before."""
    longest = timedelta(seconds=board.ruleset.max_ticks / board.ruleset.ticks_per_second)
    time_limit = heat.starts_at + longest + ALLOWANCE
    return min(cut_off(heat, results) or time_limit, time_limit, board.closes_at)


def is_settled(results: list[Result]) -> bool:
    return not any(result.status in ("racing", "pending") for result in results)


def stored_results(room: Room, result_ids: Collection[int]) -> dict[int, HeatResult]:
    return HeatResult.objects.filter(heat__room=room).select_related("heat").in_bulk(result_ids)


def record_finishes(room: Room, finishes: list[Finish], now: datetime) -> None:
    """Of two that name one result, the first counts."""
    heats = {finish.result.heat for finish in finishes}
    results = results_of(heats, now)
    ends = {heat: heat.ended_at or deadline(heat, results[heat.pk], room.board) for heat in heats}
    rows: dict[int, sql.Row] = {}
    for result, lap_id, time_ms, arrived_at in finishes:
        allowed_until = result.heat.starts_at + timedelta(milliseconds=time_ms) + ALLOWANCE
        is_late = arrived_at > allowed_until or arrived_at >= ends[result.heat]
        rows.setdefault(result.pk, (result.pk, lap_id, arrived_at, is_late))
    _RECORD.run(list(rows.values()))
