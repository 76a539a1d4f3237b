"""The list of players, and a player's screen."""

from django.contrib import admin
from django.db.models import Exists, OuterRef, Q
from django.http import HttpRequest, HttpResponse

from leaderboard.admin import links
from leaderboard.admin.history import case_file
from leaderboard.admin.listing import (
    Listing,
    ListQuery,
    Page,
    Rows,
    choice_filter,
    newest,
    scan,
    show,
)
from leaderboard.admin.search import containing
from leaderboard.admin.selection import bulk_actions
from leaderboard.models import Lap, Player
from leaderboard.moderation.actions import Kind
from leaderboard.moderation.preconditions import Seen

SCANNED_PLAYERS = 200_000
BEST_MATCHES = 10

_STATES = {
    "banned": ("Banned", Q(pk__in=Player.objects.exclude(banned_until=None).values("pk"))),
    "bot": ("Bots", Q(is_bot=True)),
    "deleted": ("Deleted", Q(deleted_at__isnull=False)),
}


@admin.register(Player)
class Players(Listing):
    list_display = ["id", "who", "country", "created_at", "ban"]
    list_filter = [choice_filter("only", "state", _STATES)]
    actions = bulk_actions(Kind.BAN, Kind.UNBAN, Kind.RENAME, Kind.CLEAR)

    def read_page(self, rows: Rows, query: ListQuery) -> Page:
        search, best = query.search, []
        rows = rows.filter(
            search.condition(containing(search.words) | Q(pk__in=[search.number]), player="pk")
        )
        if "board" in search.ids:
            rows = rows.filter(
                Exists(Lap.objects.filter(player=OuterRef("pk"), board__in=search.boards))
            )
        if search.words:
            # The best matches lead the first page, however old those players are.
            ids = [search.number, *search.named]
            best = sorted(rows.filter(pk__in=ids), key=lambda player: ids.index(player.pk))[
                :BEST_MATCHES
            ]
            rows = rows.exclude(pk__in=[player.pk for player in best])
        if query.filters.get("only") == "banned" or "player" in search.ids:
            page = newest(rows, query.cursor)
        else:
            page = scan(rows, query.cursor, SCANNED_PLAYERS)
        return page if query.cursor else page._replace(rows=best + page.rows)

    def screen(self, request: HttpRequest, row: Player, seen: Seen) -> HttpResponse:
        context = case_file(request, row, None)
        return show(self, request, "player", title=f"Player {row.pk}", seen=seen, **context)

    @admin.display(description="Name")
    def who(self, player: Player) -> str:
        return links.player_admin_link(player)

    @admin.display(description="Banned")
    def ban(self, player: Player) -> str | None:
        return links.ban_length(player.banned_until) if player.banned_until else None
