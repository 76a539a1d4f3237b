"""A player's record on daily boards and in events. Rooms and hidden events never appear in it."""

import datetime as dt
import re
from collections import Counter
from typing import get_args

import msgspec
from msgspec import UNSET, UnsetType

from leaderboard.boards import calendar
from leaderboard.boards.ids import number_in
from leaderboard.boards.medals import MedalKind
from leaderboard.boards.schedule import ONE_DAY
from leaderboard.infra import sql
from leaderboard.models import Player
from leaderboard.models.events import DAILY
from leaderboard.rankings import keys, multi_board
from leaderboard.refusals import Refusal
from leaderboard.rulesets.timed_by import TimedBy, timed_by

_CURSOR = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}-(race[123]|set)")

_MEDAL = f"""(
    SELECT kind FROM medal WHERE medal.board_id = own.board_id
        AND medal.time_ms >= own.sort_key / {keys.LAP_IDS} ORDER BY medal.time_ms LIMIT 1
)"""

# `+ 0` and `|| ''` keep both planners off the indexes that lead with the board or the event.
_OWN_BESTS = """
    FROM best AS own JOIN board ON board.id = own.board_id JOIN round ON round.id = board.round_id
    WHERE own.player_id = %s AND own.sort_key + 0 >= 0
"""
_IS_DAILY = f"round.event_id || '' = '{DAILY}'"
# The set of a single track only repeats its race.
_IN_EVENT = f"""(
    NOT {_IS_DAILY} AND NOT (SELECT hidden FROM event WHERE slug = round.event_id)
    AND (board.race > 0 OR (SELECT COUNT(*) FROM board AS part WHERE part_of_id = board.id) > 1)
)"""

_BOARDS = f"""
    SELECT board.kind = 'race', {_IS_DAILY}, round.date, {_MEDAL},
    board.accepts_until <= %s AND own.sort_key = (
        SELECT sort_key FROM best WHERE board_id = own.board_id AND sort_key >= 0
        ORDER BY sort_key LIMIT 1
    ) {_OWN_BESTS} AND ({_IS_DAILY} OR %s AND {_IN_EVENT})
"""


def _results_statement(boards: str, place: str) -> str:
    return f"""
        SELECT own.*, {_MEDAL}, (SELECT title FROM event WHERE slug = own.event_id) FROM (
            SELECT own.board_id, board.name, board.race, round.date, own.sort_key,
                board.accepts_until > %s, round.event_id, {place} AS place, board.is_trusted
            {_OWN_BESTS} AND {boards} AND {place} < %s ORDER BY place DESC LIMIT %s
        ) AS own ORDER BY place DESC
    """


# A daily board's name starts with its date. An event may be years old, so there the player's last
# best comes first, and a set comes before the lap that completed it.
_DAILY_RESULTS = _results_statement(_IS_DAILY, "board.name")
_EVENT_RESULTS = _results_statement(
    _IN_EVENT, f"(own.sort_key & {keys.LAP_IDS - 1}) * 2 + CASE board.race WHEN 0 THEN 1 ELSE 0 END"
)


class Career(msgspec.Struct):
    """Each race counts towards its finest medal only.

    `wins` are of races, and `set_wins` of sets, once they have closed.

    A streak is a run of days with a time in the daily race. Today, while it is unraced, does not
    break one.
    """

    days: int
    races: int
    wins: int
    set_wins: int
    medals: dict[MedalKind, int]
    current_streak: int
    longest_streak: int


class Result(msgspec.Struct):
    """A player's best on a race, or on a set, whose `race` is null.

    `event` and `title` are left out for the daily race.
    """

    board: str
    date: dt.date
    race: int | None
    open: bool
    rank: int
    total: int
    time_ms: int
    lap: str
    medal: MedalKind | None
    event: str | UnsetType = UNSET
    title: str | UnsetType = UNSET
    timed_by: TimedBy = UNSET


class Results(msgspec.Struct):
    results: list[Result]
    next: str | None


def career(player: Player, now: dt.datetime, *, with_events: bool = False) -> Career:
    boards = sql.run(_BOARDS, now, player.pk, with_events)
    races = [(medal, won) for is_race, _, _, medal, won in boards if is_race]
    medals = Counter(medal for medal, _ in races)
    streaks: dict[dt.date, int] = {}  # the length of the run that ends on each day
    for day in sorted({day for _, is_daily, day, _, _ in boards if is_daily}):
        streaks[day] = streaks.get(day - ONE_DAY, 0) + 1
    today = calendar.today(now).date
    return Career(
        days=len(streaks),
        races=len(races),
        wins=sum(won for _, won in races),
        set_wins=sum(won for is_race, *_, won in boards if not is_race),
        medals={kind: medals[kind] for kind in get_args(MedalKind)},
        current_streak=streaks.get(today) or streaks.get(today - ONE_DAY, 0),
        longest_streak=max(streaks.values(), default=0),
    )


def daily_results(player: Player, now: dt.datetime, limit: int, cursor: str | None) -> Results:
    """Newest first. `cursor` is the `next` of the page before."""
    before = cursor.strip().lower() if cursor else f"{dt.date.max}-set"
    return _results(
        _DAILY_RESULTS, player, now, limit, before if _CURSOR.fullmatch(before) else None
    )


def event_results(player: Player, now: dt.datetime, limit: int, cursor: str | None) -> Results:
    before = number_in(cursor.strip()) if cursor else keys.LAST
    return _results(_EVENT_RESULTS, player, now, limit, before)


def _results(
    statement: str, player: Player, now: dt.datetime, limit: int, before: str | int | None
) -> Results:
    if before is None:
        raise Refusal("bad_cursor", "Use the `next` of a history as the cursor.")
    with sql.snapshot():
        rows = sql.run(statement, now, player.pk, before, limit + 1)
        own_keys = {row[0]: row[4] for row in rows[:limit]}
        ranks, totals = multi_board.ranks(own_keys), multi_board.totals(own_keys)
    found = [
        Result(
            board=name,
            date=day,
            race=race or None,
            open=bool(is_open),
            rank=ranks[board],
            total=totals[board],
            time_ms=keys.time_of(key),
            lap=str(keys.lap_of(key)),
            medal=medal,
            event=UNSET if event == DAILY else event,
            title=UNSET if event == DAILY else title,
            timed_by=timed_by(is_trusted),
        )
        for board, name, race, day, key, is_open, event, _, is_trusted, medal, title in rows[:limit]
    ]
    return Results(found, str(rows[limit - 1][7]) if len(rows) > limit else None)
