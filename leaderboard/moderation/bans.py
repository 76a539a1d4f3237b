"""A player's ban is read from the log, so bans and unbans can be undone in any order."""

from datetime import datetime

from leaderboard.models import Action, Player
from leaderboard.rankings import writer

LIFTED_PER_STEP = 20


def last_word(player: Player) -> Action | None:
    """The latest ban or unban that has not been undone."""
    kinds = (Action.Kind.BAN, Action.Kind.UNBAN)
    return player.actions.filter(kind__in=kinds, undone_by=None).order_by("id").last()


def enforce(player: Player, now: datetime) -> None:
    word = last_word(player)
    player.banned_until = word.until if word and word.until and word.until > now else None
    player.save(update_fields=["banned_until"])
    writer.rerank_player(player.pk, now)


def lift_expired_bans(now: datetime) -> bool:
    """The job that puts a player's times back when their ban runs out."""
    expired = Player.objects.filter(banned_until__lte=now)
    player_ids = list(expired.values_list("pk", flat=True)[:LIFTED_PER_STEP])
    for player_id in player_ids:
        with writer.writing():
            if expired.filter(pk=player_id).update(banned_until=None):
                writer.rerank_player(player_id, now)
    return len(player_ids) == LIFTED_PER_STEP
