"""The audit log."""

from typing import Any

from django.contrib import admin
from django.db.models import Q
from django.urls import path
from django.utils.html import format_html

from leaderboard.admin import links
from leaderboard.admin.deciding import LABELS, bulk_actions, decide
from leaderboard.admin.listing import Ask, Listing, Page, Rows, choice_filter, newest
from leaderboard.admin.players import players_called
from leaderboard.models import Action, Player


@admin.register(Action)
class Log(Listing):
    list_display = ["id", "created_at", "moderator", "what", "who", "time", "why", "undo"]
    list_filter = [
        choice_filter("kind", "action", {str(k): (label, Q(kind=k)) for k, label in LABELS.items()})
    ]
    search_fields = ["moderator"]
    search_help_text = "A player's id or whole name, or a moderator's name."
    actions = bulk_actions(Action.Kind.UNDO)

    def read_page(self, rows: Rows, ask: Ask) -> Page:
        if ask.search:
            players = list(Player.objects.filter(players_called(ask.search)))
            rows = rows.filter(Q(player__in=players) | Q(moderator__iexact=ask.search))
        return newest(rows.prefetch_related("player", "lap", "undone_by"), ask.cursor)

    def get_urls(self) -> list[Any]:
        view = self.admin_site.admin_view(decide)
        return [path("decide/", view, name="decide"), *super().get_urls()]

    @admin.display(description="Action")
    def what(self, action: Action) -> str:
        return links.deed(action)

    @admin.display(description="Player")
    def who(self, action: Action) -> str:
        return links.player_admin_link(action.player)

    @admin.display(description="Lap")
    def time(self, action: Action) -> str:
        return links.lap_link(action.lap)

    @admin.display(description="Reason")
    def why(self, action: Action) -> str:
        return format_html("<bdi>{}</bdi>", action.reason)

    @admin.display(description="Undo")
    def undo(self, action: Action) -> str:
        return links.undo_link(action)
