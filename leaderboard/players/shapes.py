"""A player as others see them."""

from typing import Annotated

import msgspec

from leaderboard.models import Player

PlayerId = Annotated[int, msgspec.Meta(ge=1, le=2**31 - 1)]


class PlayerRef(msgspec.Struct, gc=False):
    id: int
    name: str
    country: str | None
    bot: bool


def player_ref(player: Player) -> PlayerRef:
    return PlayerRef(player.pk, player.name, player.country or None, player.is_bot)
