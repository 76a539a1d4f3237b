"""The rules of a heat: its start, its laps and its end. Change one only in a `changing_room`."""

from collections.abc import Collection
from datetime import datetime, timedelta

from leaderboard import limits
from leaderboard.models import Board, Heat, HeatResult, Member, Room
from leaderboard.refusals import Refusal
from leaderboard.rooms.results import Result, results_of

COUNTDOWN = timedelta(seconds=4)
ALLOWANCE = timedelta(seconds=5)  # for a lap to arrive, beyond its own time
SHORTEST_CUT_OFF = timedelta(seconds=30)
CUT_OFF_SHARE = 0.25  # of the winner's time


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


def result_to_fill(room: Room, result_id: int, player: int) -> HeatResult:
    """The one that a heat's ticket names."""
    own = HeatResult.objects.filter(pk=result_id, player=player, heat__room=room)
    if result := own.select_related("heat").first():
        return result
    raise Refusal("bad_ticket", "This ticket's heat is not on record. Send the lap without it.")


def record_lap(
    room: Room, result: HeatResult, lap_id: int, time_ms: int, arrived_at: datetime
) -> None:
    heat = result.heat
    ends_at = heat.ended_at or deadline(heat, results_of([heat], arrived_at)[heat.pk], room.board)
    allowed_until = heat.starts_at + timedelta(milliseconds=time_ms) + ALLOWANCE
    result.lap_id, result.arrived_at = lap_id, arrived_at
    result.late = arrived_at > allowed_until or arrived_at >= ends_at
    result.save(update_fields=["lap", "arrived_at", "late"])
