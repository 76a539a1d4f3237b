"""The front page."""

from django.http import HttpResponse

from leaderboard.api.context import DjangoContext
from leaderboard.boards.lookup import boards_of
from leaderboard.pages.events import front_page_events
from leaderboard.pages.frame import asked_player, etag_of, page, preview, show
from leaderboard.pages.tables import RACE_LEADERS, SET_LEADERS, read_table
from leaderboard.pages.timing import timing_of
from leaderboard.rankings.standings import Page


@page
def today(context: DjangoContext) -> HttpResponse:
    whole, *races = boards = boards_of(None, context.now)
    events, marks = front_page_events(context.now)
    etag, me = etag_of(context, boards, events), asked_player(context, "me")
    return show(
        "today",
        etag,
        title="Today's races",
        section="today",
        preview=preview(context, whole),
        races=[read_table(race, Page(RACE_LEADERS), me, context.now) for race in races],
        timing=timing_of([whole.timed_by, *marks]),
        events=events,
        whole=read_table(whole, Page(SET_LEADERS), me, context.now),
    )
