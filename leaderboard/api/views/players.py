"""Signing up."""

from typing import Annotated

import msgspec

from leaderboard import limits
from leaderboard.api.calls import Call
from leaderboard.api.endpoints import Endpoint
from leaderboard.players.shapes import PlayerRef, player_ref
from leaderboard.players.signup import sign_up

# The exact rules apply after normalising. These bounds only keep that work small.
Name = Annotated[str, msgspec.Meta(max_length=400)]
Country = Annotated[str, msgspec.Meta(max_length=60)]

NAME_REFUSALS = ("bad_name", "bad_country", "name_taken")


class NewPlayer(msgspec.Struct):
    """Set `bot` if a program will drive, so that rankings can say so."""

    name: Name
    country: Country | None = None
    bot: bool = False


class SignedIn(PlayerRef):
    """The token is shown only here."""

    token: str


@Endpoint("POST", "players", statuses=(201,), refuses=NAME_REFUSALS)
def make_player(call: Call, body: NewPlayer) -> SignedIn:
    """Sign up with a name."""
    call.spend(limits.SIGN_UPS)
    player, token = sign_up(body.name, body.country, call.now, is_bot=body.bot)
    return SignedIn(**msgspec.structs.asdict(player_ref(player)), token=token)
