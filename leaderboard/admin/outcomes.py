"""The messages after a form. They are read from what is stored, not from what was asked."""

from collections.abc import Sequence

from django.contrib import messages
from django.http import HttpRequest
from django.template.defaultfilters import pluralize
from django.utils import timezone
from django.utils.html import format_html, format_html_join

from leaderboard.admin.links import ban_length, deed, undo_link
from leaderboard.models import Action, Flag, Player
from leaderboard.moderation import bans
from leaderboard.moderation.actions import Kind
from leaderboard.moderation.preconditions import Stale

LISTED = 3


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{pluralize(count)}"


def warn(request: HttpRequest, heading: str, reasons: Sequence[str]) -> None:
    """One message, however many reasons there are."""
    if reasons:
        distinct = list(dict.fromkeys(reasons))
        listed = format_html_join(" ", "{}", ([reason] for reason in distinct[:LISTED]))
        more = f" And {len(distinct) - LISTED} more." if len(distinct) > LISTED else ""
        messages.warning(request, format_html("{} {}{}", heading, listed, more))


def what_changed(stale: Stale) -> str:
    if (later := stale.later) is None:
        return "A new flag or report has arrived."
    when = f"{later.moderator}, {timezone.localtime(later.created_at):%Y-%m-%d %H:%M:%S}"
    if later.player is None:
        return format_html("<bdi>{}</bdi> ({})", later.reason, when)
    return format_html("{}: <bdi>{}</bdi> ({}).", deed(later), later.lap or later.player, when)


def outcome(action: Action) -> str:
    subject = action.lap or action.player
    parts = (deed(action), subject, result_of(action), undo_link(action))
    return format_html("{}: <bdi>{}</bdi>. {} {}", *parts)


def result_of(action: Action) -> str:
    """What a moderator might not expect of an action that succeeded, or ""."""
    player, undone = action.player, action.undoes
    assert player
    if action.kind == Kind.RENAME and not action.new_name:
        return "The player had already left that name, and keeps their present one."
    if undone and undone.kind == Kind.RENAME and player.name != undone.old_name:
        text = "<bdi>{}</bdi> keeps that name, and may take <bdi>{}</bdi> again."
        return format_html(text, player, undone.old_name)
    if undone and undone.kind == Kind.CLEAR:
        flags = Flag.objects.filter(case__player=player, case__lap=action.lap, closed_by=None)
        return "" if flags.exists() else "Its flags stay closed, as a later action settled them."
    is_returning = action.lap and action.kind != Kind.CLEAR and not action.lap.disqualified_by_id
    if is_returning or (undone and undone.kind in (Kind.BAN, Kind.UNBAN)):
        return _ban_in_force(player)
    return ""


def _ban_in_force(player: Player) -> str:
    ban = bans.last_word(player)
    if not (ban and ban.until and player.is_banned(timezone.now())):
        return ""
    text = "<bdi>{}</bdi> is banned {}, by action {}, so their times stay out."
    return format_html(text, player, ban_length(ban.until), ban.pk)
