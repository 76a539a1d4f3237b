"""A month of stored days with their winners, for the calendar."""

import datetime as dt
import re
from calendar import monthrange

import msgspec

from leaderboard.archive.results import DaySummary, summaries
from leaderboard.boards import calendar
from leaderboard.boards.ids import parse_date
from leaderboard.boards.rounds import FIRST_DATE
from leaderboard.models import Round
from leaderboard.models.events import DAILY
from leaderboard.refusals import Refusal

_MONTH = re.compile(r"(?P<year>[0-9]{4})[-/., ]+(?P<month>[0-9]{1,2}|[a-z]+)")
_MONTH_FIRST = re.compile(r"(?P<month>[0-9]{1,2}|[a-z]+)[-/., ]+(?P<year>[0-9]{4})")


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
    days = Round.objects.filter(event=DAILY, date__range=(first, min(last, today)))
    return Month(f"{first:%Y-%m}", summaries(days))
