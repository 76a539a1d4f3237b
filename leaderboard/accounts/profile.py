"""A player's name and country."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from django.db import transaction

from leaderboard.models import Player
from leaderboard.moderation.renaming import check_not_barred, save_profile
from leaderboard.players import tokens
from leaderboard.players.countries import clean_country
from leaderboard.players.names import clean_name
from leaderboard.rankings import writer


@contextmanager
def holding(player_id: int) -> Iterator[Player]:
    """A transaction in which nobody else changes or deletes this account."""
    with transaction.atomic():
        living = Player.objects.select_for_update(no_key=True).filter(deleted_at=None)
        player = living.filter(pk=player_id).first()
        if player is None:
            raise tokens.unauthenticated("token")
        yield player


def change_profile(
    player_id: int, now: datetime, *, name: str | None = None, country: str | None = None
) -> Player:
    """Changes all that is given, in every ranking, or nothing. A country of "" is none."""
    name = None if name is None else clean_name(name)
    country = None if country is None else clean_country(country)
    with writer.writing(), holding(player_id) as player:
        name = player.name if name is None else name
        country = player.country if country is None else country
        if name != player.name:
            if player.is_banned(now):
                raise tokens.banned()
            check_not_barred(player_id, name)
        if (name, country) != (player.name, player.country):
            save_profile(player, name, country, now)
    return player
