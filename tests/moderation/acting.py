from leaderboard.models import Lap, Player
from leaderboard.moderation.actions import moderate


def act(game, kind, target, reason="Because", **options):
    """`target` is a lap's id, a player as `game.player()` gives one, or an action."""
    if isinstance(target, int | str):
        target = Lap.objects.get(pk=str(target).partition("-")[0])
    elif hasattr(target, "token"):
        target = Player.objects.get(pk=target.id)
    return moderate(kind, target, reason, "mod", game.now, **options)


def rename_self(game, player, name):
    return game.request("PATCH", "players/me", {"name": name}, player).status_code
