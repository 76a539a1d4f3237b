"""The body of a message. It is built at each attempt, so no deleted name is kept or sent."""

import datetime as dt
from typing import Any

import msgspec

from leaderboard.models import Delivery, Lap, Round
from leaderboard.players.shapes import PlayerRef, player_ref
from leaderboard.rankings import multi_board
from leaderboard.rulesets.timed_by import TimedBy, timed_by
from trackgen.rulesets import TRUSTED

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


class AboutRound(msgspec.Struct, omit_defaults=True, kw_only=True):
    """The daily race's messages name no event."""

    event: str | None = None
    title: str | None = None
    date: dt.date
    timed_by: TimedBy = msgspec.UNSET


class RoundClosed(AboutRound, kw_only=True):
    races: list[Result]
    set: Result


class NewLeader(AboutRound, kw_only=True):
    """`player` is null if they have since been deleted or banned."""

    board: str
    player: PlayerRef | None
    time_ms: int
    lap: str


class Test(msgspec.Struct):
    webhook: int


class Message(msgspec.Struct):
    type: str
    timestamp: dt.datetime
    data: RoundClosed | NewLeader | Test


def body_of(delivery: Delivery, now: dt.datetime) -> bytes:
    round, lap = delivery.round, delivery.lap
    data: RoundClosed | NewLeader | Test = Test(delivery.webhook_id)
    if round:
        data = _new_leader(round, lap, now) if lap else _round_closed(round)
    return msgspec.json.encode(Message(delivery.event, delivery.created_at, data))


def _about(round: Round) -> dict[str, Any]:
    event = {} if round.is_daily else {"event": round.event_id, "title": round.event.title}
    return {**event, "date": round.date, "timed_by": timed_by(round.ruleset == TRUSTED)}


def _new_leader(round: Round, lap: Lap, now: dt.datetime) -> NewLeader:
    player = lap.player
    is_gone = player.deleted_at or player.is_banned(now)
    who = None if is_gone else player_ref(player)
    return NewLeader(
        **_about(round), board=lap.board.name, player=who, time_ms=lap.time_ms, lap=lap.public_id
    )


def _round_closed(round: Round) -> RoundClosed:
    names = dict(round.boards.order_by("id").values_list("pk", "name"))
    totals = multi_board.totals(names)
    whole, *races = (
        Result(names[board], totals[board], [Place(*top[:3], str(top.lap_id)) for top in podium])
        for board, podium in multi_board.tops(names, PODIUM).items()
    )
    return RoundClosed(**_about(round), races=races, set=whole)
