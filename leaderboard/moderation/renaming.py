"""Forced renames, and the bar on taking the name back."""

from contextlib import suppress
from datetime import datetime

import regex

from leaderboard.models import Action, Player
from leaderboard.players.folding import name_key
from leaderboard.players.names import neutral_name
from leaderboard.players.naming import store_name
from leaderboard.rankings import writer
from leaderboard.refusals import Refusal


def check_not_barred(player_id: int, name: str) -> None:
    """Refuses a name that a moderator took from this player, even with other digits or marks.

    Others may have it: it may have been taken from an impostor.
    """
    taken = Action.objects.filter(player=player_id, kind=Action.Kind.RENAME, undone_by=None)
    if _letters(name) in map(_letters, taken.values_list("old_name", flat=True)):
        raise Refusal("bad_name", "A moderator took that name from you. Choose a different one.")


def give_neutral_name(player: Player, now: datetime) -> str:
    while True:
        with suppress(Refusal):  # that the name is taken
            save_profile(player, name := neutral_name(), player.country, now)
            return name


def give_back_name(player: Player, rename: Action, now: datetime) -> None:
    """A player who has since chosen another name keeps it, and may take the old one again."""
    if player.deleted_at is None and player.name == rename.new_name:
        save_profile(player, rename.old_name, player.country, now)


def save_profile(player: Player, name: str, country: str, now: datetime) -> None:
    """Stores both, and shows them in every ranking."""
    store_name(player, name)
    player.country = country
    player.save(update_fields=["country"])
    writer.rerank_player(player.pk, now)


def _letters(name: str) -> str:
    key = name_key(name)
    return regex.sub(r"\P{L}", "", key) or key
