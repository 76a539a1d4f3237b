"""Signing up, signing in a further device, and finding players."""

from datetime import datetime
from typing import Annotated

import msgspec

from leaderboard import limits, throttle
from leaderboard.accounts import devices
from leaderboard.api.calls import Call
from leaderboard.api.endpoints import Endpoint
from leaderboard.api.terms import NAME_REFUSALS, Country, Name
from leaderboard.models import Player
from leaderboard.players.lookup import find_by_name, find_player
from leaderboard.players.shapes import PlayerRef, player_ref
from leaderboard.players.signup import sign_up


class NewPlayer(msgspec.Struct):
    """Set `bot` if a program will drive, so that rankings can say so."""

    name: Name
    country: Country | None = None
    bot: bool = False


class SignedIn(PlayerRef):
    """The token is shown only here."""

    token: str


class TypedCode(msgspec.Struct):
    """Case, spaces and hyphens do not matter."""

    code: Annotated[str, msgspec.Meta(max_length=60, examples=["CF7HK-34QRT"])]


class NameQuery(msgspec.Struct, frozen=True):
    name: Annotated[str, msgspec.Meta(description="A name, or its start.", max_length=400)]


class Players(msgspec.Struct):
    players: list[PlayerRef]


class Profile(PlayerRef):
    created_at: datetime


def signed_in(player: Player, token: str) -> SignedIn:
    return SignedIn(**msgspec.structs.asdict(player_ref(player)), token=token)


@Endpoint("POST", "players", statuses=(201,), refuses=NAME_REFUSALS)
def make_player(call: Call, body: NewPlayer) -> SignedIn:
    """Sign up with a name."""
    call.spend(limits.SIGN_UPS)
    return signed_in(*sign_up(body.name, body.country, call.now, is_bot=body.bot))


@Endpoint("GET", "players")
def find_players(call: Call, query: NameQuery) -> Players:
    """Find players by name.

    Case and width do not matter. An exact match comes first, then names that begin the same way.
    """
    return Players([player_ref(player) for player in find_by_name(query.name)])


@Endpoint("GET", "players/{player}", auth="optional")
def read_player(call: Call, player: str) -> Profile:
    """Read a player."""
    found = find_player(call.player_id(player))
    return Profile(**msgspec.structs.asdict(player_ref(found)), created_at=found.created_at)


@Endpoint("POST", "devices", statuses=(201,), refuses=("not_found",))
def add_device(call: Call, body: TypedCode) -> SignedIn:
    """Sign in with a code from a device that is signed in."""
    with throttle.guessing(limits.BAD_DEVICE_CODES, call.address, call.now):
        return signed_in(*devices.redeem_code(body.code, call.now))
