"""An archived day as JSON Lines: a head, each race's ranked laps, the set, and an end mark."""

import datetime as dt
from collections.abc import Iterator
from typing import Annotated, cast

import msgspec

from leaderboard.boards import seals
from leaderboard.models import Round
from leaderboard.players.shapes import PlayerRef
from leaderboard.rankings import keys
from leaderboard.rankings.snapshots import RankingSnapshot
from leaderboard.refusals import Refusal
from leaderboard.rulesets.inputs import Runs
from trackgen.spec import Spec

FORMAT = 1

LapId = Annotated[str, msgspec.Meta(pattern=r"^[1-9][0-9]{0,10}\Z")]


class Line(msgspec.Struct, tag_field="type", gc=False):
    pass


class Seal(msgspec.Struct):
    sha256: str
    secret: str


class Listed(msgspec.Struct):
    """A board, and how many lines it has. The set has no spec."""

    id: str
    total: Annotated[int, msgspec.Meta(ge=0, le=2**31)]
    spec: Spec | None


class Head(Line, tag="day"):
    format: int
    date: dt.date
    seal: Seal | None
    boards: list[Listed]


class Place(Line, tag="standing"):
    """A standing of the set."""

    board: str
    rank: int
    player: PlayerRef
    time_ms: Annotated[int, msgspec.Meta(ge=1, le=keys.LONGEST_MS)]
    lap: LapId


class RankedLap(Place, tag="lap"):
    inputs: Runs


class End(Line, tag="end"):
    pass


def check_archived(day: Round, now: dt.datetime) -> None:
    if not day.is_archived(now):
        raise Refusal(
            "day_not_archived",
            f"{day} is not archived yet. It will be soon after "
            f"{day.accepts_until:%Y-%m-%d %H:%M} UTC, once every lap has its verdict.",
        )


def day_file(day: Round, *snapshots: RankingSnapshot) -> Iterator[bytes]:
    """`snapshots` are those of the three races and then the set."""
    encode = msgspec.json.Encoder().encode_lines
    seal = Seal(seals.commitment(day.secret), day.secret) if day.secret else None
    boards = [
        Listed(each.board.name, each.total, None if each.board.is_set else each.board.spec)
        for each in snapshots
    ]
    yield encode([Head(FORMAT, day.date, seal, boards)])
    for snapshot in snapshots:
        name, is_race = snapshot.board.name, not snapshot.board.is_set
        for standings, inputs in snapshot.pages(with_inputs=is_race):
            if not all(inputs):
                return  # A player has just been deleted. Without its end, the file is seen as cut.
            places = [(name, row.rank, row.player, row.time_ms, row.lap) for row in standings]
            if is_race:
                laps, unpack = zip(places, inputs, strict=True), snapshot.board.ruleset.unpack
                yield encode(
                    RankedLap(*place, cast("Runs", unpack(packed))) for place, packed in laps
                )
            else:
                yield encode(Place(*place) for place in places)
    yield encode([End()])
