"""A player's ban is read from the log, so undoing a ban or an unban goes back to the one before."""

from datetime import datetime

from leaderboard.models import Action, Player
from leaderboard.rankings import writer
from leaderboard.refusals import Refusal
from leaderboard.rooms.changes import announce_player

LIFTED_PER_STEP = 20


def last_word(player: Player) -> Action | None:
    """The latest ban or unban that has not been undone."""
    kinds = (Action.Kind.BAN, Action.Kind.UNBAN)
    return player.actions.filter(kind__in=kinds, undone_by=None).order_by("id").last()


def check_undo(player: Player, undone: Action, now: datetime) -> None:
    """Refuses an undo, already in the log, that would leave the player as they are."""
    word = last_word(player)
    if word and word.pk > undone.pk:
        raise Refusal(
            "nothing_to_do", f"Action {word.pk} has replaced action {undone.pk}. Undo that first."
        )
    if not player.is_banned(now) and not _end_of(word, now):
        raise Refusal("nothing_to_do", f"The ban of {player} has already run out.")


def _end_of(word: Action | None, now: datetime) -> datetime | None:
    return word.until if word and word.until and word.until > now else None


def enforce(player: Player, now: datetime) -> None:
    player.banned_until = _end_of(last_word(player), now)
    player.save(update_fields=["banned_until"])
    writer.rerank_player(player.pk, now)
    announce_player(player.pk)


def lift_expired_bans(now: datetime) -> bool:
    """The job that puts a player's times back when their ban runs out."""
    expired = Player.objects.filter(banned_until__lte=now)
    player_ids = list(expired.values_list("pk", flat=True)[:LIFTED_PER_STEP])
    for player_id in player_ids:
        with writer.rankings_lock():
            if expired.filter(pk=player_id).update(banned_until=None):
                writer.rerank_player(player_id, now)
    return len(player_ids) == LIFTED_PER_STEP
