"""All that a room's sockets are told, read for many rooms at once."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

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
class LatestHeat:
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
    heat: LatestHeat | None
    bests: dict[int, int]  # the sort key of each player's best on the room's board
    barred: dict[int, Refusal]  # by socket

    @property
    def revisions(self) -> Revisions:
        return self.room.revision, self.room.board.revision

    @property
    def running(self) -> LatestHeat | None:
        return self.heat if self.heat and not self.heat.row.ended_at else None


def read_lobbies(room_pks: Collection[int], now: datetime) -> dict[int, Lobby]:
    with sql.snapshot():
        rooms = Room.objects.filter(pk__in=room_pks).select_related("board", "next")
        barred = barred_sockets(room_pks, now)
        lobbies = {
            room.pk: Lobby(room, now < room.board.closes_at, [], set(), None, {}, barred)
            for room in rooms
        }
        raced = [pk for pk, lobby in lobbies.items() if lobby.room.heat_count]
        _add_members(lobbies, points_in(raced, now))
        latest = list(Heat.objects.filter(room__in=raced, number=F("room__heat_count")))
        results = results_of(latest, now)
        for heat in latest:
            report = heat_report(heat, results[heat.pk])
            lobbies[heat.room_id].heat = LatestHeat(heat, results[heat.pk], report)
        bests = Best.objects.filter(board__in=room_pks, sort_key__isnull=False)
        for board, player, key in bests.values_list("board", "player", "sort_key"):
            lobbies[board].bests[player] = key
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


def revisions_of(room_pks: Collection[int]) -> dict[int, Revisions]:
    rows = Room.objects.filter(pk__in=room_pks).values_list("pk", "revision", "board__revision")
    return {pk: (of_room, of_board) for pk, of_room, of_board in rows}
