"""Which day it is.

A day and its boards are stored when they are first asked for while they take laps. A day that
passed without that is only derived from its date, so reading the past writes nothing.
"""

import secrets
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import msgspec
from django.conf import settings

from leaderboard.boards import seals
from leaderboard.boards.ids import RACES
from leaderboard.infra import sql
from leaderboard.infra.caches import Cache
from leaderboard.infra.wakeups import wake
from leaderboard.models import Board, Day
from leaderboard.refusals import Refusal
from trackgen.spec import Spec, daily_spec

GRACE = timedelta(minutes=5)
FIRST_DATE = date(2000, 1, 1)
ONE_DAY = timedelta(days=1)
# The id of every board of a derived day. No row has it, so queries find such a board empty.
UNSTORED = 0

_latest: Cache[Day] = Cache(1)


def today(now: datetime) -> Day:
    """The day that is open at `now`. Its `archived_at` may be stale."""
    return cached_today(now) or _latest.put("today", _covering(now) or _open_today(now))


def cached_today(now: datetime) -> Day | None:
    day = _latest.get("today")
    return day if day and day.opens_at <= now < day.closes_at else None


def day_of(when: date | None, now: datetime) -> Day:
    """A day that has opened; None stands for today."""
    current = today(now)
    if when is None or when == current.date:
        return current
    if when > current.date:
        raise Refusal("not_open_yet", f"{when} has not opened yet. Today is {current.date}.")
    if when < FIRST_DATE:
        raise Refusal("not_found", f"There are no races before {FIRST_DATE}.")
    if day := Day.objects.filter(date=when).first():
        return day
    day = _derive(when, now)
    if now >= day.accepts_until:
        day.archived_at = day.accepts_until
        return day
    with sql.exclusive(sql.Lock.CALENDAR):
        return Day.objects.filter(date=when).first() or _store(when, now)


def boards_in(day: Day) -> list[Board]:
    """The day's set, then its three races."""
    return list(day.boards.order_by("id")) or _derive_boards(day)


def new_board(name: str, spec: Spec | None, **fields: object) -> Board:
    """It is not saved."""
    return Board(
        name=name, track_spec=msgspec.to_builtins(spec), nonce=secrets.token_hex(8), **fields
    )


def _covering(now: datetime) -> Day | None:
    return Day.objects.filter(opens_at__lte=now, closes_at__gt=now).first()


def _open_today(now: datetime) -> Day:
    with sql.exclusive(sql.Lock.CALENDAR):
        if day := _covering(now):
            return day
        when = now.astimezone(ZoneInfo(settings.RALLY_TIME_ZONE)).date()
        # After a move to a zone further west, the local date may name a day that has closed.
        while Day.objects.filter(date=when, closes_at__lte=now).exists():
            when += ONE_DAY
        # After a move east with the clock set back, it may name one that has yet to open.
        while Day.objects.filter(date=when).exists():
            when -= ONE_DAY
        day = _store(when, now)
    wake("slow")
    return day


def _midnight(when: date) -> datetime:
    return datetime.combine(when, time(), ZoneInfo(settings.RALLY_TIME_ZONE)).astimezone(UTC)


def _derive(when: date, now: datetime) -> Day:
    # A day meets its stored neighbours exactly, whatever zone they were opened in.
    before = Day.objects.filter(date=when - ONE_DAY).first()
    after = Day.objects.filter(date=when + ONE_DAY).first()
    closes_at = after.opens_at if after else _midnight(when + ONE_DAY)
    return Day(
        date=when,
        opens_at=before.closes_at if before else _midnight(when),
        closes_at=closes_at,
        accepts_until=closes_at + GRACE,
        secret=seals.secret_for(when, may_seal=now < closes_at),
    )


def _new_boards(day: Day) -> list[Board]:
    hours = {name: getattr(day, name) for name in ("opens_at", "closes_at", "accepts_until")}
    whole = new_board(f"{day}-set", None, day=day, **hours)
    specs = (
        daily_spec(day.date, race, surfaces=settings.RALLY_SURFACES, secret=day.secret)
        for race in RACES
    )
    return [whole, *(new_board(spec.id, spec, day=day, part_of=whole, **hours) for spec in specs)]


def _derive_boards(day: Day) -> list[Board]:
    boards = _new_boards(day)
    for board in boards:
        board.pk, board.nonce = UNSTORED, board.name
    return boards


def _store(when: date, now: datetime) -> Day:
    day = _derive(when, now)
    day.save(force_insert=True)
    for board in _new_boards(day):
        board.save()
    return day
