"""The weekly championship: points for places in the races of archived days."""

import re
from collections import defaultdict
from datetime import date, datetime, timedelta

import msgspec

from leaderboard.boards import calendar
from leaderboard.boards.ids import parse_date
from leaderboard.boards.rounds import FIRST_DATE
from leaderboard.infra.caches import Cache
from leaderboard.models import Board
from leaderboard.models.events import DAILY
from leaderboard.players.shapes import PlayerRef
from leaderboard.rankings import multi_board
from leaderboard.refusals import Refusal
from leaderboard.rulesets.timed_by import TimedBy, timed_by

POINTS = (100, 80, 70, 60, 50, *range(45, 0, -1))  # for places 1 to 50
ONE_WEEK = timedelta(weeks=1)

_ISO_WEEK = re.compile(r"([0-9]{4})[-_ ]?w(?:eek)?[-_ ]?([0-9]{1,2})")


class WeekStanding(msgspec.Struct):
    """`races` counts those in which the player scored."""

    rank: int
    player: PlayerRef
    points: int
    wins: int
    races: int


class Week(msgspec.Struct):
    """`days` have been counted. `previous` and `next` name other weeks, where there are any."""

    week: str
    starts_on: date
    ends_on: date
    days: list[date]
    finished: bool
    previous: str | None
    next: str | None
    points: tuple[int, ...]
    total: int
    standings: list[WeekStanding]
    timed_by: TimedBy = msgspec.UNSET


_tables: Cache[list[WeekStanding]] = Cache(20_000, weigh=lambda table: len(table) + 50)


def parse_week(text: str) -> date | None:
    """A date in the week that is given as 2026-W37, or by any of its dates. None is today."""
    found = _ISO_WEEK.fullmatch(text.strip().lower())
    if not found:
        return parse_date(text, "2026-W37")
    try:
        return date.fromisocalendar(int(found[1]), int(found[2]), 1)
    except ValueError:
        raise Refusal("bad_date", f"{found[1]} has no week {found[2]}.") from None


def week_table(when: date | None, now: datetime) -> Week:
    """The whole table of the ISO week that holds `when`; None stands for today."""
    today = calendar.today(now).date
    when = when or today
    monday = when - timedelta(when.weekday())
    if monday > today:
        raise Refusal("not_open_yet", f"That week has not begun. This one is {_name(today)}.")
    sunday = monday + timedelta(6)
    if sunday < FIRST_DATE:
        raise Refusal("not_found", f"There are no races before {FIRST_DATE}.")
    races = Board.objects.filter(
        round__event=DAILY, round__date__range=(monday, sunday), kind=Board.Kind.RACE
    ).order_by("id")
    rows = races.values_list(
        "pk", "nonce", "revision", "round__date", "round__archived_at", "is_trusted"
    )
    counted = tuple(row for row in rows if row[4])
    # Any change to a best, or to its player's name, raises its board's revision.
    table = _tables.get(counted)
    if table is None:
        table = _tables.put(counted, _score([row[0] for row in counted]))
    return Week(
        week=_name(monday),
        starts_on=monday,
        ends_on=sunday,
        days=sorted({row[3] for row in counted}),
        finished=sunday < today and len(counted) == len(rows),
        previous=_name(monday - ONE_WEEK) if monday > FIRST_DATE else None,
        next=_name(monday + ONE_WEEK) if sunday < today else None,
        points=POINTS,
        total=len(table),
        standings=table,
        timed_by=timed_by(any(row[5] for row in counted)),
    )


def _score(races: list[int]) -> list[WeekStanding]:
    places: dict[int, list[multi_board.Top]] = defaultdict(list)
    for top in multi_board.tops(races, len(POINTS)).values():
        for place in top:
            places[place.player.id].append(place)
    return [
        WeekStanding(rank, own[0].player, _points(own), sum(p.rank == 1 for p in own), len(own))
        for rank, own in enumerate(sorted(places.values(), key=_order), 1)
    ]


def _points(places: list[multi_board.Top]) -> int:
    return sum(POINTS[place.rank - 1] for place in places)


def _order(places: list[multi_board.Top]) -> tuple[int, list[int], int]:
    """Points, then the better finishes, then whose last scoring lap was received first."""
    finishes = sorted(place.rank for place in places)
    return -_points(places), finishes, max(place.lap_id for place in places)


def _name(day: date) -> str:
    return f"{day:%G-W%V}"
