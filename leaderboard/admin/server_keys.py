"""Server keys, which only a superuser issues and revokes."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils import timezone

from leaderboard.admin.superusers import ForSuperusers
from leaderboard.models import ServerKey
from leaderboard.players.tokens import issue_server_key, revoke_server_key


@admin.register(ServerKey)
class ServerKeys(ForSuperusers):
    list_display = ["label", "created_at", "revoked_at"]
    fields = ["label"]
    actions = ["revoke"]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if change:
            obj.save(update_fields=["label"])
        else:
            key, obj.secret = issue_server_key(obj.label, timezone.now())
            obj.pk = key.pk

    def response_add(self, request: HttpRequest, obj: Any, *args: Any) -> HttpResponse:
        """The secret goes in this reply alone: a message would be stored in a cookie."""
        context = {"title": f"Server key: {obj}", "opts": self.opts, "secret": obj.secret}
        context |= self.admin_site.each_context(request)
        return TemplateResponse(request, "admin/moderation/server_key.html", context)

    @admin.action(description="Revoke", permissions=["change"])
    def revoke(self, request: HttpRequest, keys: QuerySet[ServerKey]) -> None:
        for key in keys.filter(revoked_at=None):
            revoke_server_key(key, timezone.now())
            self.log_change(request, key, "Revoked.")
            self.message_user(request, f"{key} is revoked.")
