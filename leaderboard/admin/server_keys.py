"""Server keys, which only a superuser issues and revokes."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from leaderboard.admin.listing import show
from leaderboard.admin.superusers import Managed, Operation
from leaderboard.models import Action, ServerKey
from leaderboard.moderation import server_keys


@admin.register(ServerKey)
class ServerKeys(Managed):
    list_display = ["id", "label", "manages", "fingerprint", "created_at", "revoked_at", "buttons"]
    list_display_links = ["id", "label"]
    fields = ["label", "manages"]
    log_kind = Action.Kind.KEY
    operations = {
        "revoke": Operation(
            "Revoke",
            "A game server that uses a revoked key is refused at once. This cannot be undone.",
            server_keys.revoke,
            lambda key: key.revoked_at is None,
        )
    }

    def title_of(self, row: ServerKey) -> str:
        return server_keys.title_of(row)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        """Whoever holds a key gains no power later."""
        return ["manages"] if obj else []

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        author, now = request.user.get_username(), timezone.now()
        if not change:
            key, obj.secret = server_keys.create(obj.label, author, now, manages=obj.manages)
            obj.pk, obj.digest = key.pk, key.digest
        elif form.has_changed():
            server_keys.relabel(obj, author, now)

    def response_add(self, request: HttpRequest, obj: Any, *args: Any) -> HttpResponse:
        """The secret goes in this reply alone: a message would be stored in a cookie."""
        return show(self, request, "server_key", title=self.title_of(obj), secret=obj.secret)

    @admin.display(description="SHA-256 starts")
    def fingerprint(self, key: ServerKey) -> str:
        return server_keys.fingerprint(key)
