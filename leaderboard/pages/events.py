"""The list of events, the page of each, and the few that the front page shows."""

from datetime import datetime
from itertools import zip_longest
from typing import NamedTuple

from django.http import HttpResponse, HttpResponseRedirect
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from leaderboard.api.context import DjangoContext
from leaderboard.archive.results import past_rounds
from leaderboard.boards import editions
from leaderboard.boards.catalogue import RANDOM_TRACKS
from leaderboard.boards.ids import parse_circuit
from leaderboard.boards.lookup import boards_of
from leaderboard.events.listing import Listing, find_listing, page_of, programme
from leaderboard.events.reports import EventSummary, summary_of
from leaderboard.infra.caches import Cache
from leaderboard.models.events import DAILY
from leaderboard.pages.frame import asked, asked_player, etag_of, page, preview, show
from leaderboard.pages.tables import RACE_LEADERS, SET_LEADERS, read_table
from leaderboard.pages.timing import timing_of
from leaderboard.pages.track_wording import name_in_words, track_title
from leaderboard.rankings.standings import Page
from leaderboard.rulesets.timed_by import TimedBy

EVENTS_PER_PAGE = 24
EVENTS_ON_FRONT_PAGE = 4
ROUNDS_PER_PAGE = 10

_front_page_part: Cache[tuple[SafeString, list[TimedBy]]] = Cache(1)


class Outline(NamedTuple):
    """What can be shown of a track without generating it. A random one has no id until it opens."""

    title: str
    track_id: str | None


class Card(NamedTuple):
    event: EventSummary
    url: str
    tracks: list[Outline]


@page
def events(context: DjangoContext) -> HttpResponse:
    cursor = asked(context, "cursor")
    shown = page_of(
        programme(editions.stored_edition(), context.now), None, EVENTS_PER_PAGE, cursor
    )
    cards = [_card(each) for each in shown.listings]
    timing = timing_of(card.event.timed_by for card in cards)
    return show(
        "events",
        title="Events",
        section="events",
        timing=timing,
        cards=cards,
        cursor=cursor,
        page=shown,
    )


@page
def event(context: DjangoContext, slug: str) -> HttpResponse:
    now, cursor = context.now, asked(context, "cursor")
    listing = find_listing(slug, now)
    if listing.event.slug == DAILY:
        return HttpResponseRedirect("/")
    card = _card(listing)
    boards = boards_of(card.event.date, now, card.event.slug) if card.event.boards else []
    past = past_rounds(card.event.slug, now, ROUNDS_PER_PAGE, cursor)
    etag, me = etag_of(context, boards, card, past), asked_player(context, "me")
    # One that has had a single round shows that round's results above.
    has_history = cursor or any(each.date != card.event.date for each in past.rounds)
    several = len(card.tracks) > 1
    rows = Page(RACE_LEADERS if several else SET_LEADERS)
    return show(
        "event",
        etag,
        title=card.event.title,
        section="events",
        preview=preview(context, boards[0]) if boards else None,
        timing=timing_of([card.event.timed_by, *(each.timed_by for each in past.rounds)]),
        event=card.event,
        tracks=card.tracks,
        boards=boards,
        races=[
            (outline, read_table(race, rows, me, now))
            for outline, race in zip(card.tracks, boards[1:], strict=False)
        ],
        whole=read_table(boards[0], Page(SET_LEADERS), me, now) if boards and several else None,
        past=past if has_history else None,
        cursor=cursor,
    )


def front_page_events(now: datetime) -> tuple[SafeString, list[TimedBy]]:
    """Their cards, and who times each. They have no rankings, so they are drawn once for all."""
    listed = programme(editions.edition(now), now)
    key = listed.edition, listed.since
    if kept := _front_page_part.get(key):
        return kept
    others = [each for each in listed.listings if each.event.slug != DAILY]
    current = [each for each in others if each.state != "finished"]
    cards = [_card(each) for each in current[:EVENTS_ON_FRONT_PAGE]]
    parts = {"cards": cards, "total": len(current)}
    drawn = render_to_string("pages/parts/featured.html", parts) if current else SafeString()
    return _front_page_part.put(key, (drawn, [card.event.timed_by for card in cards]))


def _card(listing: Listing) -> Card:
    summary = summary_of(listing)
    tracks = [_outline(summary, *each) for each in zip_longest(summary.tracks, summary.boards)]
    return Card(summary, "/" if summary.slug == DAILY else f"/events/{summary.slug}", tracks)


def _outline(event: EventSummary, name: str, board: str | None) -> Outline:
    if circuit := parse_circuit(name):
        return Outline(track_title(circuit), circuit.id)
    # A studio's track is drawn from its laps, so there is nothing to show before it opens.
    published = None if name in RANDOM_TRACKS or event.ruleset else f"track-{name}"
    return Outline(name_in_words(name), board or published)
