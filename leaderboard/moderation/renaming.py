"""Forced renames, and the bar on taking the name back."""

from contextlib import suppress
from datetime import datetime

import regex
from django.db.models import QuerySet

from leaderboard.models import Action, Flag, Player
from leaderboard.moderation import former_names
from leaderboard.moderation.reports import names_in
from leaderboard.players.folding import name_key
from leaderboard.players.names import neutral_name
from leaderboard.players.naming import store_name
from leaderboard.rankings import writer
from leaderboard.refusals import Refusal
from leaderboard.rooms.changes import announce_player

OFFERED_NAMES = 5


def check_not_barred(player_id: int, name: str) -> None:
    """Refuses a name that a moderator took from this player, even with other digits or marks.

    Others may have it: it may have been taken from an impostor.
    """
    if _is_among(name, _renames(player_id)):
        raise Refusal("bad_name", "A moderator took that name from you. Choose a different one.")


def reported_names(player: Player) -> list[str]:
    """The first few names that open reports are about. The player may have left them since."""
    evidence = _open_reports(player).order_by("id").values_list("evidence", flat=True)
    return list(dict.fromkeys(name for each in evidence for name in names_in(each)))[:OFFERED_NAMES]


def reports_of(player: Player, name: str) -> QuerySet[Flag]:
    """The open reports that barring `name` answers."""
    reports = _open_reports(player).values_list("pk", "evidence")
    letters = _letters(name)
    answered = [pk for pk, evidence in reports if letters in map(_letters, names_in(evidence))]
    return Flag.objects.filter(pk__in=answered)


def take_name(player: Player, rename: Action, now: datetime) -> None:
    """Bars `rename.old_name`. A player who has since chosen a different name keeps that."""
    if _letters(rename.old_name) == _letters(player.name):
        rename.old_name, rename.new_name = player.name, give_neutral_name(player, now)
    elif _is_among(rename.old_name, _renames(player.pk).exclude(pk=rename.pk)):
        raise Refusal("nothing_to_do", f"{rename.old_name} is already barred for {player}.")


def give_neutral_name(player: Player, now: datetime) -> str:
    while True:
        with suppress(Refusal):  # that the name is taken
            save_profile(player, name := neutral_name(), player.country, now)
            return name


def give_back_name(player: Player, rename: Action, now: datetime) -> None:
    """A player who has since chosen another name keeps it, and may take the old one again."""
    if player.deleted_at:
        raise Refusal("nothing_to_do", f"Player {player.pk} has been deleted.")
    if player.name == rename.new_name:
        save_profile(player, rename.old_name, player.country, now)
    elif later := _renames(player.pk).filter(pk__gt=rename.pk, new_name=player.name).last():
        raise Refusal(
            "nothing_to_do", f"Action {later.pk} has renamed this player since. Undo that first."
        )


def save_profile(player: Player, name: str, country: str, now: datetime) -> None:
    """Stores both, and shows them in every ranking."""
    old_name = player.name
    store_name(player, name)
    if name != old_name:
        former_names.remember(player, old_name)
    player.country = country
    player.save(update_fields=["country"])
    writer.rerank_player(player.pk, now)
    announce_player(player.pk)


def _renames(player_id: int) -> QuerySet[Action]:
    return Action.objects.filter(player=player_id, kind=Action.Kind.RENAME, undone_by=None)


def _open_reports(player: Player) -> QuerySet[Flag]:
    return Flag.objects.filter(case__player=player, case__lap=None, closed_by=None)


def _is_among(name: str, renames: QuerySet[Action]) -> bool:
    return _letters(name) in map(_letters, renames.values_list("old_name", flat=True))


def _letters(name: str) -> str:
    key = name_key(name)
    return regex.sub(r"\P{L}", "", key) or key
