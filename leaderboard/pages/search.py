"""Finds players on a board by name."""

from leaderboard.models import Board, Player
from leaderboard.players.names import name_key
from leaderboard.players.shapes import PlayerRef, player_ref

MOST_MATCHES = 8


def players_named(board: Board, text: str) -> list[PlayerRef]:
    """The ranked player with that name or, failing that, a few whose names begin with it."""
    key = name_key(text)
    ranked = Player.objects.filter(bests__board=board, bests__sort_key__isnull=False)
    found = ranked.filter(name_key=key) or ranked.filter(name_key__startswith=key)[:MOST_MATCHES]
    return sorted(map(player_ref, found), key=lambda player: player.name)
