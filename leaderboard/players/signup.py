"""Makes players."""

from datetime import datetime

from django.db import transaction

from leaderboard.models import Player
from leaderboard.players.countries import clean_country
from leaderboard.players.names import clean_name
from leaderboard.players.naming import store_name
from leaderboard.players.tokens import issue_token


def sign_up(
    name: str,
    country: str | None,
    now: datetime,
    *,
    is_bot: bool = False,
    external_id: str | None = None,
) -> tuple[Player, str]:
    """A new player and their first token."""
    name = clean_name(name)
    player = Player(
        country=clean_country(country), is_bot=is_bot, external_id=external_id, created_at=now
    )
    with transaction.atomic():
        store_name(player, name)
        return player, issue_token(player, now)
