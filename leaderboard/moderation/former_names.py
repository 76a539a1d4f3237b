"""The names that players have left, by which moderators can still find them."""

from leaderboard import limits
from leaderboard.models import Player
from leaderboard.models.moderation import FormerName
from leaderboard.players.folding import search_key


def remember(player: Player, name: str) -> None:
    player.former_names.filter(name=name).delete()
    player.former_names.create(name=name, search_key=search_key(name))
    surplus = player.former_names.order_by("-id").values("id")[limits.FORMER_NAMES :]
    FormerName.objects.filter(id__in=surplus).delete()


def former_names_of(player: Player) -> list[str]:
    """The latest first."""
    names = player.former_names.exclude(name=player.name).order_by("-id")
    return list(names.values_list("name", flat=True))


def formerly_called(text: str, most: int) -> list[int]:
    """The ids of players who once had that anywhere in their name."""
    key = search_key(text)
    found = FormerName.objects.filter(search_key__contains=key).values_list("player", flat=True)
    return list(found.distinct()[:most]) if key else []
