"""All that a room's sockets are told, read for many rooms at once."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import cast

from django.db.models import F

from leaderboard.infra import sql
from leaderboard.models import Best, Heat, Member, Room
from leaderboard.players.shapes import PlayerRef
from leaderboard.refusals import Refusal
from leaderboard.rooms.presence import barred_sockets
from leaderboard.rooms.results import HeatReport, Result, heat_report, points_until, results_of

Revisions = tuple[int, int]  # a room's and its board's
RECENT_HEATS = 2  # One can start as the other ends.


class LobbyPlayer(PlayerRef):
    online: bool
    ready: bool
    points: int


@dataclass
class RecentHeat:
    row: Heat
    results: list[Result]
    report: HeatReport


@dataclass
class Lobby:
    """A room at one instant. Reading its fields, or its room's `board` and `next`, needs no SQL."""

    room: Room
    is_open: bool
    barred: dict[int, Refusal]  # by socket
    players: list[LobbyPlayer] = field(default_factory=list)
    removed: set[int] = field(default_factory=set)
    heats: list[RecentHeat] = field(default_factory=list)
    earlier_points: dict[int, int] = field(default_factory=dict)  # by player, before `heats`
    bests: dict[int, int] = field(default_factory=dict)  # each player's sort key on the board

    @property
    def revisions(self) -> Revisions:
        return self.room.revision, self.room.board.revision

    @property
    def running(self) -> RecentHeat | None:
        return next((heat for heat in self.heats if not heat.row.ended_at), None)


def read_lobbies(known: Mapping[int, Lobby | None], now: datetime) -> dict[int, Lobby]:
    """It takes each room's last lobby, if its `earlier_points` need no recount."""
    room_pks = list(known)
    with sql.snapshot():
        rooms = Room.objects.filter(pk__in=room_pks).select_related("board", "next")
        barred = barred_sockets(room_pks, now)
        lobbies = {room.pk: Lobby(room, now < room.board.closes_at, barred) for room in rooms}
        _add_heats(lobbies, now)
        _add_earlier_points(lobbies, known, now)
        _add_members(lobbies)
        bests = Best.objects.filter(board__in=room_pks, sort_key__isnull=False)
        for board, player, key in bests.values_list("board", "player", "sort_key"):
            lobbies[board].bests[player] = cast(int, key)
    return lobbies


def _add_earlier_points(
    lobbies: dict[int, Lobby], known: Mapping[int, Lobby | None], now: datetime
) -> None:
    """Counting takes longer with every heat, and a room is read several times for each lap."""
    to_count = {}
    for pk, lobby in lobbies.items():
        if (before := known[pk]) and before.room.heat_count == lobby.room.heat_count:
            lobby.earlier_points = before.earlier_points
        elif lobby.room.heat_count > RECENT_HEATS:
            to_count[pk] = lobby.room.heat_count - RECENT_HEATS
    for pk, points in points_until(to_count, now).items():
        lobbies[pk].earlier_points = points


def _points_in(lobby: Lobby) -> Counter[int]:
    points = Counter(lobby.earlier_points)
    for heat in lobby.heats:
        points.update({result.player.id: result.points for result in heat.report.results})
    return points


def _add_members(lobbies: dict[int, Lobby]) -> None:
    points = {pk: _points_in(lobby) for pk, lobby in lobbies.items()}
    members = Member.objects.filter(room__in=list(lobbies)).order_by("id")
    shown = "player__name", "player__country", "player__is_bot"
    rows = members.values_list("room", "player", "removed", "offline_since", "ready", *shown)
    for room, player, removed, offline_since, ready, name, country, is_bot in rows:
        if removed:
            lobbies[room].removed.add(player)
        else:
            state = offline_since is None, ready, points[room][player]
            lobbies[room].players.append(LobbyPlayer(player, name, country or None, is_bot, *state))


def _add_heats(lobbies: dict[int, Lobby], now: datetime) -> None:
    raced = [pk for pk, lobby in lobbies.items() if lobby.room.heat_count]
    recent = Heat.objects.filter(room__in=raced, number__gt=F("room__heat_count") - RECENT_HEATS)
    heats = list(recent.order_by("number"))
    results = results_of(heats, now)
    for heat in heats:
        report = heat_report(heat, results[heat.pk])
        lobbies[heat.room_id].heats.append(RecentHeat(heat, results[heat.pk], report))


def revisions_of(room_pks: Collection[int]) -> dict[int, Revisions]:
    rows = Room.objects.filter(pk__in=room_pks).values_list("pk", "revision", "board__revision")
    return {pk: (of_room, of_board) for pk, of_room, of_board in rows}
