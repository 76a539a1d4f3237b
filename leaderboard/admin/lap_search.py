"""Finds a page of laps quickly, although laps are indexed by neither board nor verdict."""

from datetime import timedelta

from django.db.models import F, Q

from leaderboard.admin.history import latest_first
from leaderboard.admin.listing import ListQuery, Page, Rows, page_of, scan
from leaderboard.laps.arrivals import first_id_since
from leaderboard.models import Best, Board
from leaderboard.rankings import keys

SCANNED_LAPS = 50_000
SKEW = timedelta(minutes=1)  # Laps may be stored a little out of the order they were received in.

STATUSES = {
    "pending": ("Pending", Q(verdict="pending", disqualified_by=None)),
    "verified": ("Verified", Q(verdict="verified", disqualified_by=None)),
    "rejected": ("Rejected", Q(verdict="rejected", disqualified_by=None)),
    "disqualified": ("Disqualified", Q(disqualified_by__isnull=False)),
}


def find_laps(laps: Rows, query: ListQuery) -> Page:
    status, search, ids = query.filters.get("status"), query.search, None
    laps = laps.filter(
        search.condition(Q(pk__in=[search.number]), player="player", lap="pk", board="board")
    )
    if status in ("pending", "disqualified") or search.words or "player" in search.ids:
        # An index finds these. Their ids come first, so that the sort holds no wide rows.
        found = laps.alias(number=F("id") + 0).filter(number__lte=query.cursor or keys.LAST)
        page = page_of(latest_first(found).values_list("pk", flat=True), int)
        return Page(list(laps.filter(pk__in=page.rows).order_by("-pk")), page.next)
    if len(search.boards) == 1 and status not in STATUSES:
        return _ranking(laps, search.boards[0], query.cursor)
    if "board" in search.ids:
        if not search.boards:
            return Page([])
        ids = range(
            first_id_since(min(board.opens_at for board in search.boards) - SKEW),
            first_id_since(max(board.accepts_until for board in search.boards) + SKEW),
        )
    return scan(laps, query.cursor, SCANNED_LAPS, ids)


def _ranking(laps: Rows, board: Board, cursor: int | None) -> Page:
    bests = Best.objects.filter(board=board, sort_key__gte=cursor or 0).order_by("sort_key")
    page = page_of(bests.values_list("sort_key", flat=True), int)
    rows = laps.filter(pk__in=[keys.lap_of(key) for key in page.rows]).order_by("time_ms", "pk")
    return Page(
        list(rows), page.next, "Each player's best, fastest first. Choose a status for all."
    )
