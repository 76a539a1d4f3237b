"""The ranking of a daily race or of a set."""

from urllib.parse import urlencode

from django.http import HttpResponse, HttpResponseRedirect

from leaderboard.api.context import DjangoContext
from leaderboard.boards import calendar
from leaderboard.boards.lookup import boards_of
from leaderboard.boards.rounds import FIRST_DATE
from leaderboard.boards.schedule import ONE_DAY
from leaderboard.pages.chart import chart_of
from leaderboard.pages.frame import asked, asked_player, etag_of, page, preview, show
from leaderboard.pages.search import search_board
from leaderboard.pages.tables import place_of, read_table
from leaderboard.pages.wording import board_title, board_url
from leaderboard.players.countries import clean_country
from leaderboard.rankings.player_rank import histogram
from leaderboard.rankings.standings import Page

ROWS = 50


@page
def board(context: DjangoContext, board_id: str) -> HttpResponse:
    shown, now = context.board(board_id), context.now
    if shown.is_room:
        return HttpResponseRedirect(board_url(shown))
    day, today = shown.its_round.date, calendar.today(now).date
    archived = day < today and calendar.day_of(day, now).archived_at is not None
    etag = etag_of(context, [shown], today, archived)

    country, name = clean_country(asked(context, "country")), asked(context, "name")
    matches = search_board(shown, name, country) if name else None
    sought = matches.meant_id if matches else asked_player(context, "around")
    found = place_of(shown, sought, now, country)
    cursor = None if found else asked(context, "cursor") or None
    rows = Page(ROWS, cursor, sought if found else None, country=country)
    table = read_table(shown, rows, asked_player(context, "me"), now)
    mine_ms = table.mine.time_ms if table.mine else None

    whole, *races = boards_of(day, now)
    suffix = shown.name.removeprefix(str(day))
    in_country = f"?{urlencode({'country': country})}" if country else ""
    return show(
        "board",
        etag,
        title=board_title(shown),
        section="today" if day == today else "archive",
        preview=preview(context, shown),
        table=table,
        board=shown,
        races=races,
        siblings=[*races, whole],
        earlier=day > FIRST_DATE and f"{day - ONE_DAY}{suffix}",
        later=day < today and f"{day + ONE_DAY}{suffix}",
        archived=archived,
        chart=chart_of(histogram(shown, country), table.medals, mine_ms),
        country=country,
        in_country=in_country,
        filtered=f"/boards/{shown}{in_country}{'&' if country else '?'}",
        name=name,
        matches=matches,
        sought=sought,
        found=found,
    )
