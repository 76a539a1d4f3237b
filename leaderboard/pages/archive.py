"""Past days, as a calendar."""

import datetime as dt
from calendar import Calendar
from typing import NamedTuple

from django.http import HttpResponse
from msgspec import UNSET

from leaderboard.api.context import DjangoContext
from leaderboard.archive.days import month_of, parse_month
from leaderboard.archive.results import DaySummary
from leaderboard.boards import calendar
from leaderboard.boards.rounds import FIRST_DATE
from leaderboard.boards.schedule import ONE_DAY
from leaderboard.pages.frame import asked, page, show
from leaderboard.pages.timing import timing_of
from leaderboard.players.shapes import PlayerRef
from leaderboard.rulesets.timed_by import TimedBy


class Square(NamedTuple):
    date: dt.date
    board: str | None  # where it leads, once the day has opened
    times: int = 0  # one for each player in each race
    winner: PlayerRef | None = None  # of the set
    timed_by: TimedBy = UNSET


@page
def archive(context: DjangoContext) -> HttpResponse:
    today = calendar.today(context.now).date
    when = parse_month(asked(context, "month") or "today") or today
    raced = {summary.date: _square(summary) for summary in month_of(when, context.now).days}
    weeks = Calendar().monthdatescalendar(when.year, when.month)
    days = [day for week in weeks for day in week if day.month == when.month]
    squares = {day: Square(day, f"{day}-set" if day <= today else None) for day in days} | raced
    return show(
        "archive",
        title=f"Archive, {when:%B %Y}",
        section="archive",
        timing=timing_of(square.timed_by for square in raced.values()),
        month=when,
        today=today,
        weeks=[[squares.get(day) for day in week] for week in weeks],
        won=[square for square in reversed(raced.values()) if square.winner],
        earlier=days[0] > FIRST_DATE and days[0] - ONE_DAY,
        later=days[-1] < today and days[-1] + ONE_DAY,
    )


def _square(day: DaySummary) -> Square:
    first_raced = next((board for board in (day.set, *day.races) if board.total), day.set)
    winner = day.set.winner.player if day.set.winner and day.archived else None
    return Square(
        day.date, first_raced.id, sum(race.total for race in day.races), winner, day.timed_by
    )
