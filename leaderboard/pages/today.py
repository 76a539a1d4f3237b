"""The front page."""

from django.http import HttpResponse

from leaderboard.api.calls import DjangoCall
from leaderboard.boards.lookup import boards_of
from leaderboard.pages.frame import asked_player, etag_of, page, preview, show
from leaderboard.pages.tables import read_table
from leaderboard.rankings.standings import Page

RACE_LEADERS = 5
SET_LEADERS = 10


@page
def today(call: DjangoCall) -> HttpResponse:
    whole, *races = boards = boards_of(None, call.now)
    etag, me = etag_of(call, boards), asked_player(call, "me")
    return show(
        "today",
        etag,
        title="Today's races",
        section="today",
        preview=preview(call, whole),
        races=[read_table(race, Page(RACE_LEADERS), me, call.now) for race in races],
        whole=read_table(whole, Page(SET_LEADERS), me, call.now),
    )
