"""The table of one week's championship."""

from django.core.paginator import Paginator
from django.http import HttpResponse

from leaderboard.api.calls import Call
from leaderboard.archive.championship import parse_week, week_table
from leaderboard.pages.frame import asked, page, show

ROWS = 50


@page
def championship(call: Call) -> HttpResponse:
    week = week_table(parse_week(asked(call, "week") or "today"), call.now)
    return show(
        "championship",
        title=f"Championship, {week.week}",
        section="championship",
        week=week,
        rows=Paginator(week.standings, ROWS).get_page(asked(call, "page")),
    )
