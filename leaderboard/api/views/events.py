"""Events and their rounds."""

from typing import Annotated

import msgspec
from msgspec import Meta

from leaderboard import limits
from leaderboard.api.context import RequestContext
from leaderboard.api.endpoints import Endpoint
from leaderboard.api.terms import READ_REFUSALS, Cursor
from leaderboard.archive.results import DaySummary, PastRounds, find_round, past_rounds, results_of
from leaderboard.boards.editions import stored_edition
from leaderboard.boards.rounds import visible_event
from leaderboard.events import listing, reports


class EventsQuery(msgspec.Struct, frozen=True):
    state: listing.State | None = None
    limit: Annotated[int, Meta(description="Rows to give.", ge=1, le=limits.PAGE_EVENTS)] = 200
    cursor: Cursor | None = None


class RoundsQuery(msgspec.Struct, frozen=True):
    limit: Annotated[int, Meta(description="Rows to give.", ge=1, le=limits.PAGE_ROUNDS)] = 20
    cursor: Cursor | None = None


class Events(msgspec.Struct):
    """`total` counts those on every page."""

    events: list[reports.EventSummary]
    total: int
    next: str | None


class RoundReport(reports.EventReport, kw_only=True):
    """An event as it was in one round, with that round's winners or leaders."""

    results: DaySummary


@Endpoint("GET", "events", refuses=("bad_cursor",))
def list_events(context: RequestContext, query: EventsQuery) -> Events:
    """List the events that are open, coming and recent.

    The daily race is first. Then come those that close soonest, those that open soonest, and
    those that finished last.
    """
    listed = listing.programme(stored_edition(), context.now)
    page = listing.page_of(listed, query.state, query.limit, query.cursor)
    return Events([reports.summary_of(each) for each in page.listings], page.total, page.next)


@Endpoint("GET", "events/{slug}")
def read_event(context: RequestContext, slug: str) -> reports.EventReport:
    """Read an event's hours and boards: those of its open round, its coming one or its last."""
    return reports.report_of(listing.find_listing(slug, context.now))


@Endpoint("GET", "events/{slug}/rounds", refuses=("bad_cursor",))
def list_rounds(context: RequestContext, slug: str, query: RoundsQuery) -> PastRounds:
    """List an event's past rounds with their winners."""
    event = visible_event(slug)
    return past_rounds(event.slug, context.now, query.limit, query.cursor)


@Endpoint("GET", "events/{slug}/rounds/{day}", refuses=READ_REFUSALS)
def read_round(context: RequestContext, slug: str, day: str) -> RoundReport:
    """Read one round. Name it by any of its dates, or the latest as `today`."""
    event = visible_event(slug)
    round = find_round(event.slug, day, context.now)
    state: listing.State = "open" if context.now < round.closes_at else "finished"
    report = reports.report_of(listing.Listing(event, state, round))
    return RoundReport(**msgspec.structs.asdict(report), results=results_of(round))


@Endpoint("GET", "events/{slug}/seals")
def read_event_seals(context: RequestContext, slug: str) -> reports.Seals:
    """Read the hashes of the coming rounds' secrets. Only `random-` tracks can be sealed."""
    return reports.coming_seals(listing.find_listing(slug, context.now), context.now)
