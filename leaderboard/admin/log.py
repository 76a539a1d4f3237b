"""The audit log."""

from typing import Any

from django.contrib import admin
from django.db.models import Q
from django.http import HttpRequest
from django.urls import path
from django.utils import timezone
from django.utils.html import format_html

from leaderboard.admin import links
from leaderboard.admin.deciding import decide
from leaderboard.admin.decision_form import LABELS
from leaderboard.admin.listing import Listing, ListQuery, Page, Rows, choice_filter, newest
from leaderboard.admin.search import HELP
from leaderboard.admin.selection import bulk_actions
from leaderboard.models import Action
from leaderboard.models.moderation import SYSTEM

_KINDS = {kind.value: (LABELS.get(kind, kind.label), Q(kind=kind)) for kind in Action.Kind}
_AUTHORS = {"system": (SYSTEM, Q(moderator=SYSTEM)), "people": ("People", ~Q(moderator=SYSTEM))}


@admin.register(Action)
class Log(Listing):
    list_display = ["id", "when", "what", "why", "undo"]
    list_filter = [choice_filter("kind", "action", _KINDS), choice_filter("by", "author", _AUTHORS)]
    search_help_text = f"{HELP} Or a moderator's name."
    actions = bulk_actions(Action.Kind.UNDO)

    def get_queryset(self, request: HttpRequest) -> Rows:
        """Lines about events, keys, webhooks and accounts are for those who manage them."""
        lines = Action.objects.all()
        return lines if request.user.is_superuser else lines.exclude(player=None)

    def read_page(self, rows: Rows, query: ListQuery) -> Page:
        search = query.search
        others = Q(player__in=[search.number]) | Q(moderator__iexact=search.words)
        lookups = {"player": "player", "lap": "lap", "board": "lap__board", "action": "pk"}
        rows = rows.filter(search.condition(others, **lookups))
        return newest(rows.prefetch_related("player", "lap", "undone_by"), query.cursor)

    def get_urls(self) -> list[Any]:
        return [path("decide/", decide, name="decide"), *super().get_urls()]

    @admin.display(description="When and who")
    def when(self, action: Action) -> str:
        time = f"{timezone.localtime(action.created_at):%Y-%m-%d %H:%M}"
        return format_html("<time>{}</time><br>{}", time, links.author(action))

    @admin.display(description="Action")
    def what(self, action: Action) -> str:
        player = links.player_admin_link(action.player) if action.player else ""
        return format_html("{}<br>{} {}", links.deed(action), player, links.lap_link(action.lap))

    @admin.display(description="Reason")
    def why(self, action: Action) -> str:
        return format_html("<bdi>{}</bdi>", action.reason)

    @admin.display(description="Undo")
    def undo(self, action: Action) -> str:
        return links.undo_link(action)
