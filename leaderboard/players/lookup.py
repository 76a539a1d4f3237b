"""Finds players by id or by name."""

from leaderboard import limits
from leaderboard.models import Player
from leaderboard.players.names import name_key
from leaderboard.refusals import Refusal


def find_player(player_id: int) -> Player:
    player = Player.objects.filter(pk=player_id, deleted_at=None).first()
    if player is None:
        raise Refusal("not_found", "No player has that id.")
    return player


def find_by_name(text: str, most: int = limits.NAME_MATCHES) -> list[Player]:
    """The player with that name, then those whose names begin with it."""
    key = name_key(text)
    onward = Player.objects.filter(name_key__gte=key).order_by("name_key")[:most]
    return [player for player in onward if key and str(player.name_key).startswith(key)]
