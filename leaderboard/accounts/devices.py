"""A player's devices: each has a token, and a short code signs in another."""

import secrets
from datetime import datetime, timedelta

import msgspec
from django.utils.crypto import salted_hmac

from leaderboard.accounts.profile import holding
from leaderboard.boards.ids import CODE_LETTERS, room_code
from leaderboard.models import DeviceCode, Player, Token
from leaderboard.players.tokens import Caller, issue_token
from leaderboard.refusals import Refusal

CODE_MINUTES = 10
HALF_CODE_LENGTH = 5


class Device(msgspec.Struct):
    """A token, without its secret. `current` marks the one that sent this request."""

    id: int
    created_at: datetime
    current: bool


class NewDeviceCode(msgspec.Struct):
    """It works once, and is shown only here."""

    code: str
    expires_at: datetime


def devices_of(caller: Caller) -> list[Device]:
    tokens = Token.objects.filter(player=caller.id).order_by("id")
    return [Device(token.pk, token.created_at, token.pk == caller.token_id) for token in tokens]


def revoke(player_id: int, token_id: int) -> None:
    """Also withdraws any code, which whoever held the token may have asked for."""
    with holding(player_id) as player:
        if not player.tokens.filter(pk=token_id).delete()[0]:
            raise Refusal("not_found", "You have no token with that id.")
        DeviceCode.objects.filter(player=player).delete()


def issue_code(player_id: int, now: datetime) -> NewDeviceCode:
    halves = (secrets.SystemRandom().choices(CODE_LETTERS, k=HALF_CODE_LENGTH) for _ in range(2))
    code, expires_at = "-".join(map("".join, halves)), now + timedelta(minutes=CODE_MINUTES)
    with holding(player_id) as player:
        fields = {"digest": _digest(code), "expires_at": expires_at}
        DeviceCode.objects.update_or_create(fields, player=player)
    return NewDeviceCode(code, expires_at)


def redeem_code(code: str, now: datetime) -> tuple[Player, str]:
    """The code's player, and a new token."""
    matching = DeviceCode.objects.filter(digest=_digest(code), expires_at__gt=now)
    if found := matching.first():
        with holding(found.player_id) as player:
            if matching.filter(player=player).delete()[0]:
                return player, issue_token(player, now)
    raise Refusal(
        "not_found",
        f"That code is mistyped, used, or over {CODE_MINUTES} minutes old. "
        "Ask for a new one on the device that is signed in.",
    )


def forget_expired_codes(now: datetime) -> bool:
    DeviceCode.objects.filter(expires_at__lte=now).delete()
    return False


def _digest(code: str) -> str:
    # Keyed, because every code this short could be tried against a plain hash.
    return salted_hmac("device code", room_code(code), algorithm="sha256").hexdigest()
