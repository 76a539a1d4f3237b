"""A player's record on the daily boards. Rooms are private, and never appear in it."""

import datetime as dt
import re
from collections import Counter
from typing import get_args

import msgspec

from leaderboard.boards import calendar
from leaderboard.boards.medals import MedalKind
from leaderboard.boards.schedule import ONE_DAY
from leaderboard.infra import sql
from leaderboard.models import Player
from leaderboard.models.events import DAILY
from leaderboard.rankings import keys, multi_board
from leaderboard.refusals import Refusal

_CURSOR = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}-(race[123]|set)")

_MEDAL = f"""(
    SELECT kind FROM medal WHERE medal.board_id = own.board_id
        AND medal.time_ms >= own.sort_key / {keys.LAP_IDS} ORDER BY medal.time_ms LIMIT 1
)"""

# `+ 0` and `|| ''` keep both planners off the indexes that lead with the board or the event.
_OWN_BESTS = f"""
    FROM best AS own JOIN board ON board.id = own.board_id JOIN round ON round.id = board.round_id
    WHERE own.player_id = %s AND own.sort_key + 0 >= 0 AND round.event_id || '' = '{DAILY}'
"""

_BOARDS = f"""
    SELECT board.kind = 'race', round.date, {_MEDAL},
    board.accepts_until <= %s AND own.sort_key = (
        SELECT sort_key FROM best WHERE board_id = own.board_id AND sort_key >= 0
        ORDER BY sort_key LIMIT 1
    ) {_OWN_BESTS}
"""

# A daily board's name starts with its date.
_RESULTS = f"""
    SELECT own.*, {_MEDAL} FROM (
        SELECT own.board_id, board.name, board.race, round.date, own.sort_key,
            board.accepts_until > %s
        {_OWN_BESTS} AND board.name < %s ORDER BY board.name DESC LIMIT %s
    ) AS own ORDER BY own.name DESC
"""


class Career(msgspec.Struct):
    """Each race counts towards its finest medal only.

    `wins` are of races, and `set_wins` of days' sets, once they have closed.

    A streak is a run of days with a ranked time. Today, while it is unraced, does not break one.
    """

    days: int
    races: int
    wins: int
    set_wins: int
    medals: dict[MedalKind, int]
    current_streak: int
    longest_streak: int


class Result(msgspec.Struct):
    """A player's best on a race, or on a day's set, whose `race` is null."""

    board: str
    date: dt.date
    race: int | None
    open: bool
    rank: int
    total: int
    time_ms: int
    lap: str
    medal: MedalKind | None


class Results(msgspec.Struct):
    results: list[Result]
    next: str | None


def career(player: Player, now: dt.datetime) -> Career:
    boards = sql.run(_BOARDS, now, player.pk)
    races = [(day, medal, won) for is_race, day, medal, won in boards if is_race]
    medals = Counter(medal for _, medal, _ in races)
    streaks: dict[dt.date, int] = {}  # the length of the run that ends on each day
    for day in sorted({day for day, _, _ in races}):
        streaks[day] = streaks.get(day - ONE_DAY, 0) + 1
    today = calendar.today(now).date
    return Career(
        days=len(streaks),
        races=len(races),
        wins=sum(won for _, _, won in races),
        set_wins=sum(won for is_race, _, _, won in boards if not is_race),
        medals={kind: medals[kind] for kind in get_args(MedalKind)},
        current_streak=streaks.get(today) or streaks.get(today - ONE_DAY, 0),
        longest_streak=max(streaks.values(), default=0),
    )


def results(
    player: Player, now: dt.datetime, limit: int = 20, cursor: str | None = None
) -> Results:
    """Newest first. `cursor` is the `next` of the page before."""
    before = cursor.strip().lower() if cursor else f"{dt.date.max}-set"
    if not _CURSOR.fullmatch(before):
        raise Refusal("bad_cursor", "Use the `next` of a history as the cursor.")
    with sql.snapshot():
        rows = sql.run(_RESULTS, now, player.pk, before, limit + 1)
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
        )
        for board, name, race, day, key, is_open, medal in rows[:limit]
    ]
    return Results(found, found[-1].board if len(rows) > limit else None)
