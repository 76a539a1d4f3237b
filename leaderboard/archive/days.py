"""Stored days with their winners: one day, or a month of them for the calendar."""

import datetime as dt
import re
from calendar import monthrange

import msgspec

from leaderboard.boards import calendar
from leaderboard.boards.ids import parse_date
from leaderboard.boards.rounds import FIRST_DATE
from leaderboard.models import Board
from leaderboard.models.events import DAILY
from leaderboard.players.shapes import PlayerRef
from leaderboard.rankings import multi_board
from leaderboard.refusals import Refusal

_MONTH = re.compile(r"(?P<year>[0-9]{4})[-/., ]+(?P<month>[0-9]{1,2}|[a-z]+)")
_MONTH_FIRST = re.compile(r"(?P<month>[0-9]{1,2}|[a-z]+)[-/., ]+(?P<year>[0-9]{4})")


class Winner(msgspec.Struct):
    player: PlayerRef
    time_ms: int
    lap: str


class BoardSummary(msgspec.Struct):
    """Until the day is archived, its `winner` only leads."""

    id: str
    total: int
    winner: Winner | None


class DaySummary(msgspec.Struct):
    date: dt.date
    archived: bool
    races: list[BoardSummary]
    set: BoardSummary


class Month(msgspec.Struct):
    """A day on which the server did not run is left out."""

    month: str
    days: list[DaySummary]


def parse_month(text: str) -> dt.date | None:
    """A date in the month that is given as 2026-09, or by any of its dates. None is today."""
    text = text.strip().lower()
    found = _MONTH.fullmatch(text) or _MONTH_FIRST.fullmatch(text)
    return parse_date(f"{found['year']}-{found['month']}-01" if found else text, "YYYY-MM")


def month_of(when: dt.date | None, now: dt.datetime) -> Month:
    today = calendar.today(now).date
    first = (when or today).replace(day=1)
    if not FIRST_DATE <= first <= today:
        detail = f"The archive runs from {FIRST_DATE:%B %Y} to {today:%B %Y}."
        raise Refusal("not_found", detail)
    last = first.replace(day=monthrange(first.year, first.month)[1])
    return Month(f"{first:%Y-%m}", summaries(first, min(last, today)))


def summaries(first: dt.date, last: dt.date) -> list[DaySummary]:
    boards = Board.objects.filter(round__event=DAILY, round__date__range=(first, last))
    fields = "pk", "name", "round__date", "round__archived_at"
    rows = list(boards.order_by("round__date", "id").values_list(*fields))
    board_ids = [row[0] for row in rows]
    tops, totals = multi_board.tops(board_ids, 1), multi_board.totals(board_ids)
    days: dict[dt.date, DaySummary] = {}
    for board, name, day, archived_at in rows:
        winners = (Winner(top.player, top.time_ms, str(top.lap_id)) for top in tops[board])
        summary = BoardSummary(name, totals[board], next(winners, None))
        if day in days:
            days[day].races.append(summary)
        else:  # A day's set is stored first.
            days[day] = DaySummary(day, archived_at is not None, [], summary)
    return list(days.values())
