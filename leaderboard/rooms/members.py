"""Who is in a room."""

from collections.abc import Collection
from datetime import datetime

from leaderboard.infra import sql
from leaderboard.limits import ROOM_PLAYERS
from leaderboard.models import Board, Member, Player, Room
from leaderboard.rankings import writer
from leaderboard.refusals import Refusal
from leaderboard.rooms import changes
from leaderboard.rooms.advancing import changing_room
from leaderboard.rooms.lifecycle import check_maker

_MEMBERS = sql.Batch(
    "board_id int, player_id int",
    """
    SELECT given.board_id, given.player_id FROM given
    JOIN member ON member.room_id = given.board_id AND member.player_id = given.player_id
    WHERE NOT member.removed
    """,
)


def join(board: Board, player: int, now: datetime) -> Room:
    with changing_room(board.pk, now) as room:
        if now >= room.board.closes_at:
            raise Refusal("room_closed", f"Room {room.code} has closed.")
        member = room.members.filter(player_id=player).first()
        if member and member.removed:
            raise removed()
        if not member:
            if room.members.filter(removed=False).count() >= ROOM_PLAYERS:
                raise Refusal("room_full", f"Room {room.code} already has {ROOM_PLAYERS} players.")
            Member.objects.create(room=room, player_id=player, offline_since=now)
        elif not member.is_online:  # A public room keeps the seat for another minute.
            member.offline_since = now
            member.save(update_fields=["offline_since"])
    return room


def leave(board: Board, player: int, now: datetime) -> None:
    """Frees the player's place, and passes on a maker's powers. Their time stays in the ranking."""
    with changing_room(board.pk, now) as room:
        room.members.filter(player_id=player, removed=False).delete()


def remove(board: Board, maker: int, player: int, now: datetime) -> None:
    """Takes a player, and their time, out of an open room for good."""
    with writer.rankings_lock(), changing_room(board.pk, now) as room:
        check_maker(room, maker)
        if now >= room.board.closes_at:
            raise Refusal("room_closed", f"Room {room.code} has closed, and its result is final.")
        here = room.members.filter(player_id=player).exists()
        if not here and not board.laps.filter(player_id=player).exists():
            raise Refusal("not_found", "That player is not in the room.")
        Member.objects.update_or_create(room=room, player_id=player, defaults={"removed": True})
        writer.rerank([(board.pk, player)], now)
        changes.announce([room.pk], recount=True)


def removed() -> Refusal:
    return Refusal("removed_from_room", "The room's maker has removed you from it.")


def erase_from_rooms(player: Player, now: datetime) -> None:
    """For a deleted player. Open rooms go on without them, under a new maker if need be."""
    open_rooms = player.memberships.filter(room__board__accepts_until__gt=now).order_by("room")
    for room_pk in list(open_rooms.values_list("room", flat=True)):
        with changing_room(room_pk, now) as room:
            room.members.filter(player=player).delete()
    player.memberships.all().delete()
    player.heat_results.all().delete()


def members_among(board_players: Collection[writer.BoardPlayer]) -> set[writer.BoardPlayer]:
    """Those of `board_players` whose player is a member of that room."""
    return set(_MEMBERS.run(list(board_players)))
