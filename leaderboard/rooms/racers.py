"""What a member can do in the lobby. Call these in a `changing_room`."""

from datetime import datetime

from leaderboard.models import Member, Room
from leaderboard.refusals import Refusal
from leaderboard.rooms import heats
from leaderboard.rooms.advancing import seated_members
from leaderboard.rooms.lifecycle import check_maker
from leaderboard.rooms.presence import Visitor


def set_ready(room: Room, visitor: Visitor, now: datetime, *, ready: bool = True) -> None:
    member = _member(room, visitor)
    if ready and (refusal := heats.refusal_to_start(room, now)):
        raise refusal
    member.ready = ready
    member.save(update_fields=["ready"])


def start_heat(room: Room, visitor: Visitor, now: datetime) -> None:
    check_maker(room, _member(room, visitor).player_id)
    if refusal := heats.refusal_to_start(room, now):
        raise refusal
    if heats.running_heat(room):
        raise Refusal("heat_running", "A heat is running. Wait for its end.")
    heats.begin(room, [member for member in seated_members(room, now) if member.is_online], now)


def retire(room: Room, visitor: Visitor, now: datetime) -> None:
    member = _member(room, visitor)
    if heat := heats.running_heat(room):
        heat.results.filter(player=member.player_id).update(retired=True)


def _member(room: Room, visitor: Visitor) -> Member:
    member = room.members.filter(player=visitor.player, removed=False).first()
    if member is None:
        raise Refusal("not_a_member", "You are only watching. Join the room first.")
    return member
