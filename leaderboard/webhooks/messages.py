"""The body of a message. It is built at each attempt, so no deleted name is kept or sent."""

import datetime as dt

import msgspec

from leaderboard.models import Board, Delivery, Lap
from leaderboard.players.shapes import PlayerRef, player_ref
from leaderboard.rankings import multi_board

PODIUM = 3


class Place(msgspec.Struct):
    rank: int
    player: PlayerRef
    time_ms: int
    lap: str


class Result(msgspec.Struct):
    id: str
    total: int
    podium: list[Place]


class DayClosed(msgspec.Struct):
    date: dt.date
    races: list[Result]
    set: Result


class NewLeader(msgspec.Struct):
    """`player` is null if they have since been deleted or banned."""

    date: dt.date
    board: str
    player: PlayerRef | None
    time_ms: int
    lap: str


class Test(msgspec.Struct):
    webhook: int


class Message(msgspec.Struct):
    type: str
    timestamp: dt.datetime
    data: DayClosed | NewLeader | Test


def body_of(delivery: Delivery, now: dt.datetime) -> bytes:
    day, lap = delivery.day_id, delivery.lap
    data: DayClosed | NewLeader | Test = Test(delivery.webhook_id)
    if day:
        data = _new_leader(day, lap, now) if lap else _day_closed(day)
    return msgspec.json.encode(Message(delivery.event, delivery.created_at, data))


def _new_leader(day: dt.date, lap: Lap, now: dt.datetime) -> NewLeader:
    player = lap.player
    is_gone = player.deleted_at or player.is_banned(now)
    who = None if is_gone else player_ref(player)
    return NewLeader(day, lap.board.name, who, lap.time_ms, lap.public_id)


def _day_closed(day: dt.date) -> DayClosed:
    names = dict(Board.objects.filter(day=day).order_by("id").values_list("pk", "name"))
    totals = multi_board.totals(names)
    whole, *races = (
        Result(names[board], totals[board], [Place(*top[:3], str(top.lap_id)) for top in podium])
        for board, podium in multi_board.tops(names, PODIUM).items()
    )
    return DayClosed(day, races, whole)
