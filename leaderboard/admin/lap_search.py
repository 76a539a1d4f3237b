"""Finds a page of laps quickly, although laps are indexed by neither board nor verdict."""

from contextlib import suppress
from datetime import timedelta

from django.db.models import F, Q
from django.utils import timezone

from leaderboard.admin.history import latest_first
from leaderboard.admin.listing import Ask, Page, Rows, page_of, scan
from leaderboard.boards.ids import number_in, parse_board_id
from leaderboard.boards.lookup import find_board, with_track
from leaderboard.laps.arrivals import first_id_since
from leaderboard.laps.lookup import LAP_ID, id_in_link
from leaderboard.models import Best, Board, Player
from leaderboard.players.names import name_key
from leaderboard.rankings import keys
from leaderboard.refusals import Refusal

SCANNED_LAPS = 50_000
SKEW = timedelta(minutes=1)  # Laps may be stored a little out of the order they were received in.

STATUSES = {
    "pending": ("Pending", Q(verdict="pending", disqualified_by=None)),
    "verified": ("Verified", Q(verdict="verified", disqualified_by=None)),
    "rejected": ("Rejected", Q(verdict="rejected", disqualified_by=None)),
    "disqualified": ("Disqualified", Q(disqualified_by__isnull=False)),
}


def find_laps(laps: Rows, ask: Ask) -> Page:
    status, ids = ask.filters.get("status"), None
    if board := _board_named(ask.search):
        if status not in STATUSES:
            return _ranking(laps, board, ask.cursor)
        laps = laps.filter(board=board)
        ids = range(
            first_id_since(board.opens_at - SKEW), first_id_since(board.accepts_until + SKEW)
        )
    elif ask.search:
        laps = laps.filter(_named(ask.search))
    if status in ("pending", "disqualified") or (ask.search and not board):
        # An index finds these. Their ids come first, so that the sort holds no wide rows.
        found = laps.alias(number=F("id") + 0).filter(number__lte=ask.cursor or keys.LAST)
        page = page_of(latest_first(found).values_list("pk", flat=True), int)
        return Page(list(laps.filter(pk__in=page.rows).order_by("-pk")), page.next)
    return scan(laps, ask.cursor, SCANNED_LAPS, ids)


def _board_named(search: str) -> Board | None:
    """A race or a room, by its id however it is spelled, or by a room's code."""
    for text in (search, f"room-{search}"):
        with suppress(Refusal):
            return with_track(find_board(parse_board_id(text), timezone.now()))
    return None


def _named(search: str) -> Q:
    """The laps of `player:ID` or of a name, and the lap with that id or link."""
    players = list(Player.objects.filter(name_key=name_key(search)).values_list("pk", flat=True))
    prefix, _, rest = search.lower().partition(":")
    if prefix == "player" and (player_id := number_in(rest.strip())):
        players.append(player_id)
    lap_id = LAP_ID.fullmatch(id_in_link(search))
    return Q(player__in=players) | Q(pk__in=[int(lap_id[1])] if lap_id else [])


def _ranking(laps: Rows, board: Board, cursor: int | None) -> Page:
    bests = Best.objects.filter(board=board, sort_key__gte=cursor or 0).order_by("sort_key")
    page = page_of(bests.values_list("sort_key", flat=True), int)
    rows = laps.filter(pk__in=[keys.lap_of(key) for key in page.rows]).order_by("time_ms", "pk")
    return Page(
        list(rows), page.next, "Each player's best, fastest first. Choose a status for all."
    )
