"""How the admin shows a lap, a player, a flag and an action. Templates `{% load moderation %}`."""

from datetime import datetime

from django import template
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html, format_html_join

from leaderboard.models import Action, Flag, Lap, Player
from leaderboard.models.moderation import SYSTEM
from leaderboard.models.players import FOREVER
from leaderboard.moderation.reports import names_in
from leaderboard.pages.wording import clock

register = template.Library()


@register.filter
def tag(text: str, tone: str = "") -> str:
    return format_html('<span class="mark {}">{}</span>', tone or text, text)


@register.filter
def lap_status(lap: Lap) -> str:
    is_trusted = lap.status == "verified" and lap.board.is_trusted
    return tag("server-timed" if is_trusted else lap.status, lap.status)


@register.filter
def lap_link(lap: Lap | None) -> str:
    if lap is None:
        return ""
    url = reverse("admin:leaderboard_lap_change", args=[lap.pk])
    return format_html('<a href="{}" title="Lap {}">{}</a>', url, lap.pk, clock(lap.time_ms))


@register.filter
def player_admin_link(player: Player) -> str:
    url = reverse("admin:leaderboard_player_change", args=[player.pk])
    marks = {"bot": player.is_bot, "banned": player.is_banned(timezone.now())}
    tags = format_html_join("", " {}", ([tag(mark)] for mark, holds in marks.items() if holds))
    return format_html('<a href="{}"><bdi>{}</bdi></a>{}', url, player, tags)


@register.filter
def flag_tag(flag: Flag) -> str:
    return tag(flag.get_kind_display(), "closed" if flag.closed_by_id else "flag")


@register.filter
def evidence(flag: Flag) -> str:
    found = flag.evidence
    match flag.kind:
        case Flag.Kind.NO_TICKET:
            return (
                "Nothing shows how long it took to drive. The player's earlier laps here: "
                f"{found['earlier']}, of which {found['ticketed']} had a ticket."
            )
        case Flag.Kind.SLOW_ARRIVAL:
            naming = " Its player signed in meanwhile, so it may have waited for a name."
            return (
                f"It arrived {found['elapsed_ms'] / 1000:,.1f} s after its ticket: "
                f"{found['ratio']:.2f} times its own length."
            ) + (naming if found.get("signed_in") else "")
        case Flag.Kind.UNDER_PAR:
            return f"It is {found['under']:.1%} under the par of {clock(found['par_ms'])}."
        case Flag.Kind.NEAR_COPY:
            source = f"lap {found['lap']}" if "lap" in found else f"the {found['medal']} ghost"
            return (
                f"It shares {found['line']:.0%} of its line and {found['inputs']:.0%} of its "
                f"inputs with {source}, the nearest of {found['compared']:,} compared."
            )
    names = format_html_join(", ", "<bdi>{}</bdi>", ([name] for name in names_in(found)))
    texts = ([text] for text in found["text"].split("\n"))
    about = format_html(" (of the name {})", names) if names else ""
    return format_html("{}{}", format_html_join(" ", "<q><bdi>{}</bdi></q>", texts), about)


@register.filter
def author(action: Action) -> str:
    return tag(SYSTEM, "system") if action.moderator == SYSTEM else action.moderator


@register.filter
def ban_length(until: datetime) -> str:
    return "for good" if until == FOREVER else f"until {timezone.localtime(until):%Y-%m-%d %H:%M}"


@register.filter
def deed(action: Action) -> str:
    """What an action did, in a few words."""
    if action.until:
        return f"Ban {ban_length(action.until)}"
    if action.kind == Action.Kind.RENAME and action.old_name:
        words = "Rename from" if action.new_name else "Bar the name"
        return format_html("{} <bdi>{}</bdi>", words, action.old_name)
    if action.kind == Action.Kind.UNDO:
        return f"Undo action {action.undoes_id}"
    return action.get_kind_display()


@register.filter
def undo_link(action: Action) -> str:
    if action.kind == Action.Kind.UNDO or action.player_id is None:
        return ""
    if hasattr(action, "undone_by"):
        return tag("undone")
    url = f"{reverse('admin:decide')}?kind=undo&action={action.pk}"
    return format_html('<a href="{}" aria-label="Undo action {}">Undo</a>', url, action.pk)
