"""Which sockets are open on which rooms, across all web processes."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import NamedTuple

from leaderboard import limits
from leaderboard.infra import sql
from leaderboard.models import Presence, Room
from leaderboard.players import tokens
from leaderboard.refusals import Refusal
from leaderboard.rooms.members import removed

LEASE = timedelta(seconds=15)

_RENEW = sql.Batch(
    "id bigint",
    """
    UPDATE presence SET expires_at = %s FROM given WHERE presence.id = given.id
    RETURNING presence.id
    """,
)

_BARRED = sql.Batch(
    "room_id int",
    """
    SELECT presence.id, token.id IS NULL FROM given
    JOIN presence ON presence.room_id = given.room_id
    JOIN player ON player.id = presence.player_id
    LEFT JOIN token ON token.id = presence.token_id
    WHERE token.id IS NULL OR player.banned_until > %s
    """,
)


class Visitor(NamedTuple):
    """Whoever is on one socket. An anonymous watcher has no player and no token."""

    socket_id: int
    player: int | None
    token_id: int | None


def arrive(room: Room, visitor: Visitor, now: datetime) -> None:
    member = room.members.filter(player=visitor.player).first()
    if member and member.removed:
        raise removed()
    leased = Presence.objects.filter(expires_at__gt=now)
    if visitor.player and leased.filter(player=visitor.player).count() >= limits.SOCKETS_PER_PLAYER:
        detail = f"You already have {limits.SOCKETS_PER_PLAYER} sockets open. Close one."
        raise Refusal("limit_reached", detail)
    if not member:
        watchers = leased.filter(room=room).exclude(player__in=room.members.values("player"))
        if watchers.count() >= limits.ROOM_WATCHERS:
            raise Refusal("limit_reached", f"The room already has {limits.ROOM_WATCHERS} watchers.")
    lease = Presence(
        id=visitor.socket_id,
        room=room,
        player_id=visitor.player,
        token_id=visitor.token_id,
        expires_at=now + LEASE,
    )
    Presence.objects.bulk_create([lease], ignore_conflicts=True)


def depart(room: Room, visitor: Visitor, now: datetime) -> None:
    Presence.objects.filter(pk=visitor.socket_id).delete()


def renew(socket_ids: Collection[int], now: datetime) -> set[int]:
    """Returns those whose lease has been given up for dead, and which must arrive again."""
    renewed = _RENEW.run([(socket_id,) for socket_id in socket_ids], now + LEASE)
    return set(socket_ids) - {row[0] for row in renewed}


def barred_sockets(room_pks: Collection[int], now: datetime) -> dict[int, Refusal]:
    """The sockets of these rooms whose token is revoked or whose player is banned."""
    return {
        socket_id: tokens.unauthenticated("token") if is_revoked else tokens.banned()
        for socket_id, is_revoked in _BARRED.run([(pk,) for pk in room_pks], now)
    }
