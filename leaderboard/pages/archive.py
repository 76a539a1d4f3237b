"""Past days, as a calendar."""

import re
from calendar import Calendar
from datetime import date
from typing import NamedTuple

from django.db.models import OuterRef, Subquery, Sum
from django.http import HttpResponse

from leaderboard.api.calls import Call
from leaderboard.boards import calendar
from leaderboard.boards.ids import parse_date
from leaderboard.models import Best, Board, Player, Tally
from leaderboard.pages.frame import asked, page, show
from leaderboard.players.shapes import PlayerRef, player_ref
from leaderboard.refusals import Refusal


class Square(NamedTuple):
    date: date
    has_tracks: bool
    times: int  # one for each player in each race
    winner: PlayerRef | None  # of the set


@page
def archive(call: Call) -> HttpResponse:
    today = calendar.today(call.now).date
    first = _month(asked(call, "month"), today)
    weeks = Calendar().monthdatescalendar(first.year, first.month)
    days = [day for week in weeks for day in week if day.month == first.month]
    times, winners = _results(first, min(days[-1], today))
    squares = {day: Square(day, day <= today, times.get(day, 0), winners.get(day)) for day in days}
    return show(
        "archive",
        title=f"Archive, {first:%B %Y}",
        section="archive",
        month=first,
        today=today,
        weeks=[[squares.get(day) for day in week] for week in weeks],
        won=[each for each in reversed(squares.values()) if each.winner and each.date < today],
        earlier=first > calendar.FIRST_DATE and first - calendar.ONE_DAY,
        later=days[-1] < today and days[-1] + calendar.ONE_DAY,
    )


def _month(text: str, today: date) -> date:
    """The first day of the month that is given as 2026-09, or by any of its dates."""
    if re.fullmatch("[0-9]{4}[-/][0-9]{1,2}", text):
        text = f"{text.replace('/', '-')}-01"
    first = (parse_date(text or "today") or today).replace(day=1)
    if not calendar.FIRST_DATE <= first <= today:
        detail = f"The archive runs from {calendar.FIRST_DATE:%B %Y} to {today:%B %Y}."
        raise Refusal("not_found", detail)
    return first


def _results(first: date, last: date) -> tuple[dict[date, int], dict[date, PlayerRef]]:
    boards = Board.objects.filter(day__gte=first, day__lte=last)
    tallies = Tally.objects.filter(board=OuterRef("pk"), country="").values("board")
    ranked = Subquery(tallies.annotate(total=Sum("bests")).values("total"))
    races = boards.exclude(part_of=None).values("day").annotate(times=Sum(ranked, default=0))
    bests = Best.objects.filter(board=OuterRef("pk"), sort_key__isnull=False).order_by("sort_key")
    sets = boards.filter(part_of=None).annotate(winner=Subquery(bests.values("player")[:1]))
    winners = {day: winner for day, winner in sets.values_list("day", "winner") if winner}
    players = Player.objects.in_bulk(winners.values())
    return (
        dict(races.values_list("day", "times")),
        {day: player_ref(players[winner]) for day, winner in winners.items()},
    )
