"""Finds a player a seat in a public room."""

from datetime import datetime, timedelta

from django.db.models import Count

from leaderboard import limits
from leaderboard.infra import sql
from leaderboard.models import Room
from leaderboard.refusals import Refusal
from leaderboard.rooms import lifecycle, members
from leaderboard.rooms.advancing import changing_room

OFFERED_FOR = timedelta(hours=1)  # So quick race moves on to a new track.


def quick_race(player: int, now: datetime) -> tuple[Room, bool]:
    """The player's public room, and whether it is new."""
    public = Room.objects.filter(is_public=True, heat_count__lt=limits.HEATS_PER_ROOM)
    seated = public.filter(board__accepts_until__gt=now, members__player=player)
    offered = public.filter(board__accepts_until__gt=now + lifecycle.LIFETIME - OFFERED_FOR)
    free = offered.annotate(taken=Count("members")).filter(taken__lt=limits.ROOM_PLAYERS)
    # Players who ask at the same moment must not each open a room.
    with sql.exclusive(sql.Lock.QUICK_RACE):
        while room := seated.last() or free.order_by("-taken", "pk").first():
            try:
                return members.join(room.board, player, now), False
            except Refusal as refusal:
                if refusal.code != "room_full":  # Someone with its code took the last seat.
                    raise
        made = lifecycle.make_room(player, lifecycle.fresh_circuit(hills=False), now)
        with changing_room(made.pk, now) as room:
            room.is_public = True
        return room, True
