"""What a room's sockets must be told, given its lobby before and now."""

from datetime import datetime, timedelta

from leaderboard.fairplay import tickets
from leaderboard.live.messages import HeatStart, Results, RoomState
from leaderboard.rankings import keys
from leaderboard.rooms import heats
from leaderboard.rooms.lobbies import Lobby, RecentHeat


def _ms_until(instant: datetime | None, now: datetime) -> int | None:
    return None if instant is None else max(0, (instant - now) // timedelta(milliseconds=1))


def room_state(lobby: Lobby, now: datetime) -> RoomState:
    room, board = lobby.room, lobby.room.board
    return RoomState(
        code=room.code,
        board=board.name,
        track=board.track_id,
        maker=room.maker_id,
        public=room.is_public,
        open=lobby.is_open,
        closes_at=board.closes_at,
        next=room.next.code if room.next else None,
        racing=lobby.running is not None,
        next_heat_in_ms=_ms_until(room.next_heat_at, now),
        players=lobby.players,
    )


def heat_start(lobby: Lobby, heat: RecentHeat, player: int | None, now: datetime) -> HeatStart:
    board, starts_at = lobby.room.board, heat.row.starts_at
    message = HeatStart(
        number=heat.row.number,
        board=board.name,
        starts_in_ms=round((starts_at - now).total_seconds() * 1000),
        starts_at_ms=round(starts_at.timestamp() * 1000),
        racers=[result.player.id for result in heat.results],
    )
    for result in heat.results:
        if result.player.id == player and result.status == "racing":
            message.ticket = tickets.issue_for_heat(board, starts_at, result.id, player)
    return message


def results(heat: RecentHeat, now: datetime) -> Results:
    cut_off = None if heat.row.ended_at else heats.cut_off(heat.row, heat.results)
    return Results(heat.report, _ms_until(cut_off, now))


def changed_heats(before: Lobby | None, after: Lobby) -> list[RecentHeat]:
    """The latest heat if it has changed, after the end of the one before if that is untold."""
    if before is None:
        return after.heats[-1:]
    told = [heat.report for heat in before.heats]
    current = [heat for heat in after.heats if heat.row.number >= before.room.heat_count]
    return [heat for heat in current if heat.report not in told]


def drivers(lobby: Lobby) -> set[int]:
    """Whose poses are passed on."""
    members = {player.id for player in lobby.players}
    return members & {r.player.id for r in lobby.running.results} if lobby.running else members


def judged_laps(before: Lobby, after: Lobby) -> set[int]:
    """New verdicts that show in SQL: bests, and heats', whose laps may be old ones."""
    improved = {
        keys.lap_of(key)
        for player, key in after.bests.items()
        if key < before.bests.get(player, key + 1)
    }
    return improved | {lap for _, lap in _judged_in_heats(after) - _judged_in_heats(before)}


def _judged_in_heats(lobby: Lobby) -> set[tuple[int, int]]:
    in_heats = (result for heat in lobby.heats for result in heat.results)
    return {(each.id, each.lap_id) for each in in_heats if each.lap_id and each.status != "pending"}
