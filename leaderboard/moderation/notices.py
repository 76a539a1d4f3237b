"""What moderators' decisions mean for one player. Only that player may be shown it."""

from datetime import datetime
from typing import Literal

import msgspec
from django.conf import settings

from leaderboard.models import Action, Lap, Player
from leaderboard.models.players import FOREVER
from leaderboard.moderation import bans

MOST_DISQUALIFICATIONS = 50


class Notice(msgspec.Struct):
    """A decision that is in force. A ban with no `until` is for good. Appeal to `contact`."""

    kind: Literal["banned", "disqualified", "renamed"]
    reason: str
    decided_at: datetime
    contact: str | None
    until: datetime | None = None
    lap: str | None = None
    board: str | None = None
    time_ms: int | None = None


def notices_for(player: Player) -> list[Notice]:
    """A ban, then a forced rename until they choose a name, then the latest disqualifications."""
    notices = [ban] if (ban := _ban_notice(player)) else []
    not_undone = player.actions.filter(undone_by=None).order_by("-id")
    if rename := not_undone.filter(kind=Action.Kind.RENAME, new_name=player.name).first():
        notices.append(_notice("renamed", rename))
    in_force = not_undone.filter(kind=Action.Kind.DISQUALIFY).exclude(disqualified_laps=None)
    for action in in_force.select_related("lap__board")[:MOST_DISQUALIFICATIONS]:
        notices.append(_notice("disqualified", action, action.lap))
    return notices


def notice_about(lap: Lap) -> Notice | None:
    """Why this lap does not rank, if a moderator is the cause."""
    if lap.disqualified_by:
        return _notice("disqualified", lap.disqualified_by, lap)
    return _ban_notice(lap.player)


def _ban_notice(player: Player) -> Notice | None:
    ban = bans.last_word(player) if player.banned_until else None
    return _notice("banned", ban) if ban else None


def _notice(
    kind: Literal["banned", "disqualified", "renamed"], action: Action, lap: Lap | None = None
) -> Notice:
    return Notice(
        kind,
        action.reason,
        action.created_at,
        settings.RALLY_CONTACT or None,
        until=None if action.until == FOREVER else action.until,
        lap=lap.public_id if lap else None,
        board=lap.board.name if lap else None,
        time_ms=lap.time_ms if lap else None,
    )
