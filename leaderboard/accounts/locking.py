"""The lock under which an account changes."""

from collections.abc import Iterator
from contextlib import contextmanager

from leaderboard.infra import sql
from leaderboard.models import Player
from leaderboard.players import tokens


@contextmanager
def locked_account(player_id: int) -> Iterator[Player]:
    """A transaction in which nobody else changes or deletes this account."""
    with sql.locking_rows():
        living = Player.objects.select_for_update(no_key=True).filter(deleted_at=None)
        player = living.filter(pk=player_id).first()
        if player is None:
            raise tokens.unauthenticated("token")
        yield player
