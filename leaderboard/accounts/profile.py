"""A player's name and country."""

from datetime import datetime

from leaderboard.accounts.codes import check_not_a_code
from leaderboard.accounts.locking import locked_account
from leaderboard.models import Player
from leaderboard.moderation.renaming import check_not_barred, save_profile
from leaderboard.players import tokens
from leaderboard.players.countries import clean_country
from leaderboard.players.names import clean_name
from leaderboard.rankings import writer


def change_profile(
    player_id: int, now: datetime, *, name: str | None = None, country: str | None = None
) -> Player:
    """Changes all that is given, in every ranking, or nothing. A country of "" is none."""
    country = None if country is None else clean_country(country)
    with writer.rankings_lock(), locked_account(player_id) as player:
        if name is None or name == player.name:
            name = player.name
        else:
            check_not_a_code(name, now)
            name = clean_name(name, player.name)
        country = player.country if country is None else country
        if name != player.name:
            if player.is_banned(now):
                raise tokens.banned()
            check_not_barred(player_id, name)
        if (name, country) != (player.name, player.country):
            save_profile(player, name, country, now)
    return player
