"""Moderation in the Django admin. Importing a module here registers its screens."""

from django.contrib import admin

from leaderboard.admin import events, laps, log, players, queue, server_keys, staff, webhooks

__all__ = ["events", "laps", "log", "players", "queue", "server_keys", "staff", "webhooks"]

admin.site.site_header = admin.site.site_title = "Rally moderation"
admin.site.index_title = "Home"
admin.site.index_template = "admin/moderation/index.html"
