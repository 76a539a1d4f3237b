"""The queue: cases with an open flag, the greatest priority first."""

from collections import Counter

from django.contrib import admin
from django.db.models import Exists, OuterRef, Prefetch, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from leaderboard.admin import links
from leaderboard.admin.listing import Listing, ListQuery, Page, Rows, choice_filter, page_of
from leaderboard.admin.selection import bulk_actions
from leaderboard.models import Board, Case, Flag, Lap, Player
from leaderboard.models.events import DAILY
from leaderboard.moderation.actions import Kind
from leaderboard.moderation.preconditions import Seen
from leaderboard.pages.wording import ordinal

CASE_IDS = 2**40  # A cursor is a priority and an id in one number.

_OPEN = Flag.objects.filter(closed_by=None)
_DAILY = Q(board__round__event=DAILY)


def queued() -> Rows:
    return Case.objects.filter(priority__gt=0).order_by("-priority", "-id")


def next_case(player: Player, lap: Lap | None) -> Case | None:
    """The case after this one if it is being left open, and otherwise the first."""
    this = queued().filter(player=player, lap=lap).first()
    return (_onwards(queued(), this.priority, this.pk - 1) if this else queued()).first()


def _onwards(cases: Rows, priority: int, case_id: int) -> Rows:
    return cases.filter(priority__lte=priority).exclude(priority=priority, id__gt=case_id)


@admin.register(Case)
class Queue(Listing):
    list_display = ["review", "who", "board", "place", "why", "priority"]
    list_filter = [
        choice_filter(
            "of",
            "subject",
            {
                "races": ("Daily races", _DAILY),
                "events": ("Events", Q(board__kind=Board.Kind.RACE) & ~_DAILY),
                "rooms": ("Rooms", Q(board__kind=Board.Kind.ROOM)),
                "names": ("Names", Q(lap=None)),
            },
        ),
        choice_filter(
            "flag",
            "flag",
            {
                kind.value: (kind.label, Exists(_OPEN.filter(case=OuterRef("pk"), kind=kind)))
                for kind in Flag.Kind
            },
        ),
    ]
    list_select_related = []
    actions = bulk_actions(Kind.CLEAR, Kind.DISQUALIFY, Kind.BAN, Kind.RENAME)

    def get_queryset(self, request: HttpRequest) -> Rows:
        return queued()

    def read_page(self, rows: Rows, query: ListQuery) -> Page:
        by_id = Q(lap__in=[query.search.number])
        rows = rows.filter(query.search.condition(by_id, player="player", lap="lap", board="board"))
        if query.cursor:
            rows = _onwards(rows, *divmod(query.cursor, CASE_IDS))
        flags = Prefetch("flags", _OPEN.only("case", "kind"))
        rows = rows.order_by("-priority", "-id").prefetch_related("lap", "player", "board", flags)
        return page_of(rows, lambda case: case.priority * CASE_IDS + case.pk)

    def screen(self, request: HttpRequest, row: Case, seen: Seen) -> HttpResponse:
        return redirect(screen_of(row))

    @admin.display(description="Review")
    def review(self, case: Case) -> str:
        return links.lap_link(case.lap) or format_html('<a href="{}">Name</a>', screen_of(case))

    @admin.display(description="Player")
    def who(self, case: Case) -> str:
        return links.player_admin_link(case.player)

    @admin.display(description="Rank")
    def place(self, case: Case) -> str | None:
        return ordinal(case.rank) if case.rank else None

    @admin.display(description="Flags")
    def why(self, case: Case) -> str:
        counts = Counter(flag.get_kind_display() for flag in case.flags.all())
        texts = [label if n == 1 else f"{label} {n} times" for label, n in sorted(counts.items())]
        return format_html_join(" ", "{}", ([links.tag(text, "flag")] for text in texts))


def screen_of(case: Case) -> str:
    if case.lap_id:
        return reverse("admin:leaderboard_lap_change", args=[case.lap_id])
    return reverse("admin:leaderboard_player_change", args=[case.player_id])
