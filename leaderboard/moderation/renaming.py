"""Forced renames, and the bar on taking the name back."""

import secrets
from datetime import datetime

import regex

from leaderboard.models import Action, Player
from leaderboard.players.names import name_key
from leaderboard.players.signup import taking_name
from leaderboard.rankings import writer
from leaderboard.refusals import Refusal


def check_not_barred(player_id: int, name: str) -> None:
    """Refuses a name that a moderator took from this player, even with other digits or marks.

    Others may have it: it may have been taken from an impostor.
    """
    taken = Action.objects.filter(player=player_id, kind=Action.Kind.RENAME, undone_by=None)
    if _letters(name) in map(_letters, taken.values_list("old_name", flat=True)):
        raise Refusal("bad_name", "A moderator took that name from you. Choose a different one.")


def neutral_name() -> str:
    return f"Driver {secrets.randbelow(10**8):08}"


def give_neutral_name(player: Player, now: datetime) -> str:
    while True:
        name = neutral_name()
        if not Player.objects.filter(name_key=name_key(name)).exists():
            save_profile(player, name, player.country, now)
            return name


def give_back_name(player: Player, rename: Action, now: datetime) -> None:
    """A player who has since chosen another name keeps it, and may take the old one again."""
    if player.deleted_at is None and player.name == rename.new_name:
        save_profile(player, rename.old_name, player.country, now)


def save_profile(player: Player, name: str, country: str, now: datetime) -> None:
    """Stores both, and shows them in every ranking."""
    player.name, player.name_key, player.country = name, name_key(name), country
    with taking_name(name):
        player.save(update_fields=["name", "name_key", "country"])
    writer.rerank_player(player.pk, now)


def _letters(name: str) -> str:
    key = name_key(name)
    return regex.sub(r"\P{L}", "", key) or key
