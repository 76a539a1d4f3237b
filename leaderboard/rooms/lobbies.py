"""All that a room's sockets are told, read for many rooms at once."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import cast

from django.db.models import F

from leaderboard.infra import sql
from leaderboard.models import Best, Heat, Member, Room
from leaderboard.players.shapes import PlayerRef
from leaderboard.refusals import Refusal
from leaderboard.rooms.presence import barred_sockets
from leaderboard.rooms.results import HeatReport, Result, heat_report, points_in, results_of

Revisions = tuple[int, int]  # a room's and its board's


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
    players: list[LobbyPlayer]
    removed: set[int]
    heats: list[RecentHeat]  # the last two, since one can start as the other ends
    bests: dict[int, int]  # the sort key of each player's best on the room's board
    barred: dict[int, Refusal]  # by socket

    @property
    def revisions(self) -> Revisions:
        return self.room.revision, self.room.board.revision

    @property
    def running(self) -> RecentHeat | None:
        return next((heat for heat in self.heats if not heat.row.ended_at), None)


def read_lobbies(room_pks: Collection[int], now: datetime) -> dict[int, Lobby]:
    with sql.snapshot():
        rooms = Room.objects.filter(pk__in=room_pks).select_related("board", "next")
        barred = barred_sockets(room_pks, now)
        lobbies = {
            room.pk: Lobby(room, now < room.board.closes_at, [], set(), [], {}, barred)
            for room in rooms
        }
        raced = [pk for pk, lobby in lobbies.items() if lobby.room.heat_count]
        _add_members(lobbies, points_in(raced, now))
        _add_heats(lobbies, raced, now)
        bests = Best.objects.filter(board__in=room_pks, sort_key__isnull=False)
        for board, player, key in bests.values_list("board", "player", "sort_key"):
            lobbies[board].bests[player] = cast(int, key)
    return lobbies


def _add_members(lobbies: dict[int, Lobby], points: dict[int, dict[int, int]]) -> None:
    members = Member.objects.filter(room__in=list(lobbies)).order_by("id")
    shown = "player__name", "player__country", "player__is_bot"
    rows = members.values_list("room", "player", "removed", "offline_since", "ready", *shown)
    for room, player, removed, offline_since, ready, name, country, is_bot in rows:
        if removed:
            lobbies[room].removed.add(player)
        else:
            state = offline_since is None, ready, points[room].get(player, 0)
            lobbies[room].players.append(LobbyPlayer(player, name, country or None, is_bot, *state))


def _add_heats(lobbies: dict[int, Lobby], raced: list[int], now: datetime) -> None:
    last_two = Heat.objects.filter(room__in=raced, number__gte=F("room__heat_count") - 1)
    heats = list(last_two.order_by("number"))
    results = results_of(heats, now)
    for heat in heats:
        report = heat_report(heat, results[heat.pk])
        lobbies[heat.room_id].heats.append(RecentHeat(heat, results[heat.pk], report))


def revisions_of(room_pks: Collection[int]) -> dict[int, Revisions]:
    rows = Room.objects.filter(pk__in=room_pks).values_list("pk", "revision", "board__revision")
    return {pk: (of_room, of_board) for pk, of_room, of_board in rows}
