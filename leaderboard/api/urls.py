"""Every route under /api/v1. They are tried in this order, so the busiest come first."""

from importlib import import_module

from leaderboard.api.endpoints import url_patterns

for module in (
    "submissions",
    "rankings",
    "laps",
    "servers",
    "me",
    "players",
    "tracks",
    "practice",
    "ghosts",
    "rooms",
    "reports",
    "archive",
    "exports",
    "reference",
):
    import_module(f"leaderboard.api.views.{module}")

urlpatterns = url_patterns()
