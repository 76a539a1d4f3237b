"""Whom a player follows. Only they can see the list."""

from leaderboard import limits
from leaderboard.accounts.locking import locked_account
from leaderboard.models import Follow, Player
from leaderboard.players.folding import without_accents
from leaderboard.players.lookup import find_player
from leaderboard.refusals import Refusal


def follow(follower_id: int, followed_id: int) -> None:
    if follower_id == followed_id:
        raise Refusal("nothing_to_do", "You are always in your own `following` ranking.")
    with locked_account(follower_id) as player:
        _, is_new = Follow.objects.get_or_create(follower=player, followed=find_player(followed_id))
        if is_new and player.follows.count() > limits.FOLLOWS_PER_PLAYER:
            raise Refusal(
                "limit_reached",
                f"You can follow {limits.FOLLOWS_PER_PLAYER} players. Unfollow one first.",
            )


def unfollow(follower_id: int, followed_id: int) -> None:
    Follow.objects.filter(follower=follower_id, followed=followed_id).delete()


def followed_by(player_id: int) -> list[Player]:
    followed = Player.objects.filter(followers__follower=player_id, deleted_at=None)
    return sorted(followed, key=lambda player: (without_accents(player.name), player.pk))
