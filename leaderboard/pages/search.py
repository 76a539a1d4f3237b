"""Finds players on a board by name."""

from leaderboard.models import Board, Player
from leaderboard.players.names import name_key
from leaderboard.players.shapes import PlayerRef, player_ref

MOST_MATCHES = 8
NAMES_TRIED = 200


def players_named(board: Board, text: str) -> list[PlayerRef]:
    """The ranked player with that name or, failing that, a few whose names begin with it."""
    key = name_key(text)
    # A short walk along the index of names. Given a join, a planner may walk the board instead.
    onward = Player.objects.filter(name_key__gte=key).order_by("name_key")[:NAMES_TRIED]
    alike = {pk: name for pk, name in onward.values_list("pk", "name_key") if name.startswith(key)}
    bests = board.bests.filter(player__in=list(alike)).values_list("player", "sort_key")
    ranked = sorted((pk for pk, sort_key in bests if sort_key is not None), key=alike.__getitem__)
    chosen = [pk for pk in ranked if alike[pk] == key] or ranked[:MOST_MATCHES]
    return [player_ref(each) for each in Player.objects.filter(pk__in=chosen).order_by("name_key")]
