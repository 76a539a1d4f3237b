"""Who is in a room."""

from collections.abc import Collection
from datetime import datetime

from leaderboard.infra import sql
from leaderboard.limits import ROOM_PLAYERS
from leaderboard.models import Board, Member, Room
from leaderboard.rankings import writer
from leaderboard.refusals import Refusal
from leaderboard.rooms.lifecycle import check_maker, locked_room

_MEMBERS = sql.Batch(
    "board_id int, player_id int",
    """
    SELECT given.board_id, given.player_id FROM given
    JOIN member ON member.room_id = given.board_id AND member.player_id = given.player_id
    WHERE NOT member.removed
    """,
)


def join(board: Board, player: int, now: datetime) -> Room:
    with locked_room(board) as room:
        if now >= room.board.closes_at:
            raise Refusal("room_closed", f"Room {room.code} has closed.")
        member = room.members.filter(player_id=player).first()
        if member and member.removed:
            raise Refusal("removed_from_room", "The room's maker has removed you from it.")
        if not member:
            if room.members.filter(removed=False).count() >= ROOM_PLAYERS:
                raise Refusal("room_full", f"Room {room.code} already has {ROOM_PLAYERS} players.")
            Member.objects.create(room=room, player_id=player)
    return room


def leave(board: Board, player: int) -> None:
    """Frees the player's place. A time that they have set stays in the ranking."""
    with locked_room(board) as room:
        room.members.filter(player_id=player, removed=False).delete()


def remove(board: Board, maker: int, player: int, now: datetime) -> None:
    """Takes a player, and their time, out of an open room for good."""
    check_maker(board.room, maker)
    with writer.rankings_lock(), locked_room(board) as room:
        if now >= room.board.closes_at:
            raise Refusal("room_closed", f"Room {room.code} has closed, and its result is final.")
        here = room.members.filter(player_id=player).exists()
        if not here and not board.laps.filter(player_id=player).exists():
            raise Refusal("not_found", "That player is not in the room.")
        Member.objects.update_or_create(room=room, player_id=player, defaults={"removed": True})
        writer.rerank([(board.pk, player)], now)


def members_among(board_players: Collection[writer.BoardPlayer]) -> set[writer.BoardPlayer]:
    """Those of `board_players` whose player is a member of that room."""
    return set(_MEMBERS.run(list(board_players)))
