"""Finds players on a board by name."""

from leaderboard import limits
from leaderboard.models import Board
from leaderboard.players.lookup import find_by_name
from leaderboard.players.names import name_key
from leaderboard.players.shapes import PlayerRef, player_ref


def players_named(board: Board, text: str) -> list[PlayerRef]:
    """The ranked player with that name or, failing that, a few whose names begin with it."""
    alike = find_by_name(text, limits.NAMES_TRIED_ON_A_BOARD)
    # Filtering on the key in SQL would tempt a planner to walk the board.
    keys = dict(board.bests.filter(player__in=alike).values_list("player", "sort_key"))
    ranked = [player for player in alike if keys.get(player.pk) is not None]
    exact = [player for player in ranked if player.name_key == name_key(text)]
    return [player_ref(player) for player in exact or ranked[: limits.NAME_MATCHES]]
