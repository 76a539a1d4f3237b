"""The list of players, and a player's screen."""

from django.contrib import admin
from django.db.models import Q
from django.http import HttpRequest, HttpResponse

from leaderboard.admin import links
from leaderboard.admin.deciding import bulk_actions
from leaderboard.admin.history import case_file
from leaderboard.admin.listing import (
    Ask,
    Listing,
    Page,
    Rows,
    choice_filter,
    newest,
    scan,
)
from leaderboard.boards.ids import number_in
from leaderboard.models import Player
from leaderboard.moderation.actions import Kind
from leaderboard.players.names import name_key

SCANNED_PLAYERS = 200_000

_STATES = {
    "banned": ("Banned", Q(pk__in=Player.objects.exclude(banned_until=None).values("pk"))),
    "bot": ("Bots", Q(is_bot=True)),
    "deleted": ("Deleted", Q(deleted_at__isnull=False)),
}


def players_called(search: str) -> Q:
    """The player with that whole name, and the one with that id."""
    return Q(name_key=name_key(search)) | Q(pk__in=[number_in(search)])


@admin.register(Player)
class Players(Listing):
    list_display = ["id", "who", "country", "created_at", "ban"]
    list_filter = [choice_filter("only", "state", _STATES)]
    search_fields = ["name"]
    search_help_text = "An id, or any part of a name."
    actions = bulk_actions(Kind.BAN, Kind.UNBAN, Kind.RENAME, Kind.CLEAR)

    def read_page(self, rows: Rows, ask: Ask) -> Page:
        exact = list(rows.filter(players_called(ask.search))) if ask.search else []
        if ask.search:
            rows = rows.filter(name_key__contains=name_key(ask.search))
            rows = rows.exclude(pk__in=[player.pk for player in exact])
        if ask.filters.get("only") == "banned":
            page = newest(rows, ask.cursor)
        else:
            page = scan(rows, ask.cursor, SCANNED_PLAYERS)
        return page if ask.cursor else page._replace(rows=exact + page.rows)

    def screen(self, request: HttpRequest, row: Player) -> HttpResponse:
        context = case_file(request, row, None)
        return self.show(request, "player", title=f"Player {row.pk}", ban=self.ban(row), **context)

    @admin.display(description="Name")
    def who(self, player: Player) -> str:
        return links.player_admin_link(player)

    @admin.display(description="Banned")
    def ban(self, player: Player) -> str | None:
        return links.ban_length(player.banned_until) if player.banned_until else None
