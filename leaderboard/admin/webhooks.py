"""Webhooks and their deliveries, which only a superuser sees."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from leaderboard.admin.superusers import ForSuperusers
from leaderboard.models import Delivery, Webhook


@admin.register(Webhook)
class Webhooks(ForSuperusers):
    list_display = ["url", "failures", "created_at"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        """The secret is made on saving, so an unsaved webhook has none to show."""
        return ["secret", "failures"] if obj else []


@admin.register(Delivery)
class Deliveries(ForSuperusers):
    list_display = ["created_at", "webhook", "event", "attempts", "delivered_at", "due_at", "error"]
    list_filter = ["webhook", "event"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_add_permission = has_change_permission
