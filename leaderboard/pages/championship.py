"""The table of one week's championship."""

from django.core.paginator import Paginator
from django.http import HttpResponse

from leaderboard.api.context import DjangoContext
from leaderboard.archive.championship import parse_week, week_table
from leaderboard.pages.frame import asked, asked_player, page, show
from leaderboard.players.lookup import first_matches, matching_ids_among

ROWS = 50
WEEK_TRUSTED = (
    "Points this week come from races that the game\N{RIGHT SINGLE QUOTATION MARK}s server timed."
)


@page
def championship(context: DjangoContext) -> HttpResponse:
    week = week_table(parse_week(asked(context, "week") or "today"), context.now)
    by_player = {standing.player.id: standing for standing in week.standings}
    name = asked(context, "name")
    matches = first_matches(name, matching_ids_among(name, by_player)) if name else None
    sought = matches.meant_id if matches else asked_player(context, "around")
    found, me = by_player.get(sought or 0), asked_player(context, "me")
    number = (found.rank - 1) // ROWS + 1 if found else asked(context, "page")
    return show(
        "championship",
        title=f"Championship, {week.week}",
        section="championship",
        timing=WEEK_TRUSTED if week.timed_by else "",
        week=week,
        rows=Paginator(week.standings, ROWS).get_page(number),
        filtered=f"/championship?week={week.week}&",
        name=name,
        matches=matches,
        sought=sought,
        found=found,
        me=me,
        mine=by_player.get(me or 0),
    )
